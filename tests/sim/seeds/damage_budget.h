#pragma once

#include "tests/sim/seeds/run_plan.h"

namespace regent::sim {

/// Keeps a run's damage to disks within what its plan allows.
class DamageBudget {
 public:
  DamageBudget(Cluster& cluster, Damage damage) : cluster_(cluster), damage_(damage) {}

  /// Whether the broker's disk may lose records now. If so, it counts as damaged from here on.
  bool spend_on(BrokerId broker);
  bool allows_any_power_cut() const {
    return damage_ == Damage::power_cuts_when_flushed || damage_ == Damage::unlimited;
  }
  /// For damage that has been set up but may not strike until later.
  void hold() { ++holds_; }
  void release() { --holds_; }

 private:
  bool has_mended(Machine& machine);

  Cluster& cluster_;
  Damage damage_;
  std::optional<BrokerId> damaged_;
  int holds_ = 0;
};

}  // namespace regent::sim
