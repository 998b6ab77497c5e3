#pragma once

#include <algorithm>
#include <functional>
#include <mutex>
#include <optional>

#include "cluster/base/result.h"
#include "cluster/base/time.h"

namespace regent {

/// Tokens expire by the wall clock, which unlike the steady one runs on while a laptop sleeps.
inline WallTime token_clock_now() {
  return std::chrono::floor<Duration>(std::chrono::system_clock::now());
}

/// Holds a token or keys for all of a tool's connections. `Value` has `expires_at`, an optional
/// WallTime. Any thread may call get(); one fetches, and the others wait for its result.
template <class Value>
class ExpiringCache {
 public:
  using Fetch = std::function<Result<Value>()>;

  /// A value is fetched again halfway through its life, or after `longest_reuse` if that is sooner.
  explicit ExpiringCache(Fetch fetch, Duration longest_reuse = 24h,
                         std::function<WallTime()> clock = token_clock_now)
      : fetch_(std::move(fetch)), longest_reuse_(longest_reuse), clock_(std::move(clock)) {}

  /// If a fetch fails, the last value serves until it expires, and then the failure is returned.
  Result<Value> get() {
    const std::lock_guard lock(mutex_);
    if (clock_() >= fetch_at_) renew();
    if (failure_ && (!value_ || clock_() >= usable_until_)) return *failure_;
    return *value_;
  }

 private:
  /// Assumed of a value that does not say when it expires, or that by our clock has expired.
  static constexpr Duration assumed_life = 2min;
  /// A login with a token that is about to expire would be followed by a closed connection.
  static constexpr Duration expiry_margin = 2s;
  static constexpr Duration least_pause = 500ms;
  static constexpr Duration least_pause_after_failure = 2s;

  void renew() {
    Result<Value> fetched = fetch_();
    const WallTime now = clock_();
    if (!fetched) {
      failure_ = fetched.error();
      const Duration left = value_ ? usable_until_ - now : 0ms;
      fetch_at_ = now + std::max(std::min(left / 4, longest_reuse_), least_pause_after_failure);
      return;
    }
    failure_.reset();
    value_ = *std::move(fetched);
    const Duration left = value_->expires_at.value_or(now) - now;
    const Duration life = left > 0ms ? left : assumed_life;
    usable_until_ = now + life - expiry_margin;
    fetch_at_ = now + std::max(std::min(life / 2, longest_reuse_), least_pause);
  }

  Fetch fetch_;
  Duration longest_reuse_;
  std::function<WallTime()> clock_;
  std::mutex mutex_;
  std::optional<Value> value_;
  std::optional<Error> failure_;  ///< Of the latest fetch.
  WallTime usable_until_;
  WallTime fetch_at_ = WallTime::min();
};

}  // namespace regent
