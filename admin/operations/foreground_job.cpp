#include "admin/operations/foreground_job.h"

#include <algorithm>

#include "admin/operations/elections.h"
#include "admin/operations/pacer.h"
#include "admin/rules/rules.h"
#include "admin/snapshot/capabilities.h"
#include "cluster/controller/moves.h"

namespace regent {

ForegroundJob::ForegroundJob(Backend& backend, StartReassignment request, bool acts)
    : backend_(backend), limits_(std::move(request)), acts_(acts) {
  for (Assignment& line : std::exchange(limits_.partitions, {}))
    moves_.push_back({{std::move(line)}});
  // The whole plan was already checked against other moves, and its own batches must overlap.
  limits_.additional = true;
}

ForegroundJob ForegroundJob::running(Backend& backend, StartReassignment request, Pacer* pacer) {
  ForegroundJob job(backend, std::move(request), true);
  job.pacer_ = pacer;
  if (pacer != nullptr) job.limits_.throttle = pacer->rate();
  return job;
}

ForegroundJob ForegroundJob::watching(Backend& backend, std::vector<Assignment> plan) {
  return {backend, {.partitions = std::move(plan)}, false};
}

bool ForegroundJob::is_in_doubt() const {
  return std::ranges::count(moves_, Stage::in_doubt, &Tracked::stage) > 0;
}

/// Whether someone cancelled or retargeted one of the moves; if so, no more are started.
bool ForegroundJob::is_halted() const {
  return std::ranges::count(moves_, Stage::diverged, &Tracked::stage) > 0;
}

Status ForegroundJob::release_ended() {
  const auto is_due = [](const Tracked& move) { return !move.released && move.has_ended(); };
  if (std::ranges::none_of(moves_, is_due)) return {};
  // Earlier ones are named again, since another run may have written back a list that had them.
  std::vector<TopicPartition> names;
  for (const Tracked& move : moves_) {
    if (move.has_ended()) names.push_back(move.line.name());
  }
  REGENT_TRY(backend_.release_throttles(names));
  for (Tracked& move : moves_) move.released = move.has_ended();
  return {};
}

Status ForegroundJob::keep_throttle(const Snapshot& snapshot) {
  if (!has_begun_ || limits_.throttle.value_or(0) <= 0) return {};
  std::vector<Assignment> running;
  for (const Tracked& move : moves_) {
    if (move.stage == Stage::moving) running.push_back(move.line);
  }
  if (!throttle_watch_.needs_renewal(snapshot, running, *limits_.throttle,
                                     backend_.clock().now())) {
    return {};
  }
  const Status sent = backend_.throttle_moves(running, *limits_.throttle);
  // A broker died after the snapshot was taken. The next snapshot will show that.
  return !sent && sent.error().code == ErrorCode::broker_down ? Status() : sent;
}

std::vector<ForegroundJob::Tracked*> ForegroundJob::next_batch(const Snapshot& snapshot) {
  const Metadata& metadata = snapshot.metadata;
  CopySlots slots(snapshot, limits_.max_concurrent.value_or(default_max_concurrent),
                  limits_.throttle > 0);
  const BrokerList up = metadata.live_brokers();
  std::vector<Tracked*> batch;
  for (Tracked& move : moves_) {
    if (move.stage > Stage::moving) continue;
    const PartitionState& state = *metadata.partition(move.line.name());
    if (move.stage == Stage::moving) {
      // Moves that an earlier run started get this run's throttle.
      const bool retune = !has_begun_ && limits_.throttle && pacer_ == nullptr &&
                          without(state.adding(), up).empty();
      if (retune) batch.push_back(&move);
    } else if (slots.has_room(state, move.line.replicas)) {
      slots.take(state, move.line.replicas);
      batch.push_back(&move);
    }
  }
  return batch;
}

/// Sets the throttle for the running moves and `batch` together, and empties that during a pause.
Status ForegroundJob::pace(const Snapshot& snapshot, std::vector<Tracked*>& batch) {
  std::vector<Assignment> plan;
  for (const Tracked& move : moves_) {
    if (move.stage != Stage::diverged) plan.push_back(move.line);
  }
  std::vector<Assignment> starting;
  starting.reserve(batch.size());
  for (const Tracked* move : batch) starting.push_back(move->line);
  REGENT_TRY(pacer_->step(backend_, snapshot, plan, starting));
  limits_.throttle = pacer_->rate();
  if (pacer_->is_paused()) batch.clear();
  return {};
}

Status ForegroundJob::start(const std::vector<Tracked*>& batch) {
  if (!batch.empty()) {
    StartReassignment request = limits_;
    for (const Tracked* move : batch) request.partitions.push_back(move->line);
    const Result<JobStarted> started = backend_.ask(std::move(request));
    // A target died after the snapshot was taken. The next snapshot will show that.
    if (!started && started.error().code == ErrorCode::broker_down) return {};
    REGENT_TRY(started);
    for (Tracked* move : batch) move->stage = Stage::moving;
  }
  has_begun_ = true;
  return {};
}

Progress ForegroundJob::progress_in(Snapshot& snapshot) const {
  Metadata& metadata = snapshot.metadata;
  const bool halted = is_halted();
  std::vector<Assignment> plan;
  for (const Tracked& move : moves_) {
    plan.push_back(move.line);
    if (move.stage == Stage::gone) continue;
    Topic& topic = metadata.topics.at(move.line.topic);
    PartitionState& state = topic.partitions[move.line.partition];
    metadata.jobs[JobId{}].moves.push_back(
        {{topic.id, move.line.partition}, *move.from, move.line.replicas});
    const bool to_come = move.stage == Stage::waiting ? !halted : move.stage <= Stage::in_doubt;
    const bool is_listed = state.reassignment && state.reassignment->target == move.line.replicas;
    if (!to_come || is_listed) continue;
    claim_for_move(state, JobId{}, move.line.replicas);
    state.reassignment->original = *move.from;
    if (move.stage != Stage::waiting) start_move(state);
  }
  if (limits_.throttle > 0) metadata.jobs[JobId{}].record.throttle = limits_.throttle;
  return progress_of(snapshot, plan);
}

Result<Progress> ForegroundJob::advance(Snapshot snapshot) {
  REGENT_TRY(require_known(snapshot, Withheld::reassignments));
  REGENT_TRY(rules_of(snapshot)->require_understood());
  for (Tracked& move : moves_) {
    move.observe(snapshot.metadata.partition(move.line.name()), backend_.clock().now(), acts_);
    if (acts_ && !has_begun_ && !limits_.throttle && move.stage == Stage::moving) {
      limits_.throttle = throttle_in_force(snapshot.metadata, move.line);
    }
  }
  // A target that does not answer cannot be given the throttle, so it is as good as down.
  for (const BrokerId id : limits_.throttle > 0 ? snapshot.unreachable : BrokerList()) {
    snapshot.metadata.brokers.at(id).liveness = Liveness::down;
  }
  if (acts_) {
    REGENT_TRY(release_ended());
    REGENT_TRY(keep_throttle(snapshot));
    const bool may_start = !is_halted() && !is_in_doubt();
    std::vector<Tracked*> batch = may_start ? next_batch(snapshot) : std::vector<Tracked*>();
    if (pacer_ != nullptr) REGENT_TRY(pace(snapshot, batch));
    if (may_start) REGENT_TRY(start(batch));
  }
  return progress_in(snapshot);
}

Status ForegroundJob::finish(const Progress& progress) {
  std::vector<TopicPartition> in_place;
  for (const MoveProgress& move : progress.partitions) {
    if (move.state == MoveState::done) in_place.push_back({move.topic, move.partition});
  }
  if (!acts_ || in_place.empty()) return {};
  const Result<Elections> elected = elect_preferred_soon(backend_, in_place);
  if (elected) return {};
  return fail(elected.error().code, "the moves have ended, but the closing election failed: {}",
              elected.error().message);
}

}  // namespace regent
