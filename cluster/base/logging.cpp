#include "cluster/base/logging.h"

#include <mutex>
#include <utility>

#include "cluster/base/text.h"
#include "cluster/base/time.h"

namespace regent {
namespace {

LogSink installed_sink;

std::mutex sparing_mutex;
Instant sparing_since;
std::int64_t sparing_lines = 0;

}  // namespace

void set_log_sink(LogSink sink) {
  installed_sink = std::move(sink);
  sparing_lines = 0;
}

void log_sparingly(std::string_view line) {
  constexpr Duration period = 10s;
  constexpr std::int64_t lines_per_period = 20;
  const std::lock_guard lock(sparing_mutex);
  if (const Instant now = std::chrono::steady_clock::now(); now - sparing_since > period) {
    sparing_since = now;
    const std::int64_t left_out = std::exchange(sparing_lines, 0) - lines_per_period;
    if (left_out > 0) log_warning("{} more warnings about connections were left out", left_out);
  }
  if (++sparing_lines <= lines_per_period) log_warning("{}", line);
}

void write_log(LogLevel level, fmt::string_view format, fmt::format_args args) {
  if (installed_sink) installed_sink(level, printable(fmt::vformat(format, args)));
}

}  // namespace regent
