#include "cluster/log/segment/producer_table.h"

#include <algorithm>

namespace regent {
namespace {

/// Sequences wrap to 0 after the greatest 32-bit number.
std::int32_t sequence_after(const ProducerTable::Batch& batch) {
  return static_cast<std::int32_t>((std::int64_t{batch.base_sequence} + batch.records) & INT32_MAX);
}

Appended as_duplicate(const ProducerTable::Batch& batch) {
  Appended first_time{batch.base_offset, batch.base_offset + batch.records, true};
  if (batch.append_time != no_timestamp) {
    first_time.log_append_time = WallTime(Duration(batch.append_time));
  }
  return first_time;
}

template <class Predicate>
void forget_producers(ProducerTable& table, Predicate is_stale) {
  std::erase_if(table.producers, [&](const auto& entry) {
    if (!is_stale(entry.second)) return false;
    table.greatest_forgotten_id = std::max(table.greatest_forgotten_id, entry.first);
    return true;
  });
}

void forget_longest_silent(ProducerTable& table) {
  std::vector<Offset> last_writes;
  last_writes.reserve(table.producers.size());
  for (const auto& [id, producer] : table.producers) {
    last_writes.push_back(producer.batches.back().base_offset);
  }
  const auto tenth = last_writes.begin() + std::ssize(last_writes) / 10;
  std::ranges::nth_element(last_writes, tenth);
  forget_producers(
      table, [&](const auto& producer) { return producer.batches.back().base_offset < *tenth; });
}

}  // namespace

Result<std::optional<Appended>> ProducerTable::check(const BatchView& batch) const {
  const ProducerStamp stamp = batch.producer();
  if (stamp.id < 0) return {std::nullopt};
  std::int32_t expected = 0;
  const auto found = producers.find(stamp.id);
  if (found == producers.end()) {
    if (stamp.id <= greatest_forgotten_id) return {std::nullopt};
  } else if (stamp.epoch < found->second.epoch) {
    return fail(ErrorCode::stale_producer_epoch, "producer {} sent epoch {}, but has reached {}",
                stamp.id, stamp.epoch, found->second.epoch);
  } else if (stamp.epoch == found->second.epoch) {
    for (const Batch& earlier : found->second.batches) {
      if (earlier.base_sequence == stamp.base_sequence && earlier.records == batch.record_count()) {
        return {as_duplicate(earlier)};
      }
    }
    expected = sequence_after(found->second.batches.back());
  }
  if (stamp.base_sequence == expected) return {std::nullopt};
  return fail(ErrorCode::out_of_order_sequence, "producer {} sent sequence {}, but {} comes next",
              stamp.id, stamp.base_sequence, expected);
}

void ProducerTable::note_batch(const BatchView& batch, WallTime now) {
  const ProducerStamp stamp = batch.producer();
  if (stamp.id < 0) return;
  if (stamp.base_sequence < 0) {
    greatest_forgotten_id = std::max(greatest_forgotten_id, stamp.id);
    producers.erase(stamp.id);
    return;
  }
  Producer& producer = producers[stamp.id];
  if (producer.epoch != stamp.epoch) producer.batches.clear();
  if (producer.batches.size() == remembered_batches) {
    producer.batches.erase(producer.batches.begin());
  }
  producer.epoch = stamp.epoch;
  producer.last_seen = now;
  producer.batches.push_back({stamp.base_sequence, batch.last_offset_delta() + 1,
                              batch.base_offset(),
                              batch.has_log_append_time() ? batch.max_timestamp() : no_timestamp});
  if (producers.size() > max_producers) forget_longest_silent(*this);
}

bool ProducerTable::remembers(const BatchView& batch) const {
  const auto found = producers.find(batch.producer().id);
  return found != producers.end() &&
         std::ranges::count(found->second.batches, batch.base_offset(), &Batch::base_offset) > 0;
}

ProducerTable ProducerTable::below(Offset offset) const {
  ProducerTable earlier = *this;
  for (auto& [id, producer] : earlier.producers) {
    std::erase_if(producer.batches, [&](const Batch& it) { return it.base_offset >= offset; });
  }
  forget_producers(earlier, [](const Producer& producer) { return producer.batches.empty(); });
  return earlier;
}

void ProducerTable::expire(WallTime agreed_time, WallTime dating_time) {
  for (auto& [id, producer] : producers) {
    if (producer.last_seen == undated) producer.last_seen = dating_time;
  }
  forget_producers(
      *this, [&](const Producer& producer) { return agreed_time - producer.last_seen > expiry; });
}

}  // namespace regent
