#pragma once

#include "cluster/config/files/broker_config.h"
#include "cluster/config/settings.h"
#include "cluster/loop/event_loop.h"
#include "cluster/loop/network.h"
#include "cluster/loop/pacing.h"
#include "cluster/model/counters.h"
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
  /// broker has been heard from nothing is old, unless there is none.
  WallTime agreed_time() const {
    if (agreed_time_at_waking && metadata.brokers.size() != 1)
      return *agreed_time_at_waking + awake;
    return knows_the_time() ? loop.wall_time() : WallTime{};
  }
  /// Whether a second broker's clock has been heard of, or there is none that could be.
  bool knows_the_time() const {
    const bool has_older_peers = own_record() != nullptr && !metadata.cluster.has_safeguards();
    return agreed_time_at_waking || metadata.brokers.size() == 1 || has_older_peers;
  }
  /// For dating what will expire. A clock that is behind must not make it look old.
  WallTime dating_time() const { return std::max(loop.wall_time(), dating_time_at_waking + awake); }
  /// Null until this run has first been admitted.
  const BrokerRecord* own_record() const { return metadata.broker(config.id); }
};

}  // namespace regent
