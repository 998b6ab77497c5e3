#include "cluster/log/recovery/truncation.h"

#include <algorithm>

#include "cluster/base/logging.h"
#include "cluster/log/directory/folder_edits.h"
#include "cluster/log/disk/files.h"
#include "cluster/log/log_writer.h"
#include "cluster/log/recovery/set_aside.h"
#include "cluster/log/recovery/unfinished_cleanup.h"

namespace regent {
namespace {

/// Removes the checkpoints above `limit`, and keeps the synced marker from lying above the end.
/// The caller syncs the folder, or they could be believed again once the log had grown back.
Status forget_above(LogState& log, const Replayed& kept, Offset limit) {
  Disk& disk = log.context.disk;
  REGENT_ASSIGN(listing, list_log_folder(disk, log.folder));  // Replaying may have added some.
  const Offset end = kept.log->end_offset();
  log.checkpoints = kept.log->checkpoints;
  for (const Offset offset : listing.checkpoints) {
    if (offset <= std::min(limit, end)) log.checkpoints.insert(offset);
    if (log.checkpoints.contains(offset)) continue;
    REGENT_TRY(disk.remove(offset_path(log.folder, offset, log_names::checkpoint)));
  }
  log.synced_marker = std::min(listing.synced_below(), end);
  for (const Offset offset : listing.synced_markers) {
    if (offset == log.synced_marker) continue;
    REGENT_TRY(disk.remove(offset_path(log.folder, offset, log_names::synced)));
  }
  if (log.synced_marker > 0 && !listing.synced_markers.contains(log.synced_marker)) {
    REGENT_TRY(unless_full(
        write_whole_file(disk, offset_path(log.folder, log.synced_marker, log_names::synced), {})));
  }
  return {};
}

bool has_bytes_after(const FolderListing& listing, const Segment& last) {
  const auto& sizes = listing.segment_sizes;
  return !sizes.contains(last.base) || sizes.rbegin()->first != last.base ||
         sizes.at(last.base) != last.end.position;
}

/// Durably makes `last` the end of the files. It works backwards, so that no crash leaves a gap.
Status cut_files(LogState& log, const FolderListing& listing, const Segment& last,
                 const SetAsideFiles* aside) {
  Disk& disk = log.context.disk;
  REGENT_TRY(disk.sync_directory(log.folder));
  log.context.files.forget(log.folder + "/");
  for (auto file = listing.segment_sizes.rbegin();
       file != listing.segment_sizes.rend() && file->first > last.base; ++file) {
    const Offset base = file->first;
    if (aside != nullptr && base >= aside->first_to_move) {
      REGENT_TRY(sync_file(disk, log.segment_path(base)));
      REGENT_TRY(disk.rename(log.segment_path(base),
                             offset_path(aside->folder, base, log_names::segment)));
    } else {
      REGENT_TRY(log.directory->discard(log.segment_path(base)));
    }
    REGENT_TRY(disk.remove(offset_path(log.folder, base, log_names::offset_index)));
    REGENT_TRY(disk.remove(offset_path(log.folder, base, log_names::time_index)));
  }
  if (aside != nullptr) REGENT_TRY(disk.sync_directory(aside->folder));
  if (listing.segment_sizes.upper_bound(last.base) != listing.segment_sizes.end()) {
    REGENT_TRY(disk.sync_directory(log.folder));
  }
  REGENT_ASSIGN(file, disk.open(log.segment_path(last.base), IfMissing::create));
  if (!listing.segment_sizes.contains(last.base)) log.names_synced = false;
  REGENT_TRY(file->truncate(last.end.position));
  return file->sync();
}

/// Lowers the markers to the log end durably, or a crash could revive them after the log regrows.
/// How far compaction read still holds for the records that are left, so it goes only with them.
Status lower_markers(LogState& log) {
  const Offset end = log.end_offset();
  const Offset begun = end > 0 ? log.compaction_begun_below : 0;
  if (std::max(log.start, log.compacted_below) <= end && begun == log.compaction_begun_below) {
    return {};
  }
  REGENT_TRY(move_marker(log, log_names::compaction_begun, log.compaction_begun_below, begun));
  if (log.compacted_below > end) {
    REGENT_TRY(move_marker(log, log_names::compacted, log.compacted_below, 0));
  }
  REGENT_TRY(move_marker(log, log_names::start, log.start, std::min(log.start, end)));
  return log.context.disk.sync_directory(log.folder);
}

Status become(LogState& log, Replayed& kept) {
  log.segments = std::move(kept.log->segments);
  log.epochs = std::move(kept.log->epochs);
  log.producers = std::move(kept.log->producers);
  log.bytes_since_checkpoint = kept.log->bytes_since_checkpoint;
  log.high_watermark = std::min(std::max(log.high_watermark, log.start), log.end_offset());
  log.synced_offset = std::min(log.synced_offset, log.end_offset());
  if (log.damaged_from >= log.end_offset()) log.damaged_from.reset();
  ++log.generation;
  log.note_rewritten(log.segments.back().base);
  REGENT_TRY(lower_markers(log));
  return unless_full(log.segments.back().store_indexes(log.context.disk, log.folder));
}

Result<std::optional<SetAsideFiles>> set_aside_damage(LogState& log, const FolderListing& listing,
                                                      const Replayed& kept, bool was_noted) {
  const Segment& last = kept.log->segments.back();
  const std::string why = kept.damage ? kept.damage->message : "its last segment is missing";
  REGENT_ASSIGN(torn, is_only_torn(log, listing, last));
  if (torn && (!was_noted || listing.segment_sizes.empty())) {
    log_warning("{}: dropped an unfinished write at offset {}", log.folder, last.end.offset);
    return {std::nullopt};
  }
  auto aside = copy_aside(log, listing, last);
  if (failed_with(aside, ErrorCode::disk_full)) {
    log_error("{} is damaged at offset {} ({}); dropped the rest, with no room to set it aside",
              log.folder, last.end.offset, why);
    return {std::nullopt};
  }
  if (!aside) return aside.error();
  log_error("{} is damaged at offset {} ({}); set the rest aside in {}", log.folder,
            last.end.offset, why, aside->folder);
  return {*aside};
}

Result<std::optional<SetAside>> cut_segments(LogState& log, Offset offset, Keep keep) {
  if (offset >= log.end_offset()) return {std::nullopt};
  REGENT_TRY(log.context.writable());
  const auto listing = list_log_folder(log.context.disk, log.folder);
  if (!listing) return log.context.fail_disk(listing.error());
  auto kept = replay_log(log, *listing, {.limit = offset, .known_below = offset});
  if (!kept) return log.context.fail_disk(kept.error());

  const Segment& last = kept->log->segments.back();
  const Offset end = last.end.offset;
  // Cut deeper than asked only for a caller that already knows of the damage.
  if (kept->damage && end < offset && log.damaged_from.value_or(no_offset_limit) > offset) {
    log.note_damage(end, *kept->damage);
    return fail(ErrorCode::corrupt, "{} is damaged at offset {}", log.name, end);
  }

  std::optional<SetAsideFiles> aside;
  std::optional<SetAside> result;
  if (keep == Keep::set_aside) {
    const auto copied = copy_aside(log, *listing, last);
    if (!copied) return log.note_failed_write(copied.error());
    aside = *copied;
    result = {offset_path(aside->folder, end, log_names::segment), end, log.end_offset() - end};
  }

  EndNotes& notes = log.directory->notes();
  notes.note_high_watermark(log.slot, std::min(log.high_watermark, end));
  notes.note_end(log.slot, end, std::nullopt);  // Without an epoch until the cut is durable.
  Status cut = forget_above(log, *kept, end);
  if (cut) cut = cut_files(log, *listing, last, aside ? &*aside : nullptr);
  if (cut) cut = become(log, *kept);
  if (!cut) return log.context.fail_disk(cut.error());
  notes.note_end(log.slot, end, log.epochs.last());
  return result;
}

}  // namespace

Result<std::optional<SetAside>> truncate_log(LogState& log, Offset offset, Keep keep) {
  offset = std::max<Offset>(offset, 0);
  REGENT_ASSIGN(aside, cut_segments(log, std::max(offset, log.first_base()), keep));
  if (offset < log.first_base()) {
    REGENT_TRY(restart_log(log, offset, log.epochs.below(offset), log.producers.below(offset)));
  }
  return aside;
}

Status recover_log(LogState& log, const std::optional<EndNotes::Note>& noted) {
  const LogDirectory& home = *log.directory;
  REGENT_ASSIGN(listing, list_after_swaps(log));
  ReplayRules rules{.distrust_cache = home.had_failure()};
  if (!home.kept_all_writes()) rules.checkpoints_up_to = listing.synced_below();
  REGENT_TRY(find_first_segment(log, listing, rules));
  REGENT_ASSIGN(kept, replay_log(log, listing, rules));

  const bool notes_hold = noted && home.kept_all_writes();
  const bool epoch_is_noted =
      notes_hold && noted->last_epoch && kept.log->end_offset() == noted->end_offset;
  if (epoch_is_noted && !kept.log->epochs.last()) {
    // All the records are deleted and their checkpoint is gone, so take the epoch from the note.
    kept.log->epochs.note_batch(*noted->last_epoch, noted->end_offset - 1);
  } else if (epoch_is_noted && kept.log->epochs.last() != noted->last_epoch) {
    rules.limit = noted->end_offset - 1;
    REGENT_ASSIGN(shorter, replay_log(log, listing, rules));
    kept = {std::move(shorter.log), fail(ErrorCode::corrupt, "a batch has the wrong leader epoch")};
  }

  const Segment& last = kept.log->segments.back();
  const bool stopped_cleanly = home.kept_all_writes() && home.previous()->stopped_cleanly;
  log.names_synced = stopped_cleanly;
  REGENT_TRY(forget_above(log, kept, rules.checkpoints_up_to));
  if (has_bytes_after(listing, last)) {
    const bool was_noted = notes_hold && last.end.offset < noted->end_offset;
    REGENT_ASSIGN(aside, set_aside_damage(log, listing, kept, was_noted));
    REGENT_TRY(cut_files(log, listing, last, aside ? &*aside : nullptr));
  } else if (notes_hold && !stopped_cleanly && !noted->last_epoch) {
    // The process may have died in a truncation, which a power cut must not undo later.
    REGENT_TRY(cut_files(log, listing, last, nullptr));
  } else if (listing.synced_below() > last.end.offset ||
             listing.checkpoints.upper_bound(last.end.offset) != listing.checkpoints.end()) {
    REGENT_TRY(log.context.disk.sync_directory(log.folder));
  }
  log.synced_offset = stopped_cleanly ? last.end.offset : log.synced_marker;
  return become(log, kept);
}

}  // namespace regent
