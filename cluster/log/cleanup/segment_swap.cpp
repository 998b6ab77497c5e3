#include "cluster/log/cleanup/segment_swap.h"

#include "cluster/log/directory/folder_edits.h"
#include "cluster/log/disk/files.h"
#include "cluster/log/log_writer.h"
#include "cluster/log/segment/checkpoint.h"

namespace regent {
namespace {

Status describe_swapped(LogState& log, Segment& segment, const std::optional<Checkpoint>& at_end) {
  REGENT_TRY(segment.store_indexes(log.context.disk, log.folder));
  return at_end ? store_checkpoint(log, segment, at_end->epochs, at_end->producers) : Status();
}

}  // namespace

Status finish_swap(LogState& log, Offset base, Offset end) {
  Disk& disk = log.context.disk;
  // From this sync on, every start finishes the swap.
  REGENT_TRY(disk.sync_directory(log.folder));
  REGENT_ASSIGN(listing, list_log_folder(disk, log.folder));
  REGENT_TRY(remove_segments(log, listing, base, end));
  REGENT_TRY(remove_checkpoints(log, listing, base + 1, end + 1));
  REGENT_TRY(disk.sync_directory(log.folder));
  log.names_synced = false;
  return disk.rename(swap_path(log.folder, base, end), log.segment_path(base));
}

Status swap_in(LogState& log, Segment segment, const std::string& path) {
  const Offset base = segment.base;
  const Offset end = segment.end.offset;
  REGENT_ASSIGN(at_end, read_checkpoint(log.context.disk, log.folder, end));
  REGENT_TRY(log.context.disk.rename(path, swap_path(log.folder, base, end)));
  if (const Status finished = finish_swap(log, base, end); !finished) {
    return Error{ErrorCode::io_error, finished.error().message};
  }
  const auto first = log.segments.begin() + log.segment_holding(base);
  log.segments.erase(first + 1, log.segments.begin() + log.segment_holding(end));
  *first = std::move(segment);
  ++log.generation;
  log.note_rewritten(base);
  return unless_full(describe_swapped(log, *first, at_end));
}

}  // namespace regent
