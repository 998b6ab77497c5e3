#pragma once

// Values as people type them. Errors are invalid_usage, and show a form that would do.

#include "cli/framework/flags.h"
#include "cluster/config/units.h"

namespace regent {

/// As parse_bytes with an optional "/s", above zero; or -1.
Result<std::int64_t> parse_rate(std::string_view text);
/// What "auto" reads as, for a rate flag whose value_name offers it. No number parses as this.
inline constexpr std::int64_t automatic_rate = -2;
Result<BrokerId> parse_broker_id(std::string_view text);
/// "1,2", "1, 2" or "1 2"; not empty, and none twice.
Result<BrokerList> parse_broker_ids(std::string_view text);
/// "host:9092, [::1]:9093"; a listener's "PLAINTEXT://" may precede each.
Result<std::vector<Endpoint>> parse_bootstrap_servers(std::string_view text);

/// "0,1, 2". An error names `flag`.
Result<std::vector<PartitionIndex>> parse_partition_numbers(std::string_view flag,
                                                            std::string_view text);

/// "2025-01-31", then optionally "T09:14", ":02" and ".120", and "Z", "+01", "+0100" or "+01:00".
/// Without a zone it is UTC, as in Kafka.
std::optional<WallTime> parse_date_time(std::string_view text);

/// ISO 8601's "PT1H30M" or "P2D", or a duration as flags take it: "1h30m".
std::optional<Duration> parse_period(std::string_view text);

}  // namespace regent
