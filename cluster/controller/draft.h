#pragma once

#include <map>
#include <set>
#include <vector>

#include "cluster/config/settings.h"
#include "cluster/controller/move_index.h"
#include "cluster/controller/placement.h"
#include "cluster/controller/reports.h"
#include "cluster/model/change.h"
#include "cluster/model/history.h"

namespace regent {

/// A change and the events that tell of it, which are committed together.
struct Step {
  std::optional<Change> change;
  std::vector<HistoryEvent> events;
};

struct Cause {
  Reason reason = Reason::none;
  std::optional<BrokerId> broker;
  std::string requested_by;
};

/// What a controller works from. Only `metadata` is stored; brokers repeat their log reports.
struct ControllerState {
  Metadata metadata;
  std::map<PartitionKey, std::map<BrokerId, LogReport>> log_reports;
  /// The revision when this controller took over, and the brokers that it has admitted since.
  Revision inherited_revision = 0;
  std::set<BrokerId> admitted;
  /// The running jobs that this controller has seen claim all their partitions.
  std::set<JobId> claimed_jobs;
  // Each is made from `metadata` when it is first needed. Draft keeps it up to date from then on.
  std::optional<PlacementCounts> placement;
  std::optional<MoveIndex> moves;

  /// The latest revision that the broker can have been sent, if this store is the one it knew.
  Revision told_up_to(BrokerId broker) const;
};

/// One decision in the making. Each change is applied at once, so that later ones see it.
///
/// A controller can die with only some of a decision's steps committed, so every prefix must be
/// safe, and finish_earlier_decisions() must be able to complete it.
class Draft {
 public:
  /// `fresh_id` is for a new topic or cluster.
  Draft(ControllerState& state, const BrokerSettings& settings, WallTime now, UuidBits fresh_id,
        WallTime dating_time = {})
      : state_(state),
        settings_(settings),
        now_(now),
        dating_time_(std::max(now, dating_time)),
        fresh_id_(fresh_id) {}

  const Metadata& metadata() const { return state_.metadata; }
  const BrokerSettings& settings() const { return settings_; }
  WallTime now() const { return now_; }
  /// The time to stamp on what will expire: where clocks disagree, the latest that may be right.
  WallTime dating_time() const { return dating_time_; }
  UuidBits fresh_id() const { return fresh_id_; }
  auto& log_reports() { return state_.log_reports; }
  auto& claimed_jobs() { return state_.claimed_jobs; }
  const PlacementCounts& placement() const;
  const MoveIndex& moves() const;
  Revision told_up_to(BrokerId broker) const { return state_.told_up_to(broker); }
  void note_admitted(BrokerId broker) { state_.admitted.insert(broker); }
  /// What the replicas that are up have reported in the partition's present epoch.
  std::map<BrokerId, LogEnd> reported_logs(const Topic& topic, PartitionIndex index) const;

  /// Makes an event with the current time, for the caller to complete.
  HistoryEvent event(EventKind kind, const Cause& cause, std::string detail = {}) const;
  void put(Change change);
  void put(Change change, HistoryEvent event);
  void note(HistoryEvent event);

  enum class Force { nothing, new_version, new_epoch };
  struct PartitionEdit {
    Force force = Force::nothing;
    std::optional<std::int64_t> records_lost;
  };
  /// Replaces a partition's state: raises its version and epoch as needed, and records the
  /// reason. Does nothing if nothing differs.
  void update_partition(const Topic& topic, PartitionIndex index, PartitionState next_state,
                        const Cause& cause, const PartitionEdit& edit);
  void update_partition(const Topic& topic, PartitionIndex index, PartitionState next_state,
                        const Cause& cause) {
    update_partition(topic, index, std::move(next_state), cause, {});
  }

  /// Whether anything that a job waits on has changed.
  bool touched_moves() const { return touched_moves_; }
  /// Ends the decision: if it changed anything, the cluster's revision rises.
  void raise_revision();
  std::vector<Step> take_steps() { return std::move(steps_); }

 private:
  /// Call it before the change is applied.
  void update_indexes(const Change& change);
  void reindex(const TopicPartition& name, const PartitionState* old, const PartitionState* state);

  ControllerState& state_;
  const BrokerSettings& settings_;
  WallTime now_;
  WallTime dating_time_;
  UuidBits fresh_id_;
  std::vector<Step> steps_;
  bool touched_moves_ = false;
};

}  // namespace regent
