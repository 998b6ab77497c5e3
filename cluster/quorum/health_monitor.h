#pragma once

#include "cluster/quorum/quorum_view.h"

namespace regent::quorum {

/// Derives the store's health from the view of the quorum, and logs its changes.
class HealthMonitor {
 public:
  /// Each voter is expected to report its state every `report_interval`.
  HealthMonitor(EventLoop& loop, const QuorumView& view,
                const std::vector<VoterAddress>& configured, Duration report_interval);

  /// `obstacle` says why no quorum has been founded, if none has.
  void review(const std::optional<Error>& obstacle);
  void tick(Duration elapsed);
  const StoreHealth& health() const { return health_; }

 private:
  std::string find_problem(const std::optional<Error>& obstacle) const;

  EventLoop& loop_;
  const QuorumView& view_;
  const Duration report_interval_;
  StoreHealth health_;
  Duration awake_{};
  Duration leaderless_{};
  bool has_been_led_ = false;
  std::optional<Term> logged_term_;
};

}  // namespace regent::quorum
