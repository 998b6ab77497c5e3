#include "tests/sim/checks/ledger.h"

#include <set>

#include "tests/sim/checks/violation.h"

namespace regent::sim {

bool Ledger::agrees(const Log& log, Offset offset) const {
  const std::optional<LeaderEpoch> epoch = log.epoch_at(offset);
  return epoch == epochs_[offset] || !epochs_[offset] || (!epoch && offset < log.start_offset());
}

void Ledger::note_committed(BrokerId leader, const Log& log, Offset from) {
  for (Offset offset = std::min(from, end()); offset < log.high_watermark(); ++offset) {
    const std::optional<LeaderEpoch> epoch = log.epoch_at(offset);
    if (offset == end()) epochs_.push_back(epoch);
    if (agrees(log, offset)) continue;
    violate(Invariant::records_keep_their_offsets,
            "{} committed offset {} in epoch {}, but leader {} has it from epoch {}", name_, offset,
            *epochs_[offset], leader, epoch.value_or(LeaderEpoch{-1}));
  }
}

void Ledger::check_follower(BrokerId follower, const Log& log, Offset from) const {
  for (Offset offset = from; offset < log.high_watermark(); ++offset) {
    if (offset < end() && agrees(log, offset)) continue;
    violate(Invariant::replicas_agree,
            "offset {} of {} is below the high watermark of broker {}, but no leader committed "
            "that record",
            offset, name_, follower);
  }
}

bool Ledger::is_held_by(const Log* log) const {
  if (epochs_.empty()) return true;
  return log != nullptr && log->end_offset() >= end() && agrees(*log, end() - 1);
}

void Ledger::note_acknowledged(Offset offset, const std::string& value) {
  if (offset < 0 || offset >= end()) {
    violate(Invariant::records_keep_their_offsets,
            "{} acknowledged {} at offset {}, but has committed only up to {}", name_, value,
            offset, end());
  }
  note_value(offset, value, "acknowledged");
}

void Ledger::note_consumed(const BatchView& batch) {
  if (batch.end_offset() > end() || batch.epoch() != epochs_[batch.end_offset() - 1]) {
    violate(Invariant::readers_see_only_committed,
            "{} served offset {} of epoch {}, which is not committed", name_, batch.base_offset(),
            batch.epoch());
  }
  std::vector<std::pair<Offset, std::string>> records;
  const Status read = for_each_record(batch, [&](const Record& record) {
    records.emplace_back(record.offset, record.value.value_or(""));
  });
  if (!batch.checksum_matches() || !read) {
    violate(Invariant::records_keep_their_offsets, "{} served a damaged batch at offset {}", name_,
            batch.base_offset());
  }
  for (const auto& [offset, value] : records) note_value(offset, value, "served");
}

void Ledger::check_whole(ByteView batches, Offset start, bool compacted) {
  std::set<Offset> present;
  std::map<Bytes, Offset, std::less<>> latest;
  const auto first = BatchView::of(batches);
  Offset reached = first ? std::min(first->base_offset(), start) : start;
  for (ByteView rest = batches; const std::optional<BatchView> batch = take_batch(rest);) {
    // Between two fetches, compaction may widen an empty batch back over what was read already.
    const bool was_widened =
        compacted && batch->record_count() == 0 && batch->base_offset() < reached;
    if (batch->base_offset() != reached && !was_widened) break;
    reached = batch->end_offset();
    if (reached <= start) continue;
    note_consumed(*batch);
    std::ignore = for_each_record(*batch, [&](const Record& record) {
      present.insert(record.offset);
      latest[Bytes(*record.key)] = record.offset;
    });
  }
  if (reached != end()) {
    violate(Invariant::records_keep_their_offsets,
            "{} committed {} records, but only {} can be read", name_, end(), reached);
  }
  for (Offset offset = start; offset < end(); ++offset) {
    if (present.contains(offset) || offset < thinned_below) continue;
    const auto value = values_.find(offset);
    if (compacted && (value == values_.end() || latest[Bytes(key_of(value->second))] > offset))
      continue;
    violate(Invariant::records_keep_their_offsets,
            "offset {} of {} is gone, with none in its place", offset, name_);
  }
  if (!compacted) check_sequences(batches);
}

void Ledger::check_sequences(ByteView batches) const {
  std::map<std::int64_t, std::int32_t> next_sequences;
  while (const std::optional<BatchView> batch = take_batch(batches)) {
    const ProducerStamp producer = batch->producer();
    if (producer.id < 0) continue;
    std::int32_t& expected =
        next_sequences.try_emplace(producer.id, producer.base_sequence).first->second;
    if (producer.base_sequence != expected) {
      violate(Invariant::stored_once_in_order,
              "offset {} of {} has sequence {} of producer {}, where {} is due",
              batch->base_offset(), name_, producer.base_sequence, producer.id, expected);
    }
    expected += batch->record_count();
  }
}

void Ledger::note_value(Offset offset, const std::string& value, std::string_view how) {
  if (const std::string& known = values_.try_emplace(offset, value).first->second; known != value) {
    violate(Invariant::records_keep_their_offsets, "{} {} {} at offset {}, which held {}", name_,
            how, value, offset, known);
  }
  if (const Offset known = offsets_.try_emplace(value, offset).first->second; known != offset) {
    violate(Invariant::stored_once_in_order, "{} has {} at offsets {} and {}", name_, value, known,
            offset);
  }
}

}  // namespace regent::sim
