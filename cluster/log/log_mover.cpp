#include "cluster/log/log_mover.h"

#include <algorithm>

#include "cluster/base/logging.h"
#include "cluster/log/directory/log_folder.h"
#include "cluster/log/disk/files.h"

namespace regent {
namespace {

/// A step syncs what it wrote, so these keep it to a fraction of a second.
constexpr std::int64_t most_step_bytes = 32 * mebibyte;
constexpr std::size_t most_step_files = 32;
constexpr int throttled_steps_per_second = 5;
constexpr Duration throttled_move_pause = 20ms;

std::string moving_folder(const LogState& log) {
  return path_in(log.destination->path(), moving_folder_name(log.key));
}

std::string copy_folder(const LogState& log) { return path_in(moving_folder(log), "copy"); }

Status make_folder_if_missing(Disk& disk, const std::string& path) {
  const Status made = disk.make_directory(path);
  return failed_with(made, ErrorCode::already_exists) ? Status() : made;
}

}  // namespace

/// Some copying, with all that it needs to run beside the loop.
struct LogMover::Step {
  struct Piece {
    std::string name;
    std::int64_t from = 0;
    std::int64_t to = 0;
  };

  std::string source;
  std::string directory;
  std::string copy;
  std::uint64_t generation = 0;
  std::set<std::string> kept;  ///< The copy's files that are still right, as far as they go.
  std::vector<Piece> pieces;
  std::int64_t bytes_left = 0;  ///< Including this step's.
  bool copies_all = true;
  std::vector<std::string> missed;  ///< The files that were cut or removed while it ran.
  Status directory_synced;
  Status outcome;

  Status run(Disk& disk) {
    REGENT_TRY(make_folder_if_missing(disk, copy));
    REGENT_ASSIGN(present, disk.list(copy));
    for (const DirectoryEntry& entry : present) {
      if (!kept.contains(entry.name)) REGENT_TRY(disk.remove(path_in(copy, entry.name)));
    }
    // A copy must never be what fills the disk, since the logs that live there would stop.
    REGENT_ASSIGN(space, disk.space(directory));
    if (space.free_bytes < bytes_left + std::min(space.total_bytes / 32, 256 * mebibyte)) {
      return fail(ErrorCode::disk_full, "there is no room for its remaining {} bytes", bytes_left);
    }
    bool names_changed = present.size() != kept.size();
    for (const Piece& piece : pieces) {
      names_changed = names_changed || !kept.contains(piece.name);
      const Status copied = copy_piece(disk, piece);
      if (failed_with(copied, ErrorCode::not_found) || failed_with(copied, ErrorCode::corrupt)) {
        missed.push_back(path_in(source, piece.name));
      } else {
        REGENT_TRY(copied);
      }
    }
    return names_changed ? disk.sync_directory(copy) : Status();
  }

