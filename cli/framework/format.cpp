#include "cli/framework/format.h"

#include <fmt/core.h>

#include <array>
#include <ctime>

namespace regent {
namespace {

std::string in_local_zone(WallTime time, const char* layout) {
  const std::time_t seconds =
      std::chrono::floor<std::chrono::seconds>(time.time_since_epoch()).count();
  std::tm parts{};
  ::localtime_r(&seconds, &parts);
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), layout, &parts)};
}

}  // namespace

WallTime wall_clock_now() {
  return std::chrono::time_point_cast<Duration>(std::chrono::system_clock::now());
}

std::string format_local_time(WallTime time) {
  const bool today = in_local_zone(time, "%F") == in_local_zone(wall_clock_now(), "%F");
  return in_local_zone(time, today ? "%T" : "%F %T");
}

std::string format_age(Duration age) {
  if (age <= 0ms) return "0";
  return age < 1s ? "<1s" : format_duration(std::chrono::round<std::chrono::seconds>(age));
}

std::string format_local_timestamp(WallTime time) {
  const Duration fraction = time - std::chrono::floor<std::chrono::seconds>(time);
  return fmt::format("{}.{:03}", in_local_zone(time, "%F %T"), fraction.count());
}

}  // namespace regent
