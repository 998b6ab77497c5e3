#pragma once

// The two halves of cleanup.policy.

#include <cstdint>
#include <optional>

#include "cluster/base/time.h"

namespace regent {

/// Whole segments go once they are too old, or the log is large enough without them.
struct Retention {
  std::optional<Duration> age;        ///< retention.ms
  std::optional<std::int64_t> bytes;  ///< retention.bytes
  bool operator==(const Retention&) const = default;
};

/// Compaction removes a record once a later record has the same key.
struct Compaction {
  double dirty_ratio = 0.5;                   ///< min.cleanable.dirty.ratio
  Duration min_lag{};                         ///< min.compaction.lag.ms
  std::optional<Duration> max_lag;            ///< max.compaction.lag.ms
  Duration tombstone_retention = 24h;         ///< delete.retention.ms
  std::int64_t key_memory_bytes = 128 << 20;  ///< log.cleaner.dedupe.buffer.size
  bool operator==(const Compaction&) const = default;
};

/// All that may remove a topic's records.
struct Cleanup {
  std::optional<Retention> retention;    ///< If cleanup.policy has "delete".
  std::optional<Compaction> compaction;  ///< If it has "compact".

  /// Whether retention would delete something that it kept under `earlier`.
  bool expires_more_than(const Cleanup& earlier) const {
    if (!retention) return false;
    const Retention before = earlier.retention.value_or(Retention{});
    const auto is_lower = [](auto now, auto then) { return now && (!then || *now < *then); };
    return is_lower(retention->age, before.age) || is_lower(retention->bytes, before.bytes);
  }

  bool compacts_more_than(const Cleanup& earlier) const {
    if (!compaction) return false;
    return !earlier.compaction || compaction->min_lag < earlier.compaction->min_lag ||
           compaction->tombstone_retention < earlier.compaction->tombstone_retention;
  }
};

}  // namespace regent
