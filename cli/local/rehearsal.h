#pragma once

#include "admin/snapshot/snapshot.h"
#include "cli/local/local_cluster.h"

namespace regent {

/// A snapshot on its way to becoming a local cluster. No address, folder or cluster id is taken
/// from it, so the copy has no way to reach the original.
class Rehearsal {
 public:
  static Result<Rehearsal> read(const std::string& path);

  std::uint32_t checksum() const { return checksum_; }
  /// Each broker's rack, capabilities and tunable settings, for its server.properties.
  std::map<BrokerId, ConfigMap> broker_files() const;
  BrokerList down_brokers() const;
  BrokerList with_failed_disks() const;
  /// Before the brokers first start: tells each what it has lost to a failed log directory.
  Status fail_disks(const LocalCluster& cluster) const;

  /// Saves the sizes, rates and groups, where the tools will find them.
  Status save_load(const LocalCluster& cluster) const;

  /// Takes a new cluster with every broker registered, stops the brokers that were down, and gives
  /// it the snapshot's topics, leaders, configs and moves. Yields the cluster's id.
  Result<std::string> stage(const LocalCluster& cluster, Duration timeout) const;
  /// Whether a controller has taken up what stage() wrote.
  bool is_shown_by(const Metadata& metadata) const;

 private:
  std::string text_;
  Snapshot snapshot_;
  std::uint32_t checksum_ = 0;
};

}  // namespace regent
