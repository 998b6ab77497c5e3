#pragma once

// One broker's figures at one moment. docs/monitoring.md lists them under their metrics' names.

#include "cluster/model/counters.h"
#include "cluster/model/metadata.h"
#include "cluster/model/status.h"

namespace regent {

/// The whole cluster, by this broker's copy of the metadata.
struct ClusterTally {
  std::map<Liveness, std::int64_t> brokers;
  std::int64_t topics = 0;
  std::int64_t partitions = 0;
  std::int64_t offline = 0;
  // These three count only partitions that have a leader.
  std::int64_t under_replicated = 0;
  std::int64_t under_min_isr = 0;
  std::int64_t not_preferred_leader = 0;
  // The partitions of running jobs.
  std::int64_t moves_queued = 0;
  std::int64_t moves_copying = 0;
  std::int64_t moves_done = 0;
};

/// One follower, over the partitions that this broker leads. Copies that a move adds are left out.
struct FollowerLag {
  std::int64_t records = 0;
  /// Partitions that it has not fetched since the leader was elected, so its lag there is unknown.
  std::int64_t unheard_partitions = 0;
};

/// This broker's own replicas.
struct ReplicaTally {
  std::int64_t replicas = 0;
  std::int64_t leaders = 0;
  std::int64_t out_of_sync = 0;
  std::int64_t size_bytes = 0;
  std::map<BrokerId, FollowerLag> followers;
  /// The size of each partition led here, counted once for each copy that a move has yet to finish.
  std::int64_t move_size_bytes = 0;
  /// The bytes that this broker holds of the unfinished copies that moves are adding to it.
  std::int64_t move_copied_bytes = 0;
};

struct GroupTopicLag {
  std::string group;
  std::string topic;
  std::int64_t records = 0;
};

/// The lag of the groups that this broker coordinates, over the partitions they have committed in.
struct GroupLags {
  static constexpr std::size_t most_listed = 1000;

  std::int64_t groups = 0;
  std::vector<GroupTopicLag> listed;  ///< The furthest behind, in no order.
  std::int64_t over_limit = 0;
  std::int64_t unknown = 0;  ///< A partition has no leader, or none that answered.
};

struct Measurements {
  BrokerId broker{};
  std::string cluster_id;
  std::optional<std::string> rack;
  bool registered = false;  ///< It is registered with a controller, and hears from it.
  bool ready = false;       ///< What /readyz says.
  bool is_controller = false;
  bool disk_full = false;
  StoreHealth store;
  std::vector<DirectoryUsage> directories;
  std::optional<ClusterTally> cluster;  ///< None until it has reached a controller.
  std::optional<WallTime> last_possible_loss;
  ReplicaTally replicas;
  GroupLags groups;
  Counters counters;
  std::map<std::int16_t, std::string> request_names;  ///< Kafka's, by API key.
};

}  // namespace regent
