#include "cluster/log/cleanup/retention.h"

#include <algorithm>

#include "cluster/base/logging.h"
#include "cluster/log/directory/folder_edits.h"
#include "cluster/log/disk/files.h"
#include "cluster/log/log_writer.h"

namespace regent {

Offset first_retained(const LogState& log, const Retention& retention) {
  const WallTime now = log.context.agreed_time();
  std::int64_t bytes_left = log.size_bytes();
  Offset first = log.start;
  for (const Segment& segment : log.segments) {
    if (segment.empty() || segment.end.offset > log.high_watermark) break;
    bytes_left -= segment.end.position;
    const bool is_dated = segment.max_timestamp >= 0;
    const WallTime newest = is_dated ? WallTime(Duration(segment.max_timestamp))
                                     : segment.begun + log.options.segment_age;
    if ((retention.age && newest < now - *retention.age) ||
        (retention.bytes && bytes_left >= *retention.bytes)) {
      first = std::max(first, segment.end.offset);
    } else if (is_dated && segment.end.offset > log.start) {
      break;  // A segment without timestamps expires with a later one.
    }
  }
  return first;
}

Status move_start(LogState& log, Offset offset) {
  if (offset > log.start) REGENT_TRY(move_marker(log, log_names::start, log.start, offset));
  const bool nothing_left = log.start == log.end_offset() && !log.segments.back().empty();
  return nothing_left ? roll_segment(log) : Status();
}

bool has_segments_below(const LogState& log, Offset offset) {
  return log.segment_holding(offset) > 0;
}

Status drop_segments_below(LogState& log, Offset start) {
  const std::size_t dropped = log.segment_holding(start);
  if (dropped == 0) return {};
  const std::int64_t bytes_before = log.size_bytes();
  log.segments.erase(log.segments.begin(), log.segments.begin() + dropped);
  ++log.generation;
  log_info("{}: now starts at offset {}, which frees {} bytes", log.name, log.start,
           bytes_before - log.size_bytes());
  REGENT_ASSIGN(listing, list_log_folder(log.context.disk, log.folder));
  return remove_files_below(log, listing, log.first_base());
}

Status remove_files_below(LogState& log, const FolderListing& listing, Offset base) {
  REGENT_TRY(remove_segments(log, listing, 0, base));
  // Keep the checkpoint at `base`: it alone has the epochs and producers of the deleted segments.
  return remove_checkpoints(log, listing, 0, base);
}

}  // namespace regent
