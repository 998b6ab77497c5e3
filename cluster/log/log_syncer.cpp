#include "cluster/log/log_syncer.h"

#include "cluster/log/disk/files.h"
#include "cluster/log/log_writer.h"

namespace regent {

/// Holds paths, not open files, since thousands of logs may be waiting to sync at once.
struct LogSyncer::Job {
  Offset up_to = 0;
  std::uint64_t generation = 0;
  std::vector<std::string> files;
  std::vector<std::string> optional_files;  ///< A full disk may have kept them from being written.
  std::vector<std::string> directories;

  Status run(Disk& disk) const {
    for (const std::string& path : files) REGENT_TRY(sync_file(disk, path));
    for (const std::string& path : optional_files) {
      Status synced = sync_file(disk, path);
      if (!synced && !failed_with(synced, ErrorCode::not_found)) return synced;
    }
    for (const std::string& path : directories) REGENT_TRY(disk.sync_directory(path));
    return {};
  }
};

bool LogSyncer::has_unsynced() const {
  return log_.directory != nullptr &&
         (log_.synced_offset < log_.end_offset() || !log_.names_synced || running_);
}

LogSyncer::Job LogSyncer::plan() {
  Job job{log_.end_offset(), log_.generation};
  // Include the segment ending at synced_offset: a failed append may have been rolled back in it.
  for (std::size_t index = log_.segment_holding(log_.synced_offset - 1);
       index < log_.segments.size(); ++index) {
    const Segment& segment = log_.segments[index];
    if (segment.end.offset == log_.synced_offset && log_.names_synced) continue;
    job.files.push_back(log_.segment_path(segment.base));
    if (log_.names_synced || !log_.checkpoints.contains(segment.end.offset)) continue;
    job.optional_files.insert(
        job.optional_files.end(),
        {offset_path(log_.folder, segment.base, log_names::offset_index),
         offset_path(log_.folder, segment.base, log_names::time_index),
         offset_path(log_.folder, segment.end.offset, log_names::checkpoint)});
  }
  if (!std::exchange(log_.names_synced, true)) {
    job.files.push_back(path_in(log_.folder, log_names::partition_metadata));
    // The first checkpoint must outlast the deleted segments, and compaction may have rewritten it.
    const Offset first = log_.segments[log_.segment_holding(log_.start)].base;
    if (log_.checkpoints.contains(first)) {
      job.optional_files.push_back(offset_path(log_.folder, first, log_names::checkpoint));
    }
    job.directories = {log_.folder, log_.directory->path()};
  }
  return job;
}

void LogSyncer::sync(Task done) {
  if (!log_.context.writable()) return;
  done = log_.lifetime.guard(std::move(done));
  if (log_.synced_offset >= log_.end_offset()) return log_.context.loop.post(std::move(done));
  // A truncation makes the running sync start over, so it serves these callers in any case.
  (running_ && running_up_to_ == log_.end_offset() ? served_ : waiting_).push_back(std::move(done));
  if (!running_) start();
}

void LogSyncer::sync_full_segments() {
  wanted_ = true;
  if (!running_) start();
}

void LogSyncer::sync_names(Task done) {
  log_.names_synced = false;
  waiting_.emplace_back(log_.lifetime.guard(std::move(done)));
  if (!running_) start();
}

void LogSyncer::start() {
  LogContext& context = log_.context;
  const auto job = std::make_shared<const Job>(plan());
  const auto outcome = std::make_shared<Status>();
  running_ = true;
  wanted_ = false;
  running_up_to_ = job->up_to;
  for (Task& task : std::exchange(waiting_, {})) served_.push_back(std::move(task));

  Task work = [&disk = context.disk, flag = log_.directory->notes().failure_flag(), job, outcome] {
    *outcome = job->run(disk);
    // Raise the flag here, since the process may die before the loop learns of the failure.
    if (failed_with(*outcome, ErrorCode::io_error)) flag.set(true);
  };
  Task finished = log_.lifetime.guard([this, job, outcome] { finish(*job, *outcome); });
  const auto began = context.syncs.insert(context.loop.now());
  context.loop.offload(std::move(work),
                       context.lifetime.guard([&context, began, outcome, finished] {
                         context.syncs.erase(began);
                         if (failed_with(*outcome, ErrorCode::io_error)) {
                           context.fail_disk(outcome->error());
                         }
                         finished();
                       }));
}

void LogSyncer::finish(const Job& job, const Status& outcome) {
  running_ = false;
  if (!log_.context.writable()) return;
  if (log_.directory == nullptr) {  // The log was emptied during the sync.
    for (auto* tasks : {&served_, &waiting_}) {
      for (Task& task : std::exchange(*tasks, {})) log_.context.loop.post(std::move(task));
    }
    return;
  }
  if (job.generation != log_.generation) {
    if (!job.directories.empty()) log_.names_synced = false;
    return start();
  }
  if (const Status noted = outcome ? note_synced(job) : outcome; !noted) {
    log_.context.fail_disk(noted.error());
    return;
  }
  const std::vector<Task> served = std::exchange(served_, {});
  if (wanted_ || !waiting_.empty()) start();
  for (const Task& task : served) task();  // Any of them may remove the log.
}

Status LogSyncer::note_synced(const Job& job) {
  log_.synced_offset = job.up_to;
  // The marker only says which checkpoints hold after a power cut, so most syncs leave it alone.
  const auto checkpoint = log_.checkpoints.upper_bound(log_.synced_marker);
  if (job.directories.empty() || checkpoint == log_.checkpoints.end() || *checkpoint > job.up_to) {
    return {};
  }
  Disk& disk = log_.context.disk;
  const Status marked =
      write_whole_file(disk, offset_path(log_.folder, job.up_to, log_names::synced), {});
  if (!marked) return unless_full(marked);
  const Offset old = std::exchange(log_.synced_marker, job.up_to);
  return disk.remove(offset_path(log_.folder, old, log_names::synced));
}

Status LogSyncer::prepare_to_close() {
  if (log_.directory == nullptr) return {};
  if (log_.bytes_since_checkpoint > Segment::rechecked_bytes) {
    log_.names_synced = false;
    return write_checkpoint(log_);
  }
  Segment& last = log_.segments.back();
  if (last.offset_index.recent.empty()) return {};
  return unless_full(last.store_indexes(log_.context.disk, log_.folder));
}

Status LogSyncer::close(bool files_are_synced) {
  if (!has_unsynced()) return {};
  log_.names_synced = false;
  const Job job = plan();
  if (!files_are_synced) REGENT_TRY(job.run(log_.context.disk));
  return note_synced(job);
}

}  // namespace regent
