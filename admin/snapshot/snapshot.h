#pragma once

#include <map>
#include <memory>
#include <set>

#include "admin/snapshot/kafka_traits.h"
#include "cluster/model/metadata.h"
#include "cluster/model/status.h"

namespace regent {

// clang-format off
/// What a kind of cluster can do beyond the basics. Asking for a missing one is `unsupported`.
REGENT_ENUM(Capability,
  history, logs, remote_shutdown, drain, timed_configs, choose_unclean_winner, reset_empty, jobs,
  undelete)
// clang-format on

/// Whose controller runs the cluster, and so whose rules its elections and moves follow.
REGENT_ENUM(ClusterKind, regent, apache_kafka)

/// What a cluster would not tell for lack of permission.
REGENT_ENUM(Withheld, topic_configs, broker_configs, log_dirs, reassignments, quorum)

struct Activity;
struct Remembered;
struct Signals;

/// What was measured of one partition. Whatever is absent is unknown, not zero.
struct PartitionObservation {
  std::optional<std::int64_t> size_bytes;            ///< The leader's, or else the largest known.
  std::optional<std::int64_t> bytes_in_per_second;   ///< From producers.
  std::optional<std::int64_t> bytes_out_per_second;  ///< To consumers, and not to followers.
  std::map<BrokerId, ReplicaStatus> replicas;
  /// Brokers that Kafka still lists as eligible to lead, though they are no longer replicas.
  BrokerList eligible_without_copy;
  // These are read together with the rates.
  std::optional<double> records_in_per_second;
  std::optional<Offset> start_offset;
  std::optional<Offset> end_offset;     ///< The high watermark.
  std::optional<WallTime> first_write;  ///< Of the oldest record that it still has.
  std::optional<WallTime> last_write;

  bool is_empty() const {
    return !size_bytes && !bytes_in_per_second && !bytes_out_per_second && replicas.empty() &&
           eligible_without_copy.empty() && !records_in_per_second && !start_offset &&
           !end_offset && !first_write && !last_write;
  }
};

/// What the text of kafka-topics.sh --describe leaves open, besides all that it never shows: racks,
/// sizes, controllers, empty brokers, and whether there are other topics.
struct DescribedGaps {
  BrokerList presumed_down;                  ///< They may also be up, and out of sync everywhere.
  std::vector<std::string> without_min_isr;  ///< Topics for which Kafka's default is assumed.
  REGENT_FIELDS(presumed_down, without_min_isr)
};

/// A cluster at one moment, live or from a file: all that planning and diagnosis look at.
struct Snapshot {
  /// From a file, whatever it leaves out is filled in: topic ids from their names, brokers from
  /// the replica lists, the leader and ISR as the replicas that are up, min ISR from the configs.
  Metadata metadata;
  std::optional<WallTime> taken_at;
  std::optional<BrokerId> answered_by;
  std::optional<BrokerId> controller;
  bool stale = false;
  BrokerList unreachable;
  std::set<Capability> capabilities;
  std::optional<StoreHealth> store;
  /// The status of each broker that answered. Its replicas are in `observed` instead.
  std::map<BrokerId, BrokerStatus> statuses;
  std::map<TopicPartition, PartitionObservation> observed;
  ClusterKind kind = ClusterKind::regent;
  std::set<Withheld> withheld;
  KafkaTraits kafka;
  std::optional<DescribedGaps> described;  ///< Only if it was made from such text.
  std::optional<KraftQuorum> kraft;
  std::shared_ptr<const Signals> signals;  ///< See signals.h. Null unless they were read.
  /// Lists only brokers that are still running with a failed directory.
  std::map<BrokerId, std::vector<std::string>> failed_log_dirs;
  /// Those of `unreachable` that are up, but lack the listener through which the tools connected.
  BrokerList without_listener;
  std::shared_ptr<const Activity> activity;  ///< See activity.h. Null unless rates were measured.
  std::shared_ptr<const Remembered> remembered;  ///< See remembered.h. Only from `regent serve`.

  bool can(Capability capability) const { return capabilities.contains(capability); }
  bool is_kafka() const { return kind == ClusterKind::apache_kafka; }
  /// What a broker said of its copy. Null when unknown.
  const ReplicaStatus* replica(const TopicPartition& partition, BrokerId broker) const {
    const auto seen = observed.find(partition);
    if (seen == observed.end()) return nullptr;
    const auto found = seen->second.replicas.find(broker);
    return found == seen->second.replicas.end() ? nullptr : &found->second;
  }
};

}  // namespace regent
