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

/// A record goes once a later one has its key.
struct Compaction {
  double dirty_ratio = 0.5;                   ///< min.cleanable.dirty.ratio
  Duration min_lag{};                         ///< min.compaction.lag.ms
  std::optional<Duration> max_lag;            ///< max.compaction.lag.ms
  Duration tombstone_retention = 24h;         ///< delete.retention.ms
  std::int64_t key_memory_bytes = 128 << 20;  ///< log.cleaner.dedupe.buffer.size
  bool operator==(const Compaction&) const = default;
};

}  // namespace regent
