#pragma once

// Times as the user reads them, beside the formats that need no clock or time zone.

#include "cluster/base/readable.h"

namespace regent {

WallTime wall_clock_now();
/// In the user's time zone: "09:14:02" today, and "2025-01-31 09:14:02" on another day.
std::string format_local_time(WallTime time);
/// In the user's time zone: "2025-01-31 09:14:02.120".
std::string format_local_timestamp(WallTime time);

}  // namespace regent
