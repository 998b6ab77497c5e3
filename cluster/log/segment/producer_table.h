#pragma once

#include <map>
#include <optional>
#include <vector>

#include "cluster/log/log.h"
#include "cluster/records/record_batch.h"

namespace regent {

/// What a log remembers of its idempotent producers, so that it stores each batch once, in order.
struct ProducerTable {
  /// The most requests that such a producer has in flight.
  static constexpr std::size_t remembered_batches = 5;
  /// Kafka's producer.id.expiration.ms, far longer than any producer retries.
  static constexpr Duration expiry = 24h;
  /// About 20 MB. Beyond it, the tenth of producers that have been idle longest are forgotten.
  static constexpr std::size_t max_producers = 100'000;

  /// A placeholder for `last_seen`, used until the broker's clock is confirmed.
  static constexpr WallTime undated{Duration(INT64_MAX / 8)};

  struct Batch {
    std::int32_t base_sequence = 0;
    std::int32_t records = 0;
    Offset base_offset = 0;
    std::int64_t append_time = no_timestamp;  ///< If the broker stamped it.
  };
  struct Producer {
    std::int16_t epoch = 0;
    WallTime last_seen;          ///< By our clock: records' own timestamps can be any age.
    std::vector<Batch> batches;  ///< Oldest first, and never empty.
  };

  std::map<std::int64_t, Producer> producers;
  /// An unknown producer with a greater id has never written here, so it must start at 0.
  std::int64_t greatest_forgotten_id = -1;

  /// Returns none for the next batch in sequence, or the original offsets for a retry. Errors:
  /// out_of_order_sequence, stale_producer_epoch.
  Result<std::optional<Appended>> check(const BatchView& batch) const;
  /// A batch with an id but no sequence is how compaction marks a producer as forgotten.
  void note_batch(const BatchView& batch, WallTime now);
  /// Forgets expired producers, and sets every `undated` last_seen to `dating_time`.
  void expire(WallTime agreed_time, WallTime dating_time);

  bool remembers(const BatchView& batch) const;
  /// The table as of `offset`. A producer with no remembered batch below it is forgotten.
  ProducerTable below(Offset offset) const;
};

}  // namespace regent
