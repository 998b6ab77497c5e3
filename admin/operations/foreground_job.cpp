#include "admin/operations/foreground_job.h"

#include <algorithm>

#include "admin/operations/elections.h"
#include "admin/operations/pacer.h"
#include "admin/rules/rules.h"
#include "admin/snapshot/capabilities.h"
#include "cluster/controller/moves.h"

namespace regent {
namespace {

/// How long a broker may go on showing the replicas of a move that has ended.
constexpr Duration metadata_lag_allowed = 10s;
/// Shorter for a move that was never seen running: its plan may simply not have been executed.
constexpr Duration unseen_move_lag_allowed = 2s;

/// The rate that an earlier run gave the plan's moves, if one of them is still listed as throttled.
std::optional<std::int64_t> throttle_in_force(const Metadata& metadata, const Assignment& line) {
  const PartitionState* state = metadata.partition(line.name());
  if (state == nullptr || eventual_replicas(*state) != line.replicas) return std::nullopt;
  const ThrottledReplicas listed =
      topic_settings(metadata, *metadata.topic(line.topic), BrokerId{}).follower_throttled;
  for (const BrokerId id : state->adding()) {
    if (listed.includes(line.partition, id))
      return broker_settings(metadata, id, {}).follower_throttle;
  }
  return std::nullopt;
}

/// Whether the replicas are as Kafka lists them during this move: the target, then the replicas
/// being removed. If none is removed, the move runs until the new replicas are in sync.
bool looks_mid_move(const PartitionState& state, const BrokerList& from, const BrokerList& target) {
  if (std::ranges::mismatch(target, state.replicas).in1 != target.end()) return false;
  if (state.replicas != target) return true;
  return without(from, target).empty() && !without(without(target, from), state.isr).empty();
}

}  // namespace

ForegroundJob::ForegroundJob(Backend& backend, StartReassignment request, bool acts)
    : backend_(backend), limits_(std::move(request)), acts_(acts) {
  for (Assignment& line : std::exchange(limits_.partitions, {}))
    moves_.push_back({std::move(line)});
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

void ForegroundJob::observe(Tracked& move, const PartitionState* state) const {
  if (state == nullptr) {
    move.stage = Stage::gone;
    return;
  }
  if (!move.from) {
    move.from = without(state->replicas, state->adding());
    move.retargets = state->reassignment.has_value();
    move.doubt_until = backend_.clock().now() + metadata_lag_allowed;
  }
  const bool on_target = eventual_replicas(*state) == move.line.replicas;
  if (on_target && state->reassignment) {
    move.stage = Stage::moving;
    return;
  }
  if (move.stage == Stage::waiting && acts_ && !on_target) return check_unchanged(move, *state);
  const Instant now = backend_.clock().now();
  if (move.stage == Stage::waiting) move.doubt_until = now + unseen_move_lag_allowed;
  if (move.stage == Stage::moving) move.doubt_until = now + metadata_lag_allowed;
  if (!state->reassignment && now < move.doubt_until &&
      looks_mid_move(*state, *move.from, move.line.replicas)) {
    move.stage = Stage::in_doubt;
  } else {
    move.stage = on_target ? Stage::done : Stage::diverged;
  }
}

/// A move may wait for hours, and starting it must not undo what someone has done meanwhile.
void ForegroundJob::check_unchanged(Tracked& move, const PartitionState& state) const {
  const BrokerList& now = eventual_replicas(state);
  if (move.retargets || now == *move.from) return;
  // The first reading may still have listed the replicas that an earlier move had just removed.
  if (backend_.clock().now() < move.doubt_until && !state.reassignment &&
      std::ranges::mismatch(now, *move.from).in1 == now.end()) {
    move.from = now;
    return;
  }
  move.stage = Stage::diverged;
  move.doubt_until = {};
}

bool ForegroundJob::is_in_doubt() const {
  return std::ranges::count(moves_, Stage::in_doubt, &Tracked::stage) > 0;
}

/// Whether someone cancelled or retargeted one of the moves; if so, no more are started.
bool ForegroundJob::is_halted() const {
  return std::ranges::count(moves_, Stage::diverged, &Tracked::stage) > 0;
}

Status ForegroundJob::release_ended() {
  const auto is_due = [](const Tracked& move) {
    return !move.released && move.stage >= Stage::done;
  };
  std::vector<TopicPartition> names;
  for (const Tracked& move : moves_) {
    if (is_due(move)) names.push_back(move.line.name());
  }
  if (names.empty()) return {};
  REGENT_TRY(backend_.release_throttles(names));
  for (Tracked& move : moves_) move.released = move.released || is_due(move);
  return {};
}

/// As in a job of Regent's controller, the limit is on the copies into each broker.
std::vector<ForegroundJob::Tracked*> ForegroundJob::next_batch(const Snapshot& snapshot) {
  const Metadata& metadata = snapshot.metadata;
  std::map<BrokerId, std::int32_t> copies;
  metadata.for_each_partition([&](const Topic&, PartitionIndex, const PartitionState& state) {
    if (!state.reassignment || !state.leader) return;
    for (const BrokerId id : without(state.adding(), state.isr)) ++copies[id];
  });
  const BrokerList up = metadata.live_brokers();
  const std::int32_t most = limits_.max_concurrent.value_or(default_max_concurrent);
  std::vector<Tracked*> batch;
  for (Tracked& move : moves_) {
    if (move.stage > Stage::moving) continue;
    const PartitionState& state = *metadata.partition(move.line.name());
    if (move.stage == Stage::moving) {
      // Moves that an earlier run started get this run's throttle.
      const bool retune = !has_begun_ && limits_.throttle && pacer_ == nullptr &&
                          without(state.adding(), up).empty();
      if (retune) batch.push_back(&move);
      continue;
    }
    const BrokerList added = without(move.line.replicas, without(state.replicas, state.adding()));
    // Retargeting a running move is exempt from the limit: it reuses that slot and may unblock it.
    const auto can_take = [&](BrokerId id) {
      return state.leader && contains(up, id) && (copies[id] < most || state.reassignment);
    };
    if (!std::ranges::all_of(added, can_take)) continue;
    for (const BrokerId id : added) ++copies[id];
    batch.push_back(&move);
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
    observe(move, snapshot.metadata.partition(move.line.name()));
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
