#pragma once

// Durations and sizes as people type them. Errors show a form that would do.

#include "cluster/base/result.h"
#include "cluster/base/time.h"

namespace regent {

/// "250ms", "30s", "1.5h", "1h30m", "7 days". A bare number other than 0 needs `bare_milliseconds`.
Result<Duration> parse_duration(std::string_view text, bool bare_milliseconds = false);
/// "1048576", "10MB" (powers of 1000), "1.5GiB" (of 1024). "10M" could be either, and is refused.
Result<std::int64_t> parse_bytes(std::string_view text);

/// A config value in the unit that its key is named after: "604800000" for retention.ms=7d. A value
/// without a unit, or of a key that is no duration, size or rate, is returned as it is.
Result<std::string> in_keys_own_unit(std::string_view key, std::string_view value);

}  // namespace regent
