#include "cluster/log/directory/folder_edits.h"

#include "cluster/log/disk/files.h"

namespace regent {

Status move_marker(LogState& log, std::string_view kind, Offset& marker, Offset to) {
  if (to == marker) return {};
  Disk& disk = log.context.disk;
  const std::string old_path = offset_path(log.folder, marker, kind);
  const std::string new_path = offset_path(log.folder, to, kind);
  log.names_synced = false;
  Status moved = to == 0 ? disk.remove(old_path) : disk.rename(old_path, new_path);
  if (failed_with(moved, ErrorCode::not_found)) moved = write_whole_file(disk, new_path, {});
  if (moved) marker = to;
  return moved;
}

Status load_marker(LogState& log, std::string_view kind, const std::set<Offset>& found,
                   Offset& marker) {
  marker = found.empty() ? 0 : *found.rbegin();
  for (const Offset stale : found) {
    if (stale != marker) REGENT_TRY(log.context.disk.remove(offset_path(log.folder, stale, kind)));
  }
  return {};
}

Status remove_segments(LogState& log, const FolderListing& listing, Offset from, Offset to) {
  for (const auto& [sizes, kind] : {std::pair(&listing.segment_sizes, log_names::segment),
                                    std::pair(&listing.offset_index_sizes, log_names::offset_index),
                                    std::pair(&listing.time_index_sizes, log_names::time_index)}) {
    for (auto file = sizes->lower_bound(from); file != sizes->lower_bound(to); ++file) {
      const std::string path = offset_path(log.folder, file->first, kind);
      log.context.files.forget(path);
      REGENT_TRY(log.directory->discard(path));
    }
  }
  return {};
}

Status remove_checkpoints(LogState& log, const FolderListing& listing, Offset from, Offset to) {
  const std::set<Offset>& listed = listing.checkpoints;
  for (auto offset = listed.lower_bound(from); offset != listed.lower_bound(to); ++offset) {
    REGENT_TRY(log.directory->discard(offset_path(log.folder, *offset, log_names::checkpoint)));
  }
  log.checkpoints.erase(log.checkpoints.lower_bound(from), log.checkpoints.lower_bound(to));
  return {};
}

Status displace_namesakes(LogContext& context, const std::string& name) {
  while (context.folders.contains(name)) {
    LogState& old = *context.folders.find(name)->second;
    REGENT_TRY(rename_folder(old, stray_folder_name(old.key)));
  }
  return {};
}

Status rename_folder(LogState& log, const std::string& name) {
  if (log.directory == nullptr) log.name = name;
  if (log.name == name) return {};
  REGENT_TRY(log.context.writable());
  REGENT_TRY(displace_namesakes(log.context, name));
  REGENT_TRY(log.directory->rename_to_log(log.folder, name));
  log.leave_folder();
  log.name = name;
  log.names_synced = false;
  log.attach_folder(*log.directory);
  return {};
}

Status discard_folder(LogState& log) {
  if (log.directory == nullptr) return {};
  log.leave_folder();
  LogDirectory& home = *std::exchange(log.directory, nullptr);
  REGENT_TRY(log.context.writable());
  // Remove the note first, so that a crash in between does not look like the loss of a log.
  home.notes().remove(log.slot);
  const Status discarded = home.discard(log.folder);
  return discarded ? discarded : log.context.fail_disk(discarded.error());
}

}  // namespace regent
