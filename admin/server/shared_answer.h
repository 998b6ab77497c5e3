#pragma once

#include <functional>
#include <mutex>
#include <optional>

#include "admin/http/exchange.h"

namespace regent {

/// Caches a costly response, so that concurrent requests compute it only once.
class SharedAnswer {
 public:
  /// An answer serves whoever asks while it is being made, or within `lifetime` afterwards.
  explicit SharedAnswer(Duration lifetime) : lifetime_(lifetime) {}

  Result<HttpResponse> get(const std::function<Result<HttpResponse>()>& make) {
    const Instant asked = std::chrono::steady_clock::now();
    const std::lock_guard lock(mutex_);
    if (!answer_ || asked > made_ + lifetime_) {
      answer_ = make();
      made_ = std::chrono::steady_clock::now();
    }
    return *answer_;
  }

 private:
  const Duration lifetime_;
  std::mutex mutex_;
  std::optional<Result<HttpResponse>> answer_;
  Instant made_;
};

}  // namespace regent
