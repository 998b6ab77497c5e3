#include "admin/diagnose/diagnose.h"

#include <algorithm>
#include <tuple>

#include "admin/diagnose/examination.h"

namespace regent {

std::vector<Finding> diagnose(const Snapshot& snapshot, const DiagnoseOptions& options) {
  Examination exam(snapshot, options);
  check_offline_partitions(exam);
  check_control(exam);
  check_quorum(exam);
  check_kraft_quorum(exam);
  check_brokers(exam);
  check_disks(exam);
  check_failed_log_dirs(exam);
  check_replication(exam);
  check_moves(exam);
  check_placement(exam);
  check_configs(exam);
  check_config_drift(exam);
  std::ranges::sort(exam.findings, std::less{}, [](const Finding& finding) {
    return std::tuple(finding.severity, finding.code, -std::ssize(finding.partitions),
                      std::string_view(finding.summary));
  });
  return std::move(exam.findings);
}

}  // namespace regent
