#include "cluster/log/cleanup/batch_filter.h"

#include <algorithm>

namespace regent {
namespace {

bool is_tombstone(const Record& record) { return record.key && !record.value; }

template <class T>
void keep_least(std::optional<T>& least, T value) {
  least = std::min(least.value_or(value), value);
}

}  // namespace

void KeyOffsets::note(ByteView key, Offset offset) {
  // A hash node, its bucket and allocator overhead.
  constexpr std::int64_t bytes_per_entry = 96;
  if (const auto known = offsets_.find(key); known != offsets_.end()) {
    known->second = offset;
    return;
  }
  offsets_.emplace(key, offset);
  memory_bytes_ += bytes_per_entry + std::ssize(key);
}

bool KeyOffsets::has_later(ByteView key, Offset offset) const {
  const auto known = offsets_.find(key);
  return known != offsets_.end() && known->second > offset;
}

/// Describes the records of a batch that compaction keeps.
struct BatchFilter::KeyScan {
  std::int32_t records = 0;
  std::int64_t max_timestamp = no_timestamp;
  /// Set on first seeing its tombstones. As in Kafka, it replaces the base timestamp.
  std::optional<std::int64_t> new_horizon;
};

bool BatchFilter::keeps(const BatchView& batch, const Record& record) const {
  if (!record.key) return true;
  if (rules_.latest.has_later(*record.key, record.offset)) return false;
  const std::optional<WallTime> horizon = batch.delete_horizon();
  // A replica that missed the tombstone would keep the key's old value for ever.
  return record.value || !horizon || *horizon > rules_.now || record.offset >= rules_.held_by_all;
}

std::optional<BatchFilter::KeyScan> BatchFilter::survey(const BatchView& batch) {
  const WallTime horizon = batch.delete_horizon().value_or(rules_.new_horizon);
  const std::int64_t horizon_ms = horizon.time_since_epoch().count();
  KeyScan found;
  std::optional<Offset> first_tombstone;
  bool fits_horizon = true;
  const Status read = for_each_record(batch, [&](const Record& record) {
    if (!keeps(batch, record)) return;
    ++found.records;
    found.max_timestamp = std::max(found.max_timestamp, record.timestamp);
    if (is_tombstone(record)) keep_least(first_tombstone, record.offset);
    std::int64_t delta = 0;
    if (__builtin_sub_overflow(record.timestamp, horizon_ms, &delta)) fits_horizon = false;
  });
  if (!read) return std::nullopt;
  if (!first_tombstone || !fits_horizon) return found;
  if (!batch.delete_horizon()) found.new_horizon = horizon_ms;
  if (found.new_horizon || horizon > rules_.now) {
    keep_least(tombstone_expiry_.next_expiry, horizon);
  } else {
    keep_least(tombstone_expiry_.first_withheld, *first_tombstone);
  }
  return found;
}

ProducerStamp BatchFilter::stamp_for(const BatchView& batch) const {
  const ProducerStamp stamp = batch.producer();
  // Once its later batches may be gone, a producer's sequence would mislead a new replica.
  return rules_.producers.producers.contains(stamp.id) ? stamp : ProducerStamp{.id = stamp.id};
}

void BatchFilter::take(const BatchView& batch, Bytes& out) {
  const auto found = batch.end_offset() <= rules_.below ? survey(batch) : std::nullopt;
  const ProducerStamp stamp = found ? stamp_for(batch) : batch.producer();
  const bool same_records =
      !found || (found->records == batch.record_count() && !found->new_horizon);
  const bool same_stamp = stamp.base_sequence == batch.producer().base_sequence;
  changed_ = changed_ || !same_records || !same_stamp;
  if (found && found->records == 0 && !rules_.producers.remembers(batch)) {
    return widen_gap(batch, stamp, out);
  }
  finish(out);
  const std::size_t position = out.size();
  if (same_records) {
    out += batch.bytes();
  } else if (found->records == 0) {
    out += empty_batch(batch.base_offset(), batch.end_offset(), batch.epoch(), stamp);
  } else {
    out += rebuild(batch, *found);
  }
  if (!same_stamp) restamp_producer(std::span(out).subspan(position), stamp);
}

void BatchFilter::widen_gap(const BatchView& batch, ProducerStamp stamp, Bytes& out) {
  if (gap_ && gap_->epoch != batch.epoch()) finish(out);
  if (gap_) {
    changed_ = true;
  } else {
    gap_ = {.from = batch.base_offset(), .epoch = batch.epoch()};
  }
  gap_->to = batch.end_offset();
  if (stamp.base_sequence < 0) {
    gap_->forgotten_producer = std::max(gap_->forgotten_producer, stamp.id);
  }
}

void BatchFilter::finish(Bytes& out) {
  if (const std::optional<Gap> gap = std::exchange(gap_, std::nullopt)) {
    out += empty_batch(gap->from, gap->to, gap->epoch, {.id = gap->forgotten_producer});
  }
}

Bytes BatchFilter::rebuild(const BatchView& batch, const KeyScan& found) const {
  const std::int64_t base_timestamp = found.new_horizon.value_or(batch.base_timestamp());
  Bytes records;
  std::ignore = for_each_record(batch, [&](const Record& record) {
    if (!keeps(batch, record)) return;
    append_record(records, record, record.offset - batch.base_offset(),
                  batch.has_log_append_time() ? 0 : record.timestamp - base_timestamp);
  });
  Bytes rebuilt(batch.bytes().substr(0, batch_header_bytes));
  rebuilt += compress(batch.codec(), records);
  const std::int16_t horizon_bit = found.new_horizon ? batch_layout::delete_horizon_bit : 0;
  store_big_endian(&rebuilt[batch_layout::attributes],
                   static_cast<std::int16_t>(batch.attributes() | horizon_bit));
  store_big_endian(&rebuilt[batch_layout::base_timestamp], base_timestamp);
  store_big_endian(&rebuilt[batch_layout::max_timestamp], found.max_timestamp);
  store_big_endian(&rebuilt[batch_layout::record_count], found.records);
  frame_batch(rebuilt);
  return rebuilt;
}

}  // namespace regent
