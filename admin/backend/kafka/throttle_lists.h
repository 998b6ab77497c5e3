#pragma once

#include "admin/backend/kafka/config_requests.h"
#include "admin/backend/kafka/rate_sharing.h"
#include "admin/backend/kafka/throttles.h"

namespace regent {

/// The leader side's brokers, then the follower side's, as in throttle_sides.
using BrokersBySide = std::array<BrokerList, 2>;

/// By broker and side. Only `listed`, `running` and `stated` are filled in.
using RateUsers = std::map<std::pair<BrokerId, std::size_t>, SharedRate>;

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

  /// The rate that a move was given, where it had to give way to a lower one. Kafka has no place
  /// for that, so it is an entry of the follower list that matches no replica:
  /// "1000000007:204800" is 204,800 bytes a second for partition 7. So it goes when the list does.
  std::optional<std::int64_t> stated_rate(const TopicPartition& name) const;
  void state_rate(const TopicPartition& name, std::optional<std::int64_t> rate);

  /// The brokers with a throttled replica of any partition.
  BrokersBySide brokers() const;
  /// The partitions other than `own` that each rate limits.
  RateUsers users(const std::set<TopicPartition>& own) const;
  /// The lists that have changed, by topic.
  std::map<std::string, ConfigEdits> edits() const;
  /// Writes the changed partitions' entries into the lists as they are now, so that what others
  /// have listed or removed since the snapshot stays so. Deleted topics are skipped.
  Status write(KafkaClient& client) const;

 private:
  using Lists = std::array<ThrottledReplicas, 2>;

  /// Calls `visit(name, state, brokers)` for each partition of a topic that has a list.
  void for_each_listed(const auto& visit) const;

  const Metadata& metadata_;
  std::map<std::string, Lists> lists_;
  std::set<std::pair<std::string, std::size_t>> changed_;  ///< Topics and sides.
  std::set<TopicPartition> replaced_;
};

}  // namespace regent
