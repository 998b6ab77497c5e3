// --generate, and the reading and printing of plans that the other actions share.

#include <algorithm>

#include "admin/input/input_files.h"
#include "admin/operations/reassignment.h"
#include "admin/plan/plan.h"
#include "admin/rules/rules.h"
#include "admin/snapshot/capabilities.h"
#include "admin/wording/wording.h"
#include "cli/framework/checks.h"
#include "cli/reassign/load_views.h"
#include "cli/reassign/log_dirs.h"
#include "cli/reassign/reassign.h"
#include "cli/reassign/throttling.h"
#include "cluster/base/json.h"
#include "cluster/sys/user_files.h"

namespace regent {
namespace {

Goal goal_from(const Arguments& args) {
  Goal goal{.brokers = args[reassign_flags::broker_list].value_or(BrokerList()),
            .replication_factor = args[reassign_flags::replication_factor],
            .allow_decrease = args.has(reassign_flags::allow_decrease),
            .rack_aware = !args.has(reassign_flags::disable_rack_aware),
            .throttle = first_throttle(args)};
  if (args.has(reassign_flags::topic)) goal.topics = args[reassign_flags::topic];
  if (goal.replication_factor) goal.balance = Balance::none;
  goal.balance = args[reassign_flags::balance].value_or(goal.balance);
  return goal;
}

/// On a terminal the plans are a list of their first moves, as JSON is only of use in a file.
void print_generated(Context& context, const Plan& made) {
  if (!context.screen()) {
    context.print("Current partition replica assignment\n{}\n", plan_to_json(made.current));
    context.print("Proposed partition reassignment configuration\n{}", plan_to_json(made.proposed));
    return;
  }
  std::map<TopicPartition, const BrokerList*> current;
  for (const Assignment& line : made.current) current[line.name()] = &line.replicas;
  Rows rows{{"PARTITION", "REPLICAS NOW", "PROPOSED"}};
  std::size_t unlisted = 0;
  for (const Assignment& line : made.proposed) {
    const BrokerList& now = *current.at(line.name());
    if (now == line.replicas) continue;
    if (rows.size() > most_partitions_listed) {
      ++unlisted;
    } else {
      rows.push_back({to_string(line.name()), to_string(now), to_string(line.replicas)});
    }
  }
  if (rows.size() == 1) return;
  context.write(format_table(rows));
  if (unlisted > 0) context.print("And {} more.", unlisted);
  if (!context.has(reassign_flags::save_plan)) {
    context.print("For the plan as JSON, add --save-plan FILE, or redirect the output.");
  }
}

Result<NamedPlan> load_job_plan(Context& context, JobId job, BrokerList Move::* side) {
  REGENT_TRY(context.require(Capability::jobs));
  REGENT_ASSIGN(snapshot, snapshot_with_sizes(context, job));
  REGENT_ASSIGN(partitions, plan_of_job(snapshot, job, side));
  LogDirPlan log_dirs = side == &Move::to ? log_dir_moves_in_progress(snapshot) : LogDirPlan();
  std::erase_if(log_dirs, [&](const auto& entry) {
    return std::ranges::count(partitions, entry.first.name(), &Assignment::name) == 0;
  });
  return NamedPlan{std::move(partitions), snapshot.metadata.jobs.at(job).record,
                   std::move(snapshot), std::move(log_dirs)};
}

}  // namespace

Result<ExitCode> generate_reassignment(Context& context, const ReassignDialect& dialect) {
  const Arguments& args = context.args();
  Goal goal = goal_from(args);
  REGENT_TRY(read_balance_flags(args, goal));
  std::optional<TopicsFile> topics;
  if (const auto path = args[reassign_flags::topics_to_move_json_file]) {
    REGENT_ASSIGN(file, read_topics_file(*path));
    for (const std::string& note : file.notes) context.note("{}", note);
    goal.topics = file.topics;
    topics = std::move(file);
  }
  REGENT_ASSIGN(span, rate_window(context));
  std::optional<Duration> window;
  if (goal.balance == Balance::load) window = span;
  if (!window && context.has(flags::window)) return usage_error("--window needs --balance load");
  REGENT_ASSIGN(snapshot, snapshot_with_sizes(context, {}, window));
  context.note_if_stale(snapshot);
  if (topics) REGENT_TRY(check_against(snapshot.metadata, *topics));
  if (goal.balance == Balance::disks)
    return generate_disk_plan(context, dialect, std::move(snapshot), goal);
  for (const BrokerId id : goal.brokers) {
    if (!snapshot.described || snapshot.metadata.brokers.contains(id)) continue;
    context.note("The text does not mention broker {}, so it is taken to be up and empty.", id);
    snapshot.metadata.brokers[id].id = id;
  }
  REGENT_ASSIGN(made, dialect.make_plan(context, snapshot, goal));
  const auto plan_file = args[reassign_flags::save_plan];
  if (plan_file) REGENT_TRY(save_file(*plan_file, plan_to_json(made.proposed) + '\n'));
  if (args.has(reassign_flags::execute)) {
    return execute_plan(context, dialect, {std::move(made.proposed), {}, std::move(snapshot)},
                        made.warnings);
  }

  if (context.json()) {
    print_plans_json(context, made.current, made.proposed, plan_details(made));
  } else {
    print_generated(context, made);
    if (made.load) {
      show_load_plan(context, made);
    } else {
      show_plan_summary(context, made.summary, goal.balance == Balance::bytes);
    }
    if (plan_file) context.note("Saved the proposed plan as {}.", printable(*plan_file));
  }
  context.warn(made.warnings);
  return ExitCode::ok;
}

Result<Snapshot> snapshot_with_sizes(Context& context, std::optional<JobId> job,
                                     std::optional<Duration> rates_over) {
  REGENT_ASSIGN(snapshot,
                context.snapshot({.statuses = true, .job = job, .rates_over = rates_over}));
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
  LogDirPlan log_dirs = log_dirs_in(file, snapshot.metadata);
  return NamedPlan{std::move(file.partitions), std::nullopt, std::move(snapshot),
                   std::move(log_dirs)};
}

std::string name_of_move(const MoveProgress& move) {
  return printable(to_string(TopicPartition{move.topic, move.partition}));
}

std::string partition_names(const std::vector<TopicPartition>& partitions) {
  return join(texts_of(partitions, [](auto& it) { return printable(to_string(it)); }), ",");
}

std::string partition_names(const Context& context, const std::vector<TopicPartition>& partitions) {
  return context.screen() ? printable(list_partitions(partitions, most_partitions_listed))
                          : partition_names(partitions);
}

std::vector<TopicPartition> partitions_of(const std::vector<Assignment>& plan) {
  std::vector<TopicPartition> partitions(plan.size());
  std::ranges::transform(plan, partitions.begin(), &Assignment::name);
  return partitions;
}

// Plans can be tens of megabytes, so they are spliced in as text.
void print_plans_json(Context& context, const std::vector<Assignment>& current,
                      const std::vector<Assignment>& proposed, const Json& rest,
                      const LogDirPlan& current_log_dirs, const LogDirPlan& proposed_log_dirs) {
  context.write(
      fmt::format("{{\n  \"current\": {},\n  \"proposed\": {},{}\n",
                  plan_to_json(current, current_log_dirs),
                  plan_to_json(proposed, proposed_log_dirs), dump_json(rest, 2).substr(1)),
      /*always=*/true);
}

ExitCode finish_wait(Context& context, const Progress& progress) {
  if (progress.state == MoveState::done) {
    context.note("Done: {} in place.", counted(std::ssize(progress.partitions), "partition"));
  } else if (progress.state == MoveState::mismatch) {
    std::vector<std::string> names;
    for (const MoveProgress& move : progress.partitions) {
      if (move.state == MoveState::mismatch) names.push_back(name_of_move(move));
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
