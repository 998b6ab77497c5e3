// kafka-get-offsets.sh, kafka-log-dirs.sh and kafka-delete-records.sh.

#include "cli/records/records.h"
#include "cli/kafka_scripts/scripts.h"

namespace regent {
namespace {

/// Kafka's script exits 0 even if some partitions cannot be read.
Result<ExitCode> run_get_offsets_script(Context& context) {
  REGENT_TRY(run_offsets(context, PartitionOrder::as_text));
  return ExitCode::ok;
}

/// Kafka's script does not see brokers that are down, and takes a failed directory for an answer.
Result<ExitCode> run_log_dirs_script(Context& context) {
  REGENT_TRY(context.args().exactly_one_of({log_dir_flags::describe}));
  REGENT_ASSIGN(outcome, run_log_dirs(context, ListableBrokers::live));
  return outcome.live_broker_failed ? outcome.code : ExitCode::ok;
}

struct DeleteRecordsScript : DeleteRecordsDialect {
  bool all_or_nothing() const override { return false; }
  std::string describe(const Error& error) const override { return as_java_exception(error); }
};

}  // namespace

StandIn kafka_get_offsets() {
  return {.name = "kafka-get-offsets.sh",
          .error_prefix = "Error occurred: ",
          .run = run_get_offsets_script};
}

StandIn kafka_log_dirs() { return {.name = "kafka-log-dirs.sh", .run = run_log_dirs_script}; }

StandIn kafka_delete_records() {
  return {.name = "kafka-delete-records.sh", .run = [](Context& context) {
            return run_delete_records(context, DeleteRecordsScript());
          }};
}

}  // namespace regent
