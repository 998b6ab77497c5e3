#pragma once

// How Apache Kafka's releases differ. Each rule's comment names the Kafka code that it follows.

#include "admin/snapshot/snapshot.h"
#include "cluster/config/settings.h"

namespace regent {

inline constexpr KafkaRelease oldest_kafka{2, 4};
inline constexpr KafkaRelease newest_kafka{4, 4};

/// "4.3"
std::string to_string(const KafkaRelease& release);

/// What a broker says of itself in ApiVersions.
struct KafkaVersions {
  std::int32_t produce = 0;                     ///< The highest version of Produce.
  std::optional<std::int32_t> supported_level;  ///< The highest metadata.version, under KRaft.
  std::int32_t finalized_level = 0;             ///< The metadata.version in force.
  std::int32_t eligible_replicas_level = 0;     ///< eligible.leader.replicas.version
  bool serves_elect_leaders = true;
};

KafkaTraits kafka_traits_of(const KafkaVersions& versions, std::string_view cluster_id);

/// The release whose rules apply. An unknown release is treated as the newest.
inline KafkaRelease release_of(const Snapshot& snapshot) {
  return snapshot.kafka.release.value_or(newest_kafka);
}

/// Whether min ISR is capped at the replica count (Partition.effectiveMinIsr).
inline bool caps_min_isr(const Snapshot& snapshot) {
  return release_of(snapshot) >= KafkaRelease{3, 7};
}

/// PartitionReassignmentReplicas.maybeCompleteReassignment; under ZooKeeper,
/// KafkaController.isReassignmentComplete.
MoveEnding kafka_move_ending(const Snapshot& snapshot);

/// Before 3.9, ConfigurationControlManager.uncleanLeaderElectionEnabledForTopic is always false.
inline bool honours_unclean_setting(const Snapshot& snapshot) {
  return !snapshot.kraft || release_of(snapshot) >= KafkaRelease{3, 9};
}

/// ReplicationControlManager.validateManualPartitionAssignment refuses even a replica that stays.
inline bool refuses_lists_with_cordoned_broker(const Snapshot& snapshot) {
  return release_of(snapshot) >= KafkaRelease{4, 4};
}

/// Whether an ACL's host may be a range of addresses (StandardAuthorizerData.findResult).
inline bool matches_host_ranges(const Snapshot& snapshot) {
  return release_of(snapshot) >= KafkaRelease{4, 4};
}

/// QuorumController.MAX_RECORDS_PER_USER_OP: a topic, each config and each partition is a record.
inline std::optional<std::int64_t> most_records_per_request(const Snapshot& snapshot) {
  const bool limited = snapshot.kraft && release_of(snapshot) >= KafkaRelease{3, 6};
  return limited ? std::optional<std::int64_t>(10'000) : std::nullopt;
}

}  // namespace regent
