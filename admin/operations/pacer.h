#pragma once

#include "admin/backend/backend.h"
#include "admin/plan/auto_throttle.h"

namespace regent {

/// Gives running moves the rate that an AutoThrottle chooses, on any kind of cluster.
class Pacer {
 public:
  /// `report` is told of each change once the cluster has it. See AutoThrottle for `measured`.
  Pacer(const Snapshot& measured, Callback<const ThrottleChange&> report)
      : throttle_(measured), report_(std::move(report)) {}

  /// Acts on a current snapshot, as in AutoThrottle::update(). Safe to repeat after an error.
  Status step(Backend& backend, const Snapshot& snapshot, const std::vector<Assignment>& plan,
              const std::vector<Assignment>& starting = {});

  std::int64_t rate() const { return throttle_.rate(); }
  bool is_paused() const { return throttle_.is_paused(); }

 private:
  AutoThrottle throttle_;
  Callback<const ThrottleChange&> report_;
  std::optional<ThrottleChange> unsent_;
  BrokerList told_;  ///< The brokers that were answering when the rate was last sent.
};

}  // namespace regent
