#include "cluster/log/log_writer.h"

#include <algorithm>

#include "cluster/log/directory/folder_edits.h"
#include "cluster/log/disk/files.h"
#include "cluster/log/segment/checkpoint.h"

namespace regent {
namespace {

/// The most that a start replays after a process crash: a few milliseconds' reading.
constexpr std::int64_t checkpoint_interval_bytes = 8 * mebibyte;

Error no_room_in(const LogDirectory& directory) {
  return fail(ErrorCode::disk_full, "the disk of log directory {} is full", directory.path());
}

Status create_segment(LogState& log, Offset base) {
  log.names_synced = false;
  return write_whole_file(log.context.disk, log.segment_path(base), {});
}

Status make_free_folder(Disk& disk, LogDirectory& home, const std::string& name) {
  const std::string folder = path_in(home.path(), name);
  Status made = disk.make_directory(folder);
  if (!failed_with(made, ErrorCode::already_exists)) return made;
  if (const auto entries = disk.list(folder); entries && entries->empty()) return {};
  REGENT_TRY(home.set_folder_aside(name));
  return disk.make_directory(folder);
}

Status fill_new_folder(LogState& log) {
  REGENT_TRY(write_topic_id(log.context.disk, log.folder, log.key.topic));
  if (log.start > 0) {
    REGENT_TRY(store_checkpoint(log, log.segments.front(), log.epochs, log.producers));
    REGENT_TRY(write_whole_file(log.context.disk,
                                offset_path(log.folder, log.start, log_names::start), {}));
  }
  REGENT_TRY(create_segment(log, log.start));
  REGENT_ASSIGN(slot, log.directory->notes().add(log.key));
  log.slot = slot;
  return {};
}

Status create_folder_in(LogState& log, LogDirectory& home) {
  LogContext& context = log.context;
  // An earlier copy of this partition must not come back beside this one.
  for (const auto& directory : context.directories) REGENT_TRY(directory->settle_discards());
  REGENT_TRY(displace_namesakes(context, log.name));
  REGENT_TRY(make_free_folder(context.disk, home, log.name));
  log.attach_folder(home);
  Status filled = fill_new_folder(log);
  if (!filled) {
    log.leave_folder();
    log.directory = nullptr;
    REGENT_TRY(home.discard(log.folder));
  }
  return filled;
}

Status create_folder(LogState& log, std::int64_t first_bytes) {
  LogDirectory* home = nullptr;
  for (const auto& directory : log.context.directories) {
    if ((home == nullptr || directory->log_count < home->log_count) && directory->has_space()) {
      home = directory.get();
    }
  }
  if (log.chosen != nullptr && log.chosen->has_space()) home = log.chosen;
  if (home == nullptr) return no_room_in(*log.context.directories.front());
  Status created = create_folder_in(log, *home);
  if (failed_with(created, ErrorCode::disk_full)) {
    home->note_full(first_bytes);
  } else if (!created) {
    return log.context.fail_disk(created.error());
  }
  return created;
}

bool should_roll(const LogState& log, std::int64_t bytes, Offset end_offset, WallTime now) {
  const Segment& last = log.segments.back();
  return !last.empty() &&
         (last.end.position + bytes > std::min(log.options.segment_bytes, Segment::max_span) ||
          end_offset - last.base > Segment::max_span || now - last.begun > log.options.segment_age);
}

Status write_at_end(LogState& log, ByteView batches) {
  const Segment& last = log.segments.back();
  REGENT_ASSIGN(file, log.context.files.get(log.segment_path(last.base)));
  Status written = file->write_at(last.end.position, batches);
  if (written) return {};
  const Status undone = file->truncate(last.end.position);
  return undone ? written : Error{ErrorCode::io_error, undone.error().message};
}

/// Keeps the checkpoint at the end of each full segment, and the latest two others, since a
/// truncation rarely reaches past both. An older one's file is reused for the next checkpoint,
/// because deleting it can block the loop for seconds on a busy disk.
Status recycle_checkpoint(LogState& log) {
  if (log.checkpoints.contains(log.end_offset())) return {};
  // Looking further back would make each roll cost more than the last. One that is left behind
  // goes with its segment.
  constexpr int most_looked_at = 16;
  std::vector<Offset> spare;
  auto offset = log.checkpoints.rbegin();
  for (int left = most_looked_at; left > 0 && offset != log.checkpoints.rend(); --left, ++offset) {
    if (log.segments[log.segment_holding(*offset)].base != *offset) spare.push_back(*offset);
  }
  if (spare.size() < 2) return {};
  Status renamed =
      log.context.disk.rename(offset_path(log.folder, spare.back(), log_names::checkpoint),
                              offset_path(log.folder, log.end_offset(), log_names::checkpoint));
  if (!renamed && !failed_with(renamed, ErrorCode::not_found)) return renamed;
  log.checkpoints.erase(spare.back());
  return {};
}

Status checkpoint_end(LogState& log) {
  Segment& last = log.segments.back();
  REGENT_TRY(last.store_indexes(log.context.disk, log.folder));
  if (last.empty()) return {};
  if (log.context.knows_the_time()) {
    log.producers.expire(log.context.agreed_time(), log.context.dating_time());
  }
  REGENT_TRY(recycle_checkpoint(log));
  return store_checkpoint(log, last, log.epochs, log.producers);
}

void become_empty(LogState& log, Offset offset, EpochHistory epochs, ProducerTable producers) {
  log.segments = {Segment(offset)};
  log.start = log.high_watermark = offset;
  log.compacted_below = log.compaction_begun_below = log.synced_offset = log.synced_marker = 0;
  log.epochs = std::move(epochs);
  log.producers = std::move(producers);
  log.damaged_from.reset();
  log.checkpoints.clear();
  log.bytes_since_checkpoint = 0;
  log.names_synced = true;
}

}  // namespace

Status restart_log(LogState& log, Offset offset, EpochHistory epochs, ProducerTable producers) {
  REGENT_TRY(log.context.writable());
  // An administrator may have chosen its directory, so it stays there if there is room.
  if (log.directory != nullptr)
    log.chosen = log.destination != nullptr ? log.destination : log.directory;
  Status restarted = discard_folder(log);
  become_empty(log, offset, std::move(epochs), std::move(producers));
  if (restarted && offset > 0) restarted = create_folder(log, 0);
  if (log.directory == nullptr) {
    become_empty(log, 0, {}, {});
    return restarted;
  }
  log.directory->notes().note_end(log.slot, offset, log.epochs.last());
  log.directory->notes().note_high_watermark(log.slot, offset);
  return restarted;
}

Status roll_segment(LogState& log) {
  log.segments.back().index_latest_time();
  REGENT_TRY(write_checkpoint(log));
  REGENT_TRY(create_segment(log, log.end_offset()));
  log.segments.emplace_back(log.end_offset());
  return {};
}

Status store_checkpoint(LogState& log, const Segment& segment, const EpochHistory& epochs,
                        const ProducerTable& producers) {
  log.checkpoints.insert(segment.end.offset);
  const std::string path = offset_path(log.folder, segment.end.offset, log_names::checkpoint);
  log.copied.erase(path);
  return write_whole_file(log.context.disk, path, encode_checkpoint(segment, epochs, producers));
}

Status unless_full(const Status& written) {
  return failed_with(written, ErrorCode::disk_full) ? Status() : written;
}

Status write_checkpoint(LogState& log) {
  log.bytes_since_checkpoint = 0;
  return unless_full(checkpoint_end(log));
}

void note_stored_batch(LogState& log, const BatchView& batch, WallTime now) {
  log.segments.back().note_batch(batch, log.options.index_interval_bytes);
  log.epochs.note_batch(batch.epoch(), batch.base_offset());
  log.producers.note_batch(batch, log.context.knows_the_time() ? now : ProducerTable::undated);
  log.bytes_since_checkpoint += static_cast<std::int64_t>(batch.size());
}

Status write_batches(LogState& log, ByteView batches, Offset end_offset) {
  const std::int64_t bytes = std::ssize(batches);
  REGENT_TRY(log.context.writable());
  if (log.directory == nullptr) REGENT_TRY(create_folder(log, bytes));
  if (!log.directory->has_space()) return no_room_in(*log.directory);

  const WallTime now = log.context.dating_time();
  Status written;
  if (should_roll(log, bytes, end_offset, now)) {
    written = roll_segment(log);
  } else if (log.bytes_since_checkpoint >
             std::min(checkpoint_interval_bytes, log.options.segment_bytes / 2)) {
    written = write_checkpoint(log);
  }
  if (written) written = write_at_end(log, batches);
  if (!written) return log.note_failed_write(written.error(), bytes);

  if (log.segments.back().empty()) log.segments.back().begun = now;
  while (const auto batch = take_batch(batches)) note_stored_batch(log, *batch, now);
  log.directory->notes().note_end(log.slot, end_offset, log.epochs.last());
  return {};
}

}  // namespace regent
