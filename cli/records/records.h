#pragma once

// The commands that look at partitions' logs, or trim them.

#include "cli/framework/context.h"

namespace regent {

Command offsets_command();
Command log_dirs_command();
Command delete_records_command();
Command dump_log_command();

enum class PartitionOrder { by_number, as_text };  ///< As text, 10 comes before 2.

Result<ExitCode> run_offsets(Context& context, PartitionOrder order);

namespace log_dir_flags {
constexpr Toggle describe{"--describe", "The only action; kafka-log-dirs.sh requires it"};
constexpr BrokersFlag broker_list{"--broker-list", "1,2", "Only these brokers"};
constexpr TextFlag topic_list{"--topic-list", "NAME,NAME", "Only these topics"};
}  // namespace log_dir_flags

/// The brokers that --broker-list may name. A known one is live, or holds a replica.
enum class ListableBrokers { known, live };

struct LogDirsOutcome {
  ExitCode code = ExitCode::ok;
  bool live_broker_failed = false;  ///< A broker that is listed as up did not answer.
};

Result<LogDirsOutcome> run_log_dirs(Context& context, ListableBrokers listable);

/// Where `regent delete-records` and kafka-delete-records.sh differ. The defaults are Regent's.
struct DeleteRecordsDialect {
  virtual ~DeleteRecordsDialect() = default;
  /// Whether one impossible line refuses the whole file, and one failure fails the command.
  virtual bool all_or_nothing() const { return true; }
  virtual std::string describe(const Error& error) const { return error.message; }
};

Result<ExitCode> run_delete_records(Context& context, const DeleteRecordsDialect& dialect);

}  // namespace regent
