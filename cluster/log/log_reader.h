#pragma once

#include <optional>
#include <vector>

#include "cluster/log/log_state.h"
#include "cluster/log/segment/segment_cursor.h"
#include "cluster/log/segment/segment_verifier.h"

namespace regent {

/// Reads one log on the event loop without waiting for the disk. Data that is unverified or not in
/// the page cache is verified or loaded in the background, and the caller is told to try again.
class LogReader {
 public:
  explicit LogReader(LogState& log) : log_(log), verifier_(log) {}

  // As in Log.
  Result<Readiness> read(Offset from, Offset limit, std::size_t max_bytes, bool at_least_one,
                         Bytes& out);
  Result<Readiness> find_time(std::int64_t timestamp, Offset limit,
                              std::optional<TimedOffset>& found);
  Result<Readiness> find_latest_time(Offset limit, std::optional<TimedOffset>& found);

 private:
  /// A stretch of a file that has lately been brought into the cache.
  struct CachedRange {
    std::string path;
    std::int64_t from = 0;
    std::int64_t to = 0;
    Instant until;
  };

  /// Each of these fails with `timed_out` where the caller is to be told Readiness::pending.
  Result<SegmentCursor> open(const Segment& segment, Offset from);
  Result<SegmentMark> read_segment(const Segment& segment, Offset from, Offset limit,
                                   std::size_t max_bytes, bool at_least_one, Bytes& out);
  Status read_cached(const std::string& path, std::int64_t position, std::span<char> into);
  void warm(const CachedRange& stretch);
  /// Turns an error from the functions above into the caller's result.
  Result<Readiness> explain(Segment& segment, const Error& error);

  std::optional<SegmentMark> bookmark_at(Offset offset) const;

  LogState& log_;
  SegmentVerifier verifier_;
  /// Where the latest reads ended, which is where the next will start: these need no index.
  std::vector<SegmentMark> bookmarks_;
  std::uint64_t bookmarks_generation_ = 0;
  std::vector<CachedRange> warmed_;
  bool warming_ = false;
};

}  // namespace regent
