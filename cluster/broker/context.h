#pragma once

#include "cluster/base/event_loop.h"
#include "cluster/base/network.h"
#include "cluster/base/pacing.h"
#include "cluster/model/broker_config.h"
#include "cluster/model/counters.h"
#include "cluster/model/settings.h"
#include "cluster/replica/leader_state.h"
#include "cluster/store/metadata_store.h"

namespace regent {

class Accounts;

/// Everything that watches for silence counts these, so a broker that was itself paused does not
/// wake to find that everyone else has timed out.
inline constexpr Duration tick_interval = 100ms;

/// What every part of one broker shares.
struct BrokerContext {
  const BrokerConfig config;
  EventLoop& loop;
  Network& network;
  MetadataStore& store;
  const Accounts& accounts;

  Metadata metadata;  ///< As the controller last sent it.
  BrokerSettings settings;
  AwakeTime awake{};
  Counters counters;
  /// What the controller last said that two brokers' clocks had reached, less `awake` at the time.
  std::optional<WallTime> agreed_time_at_waking;
  WallTime dating_time_at_waking;  ///< Likewise, the latest time that may be the right one.
  bool disk_full = false;

  BrokerId self() const { return config.id; }
  /// The time by which things expire, so that one wrong clock deletes nothing. Until a second
  /// broker has been heard from nothing is old, unless there is none, or the disk needs the room.
  WallTime agreed_time() const {
    if (metadata.brokers.size() == 1) return loop.wall_time();
    if (agreed_time_at_waking) return *agreed_time_at_waking + awake;
    const bool has_older_peers = own_record() != nullptr && !metadata.cluster.has_safeguards();
    return disk_full || has_older_peers ? loop.wall_time() : WallTime{};
  }
  /// For dating what will expire. A clock that is behind must not make it look old.
  WallTime dating_time() const { return std::max(loop.wall_time(), dating_time_at_waking + awake); }
  /// Null until this run has first been admitted.
  const BrokerRecord* own_record() const { return metadata.broker(config.id); }
};

}  // namespace regent
