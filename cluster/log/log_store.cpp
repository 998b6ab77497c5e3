#include "cluster/log/log_store.h"

#include <algorithm>

#include "cluster/base/text.h"
#include "cluster/log/directory/folder_edits.h"
#include "cluster/log/log_mover.h"
#include "cluster/log/log_syncer.h"
#include "cluster/log/recovery/startup.h"

namespace regent {

LogStore::LogStore(EventLoop& loop, Disk& disk, Handlers handlers)
    : context_(std::make_unique<LogContext>(loop, disk, std::move(handlers.on_failure))),
      mover_(std::make_unique<LogMover>(*context_, std::move(handlers.move_rate))) {
  if (handlers.agreed_time) context_->agreed_time = std::move(handlers.agreed_time);
  if (handlers.dating_time) context_->dating_time = std::move(handlers.dating_time);
  if (handlers.knows_the_time) context_->knows_the_time = std::move(handlers.knows_the_time);
}

LogStore::~LogStore() = default;

Result<std::unique_ptr<LogStore>> LogStore::open(EventLoop& loop, Disk& disk, BrokerId broker,
                                                 const std::vector<std::string>& directories,
                                                 Handlers handlers) {
  std::unique_ptr<LogStore> store(new LogStore(loop, disk, std::move(handlers)));
  REGENT_ASSIGN(started, start_logs(*store->context_, broker, directories));
  store->identity_ = std::move(started.identity);
  store->records_ = std::move(started.records);
  for (auto& [key, state] : started.logs) {
    if (state->destination != nullptr) store->mover_->enqueue(*state);
    store->logs_.try_emplace(key, std::move(state));
  }
  return store;
}

const DiskIdentity& LogStore::identity() const { return identity_; }

Status LogStore::write_records() {
  for (std::size_t index = 0; index < records_.size(); ++index) {
    const Status written =
        write_identity(context_->disk, context_->directories[index]->path(), records_[index]);
    if (!written) return context_->fail_disk(written.error());
  }
  return {};
}

Status LogStore::note_admitted(const std::string& cluster_id) {
  if (cluster_id.size() > DirectoryIdentity::max_cluster_id_bytes ||
      printable(cluster_id) != cluster_id) {
    return fail(ErrorCode::invalid_input, "'{}' cannot be a cluster id", printable(cluster_id));
  }
  if (!identity_.cluster_id.empty() && identity_.cluster_id != cluster_id) {
    return fail(ErrorCode::wrong_cluster, "log directory {} belongs to cluster {}, not to {}",
                printable(context_->directories.front()->path()), identity_.cluster_id, cluster_id);
  }
  REGENT_TRY(context_->writable());
  identity_.cluster_id = cluster_id;
  identity_.intact_runs = {identity_.run};
  identity_.complete_runs.clear();
  identity_.missing_logs.clear();
  identity_.current_logs.clear();
  identity_.lacks_unknown_logs = false;
  for (DirectoryIdentity& record : records_) {
    record.cluster_id = cluster_id;
    record.intact_runs = identity_.intact_runs;
    record.complete_runs.clear();
    record.lacks_logs = false;
  }
  return write_records();
}

void LogStore::note_revision(std::int64_t revision) {
  identity_.revision = revision;
  for (const auto& directory : context_->directories) directory->notes().note_revision(revision);
}

std::vector<PartitionKey> LogStore::partitions() const {
  std::vector<PartitionKey> keys;
  keys.reserve(logs_.size());
  for (const auto& [key, log] : logs_) keys.push_back(key);
  return keys;
}

Log* LogStore::find(const PartitionKey& key) {
  const auto found = logs_.find(key);
  return found == logs_.end() ? nullptr : &found->second;
}

Log& LogStore::open_log(const PartitionKey& key, const std::string& topic_name) {
  std::string name = to_string(TopicPartition{topic_name, key.index});
  // The controller rejects such names, but make sure that the folder stays inside the directory.
  std::ranges::replace_if(name, [](char c) { return c == '/' || c == '\0'; }, '_');
  if (Log* log = find(key)) {
    // If the rename fails, the log still works under the name that retire() gave it.
    if (log->name() == stray_folder_name(key)) std::ignore = rename_folder(*log->state_, name);
    return *log;
  }
  Log& log = logs_.try_emplace(key, std::make_unique<LogState>(*context_, key, name)).first->second;
  if (const auto chosen = chosen_directories_.extract(key)) log.state_->chosen = chosen.mapped();
  return log;
}

Status LogStore::remove(const PartitionKey& key) {
  const auto removed = logs_.extract(key);
  if (removed.empty()) return {};
  mover_->end_move(*removed.mapped().state_);
  return discard_folder(*removed.mapped().state_);
}

Status LogStore::retire(const PartitionKey& key) {
  LogState& log = *logs_.at(key).state_;
  mover_->end_move(log);
  return rename_folder(log, stray_folder_name(key));
}

Result<std::string> LogStore::set_aside(const PartitionKey& key) {
  LogState& log = *logs_.at(key).state_;
  REGENT_TRY(context_->writable());
  mover_->end_move(log);
  LogDirectory& home = *log.directory;
  REGENT_ASSIGN(path, home.set_folder_aside(log.name));
  home.notes().remove(log.slot);
  log.leave_folder();
  log.directory = nullptr;
  logs_.erase(key);
  return path;
}

Status LogStore::move(const PartitionKey& key, const std::string& directory) {
  for (const auto& candidate : context_->directories) {
    if (candidate->path() != directory) continue;
    if (Log* log = find(key)) return mover_->move(*log->state_, *candidate);
    chosen_directories_[key] = candidate.get();
    return {};
  }
  return fail(ErrorCode::not_found, "{} is not in log.dirs", printable(directory));
}

std::vector<DirectoryUsage> LogStore::usage() const {
  std::vector<DirectoryUsage> usage;
  for (const auto& directory : context_->directories) {
    if (const auto space = context_->disk.space(directory->path())) {
      usage.push_back({directory->path(), space->total_bytes, space->free_bytes});
    }
  }
  return usage;
}

bool LogStore::has_space() {
  return std::ranges::all_of(context_->directories,
                             [](const auto& directory) { return directory->has_space(); });
}

std::optional<Instant> LogStore::syncing_since() const {
  return context_->syncs.empty() ? std::nullopt : std::optional(*context_->syncs.begin());
}

Status LogStore::sync_everything() {
  // Beyond this, one pass over the file system is quicker than a journal commit for each log.
  constexpr std::size_t many_logs = 64;
  for (auto& [key, log] : logs_) REGENT_TRY(log.syncer_->prepare_to_close());
  for (const auto& directory : context_->directories) {
    std::vector<LogSyncer*> syncers;
    std::vector<std::string> folders;
    for (auto& [key, log] : logs_) {
      if (log.state_->directory != directory.get() || !log.syncer_->has_unsynced()) continue;
      syncers.push_back(log.syncer_.get());
      folders.push_back(log.state_->folder);
    }
    const bool synced = folders.size() > many_logs && directory->sync_together(folders);
    for (LogSyncer* syncer : syncers) REGENT_TRY(syncer->close(synced));
    REGENT_TRY(directory->notes().sync());
    REGENT_TRY(context_->disk.sync_directory(directory->path()));
    // A sync beside the loop may have failed, and the loop not have heard of it yet.
    if (directory->notes().failure_flag().raised()) {
      return fail(ErrorCode::io_error, "a sync failed in {}", printable(directory->path()));
    }
  }
  return {};
}

Status LogStore::close() {
  REGENT_TRY(context_->writable());
  if (const Status synced = sync_everything(); !synced) return context_->fail_disk(synced.error());
  for (DirectoryIdentity& record : records_) {
    record.stopped_cleanly = true;
    // A directory that holds no log may leave log.dirs now, and must not be missed.
    for (std::size_t index = 0; index < records_.size(); ++index) {
      if (context_->directories[index]->log_count > 0 || &records_[index] == &record) continue;
      std::erase(record.directories, records_[index].directory);
    }
  }
  REGENT_TRY(write_records());
  context_->refuse_writes(fail(ErrorCode::io_error, "the logs are closed"));
  return {};
}

}  // namespace regent
