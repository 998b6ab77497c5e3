// kafka-get-offsets.sh, kafka-log-dirs.sh and kafka-delete-records.sh.

#include "cli/records/records.h"
#include "cli/kafka_scripts/scripts.h"

namespace regent {
namespace {

struct DeleteRecordsScript : DeleteRecordsDialect {
  bool all_or_nothing() const override { return false; }
  std::string describe(const Error& error) const override { return as_java_exception(error); }
};

}  // namespace

/// Kafka's script exits 0 even if some partitions cannot be read.
Result<ExitCode> run_kafka_get_offsets(Context& context) {
  REGENT_TRY(run_offsets(context, PartitionOrder::as_text));
  return ExitCode::ok;
}

/// Kafka's script does not see brokers that are down, and takes a failed directory for an answer.
Result<ExitCode> run_kafka_log_dirs(Context& context) {
  REGENT_TRY(context.args().exactly_one_of({log_dir_flags::describe}));
  REGENT_ASSIGN(outcome, run_log_dirs(context, ListableBrokers::live));
  return outcome.live_broker_failed ? outcome.code : ExitCode::ok;
}

Result<ExitCode> run_kafka_delete_records(Context& context) {
  return run_delete_records(context, DeleteRecordsScript());
}

}  // namespace regent
