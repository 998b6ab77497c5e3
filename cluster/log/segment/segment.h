#pragma once

#include <limits>
#include <optional>
#include <string>

#include "cluster/base/time.h"
#include "cluster/log/disk/disk.h"
#include "cluster/records/record_batch.h"

namespace regent {

/// A boundary between batches: the offset that comes next, and where in the segment it lies.
struct SegmentMark {
  Offset offset = 0;
  std::int64_t position = 0;
};

/// One of a segment's two indexes. Entries gather in memory and reach the file at checkpoints.
struct SegmentIndex {
  std::int64_t stored_bytes = 0;
  Bytes recent;  ///< The entries not yet stored, already in the file's encoding.
  /// Entries before this are from an earlier run, and are not used until the segment is verified.
  std::int64_t trusted_from = 0;

  /// Makes the file end with the recent entries. Writes nothing if it already does.
  Status store(Disk& disk, const std::string& path);
};

/// An offset index entry: a batch's last offset relative to the segment's base, and its position.
inline constexpr std::int64_t offset_entry_bytes = 8;
/// A time index entry: the greatest timestamp so far, and the relative last offset of its batch.
inline constexpr std::int64_t time_entry_bytes = 12;

/// What is known about one segment file. It does no I/O but for store_indexes().
struct Segment {
  /// Startup verifies at least this much of the segment's tail, whatever a checkpoint says.
  static constexpr std::int64_t rechecked_bytes = 64 * kibibyte;

  /// Index entries hold positions and relative offsets in 32 bits.
  static constexpr std::int64_t max_span = std::numeric_limits<std::int32_t>::max();

  explicit Segment(Offset base_offset);

  Offset base = 0;
  SegmentMark end;
  WallTime begun;  ///< When it, or the last segment merged into it, took its first batch.
  std::int64_t max_timestamp = no_timestamp;
  Offset max_timestamp_offset = 0;
  SegmentMark recheck_from;
  SegmentMark next_recheck_from;

  SegmentIndex offset_index;
  SegmentIndex time_index;
  std::int64_t last_indexed_position = 0;
  std::int64_t last_indexed_timestamp = no_timestamp;

  /// What lies before this was neither written nor verified in this run.
  SegmentMark verified_from;
  bool damaged = false;

  SegmentMark start() const { return {base, 0}; }
  bool empty() const { return end.position == 0; }

  /// Takes note of the batch that now lies at its end.
  void note_batch(const BatchView& batch, std::int32_t index_interval_bytes);
  /// Brings the time index up to date; Kafka reads a full segment's latest time from its end.
  void index_latest_time();
  Status store_indexes(Disk& disk, const std::string& folder);

  void trust_all();
  void trust_nothing();
};

/// Whether a stored batch is whole and in its place. Errors are `corrupt`.
Status check_stored_batch(const BatchView& batch, Offset expected_offset);

/// Reads a stretch of a segment file from front to back, verifying each batch.
class BatchScanner {
 public:
  BatchScanner(File& file, SegmentMark from, std::int64_t end_position)
      : file_(file), next_(from), end_position_(end_position) {}

  bool done() const { return next_.position >= end_position_; }
  /// Valid until the next call. Errors: corrupt, io_error.
  Result<BatchView> next();

 private:
  /// The next `count` bytes at least, or as many as there are.
  Result<ByteView> peek(std::size_t count);

  File& file_;
  SegmentMark next_;
  std::int64_t end_position_;
  Bytes buffer_;
  std::int64_t buffer_position_ = 0;
};

}  // namespace regent
