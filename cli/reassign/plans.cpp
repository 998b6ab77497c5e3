#include <algorithm>

#include "admin/input/input_files.h"
#include "admin/operations/reassignment.h"
#include "admin/plan/plan_json.h"
#include "admin/rules/rules.h"
#include "admin/snapshot/capabilities.h"
#include "cli/framework/snapshot_checks.h"
#include "cli/reassign/reassign.h"
#include "cli/reassign/views.h"
#include "cluster/base/json.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

Result<NamedPlan> load_job_plan(Context& context, JobId job, BrokerList Move::* side) {
  REGENT_TRY(context.require(Capability::jobs));
  REGENT_ASSIGN(snapshot, snapshot_with_sizes(context, job));
  REGENT_ASSIGN(partitions, plan_of_job(snapshot, job, side));
  return NamedPlan{std::move(partitions), snapshot.metadata.jobs.at(job).record,
                   std::move(snapshot)};
}

}  // namespace

Result<Snapshot> snapshot_with_sizes(Context& context, std::optional<JobId> job) {
  REGENT_ASSIGN(snapshot, context.snapshot({.statuses = true, .job = job}));
  REGENT_TRY(require_metadata(snapshot));
  REGENT_TRY(require_known(snapshot, Withheld::reassignments));
  const auto rules = rules_of(snapshot);
  REGENT_TRY(rules->require_understood());
  if (!rules->knows_moves()) {
    return fail(ErrorCode::no_controller,
                "no controller is answering, and only it knows which partitions are moving; see "
                "regent doctor");
  }
  return std::move(snapshot);
}

Result<NamedPlan> load_named_plan(Context& context) {
  const Arguments& args = context.args();
  if (const auto job = args[reassign_flags::job])
    return load_job_plan(context, JobId{*job}, &Move::to);
  if (const auto job = args[reassign_flags::rollback]) {
    return load_job_plan(context, JobId{*job}, &Move::from);
  }
  REGENT_ASSIGN(file, read_plan_file(*args[reassign_flags::reassignment_json_file]));
  for (const std::string& note : file.notes) context.note("{}", note);
  REGENT_ASSIGN(snapshot, snapshot_with_sizes(context));
  if (const Status checked = check_against(snapshot.metadata, file); !checked) {
    // Kafka's script checks a plan only to execute it.
    if (args.has(reassign_flags::execute)) return checked.error();
    REGENT_TRY(context.guard(checked.error()));
  }
  std::ranges::sort(file.partitions);
  return NamedPlan{std::move(file.partitions), std::nullopt, std::move(snapshot)};
}

std::string partition_names(const std::vector<TopicPartition>& partitions) {
  std::vector<std::string> names;
  names.reserve(partitions.size());
  for (const TopicPartition& each : partitions) names.push_back(printable(to_string(each)));
  return join(names, ",");
}

std::vector<TopicPartition> partitions_of(const std::vector<Assignment>& plan) {
  std::vector<TopicPartition> partitions(plan.size());
  std::ranges::transform(plan, partitions.begin(), &Assignment::name);
  return partitions;
}

// Plans can be tens of megabytes, so they are spliced in as text.
void print_plans_json(Context& context, const std::vector<Assignment>& current,
                      const std::vector<Assignment>& proposed, const Json& rest) {
  context.write(
      fmt::format("{{\n  \"current\": {},\n  \"proposed\": {},{}\n", plan_to_json(current),
                  plan_to_json(proposed), dump_json(rest, 2).substr(1)),
      /*always=*/true);
}

ExitCode finish_wait(Context& context, const Progress& progress) {
  if (progress.state == MoveState::done) {
    context.note("Done: {} in place.", counted(std::ssize(progress.partitions), "partition"));
  } else if (progress.state == MoveState::mismatch) {
    std::vector<std::string> names;
    for (const MoveProgress& move : progress.partitions) {
      if (move.state != MoveState::mismatch) continue;
      names.push_back(printable(to_string(TopicPartition{move.topic, move.partition})));
    }
    context.note("Not where the plan says, nor on the way there: {}.", join_some(names));
  } else if (std::ranges::any_of(progress.partitions,
                                 [](auto& it) { return it.queued && !it.job_id; })) {
    context.note(
        "The wait timed out. The moves that have begun go on; run the same command to start the "
        "rest.");
  } else {
    context.note("The wait timed out. The moves go on; run the same command to wait again.");
  }
  return exit_code_for(progress.state);
}

}  // namespace regent
