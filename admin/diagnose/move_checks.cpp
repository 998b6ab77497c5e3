// Reassignments under way, and throttles left over from finished ones.

#include <algorithm>

#include "admin/diagnose/examination.h"
#include "admin/plan/log_dir_moves.h"
#include "admin/plan/progress.h"
#include "cluster/base/readable.h"
#include "cluster/base/text.h"
#include "cluster/config/settings.h"

namespace regent {
namespace {

void offer_ways_past(const Examination& exam, const MoveObstacle& blockage, Finding& finding) {
  if (blockage.cause == MoveBlocker::target_down) {
    for (const BrokerId id : finding.brokers) {
      if (!exam.metadata.is_up(id)) finding.options.push_back(exam.restart(id, "loses nothing"));
    }
  } else if (blockage.cause == MoveBlocker::target_log_dir_failed) {
    finding.evidence.emplace_back("It goes on once the disk is mended and the broker restarted.");
  } else if (blockage.cause == MoveBlocker::throttle_too_low) {
    finding.options.push_back(
        {.description = "Execute the same plan again with a higher --throttle",
         .cost = blockage.write_rate
                     ? "loses nothing; it must be above " + format_rate(*blockage.write_rate)
                     : "loses nothing"});
  }
}

/// Offers to cancel all moves, if that would really end them all.
void offer_cancelling(const Examination& exam, Finding& finding) {
  const auto cancelled = exam.rules->foresee(CancelReassignment{.dry_run = true});
  if (!cancelled || !cancelled->pending.empty()) return;
  finding.options.push_back({.description = "Cancel every move in progress",
                             .cost = "loses nothing but the copying done so far",
                             .command = exam.commands.regent("reassign --cancel --all")});
}

/// Partitions that have all their replicas in sync, and are under min ISR only because of a move.
void check_stopped_writes(Examination& exam) {
  Finding finding{
      .code = FindingCode::under_min_isr,
      .severity = Severity::critical,
      .evidence = {"Kafka counts the replicas that are still being copied towards min "
                   "ISR. Until they are in sync, acks=all writes are refused, and acks=1 "
                   "records cannot be read."}};
  for (const auto& [name, topic] : exam.metadata.topics) {
    std::optional<std::int32_t> fewest;
    for (PartitionIndex index = 0; index < std::ssize(topic.partitions); ++index) {
      const PartitionState& state = topic.partitions[index];
      if (!state.reassignment || !state.leader || !state.under_min_isr() ||
          state.under_replicated())
        continue;
      const PartitionState before{.replicas = state.reassignment->original};
      if (exam.rules->min_isr_in_force(before, state.min_isr) > std::ssize(state.isr)) continue;
      if (exam.ignores(finding.code, name)) continue;
      finding.partitions.push_back({name, index});
      fewest = std::min(fewest.value_or(state.min_isr), state.replication_factor());
    }
    const auto lower = fewest ? exam.remedies.lower_min_isr(topic, *fewest) : std::nullopt;
    if (!lower) continue;
    finding.options.push_back(
        {.description = fmt::format("Lower {}'s min ISR to {} until the move ends", name, *fewest),
         .cost = fmt::format("loses nothing; a write is acknowledged with {}, as before the move",
                             counted(*fewest, "copy", "copies")),
         .command = lower});
  }
  if (finding.partitions.empty()) return;
  finding.summary = fmt::format("The move of {} has stopped acks=all writes there",
                                name_partitions(finding.partitions));
  offer_cancelling(exam, finding);
  exam.findings.push_back(std::move(finding));
}

void report_blocked(Examination& exam, const std::vector<const MoveProgress*>& moves) {
  const MoveObstacle* worst = &*moves.front()->blocked_by;
  Finding finding{.code = FindingCode::move_blocked};
  std::set<JobId> jobs;
  for (const MoveProgress* move : moves) {
    finding.partitions.push_back({move->topic, move->partition});
    finding.brokers = united(finding.brokers, move->blocked_by->brokers);
    if (move->blocked_by->write_rate > worst->write_rate) worst = &*move->blocked_by;
    if (move->job_id) jobs.insert(*move->job_id);
  }
  finding.summary = fmt::format("The move of {} is blocked: {}",
                                name_partitions(finding.partitions), worst->message);
  offer_ways_past(exam, *worst, finding);
  for (const JobId id : jobs) {
    const auto job = exam.metadata.jobs.find(id);
    if (job == exam.metadata.jobs.end()) continue;
    const JobRecord& record = job->second.record;
    finding.evidence.push_back(
        fmt::format("Job {} was started{}{}{}.", id, exam.at(record.started),
                    record.requested_by.empty() ? "" : " by " + record.requested_by,
                    record.throttle ? ", throttled to " + format_rate(*record.throttle) : ""));
    finding.options.push_back(
        {.description = fmt::format("Roll job {} back", id),
         .cost = "loses nothing but the copying done so far",
         .command = exam.commands.regent(fmt::format("reassign --rollback {} --wait", id))});
  }
  // Behind `regent serve`, moves that were started elsewhere have no job to roll back.
  if (!exam.can(Capability::jobs) || jobs.empty()) offer_cancelling(exam, finding);
  if (worst->cause == MoveBlocker::target_down) {
    for (const BrokerId id : finding.brokers) keep_earliest(finding.since, exam.broker(id).since);
  }
  exam.findings.push_back(std::move(finding));
}

void report_running(Examination& exam, const Progress& progress,
                    std::vector<TopicPartition> running) {
  Finding finding{.code = FindingCode::move_running,
                  .severity = Severity::note,
                  .summary = fmt::format("{} {} being moved", name_partitions(running),
                                         agreeing(running, "is", "are")),
                  .partitions = std::move(running)};
  for (const JobRecord& job : progress.jobs) keep_earliest(finding.since, job.started);
  if (progress.bytes_done && progress.bytes_total) {
    finding.summary += fmt::format(": {} of {} copied", format_bytes(*progress.bytes_done),
                                   format_bytes(*progress.bytes_total));
  }
  if (progress.time_left_ms) {
    finding.summary += fmt::format(", about {} left", format_duration(*progress.time_left_ms));
  }
  finding.options.push_back({.description = "See how far each has come",
                             .cost = "changes nothing",
                             .command = exam.commands.regent("reassign --list")});
  exam.findings.push_back(std::move(finding));
}

void add_stale_throttle(Examination& exam, AlterConfigs removal, const Overrides& overrides,
                        const std::vector<std::string>& keys, Finding& finding) {
  const bool cluster = removal.scope == ConfigScope::cluster;
  const std::string owner =
      cluster ? "the cluster" : fmt::format("{} {}", name_of(removal.scope), removal.name);
  std::vector<std::string> settings;
  for (const std::string& key : keys) {
    const auto value = overrides.values.find(key);
    if (value == overrides.values.end() || value->second.empty()) continue;
    if (overrides.expiries.contains(key)) continue;
    removal.remove.push_back(key);
    settings.push_back(fmt::format("{}={:.60}", key, value->second));
  }
  if (settings.empty()) return;
  if (removal.scope == ConfigScope::topic && exam.ignores(finding.code, removal.name)) return;
  finding.evidence.push_back(fmt::format("{} has {}.", capitalised(owner), in_words(settings)));
  const std::string entity = cluster
                                 ? "--broker-defaults"
                                 : flag(fmt::format("--{}", name_of(removal.scope)), removal.name);
  finding.options.push_back(
      {.description = "Remove the throttle from " + owner,
       .cost = "loses nothing",
       .command = exam.commands.regent(
           fmt::format("configs --alter {} --delete-config {}", entity, join(removal.remove, ","))),
       .requests = {removal}});
}

void report_log_dir_moves(Examination& exam, const LogDirPlan& moves) {
  Finding finding{.code = FindingCode::move_running, .severity = Severity::note};
  for (const auto& entry : moves) {
    const TopicPartition name = entry.first.name();
    if (exam.ignores(finding.code, name.topic)) continue;
    finding.brokers = united(finding.brokers, {entry.first.broker});
    if (finding.partitions.empty() || finding.partitions.back() != name)
      finding.partitions.push_back(name);
  }
  if (finding.partitions.empty()) return;
  std::ranges::sort(finding.brokers);
  finding.summary = fmt::format(
      "{} {} being moved between the log directories of {}", name_partitions(finding.partitions),
      agreeing(finding.partitions, "is", "are"), name_brokers(finding.brokers));
  finding.options.push_back({.description = "See how far that has come",
                             .cost = "changes nothing",
                             .command = exam.commands.regent("reassign --list")});
  exam.findings.push_back(std::move(finding));
}

void check_throttles(Examination& exam, const Progress& progress, const LogDirPlan& log_dir_moves) {
  const std::vector<std::string> lists{"leader.replication.throttled.replicas",
                                       "follower.replication.throttled.replicas"};
  const std::vector<std::string> rates{"leader.replication.throttled.rate",
                                       "follower.replication.throttled.rate"};
  Finding finding{.code = FindingCode::stale_throttle,
                  .summary = "A replication throttle is still set, though no move needs it"};
  std::set<std::string> moving;
  for (const MoveProgress& move : progress.partitions) moving.insert(move.topic);
  for (const auto& [name, topic] : exam.metadata.topics) {
    if (moving.contains(name)) continue;
    add_stale_throttle(exam, {ConfigScope::topic, name}, topic.overrides, lists, finding);
  }
  if (moving.empty() && !exam.only_topic() &&
      !exam.snapshot.withheld.contains(Withheld::topic_configs)) {
    add_stale_throttle(exam, {ConfigScope::cluster}, exam.metadata.cluster.overrides, rates,
                       finding);
    for (const auto& [id, record] : exam.metadata.brokers) {
      const std::size_t before = finding.options.size();
      std::vector<std::string> keys = rates;
      const auto is_here = [broker = id](const auto& move) { return move.first.broker == broker; };
      if (exam.snapshot.statuses.contains(id) && std::ranges::none_of(log_dir_moves, is_here)) {
        keys.emplace_back(log_dir_throttle_key);
      }
      add_stale_throttle(exam, {ConfigScope::broker, std::to_string(raw(id))}, record.overrides,
                         keys, finding);
      if (finding.options.size() > before) finding.brokers.push_back(id);
    }
  }
  if (finding.options.empty()) return;
  finding.evidence.insert(finding.evidence.begin(),
                          "It will slow the next replica that has to catch up.");
  exam.findings.push_back(std::move(finding));
}

}  // namespace

void check_moves(Examination& exam) {
  // Without the list of moves, a stale throttle cannot be recognised either.
  if (!exam.rules->knows_moves()) return;
  check_stopped_writes(exam);
  const Progress progress = moves_in_progress(exam.snapshot);
  std::map<std::pair<MoveBlocker, BrokerList>, std::vector<const MoveProgress*>> blocked;
  std::vector<TopicPartition> running;
  for (const MoveProgress& move : progress.partitions) {
    const auto code = move.blocked_by ? FindingCode::move_blocked : FindingCode::move_running;
    if (exam.ignores(code, move.topic)) continue;
    if (!move.blocked_by) {
      running.push_back({move.topic, move.partition});
      continue;
    }
    const MoveBlocker cause = move.blocked_by->cause;
    const bool names_brokers = cause != MoveBlocker::throttle_too_low;
    blocked[{cause, names_brokers ? move.blocked_by->brokers : BrokerList{}}].push_back(&move);
  }
  for (const auto& [cause, moves] : blocked) report_blocked(exam, moves);
  if (!running.empty()) report_running(exam, progress, std::move(running));
  const LogDirPlan log_dir_moves = log_dir_moves_in_progress(exam.snapshot);
  report_log_dir_moves(exam, log_dir_moves);
  check_throttles(exam, progress, log_dir_moves);
}

}  // namespace regent
