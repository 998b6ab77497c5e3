#pragma once

// Values as people type them. Errors are invalid_usage, and show a form that would do.

#include "cluster/base/ids.h"
#include "cluster/base/result.h"
#include "cluster/base/time.h"

namespace regent {

/// "250ms", "30s", "1.5h", "1h30m", "7d". A bare number other than 0 needs `bare_milliseconds`.
Result<Duration> parse_duration(std::string_view text, bool bare_milliseconds = false);
/// "1048576", "10MB" (powers of 1000), "1.5GiB" (of 1024). "10M" could be either, and is refused.
Result<std::int64_t> parse_bytes(std::string_view text);
/// As parse_bytes with an optional "/s", above zero; or -1.
Result<std::int64_t> parse_rate(std::string_view text);
Result<BrokerId> parse_broker_id(std::string_view text);
/// "1,2", "1, 2" or "1 2"; not empty, and none twice.
Result<BrokerList> parse_broker_ids(std::string_view text);
/// "host:9092, [::1]:9093"; a listener's "PLAINTEXT://" may precede each.
Result<std::vector<Endpoint>> parse_bootstrap_servers(std::string_view text);

}  // namespace regent
