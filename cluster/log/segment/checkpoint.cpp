#include "cluster/log/segment/checkpoint.h"

#include <algorithm>

#include "cluster/log/disk/files.h"

namespace regent {
namespace {

constexpr ByteView checkpoint_magic = "RGNTCKPT";
constexpr std::int64_t checkpoint_version = 1;
constexpr std::size_t word_bytes = sizeof(std::int64_t);

// The layout is declared once, for both directions. Every field is one big-endian 64-bit word.

void segment_words(auto& segment, auto& io) {
  io(segment.base, segment.end.offset, segment.end.position, segment.begun);
  io(segment.max_timestamp, segment.max_timestamp_offset);
  io(segment.recheck_from.offset, segment.recheck_from.position);
  io(segment.next_recheck_from.offset, segment.next_recheck_from.position);
  io(segment.offset_index.stored_bytes, segment.time_index.stored_bytes);
  io(segment.last_indexed_position, segment.last_indexed_timestamp);
}

void checkpoint_words(auto& segment, auto& epochs, auto& table, auto& io) {
  segment_words(segment, io);
  io.each(epochs.starts, [&](auto& start) { io(start.epoch, start.offset); });
  io(table.greatest_forgotten_id);
  io.each(table.producers, [&](auto& entry) {
    io(entry.first, entry.second.epoch, entry.second.last_seen);
    io.each(entry.second.batches, [&](auto& batch) {
      io(batch.base_sequence, batch.records, batch.base_offset, batch.append_time);
    });
  });
}

struct WordWriter {
  Bytes bytes;

  void operator()(const auto&... fields) { (put(fields), ...); }
  void each(const auto& items, auto words) {
    put(items.size());
    for (const auto& item : items) words(item);
  }

  void put(WallTime time) { put(time.time_since_epoch().count()); }
  void put(auto number) { append_big_endian(bytes, static_cast<std::int64_t>(number)); }
};

struct WordReader {
  ByteView bytes;
  bool overran = false;

  void operator()(auto&... fields) { (get(fields), ...); }
  template <class Item>
  void each(std::vector<Item>& items, auto words) {
    for (std::int64_t left = take(); left > 0 && !overran; --left) words(items.emplace_back());
  }
  template <class Key, class Value>
  void each(std::map<Key, Value>& items, auto words) {
    std::vector<std::pair<Key, Value>> entries;
    each(entries, words);
    items.insert(std::move_iterator(entries.begin()), std::move_iterator(entries.end()));
  }

  void get(WallTime& time) { time = WallTime(Duration(take())); }
  template <class Number>
  void get(Number& number) {
    number = static_cast<Number>(take());
  }
  std::int64_t take() {
    overran = overran || bytes.size() < word_bytes;
    if (overran) return 0;
    const auto word = load_big_endian<std::int64_t>(&bytes.front());
    bytes.remove_prefix(word_bytes);
    return word;
  }
};

/// The checksum shows only that these are the bytes that were written. They may have come from
/// another broker, and they are used as positions and sizes.
bool is_coherent(const Checkpoint& checkpoint) {
  const Segment& segment = checkpoint.segment;
  const auto is_offset = [](Offset offset) {
    return 0 <= offset && offset <= greatest_named_offset;
  };
  const auto is_inside = [&](const SegmentMark& mark) {
    return segment.base <= mark.offset && mark.offset <= segment.end.offset && 0 <= mark.position &&
           mark.position <= segment.end.position &&
           (mark.position == 0) == (mark.offset == segment.base);
  };
  const auto is_time = [](WallTime time) {
    constexpr Duration furthest{INT64_MAX / 4};
    return -furthest < time.time_since_epoch() && time.time_since_epoch() < furthest;
  };
  const auto is_producer = [&](const auto& entry) {
    const auto& [epoch, last_seen, batches] = entry.second;
    return is_time(last_seen) && !batches.empty() &&
           batches.size() <= ProducerTable::remembered_batches &&
           std::ranges::all_of(batches, is_offset, &ProducerTable::Batch::base_offset);
  };
  const auto is_index = [](const SegmentIndex& index, std::int64_t entry_bytes) {
    return index.stored_bytes >= 0 && index.stored_bytes % entry_bytes == 0;
  };
  const auto& starts = checkpoint.epochs.starts;
  return is_offset(segment.base) && is_offset(segment.end.offset) && is_inside(segment.end) &&
         segment.end.offset - segment.base <= Segment::max_span &&
         is_inside(segment.recheck_from) && is_inside(segment.next_recheck_from) &&
         is_offset(segment.max_timestamp_offset) && segment.last_indexed_position >= 0 &&
         is_time(segment.begun) && is_index(segment.offset_index, offset_entry_bytes) &&
         is_index(segment.time_index, time_entry_bytes) &&
         std::ranges::is_sorted(starts, {}, &EpochHistory::Start::epoch) &&
         std::ranges::is_sorted(starts, {}, &EpochHistory::Start::offset) &&
         (starts.empty() ||
          (raw(starts.front().epoch) >= 0 && starts.back().offset <= segment.end.offset)) &&
         std::ranges::all_of(checkpoint.producers.producers, is_producer);
}

}  // namespace

Bytes encode_checkpoint(const Segment& segment, const EpochHistory& epochs,
                        const ProducerTable& producers) {
  REGENT_CHECK(segment.offset_index.recent.empty() && segment.time_index.recent.empty());
  WordWriter writer{Bytes(checkpoint_magic)};
  writer(checkpoint_version);
  checkpoint_words(segment, epochs, producers, writer);
  writer(crc32c(writer.bytes));
  return std::move(writer.bytes);
}

Result<Checkpoint> decode_checkpoint(ByteView bytes, const std::string& path) {
  const Error damaged{ErrorCode::corrupt, "the checkpoint is damaged"};
  if (bytes.size() < 3 * word_bytes || !bytes.starts_with(checkpoint_magic)) return damaged;
  const ByteView covered = bytes.substr(0, bytes.size() - word_bytes);
  if (WordReader{bytes.substr(covered.size())}.take() != crc32c(covered)) return damaged;

  WordReader reader{covered.substr(checkpoint_magic.size())};
  const std::int64_t version = reader.take();
  if (version > checkpoint_version) return newer_file_format(path, version, checkpoint_version);
  Checkpoint checkpoint;
  checkpoint_words(checkpoint.segment, checkpoint.epochs, checkpoint.producers, reader);
  if (reader.overran || !reader.bytes.empty() || !is_coherent(checkpoint)) return damaged;
  checkpoint.segment.trust_nothing();
  return checkpoint;
}

Result<std::optional<Checkpoint>> read_checkpoint(Disk& disk, const std::string& folder,
                                                  Offset offset) {
  const std::string path = offset_path(folder, offset, log_names::checkpoint);
  const auto bytes = read_whole_file(disk, path);
  if (failed_with(bytes, ErrorCode::not_found)) return {std::nullopt};
  if (!bytes) return bytes.error();
  auto checkpoint = decode_checkpoint(*bytes, path);
  if (failed_with(checkpoint, ErrorCode::newer_format)) return checkpoint.error();
  if (!checkpoint || checkpoint->segment.end.offset != offset) return {std::nullopt};
  return {std::move(*checkpoint)};
}

}  // namespace regent
