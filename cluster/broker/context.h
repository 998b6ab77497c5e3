#pragma once

#include <set>

#include "cluster/broker/departures.h"
#include "cluster/broker/served_listener.h"
#include "cluster/config/files/broker_config.h"
#include "cluster/config/settings.h"
#include "cluster/loop/event_loop.h"
#include "cluster/loop/network.h"
#include "cluster/loop/pacing.h"
#include "cluster/model/authorizer.h"
#include "cluster/model/counters.h"
#include "cluster/replica/leader_state.h"
#include "cluster/store/metadata_store.h"

namespace regent {

/// Failure detection counts these ticks instead of clock time, so a broker that was itself paused
/// does not wake to find that everyone else has timed out.
inline constexpr Duration tick_interval = 100ms;

/// What every part of one broker shares.
struct BrokerContext {
  const BrokerConfig config;
  EventLoop& loop;
  Network& network;
  MetadataStore& store;
  const std::vector<ServedListener> listeners;

  Metadata metadata;  ///< As the controller last sent it.
  /// False before the first metadata, and from when the cluster has gone on without this broker
  /// until it is admitted again. Its ACLs and users are then not to be relied on.
  bool has_current_metadata = false;
  std::optional<AuthorizerSettings> authorizer;  ///< None if the cluster has no authorizer.
  BrokerSettings settings;
  AwakeTime awake{};
  Counters counters;
  /// The wall time at `awake` zero, from the controller's last report of a time two clocks reached.
  std::optional<WallTime> agreed_time_at_waking;
  WallTime dating_time_at_waking;  ///< The same, by the latest clock that may be right.
  bool disk_full = false;
  Instant last_tick = loop.now();
  std::set<BrokerId> frozen;   ///< Brokers whose whole process is silent.
  std::set<BrokerId> stalled;  ///< Brokers whose loop is held up, and whose silence is excused.
  Departures departures;

  BrokerId self() const { return config.id; }
  /// The time used for expiry. Two brokers' clocks have reached it, so one wrong clock deletes
  /// nothing. It is zero, and nothing expires, until knows_the_time().
  WallTime agreed_time() const {
    if (agreed_time_at_waking && metadata.brokers.size() != 1)
      return *agreed_time_at_waking + awake;
    return knows_the_time() ? loop.wall_time() : WallTime{};
  }
  /// True once a second clock confirms the time, or if none can (a lone broker, or older peers).
  bool knows_the_time() const {
    const bool has_older_peers = own_record() != nullptr && !metadata.cluster.has_safeguards();
    return agreed_time_at_waking || metadata.brokers.size() == 1 || has_older_peers;
  }
  /// The time to stamp on what will expire. It errs late, so a slow clock cannot age things early.
  WallTime dating_time() const { return std::max(loop.wall_time(), dating_time_at_waking + awake); }
  /// Null until this run has first been admitted.
  const BrokerRecord* own_record() const { return metadata.broker(config.id); }
};

}  // namespace regent
