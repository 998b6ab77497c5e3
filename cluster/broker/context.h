#pragma once

#include "cluster/base/event_loop.h"
#include "cluster/base/network.h"
#include "cluster/model/broker_config.h"
#include "cluster/model/settings.h"
#include "cluster/replica/leader_state.h"
#include "cluster/store/metadata_store.h"

namespace regent {

/// Everything that watches for silence counts these, so a broker that was itself paused does not
/// wake to find that everyone else has timed out.
inline constexpr Duration tick_interval = 100ms;

/// What every part of one broker shares.
struct BrokerContext {
  const BrokerConfig config;
  EventLoop& loop;
  Network& network;
  MetadataStore& store;

  Metadata metadata;  ///< As the controller last sent it.
  BrokerSettings settings;
  AwakeTime awake{};

  BrokerId self() const { return config.id; }
  /// Null until this run has first been admitted.
  const BrokerRecord* own_record() const { return metadata.broker(config.id); }
};

/// Runs a task soon, once for any number of requests. It batches work, and lets a callback that
/// must not re-enter its caller say that there is something to do.
class Deferred {
 public:
  Deferred(EventLoop& loop, Task task) : loop_(loop), task_(std::move(task)) {}

  void schedule() {
    if (std::exchange(scheduled_, true)) return;
    loop_.post(lifetime_.guard([this] {
      scheduled_ = false;
      const Task task = task_;  // It may destroy this object.
      task();
    }));
  }

 private:
  EventLoop& loop_;
  Task task_;
  bool scheduled_ = false;
  Lifetime lifetime_;
};

/// Delays between attempts to reach a broker: none at first, since a refused redial is how a dead
/// process is told from a slow one, and then growing.
class RedialDelay {
 public:
  Duration take() {
    return std::exchange(next_, std::min<Duration>(std::max<Duration>(2 * next_, 5ms), 200ms));
  }
  void reset() { next_ = 0ms; }

 private:
  Duration next_ = 0ms;
};

}  // namespace regent
