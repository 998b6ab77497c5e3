#pragma once

// What compaction keeps. Unlike Kafka's it leaves no gaps: an empty batch spans the offsets of the
// batches that go. So a hole in a log is always damage, and every epoch keeps its first offset.

#include <unordered_map>

#include "cluster/log/segment/producer_table.h"
#include "cluster/records/record_batch.h"

namespace regent {

/// The latest offset of each key. It holds whole keys, so no two can collide.
class KeyOffsets {
 public:
  void note(ByteView key, Offset offset);
  bool has_later(ByteView key, Offset offset) const;
  std::int64_t memory_bytes() const { return memory_bytes_; }

 private:
  struct Hash : std::hash<ByteView> {
    using is_transparent = void;
  };

  std::unordered_map<Bytes, Offset, Hash, std::equal_to<>> offsets_;
  std::int64_t memory_bytes_ = 0;
};

/// When the tombstones that were kept call for another pass.
struct TombstoneExpiry {
  std::optional<WallTime> next_expiry;
  /// The first expired tombstone that was kept because some replica may not have seen it.
  std::optional<Offset> first_withheld;

  bool is_due(WallTime now, Offset held_by_all) const {
    return (next_expiry && *next_expiry <= now) ||
           (first_withheld && *first_withheld < held_by_all);
  }
};

struct FilterRules {
  KeyOffsets latest;
  Offset below = 0;  ///< Later batches pass untouched: their keys are not in `latest`.
  Offset held_by_all = 0;
  WallTime now;
  WallTime new_horizon;  ///< The delete horizon for tombstones that this pass sees first.
  /// The batches in this table keep their headers, from which a new replica rebuilds the table.
  ProducerTable producers;
};

/// Turns a run of batches into the compacted run that spans the same offsets.
class BatchFilter {
 public:
  BatchFilter(const FilterRules& rules, TombstoneExpiry& tombstone_expiry)
      : rules_(rules), tombstone_expiry_(tombstone_expiry) {}

  void take(const BatchView& batch, Bytes& out);
  /// Call after the last batch.
  void finish(Bytes& out);
  bool changed_anything() const { return changed_; }

 private:
  struct Gap {
    Offset from = 0;
    Offset to = 0;
    LeaderEpoch epoch{};
    std::int64_t forgotten_producer = -1;
  };
  struct KeyScan;

  bool keeps(const BatchView& batch, const Record& record) const;
  std::optional<KeyScan> survey(const BatchView& batch);
  ProducerStamp stamp_for(const BatchView& batch) const;
  void widen_gap(const BatchView& batch, ProducerStamp stamp, Bytes& out);
  Bytes rebuild(const BatchView& batch, const KeyScan& found) const;

  const FilterRules& rules_;
  TombstoneExpiry& tombstone_expiry_;
  std::optional<Gap> gap_;
  bool changed_ = false;
};

}  // namespace regent
