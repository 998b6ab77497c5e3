#pragma once

// Values as people type them. Errors are invalid_usage, and show a form that would do.

#include "cli/framework/flags.h"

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

/// "0,1, 2". An error names `flag`.
Result<std::vector<PartitionIndex>> parse_partition_numbers(std::string_view flag,
                                                            std::string_view text);

/// "2025-01-31T09:14:02", then optionally ".120", then "Z", "+01", "+0100" or "+01:00". Without a
/// zone it is UTC, as in Kafka.
std::optional<WallTime> parse_date_time(std::string_view text);

/// ISO 8601's "PT1H30M" or "P2D", or a duration as flags take it: "1h30m".
std::optional<Duration> parse_period(std::string_view text);

}  // namespace regent
