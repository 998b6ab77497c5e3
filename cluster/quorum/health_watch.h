#pragma once

#include "cluster/quorum/outlook.h"

namespace regent::quorum {

/// Turns an outlook into the store's health, and logs what changes.
class HealthWatch {
 public:
  /// A leader's presence is expected every `beat`.
  HealthWatch(EventLoop& loop, const Outlook& outlook, const std::vector<VoterAddress>& configured,
              Duration beat);

  /// `obstacle` says why no quorum has been founded, if none has.
  void review(const std::optional<Error>& obstacle);
  void tick(Duration elapsed);
  const StoreHealth& health() const { return health_; }

 private:
  std::string find_problem(const std::optional<Error>& obstacle) const;

  EventLoop& loop_;
  const Outlook& outlook_;
  const Duration beat_;
  StoreHealth health_;
  Duration awake_{};
  Duration leaderless_{};
  bool has_been_led_ = false;
  std::optional<Term> logged_term_;
};

}  // namespace regent::quorum
