#pragma once

#include "admin/backend/kafka/config_requests.h"
#include "admin/backend/kafka/throttles.h"

namespace regent {

/// The leader side's brokers, then the follower side's, as in throttle_sides.
using BrokersBySide = std::array<BrokerList, 2>;

/// The throttled replicas of every topic, as they are being edited.
class ThrottleLists {
 public:
  /// `metadata` must outlive it, and have every partition that is named below.
  explicit ThrottleLists(const Metadata& metadata);

  BrokersBySide listed(const TopicPartition& name) const;
  /// Whether the partition's entries look like a move's throttle, set by Regent or Kafka's tool:
  /// each replica is in exactly one of the two lists.
  bool is_listed_for_a_move(const TopicPartition& name) const;
  /// A list that is "*" is left as it is.
  void replace(const TopicPartition& name, const BrokersBySide& brokers);

  /// The brokers with a throttled replica of a partition for which `counts(name, state)` holds.
  BrokersBySide brokers_where(
      const std::function<bool(const TopicPartition&, const PartitionState&)>& counts) const;
  /// The lists that have changed, by topic.
  std::map<std::string, ConfigEdits> edits() const;

 private:
  using Lists = std::array<ThrottledReplicas, 2>;

  const Metadata& metadata_;
  std::map<std::string, Lists> lists_;
  std::set<std::pair<std::string, std::size_t>> changed_;  ///< Topics and sides.
};

}  // namespace regent
