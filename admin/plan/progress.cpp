#include "admin/plan/progress.h"

#include <fmt/core.h>

#include <algorithm>

#include "admin/plan/summary.h"
#include "admin/rules/rules.h"
#include "cluster/base/readable.h"

namespace regent {
namespace {

/// The copies of one job into, or out of, one broker. A throttle applies to each transfer by
/// itself.
struct TransferKey {
  JobId job{};
  BrokerId broker{};
  bool inbound = false;
  std::optional<std::int64_t> throttle;
  auto operator<=>(const TransferKey&) const = default;
};

struct BrokerTransfer {
  std::int64_t bytes_left = 0;
  std::int64_t write_rate = 0;  ///< By producers, to the partitions now being copied.
  std::int64_t copy_rate = 0;
  bool is_copying = false;  ///< Otherwise all its moves are queued.
};

/// Reads the progress of moves from a snapshot.
class ProgressReader {
 public:
  explicit ProgressReader(const Snapshot& snapshot)
      : snapshot_(snapshot), metadata_(snapshot.metadata), rules_(rules_of(snapshot)) {
    for (const auto& [id, job] : metadata_.jobs) {
      for (const Move& move : job.moves) moves_[{id, move.partition}] = &move;
    }
    metadata_.for_each_partition(
        [&](const Topic& topic, PartitionIndex index, const PartitionState& state) {
          if (state.reassignment) add_to_lanes({topic.name, index}, state);
        });
  }

  Progress read(std::vector<Assignment> plan) const {
    std::ranges::sort(plan);
    Progress progress{.bytes_total = 0, .bytes_done = 0};
    std::set<JobId> jobs;
    bool awaits_old_replica = false;
    for (const Assignment& line : plan) {
      const MoveProgress& move = progress.partitions.emplace_back(read_move(line));
      progress.state = std::max(progress.state, move.state);
      if (move.state == MoveState::mismatch) continue;
      add_bytes(progress.bytes_total, move.bytes_total);
      add_bytes(progress.bytes_done, move.bytes_done);
      if (move.state == MoveState::done) continue;
      const PartitionState& state = *metadata_.partition(line.name());
      jobs.insert(state.reassignment->job);
      const BrokerList behind = without(rules_->awaited_by_move(state), state.isr);
      if (!among(behind, state.reassignment->original).empty()) awaits_old_replica = true;
    }
    for (const JobId id : jobs) {
      const JobRecord* job = record_of(id);
      if (job != nullptr && id != JobId{}) progress.jobs.push_back(*job);
    }
    if (progress.count(MoveState::blocked) == 0 && progress.bytes_done && !awaits_old_replica) {
      progress.time_left_ms = time_left(jobs);
    }
    return progress;
  }

 private:
  const JobRecord* record_of(JobId id) const {
    const auto found = metadata_.jobs.find(id);
    return found == metadata_.jobs.end() ? nullptr : &found->second.record;
  }

  /// A replica that its broker does not report counts as empty and idle.
  ReplicaStatus status_of(const TopicPartition& name, std::optional<BrokerId> broker) const {
    const ReplicaStatus* replica = broker ? snapshot_.replica(name, *broker) : nullptr;
    return replica == nullptr ? ReplicaStatus() : *replica;
  }

  std::int64_t bytes_held(const TopicPartition& name, const PartitionState& state, BrokerId broker,
                          std::int64_t size) const {
    return contains(state.isr, broker) ? size : std::min(size, status_of(name, broker).size_bytes);
  }

  static BrokerList copies_of(const Reassignment& move) {
    return without(move.target, move.original);
  }

  std::vector<TransferKey> transfers_of(const TopicPartition& name, const PartitionState& state,
                                        BrokerId copy) const {
    const auto transfer = [&](BrokerId broker, bool inbound) {
      return TransferKey{state.reassignment->job, broker, inbound,
                         rules_->move_throttle(name, broker, inbound)};
    };
    std::vector<TransferKey> keys{transfer(copy, true)};
    if (state.leader) keys.push_back(transfer(*state.leader, false));
    return keys;
  }

  void add_to_lanes(const TopicPartition& name, const PartitionState& state) {
    const std::int64_t size = size_of(snapshot_, name).value_or(0);
    for (const BrokerId copy : without(copies_of(*state.reassignment), state.isr)) {
      for (const TransferKey& key : transfers_of(name, state, copy)) {
        BrokerTransfer& transfer = transfers_[key];
        transfer.bytes_left += size - bytes_held(name, state, copy, size);
        if (state.reassignment->queued) continue;
        transfer.is_copying = true;
        transfer.write_rate += status_of(name, state.leader).bytes_per_second;
        transfer.copy_rate += status_of(name, copy).bytes_per_second;
      }
    }
  }

  MoveProgress read_move(const Assignment& line) const {
    MoveProgress move{.topic = line.topic,
                      .partition = line.partition,
                      .state = MoveState::mismatch,
                      .target = line.replicas};
    const PartitionState* state = metadata_.partition(line.name());
    if (state == nullptr) return move;
    move.replicas = state->replicas;
    move.adding = state->adding();
    move.removing = state->removing();
    if (state->last_job != JobId{}) move.job_id = state->last_job;
    if (state->reassignment) {
      if (state->reassignment->job != JobId{}) move.job_id = state->reassignment->job;
      move.queued = state->reassignment->queued;
    }
    if (eventual_replicas(*state) != line.replicas) return move;

    move.state = MoveState::done;
    if (state->reassignment) {
      move.blocked_by = obstacle_to(line.name(), *state);
      move.state = move.blocked_by ? MoveState::blocked : MoveState::running;
    }
    count_bytes(line.name(), *state, move);
    return move;
  }

