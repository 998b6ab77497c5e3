#pragma once

#include <set>

#include "cluster/broker/control/controller_link.h"
#include "cluster/broker/groups/shard.h"
#include "cluster/config/group_settings.h"

namespace regent {

/// Coordinates the groups whose partition of the offsets topic this broker leads.
class GroupCoordinator {
 public:
  /// The shard that serves a group, or why there is none.
  struct ShardLookup {
    Shard* shard = nullptr;
    wire::KafkaError error = wire::KafkaError::none;

    /// Null unless the group exists here.
    const GroupState* find(std::string_view group) const;
  };

  GroupCoordinator(BrokerContext& context, PartitionTable& table, ControllerLink& link);

  const GroupSettings& settings() const { return settings_; }
  ShardLookup home_of(std::string_view group);
  /// Every shard that this broker leads, loaded or not.
  std::vector<Shard*> led_shards();
  /// The broker that coordinates the group. The first call creates the offsets topic.
  Result<const BrokerRecord*> locate(const std::string& group);
  /// Starts creating the offsets topic, unless a request to do so is already in flight.
  Status create_offsets_topic();
  /// Groups whose offsets partition is leaderless, as known from local replicas and failed lookups.
  std::vector<std::string> blocked_groups();
  /// What is left of regent.groups.memory.bytes.
  std::int64_t spare_bytes() const {
    return std::max<std::int64_t>(settings_.memory_bytes - memory_bytes_, 0);
  }
  /// Charges `bytes` to the memory limit until the groups are next measured, within a second.
  void note_growth(std::int64_t bytes) { memory_bytes_ += bytes; }
  void tick();

 private:
  void match_partitions();
  void measure_memory();
  bool is_blocked(std::string_view group) const;

  BrokerContext& context_;
  PartitionTable& table_;
  ControllerLink& link_;
  GroupSettings settings_;
  std::map<PartitionIndex, Shard> shards_;
  std::set<std::string> turned_away_;
  bool creating_ = false;
  std::int64_t memory_bytes_ = 0;
  bool nearly_full_ = false;
  Lifetime lifetime_;
};

}  // namespace regent