  Status copy_piece(Disk& disk, const Piece& piece) const {
    REGENT_ASSIGN(from, disk.open(path_in(source, piece.name), IfMissing::fail));
    REGENT_ASSIGN(to, disk.open(path_in(copy, piece.name),
                                piece.from == 0 ? IfMissing::create : IfMissing::fail));
    Bytes buffer;
    for (std::int64_t at = piece.from; at < piece.to; at += std::ssize(buffer)) {
      buffer.resize(std::min(piece.to - at, mebibyte));
      REGENT_TRY(read_exactly(*from, at, buffer));
      REGENT_TRY(to->write_at(at, buffer));
    }
    return to->sync();
  }
};

Status LogMover::move(LogState& log, LogDirectory& to) {
  REGENT_TRY(context_.writable());
  if (log.destination == &to) return {};
  end_move(log);
  if (log.directory == &to) return {};
  if (log.directory == nullptr) {
    // Its records may be on a disk that is away. An empty folder made now would displace them.
    log.chosen = &to;
    return {};
  }
  REGENT_TRY(
      make_folder_if_missing(context_.disk, path_in(to.path(), moving_folder_name(log.key))));
  log.destination = &to;
  enqueue(log);
  return {};
}

void LogMover::enqueue(LogState& log) {
  queue_.emplace(log.key, &log);
  if (!timer_) go_on_after(0ms);
}

void LogMover::end_move(LogState& log) {
  if (log.destination == nullptr) return;
  // After a failure in mid-switch, the next start needs the folder to tell the two copies apart.
  if (context_.writable()) std::ignore = log.destination->discard(moving_folder(log));
  log.destination = nullptr;
  log.copied.clear();
  queue_.erase(log.key);
  if (current_ == &log) current_ = nullptr;
}

void LogMover::give_up(LogState& log, const Error& why) {
  log_error("{}: cannot move it to {}: {}", log.name, log.destination->path(), why.message);
  end_move(log);
}

void LogMover::go_on_after(Duration delay) {
  timer_ = context_.loop.after(delay, [this] {
    timer_.reset();
    go_on();
  });
}

void LogMover::go_on() {
  if (step_is_running_ || queue_.empty() || !context_.writable()) return;
  const std::optional<std::int64_t> rate = rate_ ? rate_() : std::nullopt;
  if (!rate) bucket_ = TokenBucket(context_.loop.now());
  if (rate && (*rate == 0 || !bucket_.has_room(*rate, context_.loop.now()))) {
    return go_on_after(throttled_move_pause);
  }
  if (current_ == nullptr) {
    current_ = queue_.begin()->second;
    last_step_bytes_ = mebibyte;
  }
  go_on_after(0ms);
  LogState& log = *current_;
  // A log that was emptied meanwhile begins again in its destination.
  if (log.directory == nullptr || log.directory == log.destination) return end_move(log);
  const std::int64_t slice = rate ? *rate / throttled_steps_per_second : most_step_bytes;
  Result<Step> step = plan(log, std::clamp(slice, kibibyte, most_step_bytes));
  step ? start(*std::move(step)) : give_up(log, step.error());
}

Result<LogMover::Step> LogMover::plan(LogState& log, std::int64_t most_bytes) {
  // Files are written only on the loop, so these sizes are those of whole writes.
  REGENT_ASSIGN(entries, context_.disk.list(log.folder));
  Step step{log.folder, log.destination->path(), copy_folder(log), log.generation};
  const std::map<std::string, std::int64_t> before = std::exchange(log.copied, {});
  for (const DirectoryEntry& entry : entries) {
    if (entry.is_directory) continue;
    const std::string path = path_in(log.folder, entry.name);
    const auto known = before.find(path);
    const bool is_kept = known != before.end() && known->second <= entry.size;
    const std::int64_t from = is_kept ? known->second : 0;
    if (is_kept) {
      step.kept.insert(entry.name);
      log.copied[path] = from;
      if (from == entry.size) continue;
    }
    step.bytes_left += entry.size - from;
    if (step.pieces.size() == most_step_files) step.copies_all = false;
    if (!step.copies_all) continue;
    const std::int64_t bytes = std::min(entry.size - from, most_bytes);
    step.pieces.push_back({entry.name, from, from + bytes});
    step.copies_all = from + bytes == entry.size;
    log.copied[path] = from + bytes;
    most_bytes -= bytes;
    bucket_.charge(bytes);
  }
  return step;
}

void LogMover::start(Step step) {
  step_is_running_ = true;
  const auto shared = std::make_shared<Step>(std::move(step));
  Task work = [&disk = context_.disk, flag = current_->destination->notes().failure_flag(),
               shared] {
    // The .moving folder must outlast a power cut before the copy can take the log's name.
    if (shared->kept.empty()) shared->directory_synced = disk.sync_directory(shared->directory);
    // That sync was also of other logs' names, so its failure is more than this move's.
    if (!shared->directory_synced) return flag.set(true);
    shared->outcome = shared->run(disk);
  };
  Task done = lifetime_.guard([this, shared] {
    step_is_running_ = false;
    go_on_after(0ms);
    if (!shared->directory_synced) context_.fail_disk(shared->directory_synced.error());
    // Only go_on() sets `current_`, so it is this step's log or none.
    if (current_ == nullptr || !context_.writable()) return;
    const Status finished = finish(*current_, *shared);
    if (!finished) give_up(*current_, finished.error());
  });
  context_.offload_scan(std::move(work), std::move(done));
}

Status LogMover::finish(LogState& log, const Step& step) {
  REGENT_TRY(step.outcome);
  for (const std::string& path : step.missed) log.copied.erase(path);
  if (!step.copies_all || !step.missed.empty() || step.generation != log.generation) return {};
  REGENT_ASSIGN(last, plan(log, last_step_bytes_));
  if (!last.copies_all) {
    // Producers wrote too much during that step. Allow more next time, so that the move ends.
    last_step_bytes_ = std::min(2 * last_step_bytes_, most_step_bytes);
    start(std::move(last));
    return {};
  }
  REGENT_TRY(last.run(context_.disk));
  if (!last.missed.empty()) return fail(ErrorCode::io_error, "{} is gone", last.missed.front());
  return switch_over(log);
}

/// Nothing is appended meanwhile, so whenever a crash leaves both copies, the new one has it all.
Status LogMover::switch_over(LogState& log) {
  Disk& disk = context_.disk;
  LogDirectory& from = *log.directory;
  LogDirectory& to = *log.destination;
  REGENT_ASSIGN(slot, to.notes().add(log.key));
  to.notes().note_end(slot, log.end_offset(), log.epochs.last());
  to.notes().note_high_watermark(slot, log.high_watermark);
  if (Status renamed = to.rename_to_log(copy_folder(log), log.name); !renamed) {
    to.notes().remove(slot);
    return renamed;
  }
  Status switched = disk.sync_directory(to.path());
  if (switched) {
    const std::string old_folder = log.folder;
    log.leave_folder();
    log.attach_folder(to);
    from.notes().remove(std::exchange(log.slot, slot));
    switched = from.discard(old_folder);
  }
  if (switched) switched = from.settle_discards();
  if (!switched) return context_.fail_disk(switched.error());
  log_info("{}: moved its {} bytes from {} to {}", log.name, log.size_bytes(), from.path(),
           to.path());
  end_move(log);
  return {};
}

}  // namespace regent