  void count_bytes(const TopicPartition& name, const PartitionState& state,
                   MoveProgress& move) const {
    BrokerList copies;
    const PartitionKey key{metadata_.topic(name.topic)->id, name.partition};
    if (state.reassignment) {
      copies = copies_of(*state.reassignment);
    } else if (const auto made = moves_.find({state.last_job, key}); made != moves_.end()) {
      copies = without(state.replicas, made->second->from);
    }
    const auto size = size_of(snapshot_, name);
    move.bytes_total = move.bytes_done = 0;
    for (const BrokerId copy : copies) {
      const bool partial = size && state.reassignment;
      add_bytes(move.bytes_total, size);
      add_bytes(move.bytes_done, partial ? bytes_held(name, state, copy, *size) : size);
    }
  }

  std::optional<MoveObstacle> obstacle_to(const TopicPartition& name,
                                          const PartitionState& state) const {
    if (!state.leader) {
      return MoveObstacle{.cause = MoveBlocker::no_leader,
                          .message = "it has no leader, so there is nothing to copy from"};
    }
    const Reassignment& move = *state.reassignment;
    BrokerList down;
    BrokerList full;
    BrokerList failed;
    for (const BrokerId id : without(rules_->awaited_by_move(state), state.isr)) {
      const BrokerRecord* broker = metadata_.broker(id);
      if (broker == nullptr || broker->liveness != Liveness::live) {
        down.push_back(id);
      } else if (broker->disk_full) {
        full.push_back(id);
      } else if (!rules_->can_serve(name, id)) {
        failed.push_back(id);
      }
    }
    if (!down.empty()) return targets_obstacle(MoveBlocker::target_down, down, "down");
    if (!full.empty()) {
      return targets_obstacle(MoveBlocker::target_disk_full, full, "out of disk space");
    }
    if (!failed.empty()) {
      return targets_obstacle(MoveBlocker::target_log_dir_failed, failed,
                              "without the log directory of the copy, which has failed");
    }
    if (!move.queued) return throttle_obstacle(name, state);
    // A command in the foreground does not wait for a guard; it stops with the refusal.
    if (move.job == JobId{}) return std::nullopt;
    const Status allowed = rules_->check_queued_move({name.topic, name.partition, move.target});
    if (allowed) return std::nullopt;
    return MoveObstacle{.cause = MoveBlocker::unsafe_to_start, .message = allowed.error().message};
  }

  static MoveObstacle targets_obstacle(MoveBlocker cause, const BrokerList& brokers,
                                       std::string_view what) {
    const bool one = brokers.size() == 1;
    return {.cause = cause,
            .brokers = brokers,
            .message = fmt::format("target {} {} {} {}", one ? "broker" : "brokers",
                                   to_string(brokers), one ? "is" : "are", what)};
  }

  std::optional<MoveObstacle> throttle_obstacle(const TopicPartition& name,
                                                const PartitionState& state) const {
    for (const BrokerId copy : without(copies_of(*state.reassignment), state.isr)) {
      for (const TransferKey& key : transfers_of(name, state, copy)) {
        const std::int64_t written = transfers_.at(key).write_rate;
        if (!key.throttle || written == 0 || written < *key.throttle) continue;
        return MoveObstacle{
            .cause = MoveBlocker::throttle_too_low,
            .brokers = {key.broker},
            .write_rate = written,
            .message = fmt::format("the throttle ({}) is below the write rate ({}) of the "
                                   "copies {} broker {}",
                                   format_rate(*key.throttle), format_rate(written),
                                   key.inbound ? "into" : "out of", key.broker)};
      }
    }
    return std::nullopt;
  }

  /// The slowest transfer sets the time. One that has not started is estimated from its throttle.
  std::optional<Duration> time_left(const std::set<JobId>& jobs) const {
    std::optional<Duration> longest;
    bool bytes_left = false;
    for (const auto& [key, transfer] : transfers_) {
      if (!jobs.contains(key.job) || transfer.bytes_left == 0) continue;
      bytes_left = true;
      if (!transfer.is_copying && key.throttle.value_or(0) <= 0) continue;
      const std::int64_t limit = key.throttle.value_or(transfer.copy_rate);
      const std::int64_t gain =
          (transfer.is_copying ? std::min(limit, transfer.copy_rate) : limit) - transfer.write_rate;
      if (gain <= 0) return std::nullopt;
      longest = std::max(longest.value_or(0ms), time_to_copy(transfer.bytes_left, gain));
    }
    return bytes_left ? longest : 0ms;
  }

  const Snapshot& snapshot_;
  const Metadata& metadata_;
  const std::unique_ptr<Rules> rules_;
  std::map<std::pair<JobId, PartitionKey>, const Move*> moves_;
  std::map<TransferKey, BrokerTransfer> transfers_;
};

}  // namespace

std::int64_t Progress::count(MoveState wanted) const {
  return std::ranges::count(partitions, wanted, &MoveProgress::state);
}

Progress progress_of(const Snapshot& snapshot, const std::vector<Assignment>& plan) {
  return ProgressReader(snapshot).read(plan);
}

Progress moves_in_progress(const Snapshot& snapshot) {
  const Metadata& metadata = snapshot.metadata;
  std::vector<Assignment> plan;
  metadata.for_each_partition(
      [&](const Topic& topic, PartitionIndex index, const PartitionState& state) {
        const auto job = metadata.jobs.find(state.last_job);
        if (state.reassignment ||
            (job != metadata.jobs.end() && job->second.record.state == JobState::running)) {
          plan.push_back({topic.name, index, eventual_replicas(state)});
        }
      });
  Progress progress = progress_of(snapshot, plan);
  std::erase_if(progress.partitions,
                [](const MoveProgress& move) { return move.state == MoveState::done; });
  return progress;
}

}  // namespace regent
