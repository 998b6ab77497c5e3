#include "cluster/log/segment/segment_cursor.h"

#include <algorithm>
#include <array>

#include "cluster/base/bytes.h"
#include "cluster/log/disk/files.h"

namespace regent {
namespace {

Error unsound_at(std::int64_t position) {
  return fail(ErrorCode::corrupt, "the expected batch is not at byte {}", position);
}

}  // namespace

Result<SegmentCursor::Entry> SegmentCursor::entry_at(Index which, std::int64_t number) {
  const bool times = which == Index::times;
  const SegmentIndex& index = times ? segment_.time_index : segment_.offset_index;
  const std::int64_t size = times ? time_entry_bytes : offset_entry_bytes;
  const std::int64_t position = number * size;
  std::array<char, time_entry_bytes> stored{};
  const char* at = stored.data();
  if (position >= index.stored_bytes) {
    at = &index.recent[position - index.stored_bytes];
  } else {
    REGENT_TRY(read_(times ? log_names::time_index : log_names::offset_index, position,
                     std::span(stored).first(size)));
  }
  if (times) {
    return Entry{load_big_endian<std::int64_t>(at),
                 segment_.base + load_big_endian<std::int32_t>(at + sizeof(std::int64_t))};
  }
  return Entry{load_big_endian<std::uint32_t>(at + sizeof(std::int32_t)),
               segment_.base + load_big_endian<std::int32_t>(at)};
}

Result<SegmentCursor::Neighbours> SegmentCursor::search(
    Index which, const std::function<bool(const Entry&)>& holds) {
  const SegmentIndex& index = which == Index::times ? segment_.time_index : segment_.offset_index;
  const std::int64_t size = which == Index::times ? time_entry_bytes : offset_entry_bytes;
  const std::int64_t first_recent = index.stored_bytes / size;
  std::int64_t low = index.trusted_from / size;
  std::int64_t high = first_recent + std::ssize(index.recent) / size;
  Neighbours found;
  while (low < high) {
    // Most readers are near the end, and trying the entries in memory first spares them the file.
    const std::int64_t probe =
        low < first_recent && first_recent < high ? first_recent : low + (high - low) / 2;
    REGENT_ASSIGN(entry, entry_at(which, probe));
    if (holds(entry)) {
      found.last_true = entry;
      low = probe + 1;
    } else {
      found.first_false = entry;
      high = probe;
    }
  }
  return found;
}

Status SegmentCursor::append_bytes(std::int64_t position, std::size_t count, Bytes& out) {
  const std::size_t start = out.size();
  grow_for_overwrite(out, start + count);
  Status read = read_(log_names::segment, position, std::span(out).subspan(start));
  if (!read) out.resize(start);
  return read;
}

Status SegmentCursor::append_what_fits(std::int64_t position, std::size_t max_bytes, Bytes& out) {
  // Below this size, a system call per batch costs more than reading part of a batch needlessly.
  constexpr std::size_t large_batch_bytes = 32 * kibibyte;
  const std::size_t start = out.size();
  out.reserve(start + max_bytes);
  REGENT_TRY(append_bytes(position, batch_header_bytes, out));
  for (std::size_t whole = 0, have = batch_header_bytes; have < max_bytes;) {
    const auto batch = BatchView::of_header(ByteView(out).substr(start + whole));
    if (!batch || whole + batch->size() > max_bytes) break;
    const std::size_t size = batch->size();
    const std::size_t wanted = size < large_batch_bytes
                                   ? max_bytes
                                   : std::min(max_bytes, whole + size + batch_header_bytes);
    if (Status read = append_bytes(position + have, wanted - have, out); !read) {
      if (whole > 0) break;  // The next read will report the error.
      out.resize(start);
      return read;
    }
    whole += size;
    have = wanted;
  }
  return {};
}

Result<SegmentMark> SegmentCursor::walk(const std::optional<Entry>& from,
                                        const std::function<bool(const BatchView&)>& wanted) {
  // With the default index interval, one window reaches the next entry.
  constexpr std::int64_t window_bytes = 8 * kibibyte;
  SegmentMark at = segment_.verified_from;
  if (from) at.position = from->value;
  const std::int64_t first_position = at.position;
  Bytes window;
  std::int64_t window_position = 0;
  while (at.position < segment_.end.position) {
    if (at.position + batch_header_bytes > window_position + window.size()) {
      window.clear();
      window_position = at.position;
      REGENT_TRY(append_bytes(at.position,
                              std::min(window_bytes, segment_.end.position - at.position), window));
    }
    const auto batch = BatchView::of_header(ByteView(window).substr(at.position - window_position));
    if (!batch) break;
    if (from && at.position == first_position) {
      at.offset = from->offset - batch->last_offset_delta();
    }
    if (batch->base_offset() != at.offset) break;
    if (wanted(*batch)) return at;
    at = {batch->end_offset(), at.position + static_cast<std::int64_t>(batch->size())};
  }
  if (at.position == segment_.end.position && at.offset == segment_.end.offset) return at;
  return unsound_at(at.position);
}

Result<SegmentMark> SegmentCursor::locate(Offset offset) {
  REGENT_ASSIGN(near, search(Index::offsets, [&](const Entry& e) { return e.offset <= offset; }));
  return walk(near.last_true, [&](const BatchView& batch) { return batch.end_offset() > offset; });
}

Result<SegmentMark> SegmentCursor::copy(SegmentMark from, Offset limit, std::size_t max_bytes,
                                        bool at_least_one, Bytes& out) {
  const std::size_t start = out.size();
  const auto left = static_cast<std::size_t>(segment_.end.position - from.position);
  REGENT_TRY(left <= std::max(max_bytes, batch_header_bytes)
                 ? append_bytes(from.position, left, out)
                 : append_what_fits(from.position, max_bytes, out));
  const auto first = BatchView::of_header(ByteView(out).substr(start));
  const std::size_t first_size = first ? first->size() : 0;
  const bool first_is_plausible = first && first_size <= left &&
                                  first->base_offset() == from.offset &&
                                  first->end_offset() <= segment_.end.offset;
  if (!first_is_plausible || first_size > max_bytes) {
    out.resize(start);
    if (!first_is_plausible) return unsound_at(from.position);
    if (!at_least_one) return from;
    REGENT_TRY(append_bytes(from.position, first_size, out));
  }

  SegmentMark at = from;
  bool sound = true;
  ByteView rest = ByteView(out).substr(start);
  while (at.offset < limit) {
    const auto batch = take_batch(rest);
    if (!batch) break;
    sound = check_stored_batch(*batch, at.offset) && batch->epoch() == epochs_.at(at.offset);
    if (!sound || batch->end_offset() > limit) break;
    at = {batch->end_offset(), at.position + static_cast<std::int64_t>(batch->size())};
  }
  out.resize(start + (at.position - from.position));
  if (!sound && at.position == from.position) return unsound_at(at.position);
  return at;
}

Result<SegmentMark> SegmentCursor::visit_batch(SegmentMark mark, Offset from,
                                               const std::function<void(const Record&)>& visit) {
  Bytes bytes;
  REGENT_ASSIGN(end, copy(mark, segment_.end.offset, 0, true, bytes));
  const Status read = for_each_record(*BatchView::of(bytes), [&](const Record& record) {
    if (record.offset >= std::max(from, mark.offset) && record.offset < end.offset) visit(record);
  });
  if (read) return end;
  // Not `corrupt`: the checksum matches, so verification would pass and the search would loop.
  return fail(ErrorCode::io_error, "the batch at offset {} cannot be searched: {}", mark.offset,
              read.error().message);
}

Result<std::optional<TimedOffset>> SegmentCursor::find_time(std::int64_t timestamp, Offset from) {
  // Both indexes gain entries at the same batches. So the record lies after the last offset entry
  // that comes before the first time entry to reach its timestamp.
  REGENT_ASSIGN(times, search(Index::times, [&](const Entry& e) { return e.value < timestamp; }));
  const Offset bound = times.first_false ? times.first_false->offset : segment_.end.offset;
  std::optional<TimedOffset> found;
  // Loop, as the batch holding `from` may have its matching records only below `from`.
  while (!found && from < segment_.end.offset) {
    REGENT_ASSIGN(near, search(Index::offsets,
                               [&](const Entry& e) { return e.offset < std::max(bound, from); }));
    REGENT_ASSIGN(mark, walk(near.last_true, [&](const BatchView& batch) {
                    return batch.end_offset() > from && batch.max_timestamp() >= timestamp;
                  }));
    if (mark.offset == segment_.end.offset) break;
    REGENT_ASSIGN(end, visit_batch(mark, from, [&](const Record& record) {
                    if (found || record.timestamp < timestamp) return;
                    found = {record.offset, record.timestamp, *epochs_.at(record.offset)};
                  }));
    from = end.offset;
  }
  return found;
}

Result<std::int64_t> SegmentCursor::latest_time_between(Offset from, Offset limit) {
  std::int64_t latest = no_timestamp;
  if (from > segment_.base) {
    REGENT_ASSIGN(mark, locate(from));
    REGENT_ASSIGN(end, visit_batch(mark, from, [&](const Record& record) {
                    latest = std::max(latest, record.timestamp);
                  }));
    if (end.offset > limit) return no_timestamp;
    from = end.offset;
  }
  REGENT_ASSIGN(times, search(Index::times, [&](const Entry& e) { return e.offset < limit; }));
  // The index tells the greatest timestamp so far, which is no use if a deleted record had it.
  const bool index_helps =
      from == segment_.base || (times.last_true && times.last_true->offset >= from);
  if (index_helps && times.last_true) latest = std::max(latest, times.last_true->value);
  REGENT_ASSIGN(near, search(Index::offsets, [&](const Entry& e) {
                  return e.offset < (index_helps ? limit : from);
                }));
  REGENT_TRY(walk(near.last_true, [&](const BatchView& batch) {
    if (batch.base_offset() >= from && batch.end_offset() <= limit) {
      latest = std::max(latest, batch.max_timestamp());
    }
    return batch.end_offset() >= limit;
  }));
  return latest;
}

}  // namespace regent
