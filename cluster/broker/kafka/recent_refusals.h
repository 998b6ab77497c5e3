#pragma once

#include <map>
#include <optional>
#include <utility>

#include "cluster/base/ids.h"
#include "cluster/base/time.h"
#include "cluster/wire/kafka_error.h"

namespace regent {

/// The batches that one connection was lately told to retry.
///
/// A batch sent behind one of them is out of order through no fault of the producer's, and gets the
/// same answer. Told that it is out of order, librdkafka starts a new producer epoch, which can
/// duplicate what it was retrying, or before version 2.3 fails for good.
class RecentRefusals {
 public:
  /// Call it as each produce request begins.
  void next_request() {
    ++request_;
    std::erase_if(refusals_, [this](const auto& entry) {
      return request_ - entry.second.request >= most_in_flight;
    });
  }

  void note(TopicPartition partition, wire::KafkaError error) {
    if (refusals_.size() >= most_remembered || partition.topic.size() > longest_topic) return;
    refusals_.insert_or_assign(std::move(partition), Refusal{request_, error});
  }

  std::optional<wire::KafkaError> of(const TopicPartition& partition) const {
    const auto found = refusals_.find(partition);
    return found == refusals_.end() ? std::nullopt : std::optional(found->second.error);
  }

  /// True for the connection's first batch to a partition since its leader changed.
  bool meets_new_leader(const PartitionKey& partition, LeaderEpoch tenure) {
    return tenure != LeaderEpoch{0} && std::exchange(tenures_[partition], tenure) != tenure;
  }

  /// The bytes decompressed for this connection since the broker's loop last ticked.
  std::int64_t& decompressed_in(Duration tick) {
    if (std::exchange(tick_, tick) != tick) decompressed_ = 0;
    return decompressed_;
  }

 private:
  /// Kafka's limit for an idempotent producer. A later request was sent knowing of the refusal.
  static constexpr std::int64_t most_in_flight = 5;
  /// A client may name any partitions, whether they exist or not.
  static constexpr std::size_t most_remembered = 10'000;
  static constexpr std::size_t longest_topic = 249;

  struct Refusal {
    std::int64_t request = 0;
    wire::KafkaError error{};
  };

  std::int64_t request_ = 0;
  Duration tick_{};
  std::int64_t decompressed_ = 0;
  std::map<TopicPartition, Refusal> refusals_;
  std::map<PartitionKey, LeaderEpoch> tenures_;
};

}  // namespace regent
