#include "admin/diagnose/diagnose.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "admin/diagnose/examination.h"
#include "admin/diagnose/onsets.h"
#include "admin/snapshot/capabilities.h"

namespace regent {
namespace {

void skip_what_is_withheld(Examination& exam) {
  using enum FindingCode;
  constexpr std::pair<Withheld, FindingCode> needs[] = {
      {Withheld::topic_configs, unclean_election_on},
      {Withheld::topic_configs, min_isr_above_replication_factor},
      {Withheld::topic_configs, cleaner_stalled},
      {Withheld::broker_configs, config_mismatch},
      {Withheld::log_dirs, log_dir_failed},
      {Withheld::log_dirs, disk_nearly_full},
      {Withheld::reassignments, move_blocked},
      {Withheld::reassignments, stale_throttle},
      {Withheld::quorum, quorum_degraded}};
  for (const auto& [part, code] : needs) {
    if (exam.snapshot.withheld.contains(part)) exam.skip(code, describe_withheld(part));
  }
}

}  // namespace

bool is_about_topics(FindingCode code) {
  using enum FindingCode;
  constexpr std::array others{quorum_lost,          store_unreachable, no_controller,
                              store_slow,           broker_id_changed, broker_unreachable,
                              broker_down,          disk_full,         log_dir_failed,
                              broker_flapping,      disk_nearly_full,  quorum_degraded,
                              certificate_expiring, clock_skew,        load_skewed,
                              config_mismatch,      broker_drained,    broker_cordoned};
  return std::ranges::count(others, code) == 0;
}

Diagnosis diagnosis_of(const Snapshot& snapshot, const DiagnoseOptions& options) {
  Examination exam(snapshot, options);
  skip_what_is_withheld(exam);
  check_offline_partitions(exam);
  check_control(exam);
  check_quorum(exam);
  check_kraft_quorum(exam);
  check_brokers(exam);
  check_disks(exam);
  check_failed_log_dirs(exam);
  check_disk_growth(exam);
  check_consumers(exam);
  check_replication(exam);
  check_moves(exam);
  check_transactions(exam);
  check_redundancy(exam);
  check_cleanup(exam);
  check_machines(exam);
  check_placement(exam);
  check_load(exam);
  check_configs(exam);
  check_config_drift(exam);
  const auto is_ignored = [&](const auto& it) { return options.ignored.codes.contains(it.code); };
  const auto ignored = static_cast<std::int64_t>(std::erase_if(exam.findings, is_ignored));
  std::erase_if(exam.not_checked, is_ignored);
  for (Finding& finding : exam.findings) {
    for (WayOut& way : finding.options) {
      if (way.command) way.command = exam.commands.shortened(*way.command);
    }
  }
  if (snapshot.remembered) date_findings(exam.findings, *snapshot.remembered);
  std::ranges::sort(exam.findings, std::less{}, [](const Finding& finding) {
    return std::tuple(finding.severity, finding.code, finding.bites_in_ms.value_or(Duration::max()),
                      -std::ssize(finding.partitions), std::string_view(finding.summary));
  });
  return {std::move(exam.findings),
          {exam.not_checked.begin(), exam.not_checked.end()},
          ignored + exam.topics_ignored()};
}

std::vector<Finding> diagnose(const Snapshot& snapshot, const DiagnoseOptions& options) {
  return diagnosis_of(snapshot, options).findings;
}

}  // namespace regent
