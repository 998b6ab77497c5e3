#pragma once

// Times as Kafka's tools take them.

#include "cluster/base/time.h"

namespace regent {

/// "2025-01-31T09:14:02", then optionally ".120", then "Z", "+01", "+0100" or "+01:00". Without a
/// zone it is UTC, as in Kafka.
std::optional<WallTime> parse_date_time(std::string_view text);

/// ISO 8601's "PT1H30M" or "P2D", or a duration as flags take it: "1h30m".
std::optional<Duration> parse_period(std::string_view text);

}  // namespace regent
