#include "admin/serve/jobs/move_jobs.h"

#include <algorithm>

#include "admin/backend/polling.h"
#include "admin/operations/elections.h"
#include "admin/rules/rules.h"
#include "admin/serve/jobs/job_decisions.h"
#include "admin/serve/jobs/job_view.h"
#include "admin/snapshot/capabilities.h"
#include "admin/wording/wording.h"
#include "cluster/base/text.h"
#include "cluster/controller/job_limits.h"
#include "cluster/controller/moves.h"

namespace regent {
namespace {

/// After a refusal, which unlike an outage does not pass in a moment.
constexpr Duration refused_job_pause = 10s;
/// A rate may have to wait for a broker that is down for days, so the tries grow rarer.
constexpr Duration first_sweep_pause = 1s;
constexpr Duration longest_sweep_pause = 1min;
constexpr Duration closing_election_wait = 3s;

/// A broker that died after the snapshot was taken will be down in the next one.
bool passes_by_itself(ErrorCode code) {
  return is_transient(code) || code == ErrorCode::broker_down;
}

std::vector<TopicPartition> ended_moves(const ServedJob& job) {
  std::vector<TopicPartition> names;
  for (const ServedMove& move : job.moves) {
    if (move.has_ended()) names.push_back(move.line.name());
  }
  return names;
}

void end_cancelled_moves(ServedJob& job, const std::vector<TopicPartition>& cancelled) {
  const std::set<TopicPartition> names(cancelled.begin(), cancelled.end());
  for (ServedMove& move : job.moves) {
    if (!move.has_ended() && names.contains(move.line.name())) move.stage = MoveStage::diverged;
  }
}

}  // namespace

Result<Snapshot> MoveJobs::look() const {
  REGENT_ASSIGN(snapshot, context_.look({.brief = true, .probe_brokers = true}));
  REGENT_TRY(require_known(snapshot, Withheld::reassignments));
  return std::move(snapshot);
}

/// Newest first, as a later job may take over the last moves that an earlier one waits for.
std::vector<JobId> MoveJobs::running_jobs() const {
  std::vector<JobId> ids;
  const auto work = context_.store.read();
  for (const auto& [id, job] : work->jobs) {
    if (job->is_running()) ids.insert(ids.begin(), id);
  }
  return ids;
}

void MoveJobs::record(const JobRecord& job, std::string detail, const std::string& user) const {
  context_.record({.kind = EventKind::job,
                   .reason = Reason::reassignment,
                   .detail = std::move(detail),
                   .requested_by = user.empty() ? job.requested_by : user});
}

Result<JobStarted> MoveJobs::start(const StartReassignment& request, const Principal& user) {
  REGENT_ASSIGN(snapshot, look());
  Snapshot shown = snapshot;
  show_work(shown, *context_.store.read(), std::nullopt);
  REGENT_ASSIGN(started, rules_of(shown)->foresee(request));
  if (request.dry_run) return std::move(started);
  if (started.reattached) {
    REGENT_TRY(change_limits(*started.job_id, request, user));
    (void)advance(snapshot);
    return std::move(started);
  }
  const JobId id = next(shown.metadata.cluster.last_job);
  const ServedJob job = make_job(snapshot, request, started.current,
                                 {.id = id,
                                  .max_concurrent = default_max_concurrent,
                                  .requested_by = user.name,
                                  .started = context_.now()},
                                 context_.kafka.clock().now());
  REGENT_TRY(context_.store.save(job));
  // A job that Kafka will not let begin, as for lack of permission, is refused and not left queued.
  if (const Status began = start_batch(job, snapshot); !began) {
    const ErrorCode code = began.error().code;
    const bool may_have_begun =
        passes_by_itself(code) || code == ErrorCode::failed || code == ErrorCode::io_error;
    if (!may_have_begun && context_.store.remove(id)) return began.error();
  }
  record(job.record, describe_job_start(job.record, std::ssize(job.moves)));
  // Moves that copy nothing have ended already. Whatever fails here, the next step tries again.
  (void)step();
  started.job_id = id;
  return std::move(started);
}

Status MoveJobs::change_limits(JobId id, const StartReassignment& request, const Principal& user) {
  ServedJob job = copy_of(id);
  const JobRecord changed = with_limits(job.record, request);
  if (changed == job.record) return {};
  if (request.throttle) job.lifts_throttle = !changed.throttle;
  job.record = changed;
  REGENT_TRY(context_.store.save(std::move(job)));
  setbacks_.erase(id);
  record(changed, describe_new_limits(changed), user.name);
  return {};
}

Result<Cancelled> MoveJobs::cancel(const CancelReassignment& request, const Principal& user) {
  CancelReassignment trial = request;
  trial.dry_run = true;
  REGENT_ASSIGN(outcome, context_.kafka.ask(trial));
  std::set<TopicPartition> named;
  if (request.partitions) named.insert(request.partitions->begin(), request.partitions->end());
  std::set<TopicPartition> own;
  std::set<TopicPartition> stopped;
  for (const JobId id : running_jobs()) {
    ServedJob job = copy_of(id);
    std::int64_t count = 0;
    for (ServedMove& move : job.moves) {
      if (move.has_ended() || (request.partitions && !named.contains(move.line.name()))) continue;
      own.insert(move.line.name());
      if (move.stage == MoveStage::waiting) stopped.insert(move.line.name());
      if (!std::exchange(move.cancelling, true)) ++count;
    }
    if (request.dry_run || count == 0) continue;
    REGENT_TRY(context_.store.save(job));
    record(job.record, fmt::format("job {}: cancelling {}", id, counted(count, "move")), user.name);
  }
  if (!request.dry_run) {
    REGENT_ASSIGN(cancelled, context_.kafka.ask(request));
    outcome = std::move(cancelled);
    // Others' moves lose their throttles too, as they do when a command cancels them directly.
    if (!outcome.partitions.empty()) (void)context_.kafka.release_throttles(outcome.partitions);
    for (const JobId id : running_jobs()) {
      ServedJob job = copy_of(id);
      end_cancelled_moves(job, outcome.partitions);
      (void)context_.store.save(std::move(job));
    }
    setbacks_.clear();
    (void)step();
  }
  stopped.insert(outcome.partitions.begin(), outcome.partitions.end());
  for (const TopicPartition& name : outcome.pending) {
    if (own.contains(name)) stopped.insert(name);
  }
  outcome.partitions.assign(stopped.begin(), stopped.end());
  return std::move(outcome);
}

Result<ReleasedThrottles> MoveJobs::release(std::vector<TopicPartition> partitions) {
  std::set<TopicPartition> in_jobs;
  const auto work = context_.store.read();
  for (const JobId id : running_jobs()) {
    for (const ServedMove& move : work->jobs.at(id)->moves) in_jobs.insert(move.line.name());
  }
  std::erase_if(partitions, [&](const TopicPartition& name) { return in_jobs.contains(name); });
  if (partitions.empty()) return ReleasedThrottles{};
  return context_.kafka.release_throttles(partitions);
}

Status MoveJobs::step() {
  if (running_jobs().empty()) return sweep();
  const Result<Snapshot> snapshot = look();
  // Only readings in a row prove that a topic is gone.
  if (!snapshot) missing_since_.clear();
  REGENT_TRY(snapshot);
  REGENT_TRY(advance(*snapshot));
  return sweep();
}

Status MoveJobs::advance(const Snapshot& snapshot) {
  const std::set<std::string> deleted = deleted_topics(snapshot.metadata);
  std::set<TopicPartition> claimed;
  for (const JobId id : running_jobs()) {
    ServedJob job = copy_of(id);
    yield_to_later_jobs(job, claimed);
    REGENT_TRY(context_.store.save(std::move(job)));
  }
  std::vector<JobId> settled;
  for (const JobId id : running_jobs()) {
    const auto settle_job = [&]() -> Status {
      REGENT_TRY(settle(copy_of(id), snapshot, deleted));
      if (!copy_of(id).is_running()) return {};
      REGENT_TRY(lift_throttle(copy_of(id)));
      settled.push_back(id);
      return {};
    };
    REGENT_TRY(attempt(id, settle_job));
  }
  Status kept = keep_throttles(snapshot);
  for (const JobId id : settled) {
    const auto start_moves = [&]() -> Status {
      REGENT_TRY(start_batch(copy_of(id), snapshot));
      setbacks_.erase(id);
      return {};
    };
    REGENT_TRY(attempt(id, start_moves));
  }
  REGENT_TRY(forget_old_jobs());
  return kept;
}

/// Keeps one job's trouble from holding up the others. It fails only if the cluster is away.
Status MoveJobs::attempt(JobId id, const std::function<Status()>& action) {
  const Instant now = context_.kafka.clock().now();
  if (setbacks_.contains(id) && now < setbacks_.at(id).retry_at) return {};
  Status outcome = action();
  if (outcome || is_transient(outcome.error().code)) return outcome;
  if (passes_by_itself(outcome.error().code)) return {};
  const std::string& message = outcome.error().message;
  if (std::exchange(setbacks_[id], {message, now + refused_job_pause}).message != message) {
    record(copy_of(id).record, fmt::format("job {} is held up, and keeps trying: {}", id, message));
  }
  return {};
}

/// A broker that has just started may not list a topic yet, so one missing reading proves nothing.
std::set<std::string> MoveJobs::deleted_topics(const Metadata& metadata) {
  const Instant now = context_.kafka.clock().now();
  const auto work = context_.store.read();
  std::map<std::string, Instant> missing;
  std::set<std::string> deleted;
  for (const JobId id : running_jobs()) {
    for (const ServedMove& move : work->jobs.at(id)->moves) {
      const std::string& topic = move.line.topic;
      if (move.has_ended() || metadata.topic(topic) != nullptr) continue;
      missing[topic] = missing_since_.try_emplace(topic, now).first->second;
      if (now - missing[topic] >= metadata_lag_allowed) deleted.insert(topic);
    }
  }
  missing_since_ = std::move(missing);
  return deleted;
}

/// Takes in what has happened to the job's moves, and ends the job after the last one.
Status MoveJobs::settle(ServedJob job, const Snapshot& snapshot,
                        const std::set<std::string>& deleted) {
  const Instant now = context_.kafka.clock().now();
  const auto disturbed = observe_job(job, snapshot.metadata, deleted, now);
  if (const auto names = moves_to_cancel(job, snapshot.metadata); !names.empty()) {
    REGENT_ASSIGN(cancelled, context_.kafka.ask(CancelReassignment{.partitions = names}));
    end_cancelled_moves(job, cancelled.partitions);
  }
  // Earlier ones are named again, since another run may have written back a list that had them.
  const std::vector<TopicPartition> ended = ended_moves(job);
  const auto is_new = [](const ServedMove& move) { return move.has_ended() && !move.ended; };
  if (std::ranges::any_of(job.moves, is_new)) {
    REGENT_TRY(restore_order(job));
    REGENT_TRY(context_.kafka.release_throttles(ended));
    sweep_pause_ = first_sweep_pause;
    next_sweep_ = context_.kafka.clock().now() + sweep_pause_;
  }
  std::string outcome;
  if (ended.size() == job.moves.size()) {
    REGENT_ASSIGN(trouble, elect_leaders(job, snapshot.metadata));
    const auto missed = std::ranges::count(job.moves, MoveStage::diverged, &ServedMove::stage);
    job.record.state = missed == 0 ? JobState::done : JobState::cancelled;
    job.record.ended = context_.now();
    outcome = describe_job_end(job.record.id, missed) + trouble;
  }
  const WallTime time = context_.now();
  for (ServedMove& move : job.moves) {
    if (is_new(move)) move.ended = time;
  }
  const JobRecord saved = job.record;
  REGENT_TRY(context_.store.save(std::move(job)));
  if (!disturbed.empty()) {
    record(saved, fmt::format("job {} starts no more moves, since someone else has cancelled or "
                              "reassigned {}",
                              saved.id, list_partitions(disturbed)));
  }
  if (outcome.empty()) return {};
  record(saved, outcome);
  setbacks_.erase(saved.id);
  if (saved.throttle) to_sweep_.insert(to_sweep_.end(), ended.begin(), ended.end());
  return {};
}

/// A cancel on Kafka leaves the replicas in the target's order, and so with another preferred
/// leader.
Status MoveJobs::restore_order(const ServedJob& job) const {
  if (std::ranges::none_of(job.moves, is_just_cancelled)) return {};
  REGENT_ASSIGN(snapshot, look());
  const std::vector<Assignment> lists = lists_to_restore(job, snapshot.metadata);
  if (lists.empty()) return {};
  const auto sent = context_.kafka.ask(StartReassignment{.partitions = lists, .additional = true});
  if (sent) return {};
  if (is_transient(sent.error().code)) return sent.error();
  record(job.record, fmt::format("job {} could not put the replicas back in their order: {}",
                                 job.record.id, sent.error().message));
  return {};
}

/// Gives what to add to the job's last event. Only an outage keeps the job from ending.
Result<std::string> MoveJobs::elect_leaders(const ServedJob& job, const Metadata& metadata) const {
  std::vector<TopicPartition> names;
  for (const ServedMove& move : job.moves) {
    const PartitionState* state = partition_of(metadata, move);
    if (move.stage == MoveStage::done && state != nullptr && !state->reassignment &&
        state->replicas == move.line.replicas && state->leader != state->replicas.front()) {
      names.push_back(move.line.name());
    }
  }
  if (names.empty()) return std::string();
  const Result<Elections> held =
      elect_preferred_when_ready(context_.kafka, {.partitions = names}, closing_election_wait);
  if (held) return std::string();
  if (is_transient(held.error().code)) return held.error();
  return ", but the closing election failed: " + held.error().message;
}

Status MoveJobs::lift_throttle(ServedJob job) {
  if (!job.lifts_throttle) return {};
  StartReassignment request{.throttle = -1, .additional = true};
  for (const ServedMove& move : job.moves) {
    if (move.stage == MoveStage::moving && !move.cancelling)
      request.partitions.push_back(move.line);
  }
  if (!request.partitions.empty()) REGENT_TRY(context_.kafka.ask(std::move(request)));
  job.lifts_throttle = false;
  return context_.store.save(std::move(job));
}

/// Gives the running moves their rate when that has changed, or when they have lost it.
Status MoveJobs::keep_throttles(const Snapshot& snapshot) {
  const auto work = context_.store.read();
  std::map<std::set<JobId>, KeptThrottle> before = std::exchange(throttles_, {});
  for (const ThrottleGroup& group : throttle_groups(*work)) {
    std::vector<Assignment> plan;
    for (const JobId id : group.jobs) {
      std::ranges::move(running_moves(*work->jobs.at(id)), std::back_inserter(plan));
    }
    KeptThrottle kept = std::move(before[group.jobs]);
    const bool is_lost =
        kept.watch.needs_renewal(snapshot, plan, group.rate, context_.kafka.clock().now());
    if (!plan.empty() && (is_lost || kept.rate != group.rate)) {
      REGENT_TRY(context_.kafka.throttle_moves(plan, group.rate));
    }
    kept.rate = group.rate;
    throttles_[group.jobs] = std::move(kept);
  }
  return {};
}

Status MoveJobs::start_batch(ServedJob job, const Snapshot& snapshot) {
  if (moves_to_start(job, snapshot).empty()) return {};
  // The step may have taken seconds, and Kafka would let a move overwrite one begun since.
  REGENT_ASSIGN(fresh, look());
  ServedJob observed = job;
  observe_job(observed, fresh.metadata, {}, context_.kafka.clock().now());
  const std::vector<std::size_t> batch = moves_to_start(observed, fresh);
  if (batch.empty()) return {};
  StartReassignment request{.additional = true};
  for (const std::size_t at : batch) {
    request.partitions.push_back(job.moves[at].line);
    // A retargeted move must not keep the throttle of the move that it replaces.
    if (job.moves[at].replaces) request.throttle = -1;
    job.moves[at].stage = MoveStage::moving;
  }
  for (const ThrottleGroup& group : throttle_groups(*context_.store.read())) {
    if (group.jobs.contains(job.record.id)) request.throttle = group.rate;
  }
  REGENT_TRY(context_.kafka.ask(std::move(request)));
  return context_.store.save(std::move(job));
}

/// A rate outlasts its job if its broker was down, or others' moves were still using it.
Status MoveJobs::sweep() {
  const Instant now = context_.kafka.clock().now();
  if (now < next_sweep_ || (to_sweep_.empty() && !context_.store.has_throttles())) return {};
  sweep_pause_ = std::clamp(2 * sweep_pause_, first_sweep_pause, longest_sweep_pause);
  next_sweep_ = now + sweep_pause_;
  // A move that someone else retargeted keeps the job's throttle for as long as it runs.
  std::vector<TopicPartition> names = to_sweep_;
  const auto work = context_.store.read();
  for (const auto& [id, job] : work->jobs) {
    for (const ServedMove& move : job->moves) {
      if (job->record.throttle && move.stage == MoveStage::diverged)
        names.push_back(move.line.name());
    }
  }
  REGENT_TRY(context_.kafka.release_throttles(names));
  to_sweep_.clear();
  return {};
}

Status MoveJobs::forget_old_jobs() {
  std::vector<JobId> ended;
  const auto work = context_.store.read();
  for (const auto& [id, job] : work->jobs) {
    if (!job->is_running()) ended.push_back(id);
  }
  for (std::size_t at = 0; at + ended_jobs_kept < ended.size(); ++at) {
    REGENT_TRY(context_.store.remove(ended[at]));
  }
  return {};
}

}  // namespace regent
