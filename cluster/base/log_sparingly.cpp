#include "cluster/base/log_sparingly.h"

#include <mutex>
#include <utility>

#include "cluster/base/logging.h"
#include "cluster/base/time.h"

namespace regent {

void log_sparingly(std::string_view line) {
  constexpr Duration period = 10s;
  constexpr std::int64_t lines_per_period = 20;
  static std::mutex mutex;
  static Instant period_began;
  static std::int64_t lines = 0;

  const std::lock_guard lock(mutex);
  if (const Instant now = std::chrono::steady_clock::now(); now - period_began > period) {
    period_began = now;
    if (const std::int64_t left_out = std::exchange(lines, 0) - lines_per_period; left_out > 0) {
      log_warning("{} more warnings about connections were left out", left_out);
    }
  }
  if (++lines <= lines_per_period) log_warning("{}", line);
}

}  // namespace regent
