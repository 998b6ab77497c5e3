#pragma once

#include <functional>
#include <optional>
#include <span>

#include "cluster/log/segment/epoch_history.h"
#include "cluster/log/segment/segment.h"

namespace regent {

/// Finds and reads batches in the verified part of one segment. It checks whatever it returns, so
/// damage to the segment or its indexes shows as `corrupt`, never as a wrong batch.
class SegmentCursor {
 public:
  /// Fills `into` from the segment's file with that extension. Its errors are passed on.
  using Read = std::function<Status(std::string_view extension, std::int64_t position,
                                    std::span<char> into)>;

  SegmentCursor(const Segment& segment, const EpochHistory& epochs, Read read)
      : segment_(segment), epochs_(epochs), read_(std::move(read)) {}

  /// The start of the batch that holds `offset`.
  Result<SegmentMark> locate(Offset offset);
  /// Appends to `out` the sound batches from `from` on that end at or below `limit` and fit in
  /// `max_bytes`, and returns where they end. On an error it appends nothing.
  Result<SegmentMark> copy(SegmentMark from, Offset limit, std::size_t max_bytes, bool at_least_one,
                           Bytes& out);

  /// The first record from offset `from` on whose timestamp is at least `timestamp`.
  Result<std::optional<TimedOffset>> find_time(std::int64_t timestamp, Offset from);
  /// The greatest timestamp of the records from `from` on, in batches that end at or below `limit`.
  Result<std::int64_t> latest_time_between(Offset from, Offset limit);

 private:
  /// An entry of either index: a position or a timestamp, and the last offset of a batch.
  struct Entry {
    std::int64_t value = 0;
    Offset offset = 0;
  };
  /// The entries on either side of the point at which a condition stops holding.
  struct Neighbours {
    std::optional<Entry> last_true;
    std::optional<Entry> first_false;
  };
  enum class Index { offsets, times };

  Result<Entry> entry_at(Index which, std::int64_t number);
  Result<Neighbours> search(Index which, const std::function<bool(const Entry&)>& holds);
  /// Walks the headers from `from`, or from the start of the verified part, to the first batch
  /// that is `wanted`, or else to the end.
  Result<SegmentMark> walk(const std::optional<Entry>& from,
                           const std::function<bool(const BatchView&)>& wanted);
  /// Visits the records from offset `from` on of the batch at `mark`, and returns where it ends.
  Result<SegmentMark> visit_batch(SegmentMark mark, Offset from,
                                  const std::function<void(const Record&)>& visit);
  Status append_bytes(std::int64_t position, std::size_t count, Bytes& out);
  /// Appends at least a header, then the batches within `max_bytes`, and perhaps part of the next.
  Status append_what_fits(std::int64_t position, std::size_t max_bytes, Bytes& out);

  const Segment& segment_;
  const EpochHistory& epochs_;
  Read read_;
};

}  // namespace regent
