#pragma once

#include <optional>
#include <string_view>

#include "cluster/base/text.h"
#include "cluster/wire/list_offsets.h"

namespace regent {

/// This and the timestamps below it concern Kafka's tiered storage.
inline constexpr std::int64_t earliest_local_timestamp = -4;

/// ListOffsets' timestamp for a name that kafka-get-offsets.sh takes, or for a number.
inline std::optional<std::int64_t> offset_timestamp_of(std::string_view text) {
  constexpr std::pair<std::string_view, std::int64_t> named[] = {
      {"latest", wire::latest_timestamp},
      {"earliest", wire::earliest_timestamp},
      {"max-timestamp", wire::max_timestamp},
      {"earliest-local", earliest_local_timestamp},
      {"latest-tiered", -5},
      {"earliest-pending-upload", -6}};
  const std::optional<std::int64_t> number = parse_integer(text);
  for (const auto& [name, timestamp] : named) {
    if (name == text || number == timestamp) return timestamp;
  }
  return number >= 0 ? number : std::nullopt;
}

}  // namespace regent
