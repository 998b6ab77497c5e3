#pragma once

#include "cluster/config/files/broker_config.h"
#include "cluster/log/disk/disk.h"
#include "cluster/loop/event_loop.h"
#include "cluster/loop/network.h"
#include "cluster/store/metadata_store.h"

namespace regent {

/// All three must outlive the store and the work that it has offloaded.
struct QuorumPlatform {
  EventLoop& loop;
  Network& network;
  Disk& disk;
  /// Opens each connection, so that whoever listens there passes it to QuorumControl::accept().
  Bytes greeting;
  /// Of this broker's log directories; empty if they are new.
  std::string cluster_id;
};

/// This broker's part in the quorum of `config.quorum_voters`, kept in `config.metadata_dir`.
/// Call it before the loop runs, as it reads the disk. The store itself runs on the loop.
Result<std::unique_ptr<MetadataStore>> open_quorum_store(const BrokerConfig& config,
                                                         QuorumPlatform platform);

}  // namespace regent
