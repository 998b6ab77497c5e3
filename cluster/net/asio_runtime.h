#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "cluster/config/files/security.h"
#include "cluster/loop/event_loop.h"
#include "cluster/loop/network.h"

namespace regent {

class TlsContext;

/// The real event loop and TCP network. The loop is the thread that calls run(); before and
/// between runs, that thread may use loop() and network() directly.
///
/// Destroy timers, listeners and connections first. The destructor then drops the tasks that have
/// not run, gives closed connections a moment to deliver, and waits for offloaded work.
class AsioRuntime {
 public:
  AsioRuntime();
  ~AsioRuntime();
  AsioRuntime(const AsioRuntime&) = delete;
  AsioRuntime& operator=(const AsioRuntime&) = delete;

  EventLoop& loop();
  Network& network();
  /// From now on the connections that the network makes use TLS.
  void dial_with_tls(const TlsContext& context);
  /// Likewise those that it accepts at `port`.
  void accept_with_tls(const Endpoint& port, const TlsContext& context,
                       ClientCertificates certificates);

  /// From now on each of `signals` runs `handler` on the loop, with the signal's number.
  void on_signals(const std::vector<int>& signals, Callback<int> handler);

  /// Runs tasks until stop(). It may be called again afterwards.
  void run();
  /// Runs tasks until `condition` holds, and says whether it did before `limit` or stop().
  /// The condition is checked after every task, and every few milliseconds when there is none.
  bool run_until(const std::function<bool()>& condition, Duration limit);
  /// Makes the current run return, or the next one if there is none. Any thread may call it.
  void stop();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace regent
