#pragma once

#include <memory>

#include "cluster/config/files/broker_config.h"
#include "cluster/loop/event_loop.h"
#include "cluster/store/metadata_store.h"

namespace regent {

/// Not for the quorum, which is in cluster/quorum.
/// The ZooKeeper store if `zookeeper_connect` is set, else the embedded one in `metadata_dir`,
/// which is created if it is missing. Call it before the loop runs, as it may touch the disk.
/// A ZooKeeper that is down is no error: the store connects after start(). `loop` must outlive
/// the store.
Result<std::unique_ptr<MetadataStore>> open_store(const BrokerConfig& config, EventLoop& loop);

}  // namespace regent
