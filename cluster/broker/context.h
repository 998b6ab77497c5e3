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

  BrokerId self() const { return config.id; }
  /// Null until this run has first been admitted.
  const BrokerRecord* own_record() const { return metadata.broker(config.id); }
};

}  // namespace regent
