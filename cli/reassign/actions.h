#pragma once

// The actions of `regent reassign`. Their flags have been checked against each other.

#include "admin/plan/progress.h"
#include "cli/framework/context.h"

namespace regent {

Result<ExitCode> generate_reassignment(Context& context);
Result<ExitCode> execute_reassignment(Context& context);
Result<ExitCode> verify_reassignment(Context& context);
Result<ExitCode> list_reassignments(Context& context);
Result<ExitCode> cancel_reassignment(Context& context);

Result<Snapshot> snapshot_with_sizes(Context& context, std::optional<JobId> job = {});

/// The plan that --reassignment-json-file, --job or --rollback names, and the cluster beside it.
struct NamedPlan {
  std::vector<Assignment> partitions;  ///< By topic and partition.
  std::optional<JobRecord> job;        ///< The one that --job or --rollback names.
  Snapshot snapshot;
};

/// Reads a file before it asks the cluster anything.
Result<NamedPlan> load_named_plan(Context& context);

/// "t-0,t-1"
std::string partition_names(const std::vector<TopicPartition>& partitions);
std::vector<TopicPartition> partitions_of(const std::vector<Assignment>& plan);
/// As in Kafka's "reassignment(s)".
inline std::string_view plural_s(std::size_t count) { return count == 1 ? "" : "s"; }

/// Prints `rest`, which must not be empty, with `current` and `proposed` as its first keys.
void print_plans_json(Context& context, const std::vector<Assignment>& current,
                      const std::vector<Assignment>& proposed, const Json& rest);

/// Says on stderr how a wait ended, and gives the exit code.
ExitCode conclude_wait(Context& context, const Progress& progress);

}  // namespace regent
