#pragma once

#include <atomic>
#include <map>

#include "cluster/loop/network.h"
#include "cluster/loop/pacing.h"

namespace regent {

/// Shows other brokers that this process runs, from a loop that does nothing else. They can then
/// tell a frozen broker from a busy one, and replace the first sooner and the second later.
class ProcessHeartbeats {
 public:
  static constexpr Duration interval = 100ms;
  /// For this long a broker's loop may be held up, as by its disk, before its silence counts. The
  /// time is won back only while the loop runs, or one that is nearly always hung would stay.
  static constexpr Duration longest_excused_stall = 4s;
  /// A beat says whether the broker's loop is held up just now.
  static constexpr ByteView ticking_beat = "t";
  static constexpr ByteView stalled_beat = "s";

  /// Destroy it only while `loop` is not running.
  ProcessHeartbeats(EventLoop& loop, Network& network) : loop_(loop), network_(network) {}

  /// Replaces the watchers. Each connection opens with `hello`. Any thread may call it.
  void send_to(std::vector<Endpoint> watchers, Bytes hello);
  /// The broker's loop calls it at each tick.
  void note_tick() { beats_since_tick_ = 0; }

 private:
  void beat();

  EventLoop& loop_;
  Network& network_;
  std::atomic<std::int64_t> beats_since_tick_ = 0;
  Duration excused_{};
  Bytes hello_;
  std::map<Endpoint, std::unique_ptr<Connection>> connections_;  ///< Null until it is dialled.
  Timer next_beat_;
};

}  // namespace regent
