#pragma once

#include <filesystem>
#include <memory>

#include "cluster/config/files/broker_config.h"
#include "cluster/config/files/zookeeper_address.h"
#include "cluster/loop/event_loop.h"
#include "cluster/store/metadata_store.h"
#include "cluster/store/store_backend.h"

namespace regent {

/// Not for the quorum, which is in cluster/quorum.
/// The ZooKeeper store if `zookeeper_connect` is set, else the embedded one in `metadata_dir`,
/// which is created if it is missing. Call it before the loop runs, as it may touch the disk.
/// A ZooKeeper that is down is no error: the store connects after start(). `loop` must outlive
/// the store.
Result<std::unique_ptr<MetadataStore>> open_store(const BrokerConfig& config, EventLoop& loop);

/// A snapshot is made at every commit whose number is a multiple of this, or sooner when commits
/// are large.
inline constexpr std::int64_t commits_per_snapshot = 256;
/// A snapshot stays this many commits behind the newest, so it overtakes only a frozen broker.
inline constexpr std::int64_t commits_after_snapshot = 32;

/// The store for the brokers of one machine: a directory of numbered commits. Blocks.
Result<std::unique_ptr<StoreBackend>> open_embedded(const std::filesystem::path& directory,
                                                    UuidBits random);

/// The store for clusters across machines. It connects in its first refresh().
/// `random` must differ between callers.
std::unique_ptr<StoreBackend> open_zookeeper(const ZooKeeperAddress& address,
                                             Duration session_timeout, UuidBits random);

}  // namespace regent
