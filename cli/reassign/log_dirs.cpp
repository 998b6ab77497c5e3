#include "cli/reassign/log_dirs.h"

#include <algorithm>

#include "admin/plan/disk_balance.h"
#include "cli/reassign/throttling.h"
#include "cluster/base/json.h"
#include "cluster/sys/user_files.h"

namespace regent {
namespace {

std::string log_dir_table(const LogDirSummary& summary) {
  Rows rows{{"BROKER", "DIRECTORY", "REPLICAS' SIZE", "DISK", "DISK USED"}};
  for (const LogDirChange& change : summary.directories) {
    const auto used = [&](std::int64_t more) {
      if (!change.total_bytes) return std::string("unknown");
      const auto bytes = static_cast<double>(*change.total_bytes - *change.free_bytes + more);
      return fmt::format("{:.0f}%", 100 * bytes / static_cast<double>(*change.total_bytes));
    };
    rows.push_back(
        {fmt::format("{}", change.broker), change.path,
         before_and_after(format_bytes(change.bytes_before), format_bytes(change.bytes_after)),
         change.total_bytes ? format_bytes(*change.total_bytes) : "unknown",
         before_and_after(used(0), used(change.bytes_after - change.bytes_before))});
  }
  return format_table(rows, "  ");
}

void print_disk_plan(Context& context, const DiskPlan& made) {
  if (!context.screen()) {
    context.print("Current partition replica assignment\n{}\n",
                  plan_to_json(made.partitions, made.current));
    context.print("Proposed partition reassignment configuration\n{}",
                  plan_to_json(made.partitions, made.proposed));
    return;
  }
  if (made.proposed.empty()) return;
  Rows rows{{"PARTITION", "BROKER", "DIRECTORY NOW", "PROPOSED"}};
  for (const auto& [replica, path] : made.proposed) {
    if (rows.size() > most_partitions_listed) break;
    rows.push_back({to_string(replica.name()), fmt::format("{}", replica.broker),
                    made.current.at(replica), path});
  }
  context.write(format_table(rows));
  if (made.proposed.size() > most_partitions_listed) {
    context.print("And {} more.", made.proposed.size() - most_partitions_listed);
  }
  if (!context.has(reassign_flags::save_plan)) {
    context.print("For the plan as JSON, add --save-plan FILE, or redirect the output.");
  }
}

/// These moves in the form that ProgressDisplay shows.
Progress as_progress(const LogDirMoves& moves) {
  Progress progress{.state = state_of(moves), .bytes_total = 0, .bytes_done = 0};
  for (const LogDirMove& move : moves) {
    progress.partitions.push_back({move.topic, move.partition, move.state});
    *progress.bytes_total += move.bytes_total.value_or(0);
    *progress.bytes_done += move.bytes_done.value_or(0);
  }
  return progress;
}

std::vector<std::string> replicas_in_state(const LogDirMoves& moves, MoveState state) {
  std::vector<std::string> names;
  for (const LogDirMove& move : moves) {
    if (move.state == state) names.push_back(name_replica(move.replica()));
  }
  return names;
}

void note_silent_brokers(Context& context, const std::vector<std::string>& replicas) {
  if (replicas.empty()) return;
  context.note(
      "Blocked: {}: the broker does not say which directory holds it.\n  See: regent doctor {}",
      join_some(replicas), context.connection_flags());
}

/// Shows the moves that it has seen unfinished, and works out the time left from their pace.
class LogDirDisplay {
 public:
  explicit LogDirDisplay(Context& context) : context_(context), display_(context) {}

  void update(const LogDirMoves& moves) {
    LogDirMoves shown;
    for (const LogDirMove& move : moves) {
      if (move.state == MoveState::running || move.state == MoveState::blocked) {
        if (followed_.empty()) context_.note("Moving between log directories:");
        followed_.insert(move.replica());
      }
      if (followed_.contains(move.replica())) shown.push_back(move);
    }
    if (shown.empty()) return;
    if (auto silent = replicas_in_state(shown, MoveState::blocked); silent != silent_) {
      display_.end_bar();
      note_silent_brokers(context_, silent);
      silent_ = std::move(silent);
    }
    Progress progress = as_progress(shown);
    const std::int64_t left = *progress.bytes_total - *progress.bytes_done;
    if (left >= most_left_) {
      most_left_ = left;
      since_ = real_clock().now();
    } else {
      const double share = static_cast<double>(left) / static_cast<double>(most_left_ - left);
      progress.time_left_ms =
          std::chrono::duration_cast<Duration>(share * real_clock().since(since_));
    }
    display_.update(progress);
  }

