#pragma once

#include <map>

#include "cluster/base/ids.h"
#include "cluster/base/time.h"
#include "cluster/loop/network.h"

namespace regent {

/// What this broker has seen of others going away, ahead of the controller's word. A client that is
/// sent to a dead leader backs off for longer than the election takes, so it is kept waiting
/// instead.
class Departures {
 public:
  /// The kernel closes a dead process's sockets one by one, the newest first and its listener last.
  static constexpr Duration longest_exit = 100ms;

  /// A connection to the broker has ended, or could not be made.
  void note_closed(BrokerId broker, CloseReason reason, Instant now) {
    Doubt& doubt = doubts_.try_emplace(broker, Doubt{now}).first->second;
    doubt.refused = doubt.refused || reason == CloseReason::refused;
  }
  /// The broker has answered, or the controller has said what became of it.
  void settle(BrokerId broker) { doubts_.erase(broker); }
  /// Whether the broker seems dead, and the controller can be expected to say so soon.
  bool is_in_doubt(BrokerId broker, Instant now) const {
    const auto found = doubts_.find(broker);
    return found != doubts_.end() &&
           now - found->second.since < (found->second.refused ? longest_election : longest_exit);
  }

  void note_down(BrokerId broker, Instant now) { down_since_[broker] = now; }
  bool has_just_left(BrokerId broker, Instant now) const {
    const auto found = down_since_.find(broker);
    return found != down_since_.end() && now - found->second < time_to_follow;
  }

 private:
  struct Doubt {
    Instant since;
    bool refused = false;
  };

  /// By then every client would have asked again, so a longer wait gains nothing.
  static constexpr Duration longest_election = 1s;
  /// Long enough for every client that was using the broker to have asked who leads now.
  static constexpr Duration time_to_follow = 3s;

  std::map<BrokerId, Doubt> doubts_;
  std::map<BrokerId, Instant> down_since_;
};

}  // namespace regent
