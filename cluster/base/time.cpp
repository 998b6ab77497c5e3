#include "cluster/base/time.h"

#include <fmt/core.h>

#include <ctime>

namespace regent {

std::string to_string(WallTime time) {
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date{day};
  const std::chrono::hh_mm_ss clock{time - day};
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                     clock.hours().count(), clock.minutes().count(), clock.seconds().count(),
                     clock.subseconds().count());
}

std::optional<WallTime> parse_wall_time(std::string_view text) {
  const std::string terminated(text);
  std::tm parts{};
  const char* end = ::strptime(terminated.c_str(), "%Y-%m-%dT%H:%M:%S", &parts);
  if (end == nullptr) return std::nullopt;
  std::string_view rest(end);
  Duration fraction{0};
  if (rest.starts_with('.')) {
    rest.remove_prefix(1);
    for (int worth = 100; !rest.empty() && rest[0] >= '0' && rest[0] <= '9'; worth /= 10) {
      fraction += Duration{(rest[0] - '0') * worth};
      rest.remove_prefix(1);
    }
  }
  if (rest != "Z") return std::nullopt;
  return WallTime{std::chrono::seconds{::timegm(&parts)}} + fraction;
}

}  // namespace regent
