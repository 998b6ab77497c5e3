#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace regent {

using Duration = std::chrono::milliseconds;
/// For timeouts: never jumps, and means nothing on another machine.
using Instant = std::chrono::steady_clock::time_point;
/// For people and for what is stored.
using WallTime = std::chrono::sys_time<Duration>;

using namespace std::chrono_literals;

/// RFC 3339 in UTC with milliseconds, as in "2025-01-31T09:14:02.120Z".
std::string to_string(WallTime time);
/// Reads what to_string writes; the milliseconds are optional.
std::optional<WallTime> parse_wall_time(std::string_view text);

}  // namespace regent
