#pragma once

#include <map>

#include "cluster/loop/network.h"
#include "cluster/loop/pacing.h"

namespace regent {

/// Shows other brokers that this process runs, from a loop that does nothing else. They can then
/// tell a frozen broker from a busy one, and so replace it sooner: see FreezeDetector.
class ProcessHeartbeats {
 public:
  static constexpr Duration interval = 100ms;

  /// Destroy it only while `loop` is not running.
  ProcessHeartbeats(EventLoop& loop, Network& network) : loop_(loop), network_(network) {}

  /// Replaces the watchers. Each connection opens with `hello`. Any thread may call it.
  void send_to(std::vector<Endpoint> watchers, Bytes hello);

 private:
  void beat();

  EventLoop& loop_;
  Network& network_;
  Bytes hello_;
  std::map<Endpoint, std::unique_ptr<Connection>> connections_;  ///< Null until it is dialled.
  Timer next_beat_;
};

}  // namespace regent
