#include "cluster/log/recovery/unfinished_cleanup.h"

#include "cluster/log/cleanup/retention.h"
#include "cluster/log/cleanup/segment_swap.h"
#include "cluster/log/directory/folder_edits.h"
#include "cluster/log/disk/files.h"
#include "cluster/log/segment/checkpoint.h"

namespace regent {
namespace {

/// Whether the segments before `base` are all there, and so can stand in for its checkpoint.
Result<bool> can_replay_up_to(LogState& log, const FolderListing& listing, ReplayRules rules,
                              Offset base) {
  log.segments = {Segment(listing.segment_sizes.begin()->first)};
  rules.limit = base;
  REGENT_ASSIGN(replayed, replay_log(log, listing, rules));
  return replayed.log->end_offset() == base;
}

}  // namespace

Result<FolderListing> list_after_swaps(LogState& log) {
  // Repeat, as a listing shows one swap per base. A leftover would undo later work at next start.
  while (true) {
    REGENT_ASSIGN(listing, list_log_folder(log.context.disk, log.folder));
    if (listing.swaps.empty()) return std::move(listing);
    for (const auto& [base, end] : listing.swaps) REGENT_TRY(finish_swap(log, base, end));
  }
}

Status find_first_segment(LogState& log, const FolderListing& listing, ReplayRules rules) {
  Disk& disk = log.context.disk;
  REGENT_TRY(load_marker(log, log_names::start, listing.start_markers, log.start));
  REGENT_TRY(
      load_marker(log, log_names::compacted, listing.compacted_markers, log.compacted_below));
  REGENT_TRY(load_marker(log, log_names::compaction_begun, listing.compaction_begun_markers,
                         log.compaction_begun_below));
  const auto& sizes = listing.segment_sizes;
  const auto after = sizes.upper_bound(log.start);
  // If no segment holds the start, the replay finds that one is missing.
  const Offset base = after == sizes.begin() ? log.start : std::prev(after)->first;

  if (!sizes.empty() && sizes.begin()->first < base) {
    REGENT_ASSIGN(checkpoint, read_checkpoint(disk, log.folder, base));
    if (checkpoint) {
      REGENT_TRY(sync_file(disk, offset_path(log.folder, base, log_names::checkpoint)));
    } else {
      REGENT_ASSIGN(whole, can_replay_up_to(log, listing, rules, base));
      if (whole) return {};
    }
    REGENT_TRY(disk.sync_directory(log.folder));
  }
  log.segments = {Segment(base)};
  return remove_files_below(log, listing, base);
}

}  // namespace regent