 private:
  Context& context_;
  ProgressDisplay display_;
  std::set<ReplicaName> followed_;
  std::vector<std::string> silent_;
  std::int64_t most_left_ = 0;
  Instant since_;
};

}  // namespace

Status check_disk_plan_flags(const Arguments& args, const FlagList& topic_flags) {
  using namespace reassign_flags;
  for (const FlagSpec& flag :
       list_of(replication_factor, allow_decrease, disable_rack_aware, flags::throttle)) {
    if (!args.has(flag)) continue;
    return usage_error("{} does not go with --balance disks, which moves nothing between brokers{}",
                       flag.name,
                       flag == flags::throttle ? "; use --replica-alter-log-dirs-throttle" : "");
  }
  if (std::ranges::any_of(topic_flags, [&](const FlagSpec& flag) { return args.has(flag); })) {
    REGENT_TRY(args.exactly_one_of(topic_flags));
  }
  return args.excludes(flags::snapshot, {flags::wait});
}

Result<ExitCode> generate_disk_plan(Context& context, const ReassignDialect& dialect,
                                    Snapshot snapshot, const Goal& goal) {
  const Arguments& args = context.args();
  DiskGoal disks{.topics = goal.topics,
                 .brokers = args[reassign_flags::broker_list],
                 .band = goal.band.value_or(default_disk_band),
                 .max_bytes = goal.max_bytes,
                 .throttle = args[reassign_flags::replica_alter_log_dirs_throttle]};
  for (const std::string& path : args[reassign_flags::empty_log_dir]) {
    std::string meant = path;
    for (const auto& entry : snapshot.metadata.brokers) {
      meant = log_dir_meant(entry.second, path).value_or(meant);
    }
    disks.to_empty.push_back(std::move(meant));
  }
  REGENT_ASSIGN(made, plan_disks(snapshot, disks));
  const auto plan_file = args[reassign_flags::save_plan];
  if (plan_file)
    REGENT_TRY(save_file(*plan_file, plan_to_json(made.partitions, made.proposed) + '\n'));
  if (args.has(reassign_flags::execute) && !made.proposed.empty()) {
    if (!context.json()) context.note("{}", log_dir_table(made.summary));
    return execute_plan(
        context, dialect,
        {std::move(made.partitions), {}, std::move(snapshot), std::move(made.proposed)},
        made.warnings);
  }
  if (context.json()) {
    print_plans_json(context, made.partitions, made.partitions,
                     {{"summary", as_json(summarise(snapshot, made.partitions, std::nullopt))},
                      {"log_dir_summary", as_json(made.summary)},
                      {"warnings", as_json(made.warnings)}},
                     made.current, made.proposed);
  } else {
    print_disk_plan(context, made);
    if (made.proposed.empty()) context.note("\nNothing to move between log directories.");
    show_log_dir_cost(context, made.summary);
    if (!made.summary.directories.empty()) context.note("\n{}", log_dir_table(made.summary));
    if (plan_file) context.note("Saved the proposed plan as {}.", printable(*plan_file));
  }
  context.warn(made.warnings);
  return ExitCode::ok;
}

LogDirPlan log_dirs_in(const PlanFile& file, const Metadata& metadata) {
  LogDirPlan plan;
  for (const RequestedLogDir& wanted : file.log_dirs) {
    const BrokerRecord* broker = metadata.broker(wanted.broker);
    plan[{wanted.partition.topic, wanted.partition.partition, wanted.broker}] =
        broker != nullptr ? log_dir_meant(*broker, wanted.path).value_or(wanted.path) : wanted.path;
  }
  return plan;
}

Result<LogDirRequest> log_dir_request_for(Context& context, const NamedPlan& plan) {
  LogDirRequest request{plan.log_dirs,
                        context.args()[reassign_flags::replica_alter_log_dirs_throttle],
                        context.has(reassign_flags::additional)};
  const Status checked = check_log_dir_plan(plan.snapshot, request.plan, request.additional);
  if (checked) return request;
  if (checked.error().code != ErrorCode::reassignment_in_progress) return checked.error();
  REGENT_TRY(context.guard(checked.error()));
  request.additional = true;
  return request;
}

void show_log_dir_cost(Context& context, const LogDirSummary& summary) {
  if (summary.moves == 0) return;
  context.note("\nMoves {} ({}) between log directories.", counted(summary.moves, "replica"),
               format_bytes(summary.bytes));
  if (summary.bytes == 0) return;
  if (!summary.duration_ms) {
    return context.note(
        "Without --replica-alter-log-dirs-throttle, they are copied at full speed.");
  }
  context.note("Time at {} per broker: about {}, and longer under writes.",
               format_rate(*summary.throttle), format_duration(*summary.duration_ms));
}

void print_log_dir_orders(Context& context, const LogDirPlan& orders) {
  if (context.screen() && orders.size() > most_partitions_listed) {
    return context.print("Successfully started moving log directories for {} replicas",
                         orders.size());
  }
  std::multimap<BrokerId, const LogDirPlan::value_type*> by_broker;
  for (const auto& order : orders) by_broker.emplace(order.first.broker, &order);
  for (const auto& [broker, order] : by_broker) {
    context.print("Successfully started moving log directory to {} for replica {} with broker {} ",
                  printable(order->second), printable(to_string(order->first.name())), broker);
  }
}

void explain_log_dir_moves(Context& context) {
  const auto saved = context.args()[reassign_flags::save_rollback];
  const auto file = context.args()[reassign_flags::reassignment_json_file];
  const std::string cluster = context.connection_flags();
  if (!follows_moves(context.args()) && file) {
    const bool is_throttled = context.args()[reassign_flags::replica_alter_log_dirs_throttle] > 0 ||
                              first_throttle(context.args()) > 0;
    context.note("The moves go on by themselves{}.",
                 is_throttled ? ", and --verify removes the throttle once they have ended" : "");
    context.note("  Follow it:  regent reassign --verify --reassignment-json-file {} --wait {}",
                 shell_word(printable(*file)), cluster);
  }
  if (!saved) return context.note("Only the rollback plan above puts the directories back.");
  context.note(
      "  Undo it:    regent reassign --execute --reassignment-json-file {} --additional {}",
      shell_word(printable(*saved)), cluster);
}

Result<LogDirMoves> present_log_dir_moves(Context& context, const NamedPlan& plan,
                                          const Progress& partitions) {
  if (context.offline() || plan.log_dirs.empty()) {
    return log_dir_progress(plan.snapshot, plan.log_dirs, partitions);
  }
  REGENT_ASSIGN(backend, context.backend());
  return check_log_dir_moves(*backend, plan.snapshot, plan.log_dirs, partitions);
}

Result<LogDirMoves> wait_showing_log_dir_moves(Context& context, const NamedPlan& plan,
                                               const Progress& partitions, Instant began,
                                               bool started) {
  if (plan.log_dirs.empty()) return LogDirMoves();
  REGENT_ASSIGN(backend, context.backend());
  std::optional<Duration> timeout = context.timeout();
  if (timeout) timeout = std::max(Duration(), *timeout - real_clock().since(began));
  LogDirPlan new_replicas = started ? plan.log_dirs : LogDirPlan();
  std::erase_if(new_replicas, [&](const auto& entry) {
    return plan.snapshot.replica(entry.first.name(), entry.first.broker) != nullptr;
  });
  LogDirDisplay display(context);
  REGENT_ASSIGN(
      moves, wait_for_log_dir_moves(*backend, plan.log_dirs, partitions, std::move(new_replicas),
                                    timeout, [&](const LogDirMoves& now) { display.update(now); }));
  if (started) {
    REGENT_TRY(
        release_log_dir_throttles(*backend, plan.snapshot, plan.log_dirs, OthersThrottles::keep));
  }
  return std::move(moves);
}

void ReassignDialect::print_cancelled_log_dirs(Context& context, const LogDirPlan& staying) const {
  for (const auto& [replica, path] : staying) {
    context.print("{} the move of {}, which stays in {}",
                  context.dry_run() ? "Would cancel" : "Successfully cancelled",
                  name_replica(replica), printable(path));
  }
}

void print_listed_log_dir_moves(Context& context, const LogDirMoves& moves) {
  if (!moves.empty()) context.print("Current moves between log directories:");
  for (const LogDirMove& move : moves) {
    context.print("{}: from {} to {}.", name_replica(move.replica()),
                  printable(move.log_dir.value_or("unknown")), printable(move.target));
  }
}

void print_log_dir_verdicts(Context& context, const LogDirMoves& moves) {
  if (moves.empty()) context.print("");
  // On a terminal, the many that are completed are counted, so that the others stand out.
  const auto done =
      static_cast<std::size_t>(std::ranges::count(moves, MoveState::done, &LogDirMove::state));
  const bool counts_done = context.screen() && done > most_partitions_listed;
  if (counts_done) context.print("Reassignment of {} replicas completed successfully.", done);
  for (const LogDirMove& move : moves) {
    if (counts_done && move.state == MoveState::done) continue;
    const std::string name = printable(to_string(move.replica().name()));
    const std::string target = printable(move.target);
    if (move.state == MoveState::done) {
      context.print("Reassignment of replica {}-{} completed successfully.", name, move.broker);
    } else if (move.state != MoveState::mismatch) {
      context.print("Reassignment of replica {}-{} is still in progress.", name, move.broker);
    } else if (move.future_log_dir) {
      context.print("Partition {} on broker {} is being moved to log dir {} instead of {}.", name,
                    move.broker, printable(*move.future_log_dir), target);
    } else if (move.log_dir) {
      context.print("Partition {} on broker {} is not being moved from log dir {} to {}.", name,
                    move.broker, printable(*move.log_dir), target);
    } else {
      context.print(
          "Partition {} is not found in any live log dir on broker {}. There is likely an offline "
          "log directory on the broker.",
          name, move.broker);
    }
  }
}

void show_log_dir_moves(Context& context, const LogDirMoves& moves) {
  LogDirMoves running;
  std::ranges::copy_if(moves, std::back_inserter(running), [](const LogDirMove& move) {
    return move.state == MoveState::running && move.future_log_dir;
  });
  if (!running.empty()) {
    const Progress progress = as_progress(running);
    context.note("Between log directories: {} to go, {} of {} copied.",
                 counted(std::ssize(running), "move"), format_bytes(*progress.bytes_done),
                 format_bytes(*progress.bytes_total));
  }
  note_silent_brokers(context, replicas_in_state(moves, MoveState::blocked));
  if (const auto astray = replicas_in_state(moves, MoveState::mismatch); !astray.empty()) {
    context.note(
        "Not in the plan's log directory, nor on the way there: {}.\n"
        "  If that move was started, it was cancelled or the broker gave up; its log says why.",
        join_some(astray));
  }
}

bool note_log_dirs_not_cancelled(Context& context, const NamedPlan& plan) {
  std::vector<std::string> silent;
  std::vector<std::string> cordoned;
  for (const auto& entry : with_a_choice(plan.snapshot, plan.log_dirs)) {
    const ReplicaName& replica = entry.first;
    if (!plan.snapshot.statuses.contains(replica.broker)) silent.push_back(name_replica(replica));
    if (cannot_turn_back(plan.snapshot, replica)) cordoned.push_back(name_replica(replica));
  }
  if (!silent.empty()) {
    context.note(
        "Not cancelled: any move of {} between log directories. Run this again once the broker "
        "answers.",
        join_some(silent));
  }
  if (!cordoned.empty()) {
    context.note(
        "Not cancelled: {}. Kafka turns no move back into a cordoned directory; take that out of "
        "{}, and run this again.",
        join_some(cordoned), cordon_key);
  }
  return !silent.empty() || !cordoned.empty();
}

void add_log_dir_moves(Json& document, const Progress& partitions, const LogDirMoves& moves) {
  document["state"] = as_json(std::max(partitions.state, state_of(moves)));
  document["log_dirs"] = as_json(moves);
}

ExitCode finish_wait(Context& context, const Progress& partitions, const LogDirMoves& moves) {
  const MoveState state = state_of(moves);
  if (state == MoveState::done && (moves.empty() || !partitions.partitions.empty())) {
    return finish_wait(context, partitions);
  }
  show_log_dir_moves(context, moves);
  if (partitions.state != MoveState::done) {
    finish_wait(context, partitions);
  } else if (state == MoveState::done) {
    context.note("Done: {} in place.", counted(std::ssize(moves), "replica"));
  } else if (state != MoveState::mismatch) {
    context.note("The wait timed out. The moves go on; run the same command to wait again.");
  }
  return exit_code_for(std::max(partitions.state, state));
}

}  // namespace regent
