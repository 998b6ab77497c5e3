// --verify, --list and --cancel.

#include <algorithm>

#include "admin/operations/reassignment.h"
#include "admin/plan/summary.h"
#include "cli/reassign/log_dirs.h"
#include "cli/reassign/reassign.h"
#include "cluster/base/json.h"

namespace regent {
namespace {

/// Takes off Apache Kafka's throttles of those of `partitions` that are not moving, and on any
/// cluster those between the directories of the plan's brokers that have finished.
Status clear_throttles(Context& context, const ReassignDialect& dialect, const NamedPlan& plan,
                       const std::vector<TopicPartition>& partitions) {
  if (context.offline() || context.dry_run() || context.has(reassign_flags::preserve_throttles)) {
    return {};
  }
  REGENT_ASSIGN(backend, context.backend());
  REGENT_ASSIGN(released, backend->release_throttles(partitions));
  REGENT_ASSIGN(brokers, release_log_dir_throttles(*backend, plan.snapshot, plan.log_dirs,
                                                   OthersThrottles::remove));
  released.brokers = united(released.brokers, brokers);
  std::ranges::sort(released.brokers);
  dialect.print_released(context, released);
  return {};
}

void print_verdict(Context& context, const MoveProgress& move) {
  const bool moving_elsewhere = move.queued || !move.adding.empty() || !move.removing.empty();
  if (move.state == MoveState::done) {
    context.print("Reassignment of partition {} is completed.", name_of_move(move));
  } else if (move.state != MoveState::mismatch || moving_elsewhere) {
    context.print("Reassignment of partition {} is still in progress.", name_of_move(move));
  } else {
    context.print(
        "There is no active reassignment of partition {}, but replica set is {} rather than {}.",
        name_of_move(move), to_string(move.replicas), to_string(move.target));
  }
}

/// On a terminal, the many that are completed are counted, so that the others stand out.
void print_verdicts(Context& context, const Progress& progress) {
  const auto done = static_cast<std::size_t>(progress.count(MoveState::done));
  const bool counts_done = context.screen() && done > most_partitions_listed;
  for (const MoveProgress& move : progress.partitions) {
    if (!counts_done || move.state != MoveState::done) print_verdict(context, move);
  }
  if (counts_done) context.print("Reassignment of {} partitions is completed.", done);
}

void print_listed(Context& context, const MoveProgress& move) {
  // Kafka has no queue, so a queued move is shown as it will be once it starts.
  const BrokerList adding = united(move.adding, without(move.target, move.replicas));
  const BrokerList removing = without(move.replicas, move.target);
  context.print("{}: replicas: {}.{}{}", name_of_move(move),
                to_string(united(move.target, move.replicas)),
                adding.empty() ? "" : fmt::format(" adding: {}.", to_string(adding)),
                removing.empty() ? "" : fmt::format(" removing: {}.", to_string(removing)));
}

Result<Progress> present_progress(Context& context, const NamedPlan& plan) {
  if (context.offline()) return progress_of(plan.snapshot, plan.partitions);
  REGENT_ASSIGN(backend, context.backend());
  return check_reassignment(*backend, plan.snapshot, plan.partitions);
}

/// Ends --verify or --list.
ExitCode finish_status(Context& context, const ReassignDialect& dialect, const Progress& progress,
                       const LogDirMoves& log_dirs, bool stale) {
  if (context.json()) {
    Json document = as_json(progress);
    add_log_dir_moves(document, progress, log_dirs);
    document["stale"] = stale;
    context.print_json(document);
  }
  if (context.has(flags::wait)) return finish_wait(context, progress, log_dirs);
  if (!context.json()) {
    show_progress(context, progress);
    if (progress.state == MoveState::mismatch) finish_wait(context, progress);
    show_log_dir_moves(context, log_dirs);
  }
  return dialect.exit_code(std::max(progress.state, state_of(log_dirs)));
}

std::vector<Assignment> targets_of(const Progress& progress) {
  std::vector<Assignment> plan;
  plan.reserve(progress.partitions.size());
  for (const MoveProgress& move : progress.partitions) {
    plan.push_back({move.topic, move.partition, move.target});
  }
  return plan;
}

/// With --job, only the moves that are still that job's.
std::vector<TopicPartition> partitions_to_cancel(const Context& context, const NamedPlan& plan) {
  std::vector<TopicPartition> names = partitions_of(plan.partitions);
  std::erase_if(names, [&](const TopicPartition& name) {
    const PartitionState* state = plan.snapshot.metadata.partition(name);
    return state == nullptr ||
           (context.has(reassign_flags::job) && state->last_job != plan.job->id);
  });
  return names;
}

/// The moves that could not be turned back at once. A job does that later; other moves go on.
std::vector<TopicPartition> pending_moves(const Cancelled& cancelled, bool of_jobs) {
  const std::set<TopicPartition> accepted(cancelled.partitions.begin(), cancelled.partitions.end());
  std::vector<TopicPartition> names = cancelled.pending;
  std::erase_if(names,
                [&](const TopicPartition& name) { return accepted.contains(name) != of_jobs; });
  return names;
}

void print_cancelled(Context& context, const ReassignDialect& dialect, const Cancelled& cancelled,
                     const NamedPlan& plan, const LogDirPlan& staying) {
  if (cancelled.partitions.empty() && cancelled.pending.empty()) {
    if (staying.empty() || !dialect.lists_log_dir_moves())
      context.print("None of the specified partition reassignments are active.");
  } else if (!cancelled.partitions.empty()) {
    context.print("{} partition reassignment{} for: {}",
                  context.dry_run() ? "Would cancel" : "Successfully cancelled",
                  plural_s(cancelled.partitions.size()),
                  partition_names(context, cancelled.partitions));
  }
  dialect.print_cancelled_log_dirs(context, staying);
  dialect.print_cancelled(context, plan);
  if (const auto going_on = pending_moves(cancelled, false); !going_on.empty()) {
    context.note(
        "Not cancelled: {}. Without the new copies too few replicas would be in sync; run this "
        "again once the original ones are.",
        partition_names(going_on));
  }
  if (const auto turning = pending_moves(cancelled, true); !turning.empty()) {
    context.note("Keeping the new copies of {} until enough of the original replicas are in sync.",
                 partition_names(turning));
  }
}

/// Waits for those of the cancelled moves that could not be turned back at once.
Result<Progress> wait_for_originals(Context& context, const Cancelled& cancelled) {
  REGENT_ASSIGN(snapshot, context.snapshot());
  std::vector<Assignment> originals;
  for (const TopicPartition& name : cancelled.partitions) {
    if (const PartitionState* state = snapshot.metadata.partition(name)) {
      originals.push_back({name.topic, name.partition,
                           state->reassignment ? state->reassignment->original : state->replicas});
    }
  }
  return wait_showing_progress(context, originals);
}

}  // namespace

void print_clearing_line(Context& context, std::string_view level, std::size_t count,
                         std::string_view names) {
  context.print("Clearing {0}-level throttles on {0}{1} {2}", level, plural_s(count),
                printable(names));
}

void ReassignDialect::print_released(Context& context, const ReleasedThrottles& released) const {
  const BrokerList& brokers = released.brokers;
  const std::vector<std::string>& topics = released.topics;
  if (!brokers.empty()) print_clearing_line(context, "broker", brokers.size(), to_string(brokers));
  if (!topics.empty()) print_clearing_line(context, "topic", topics.size(), join(topics, ","));
}

Result<ExitCode> verify_reassignment(Context& context, const ReassignDialect& dialect) {
  REGENT_ASSIGN(plan, load_named_plan(context));
  const bool wait = context.has(flags::wait);
  if (!wait) context.note_if_stale(plan.snapshot);
  const Instant began = real_clock().now();
  REGENT_ASSIGN(progress,
                wait ? wait_showing_progress(context, plan.partitions, !plan.log_dirs.empty())
                     : present_progress(context, plan));
  REGENT_ASSIGN(log_dirs, wait ? wait_showing_log_dir_moves(context, plan, progress, began, false)
                               : present_log_dir_moves(context, plan, progress));
  context.print("Status of partition reassignment:");
  print_verdicts(context, progress);
  print_log_dir_verdicts(context, log_dirs);
  REGENT_TRY(clear_throttles(context, dialect, plan, partitions_of(plan.partitions)));
  const bool under_way =
      progress.count(MoveState::running) + progress.count(MoveState::blocked) > 0;
  const bool between_dirs = std::ranges::any_of(log_dirs, [](const LogDirMove& move) {
    return move.future_log_dir || move.state == MoveState::blocked;
  });
  if (!between_dirs && (wait ? !under_way : moves_in_progress(plan.snapshot).partitions.empty())) {
    dialect.print_verified(context, plan);
  }
  return finish_status(context, dialect, progress, log_dirs, !wait && plan.snapshot.stale);
}

Result<ExitCode> list_reassignments(Context& context, const ReassignDialect& dialect) {
  REGENT_ASSIGN(snapshot, snapshot_with_sizes(context));
  context.note_if_stale(snapshot);
  const Progress progress = moves_in_progress(snapshot);
  NamedPlan plan{.log_dirs = log_dir_moves_in_progress(snapshot)};
  const LogDirMoves log_dirs = log_dir_progress(snapshot, plan.log_dirs, progress);
  const bool lists_log_dirs = dialect.lists_log_dir_moves() && !log_dirs.empty();
  if (!progress.partitions.empty()) {
    context.print("Current partition reassignments:");
  } else if (!lists_log_dirs) {
    context.print("No partition reassignments found.");
  }
  for (const MoveProgress& move : progress.partitions) print_listed(context, move);
  if (lists_log_dirs) print_listed_log_dir_moves(context, log_dirs);
  if (!context.has(flags::wait)) {
    return finish_status(context, dialect, progress, log_dirs, snapshot.stale);
  }
  const Instant began = real_clock().now();
  REGENT_ASSIGN(ended, wait_showing_progress(context, targets_of(progress), !log_dirs.empty()));
  REGENT_ASSIGN(arrived, wait_showing_log_dir_moves(context, plan, ended, began, false));
  if (!context.dry_run()) {
    REGENT_ASSIGN(backend, context.backend());
    REGENT_TRY(release_log_dir_throttles(*backend, snapshot, plan.log_dirs, OthersThrottles::keep));
  }
  return finish_status(context, dialect, ended, arrived, false);
}

Result<ExitCode> cancel_reassignment(Context& context, const ReassignDialect& dialect) {
  NamedPlan plan;
  CancelReassignment request{.dry_run = context.dry_run()};
  if (context.has(reassign_flags::all)) {
    REGENT_ASSIGN(snapshot, context.snapshot({.statuses = true}));
    plan.log_dirs = log_dir_moves_in_progress(snapshot);
    if (!plan.log_dirs.empty()) plan.snapshot = std::move(snapshot);
  } else {
    REGENT_ASSIGN(named, load_named_plan(context));
    plan = std::move(named);
    request.partitions = partitions_to_cancel(context, plan);
  }
  REGENT_ASSIGN(backend, context.backend());
  REGENT_ASSIGN(cancelled, backend->ask(request));
  REGENT_ASSIGN(staying,
                cancel_log_dir_moves(*backend, plan.snapshot, plan.log_dirs, request.dry_run));
  print_cancelled(context, dialect, cancelled, plan, staying);
  REGENT_TRY(
      clear_throttles(context, dialect, plan, request.partitions.value_or(cancelled.partitions)));

  Json document{{"cancelled", as_json(cancelled.partitions)},
                {"pending", as_json(cancelled.pending)},
                {"dry_run", request.dry_run}};
  document["cancelled_log_dirs"] = Json::array();
  for (const auto& entry : staying) document["cancelled_log_dirs"].push_back(as_json(entry.first));
  ExitCode code = ExitCode::ok;
  if (context.has(flags::wait) && !request.dry_run) {
    const Result<Progress> progress = wait_for_originals(context, cancelled);
    if (!progress) return context.report(progress.error(), document);
    document.update(as_json(*progress));
    code = finish_wait(context, *progress);
  }
  if (!pending_moves(cancelled, false).empty()) code = ExitCode::unfinished;
  if (note_log_dirs_not_cancelled(context, plan)) code = ExitCode::unfinished;
  if (context.json()) context.print_json(document);
  return code;
}

}  // namespace regent
