#include "cluster/log/recovery/startup.h"

#include <algorithm>

#include "cluster/base/logging.h"
#include "cluster/base/text.h"
#include "cluster/log/disk/files.h"
#include "cluster/log/recovery/read_ahead.h"
#include "cluster/log/recovery/truncation.h"
#include "cluster/model/status.h"

namespace regent {
namespace {

class Startup {
 public:
  Startup(LogContext& context, BrokerId broker) : context_(context), broker_(broker) {}

  Result<StartedLogs> run(const std::vector<std::string>& paths) {
    REGENT_TRY(open_directories(paths));
    REGENT_TRY(merge_identities());
    for (const auto& directory : context_.directories) {
      REGENT_TRY(directory->prepare());
      started_.identity.revision =
          std::max(started_.identity.revision, directory->notes().revision());
    }
    for (LogDirectory* directory : latest_used_first()) REGENT_TRY(find_logs(*directory));
    REGENT_TRY(resume_moves());
    for (const auto& directory : context_.directories) look_for_losses(*directory);
    find_complete_runs();
    for (const auto& [key, log] : started_.logs) {
      DiskIdentity& identity = started_.identity;
      if (identity.lacks_unknown_logs && starts_seen_by(log->directory) + 1 == identity.starts) {
        identity.current_logs.push_back(key);
      }
    }
    REGENT_TRY(record_this_run());
    REGENT_TRY(renew_notes());
    return std::move(started_);
  }

 private:
  Status open_directories(const std::vector<std::string>& paths) {
    if (paths.empty() || paths.size() > DirectoryIdentity::max_directories) {
      return fail(ErrorCode::invalid_config, "log.dirs must name between 1 and {} directories",
                  DirectoryIdentity::max_directories);
    }
    for (const std::string& path : paths) {
      if (std::ranges::count(paths, path) > 1) {
        return fail(ErrorCode::invalid_config, "log.dirs names {} twice", printable(path));
      }
      REGENT_ASSIGN(directory, LogDirectory::open(context_.loop, context_.disk, broker_, path));
      context_.directories.push_back(std::move(directory));
    }
    return {};
  }

  /// Merges the directories' identities. A run counts as intact only if every directory lists it.
  Status merge_identities() {
    DiskIdentity& identity = started_.identity;
    std::string names_cluster;
    for (const auto& directory : context_.directories) {
      if (!directory->previous()) continue;
      const DirectoryIdentity& previous = *directory->previous();
      if (identity.disk.is_zero())
        identity = {.disk = previous.disk, .intact_runs = previous.intact_runs};
      identity.starts = std::max(identity.starts, previous.starts);
      std::erase_if(identity.intact_runs, [&](const RunId& run) {
        return std::ranges::count(previous.intact_runs, run) == 0;
      });
      if (previous.cluster_id.empty()) continue;
      if (!identity.cluster_id.empty() && identity.cluster_id != previous.cluster_id) {
        return fail(ErrorCode::wrong_cluster,
                    "log directories {} and {} belong to different clusters, {} and {}; take one "
                    "out of log.dirs",
                    printable(names_cluster), printable(directory->path()), identity.cluster_id,
                    previous.cluster_id);
      }
      identity.cluster_id = previous.cluster_id;
      names_cluster = directory->path();
    }
    if (identity.disk.is_zero()) identity.disk = DiskId{context_.loop.random_uuid()};
    identity.run = RunId{context_.loop.random_uuid()};
    ++identity.starts;
    return {};
  }

  static std::int64_t starts_seen_by(const LogDirectory* directory) {
    return directory->previous() ? directory->previous()->starts : 0;
  }

  std::vector<LogDirectory*> latest_used_first() const {
    std::vector<LogDirectory*> directories;
    directories.reserve(context_.directories.size());
    for (const auto& directory : context_.directories) directories.push_back(directory.get());
    std::ranges::stable_sort(directories, std::greater(), starts_seen_by);
    return directories;
  }

  Status find_logs(LogDirectory& directory) {
    REGENT_ASSIGN(entries, context_.disk.list(directory.path()));
    read_logs_ahead(context_.loop, context_.disk, directory.path(), entries);
    for (const DirectoryEntry& entry : entries) {
      if (const auto key = partition_of_moving_folder(entry)) moves_.emplace_back(*key, &directory);
    }
    for (const DirectoryEntry& entry : entries) {
      const auto partition = partition_of_folder(entry);
      if (!partition) continue;
      const std::string folder = path_in(directory.path(), entry.name);
      REGENT_ASSIGN(topic, read_topic_id(context_.disk, folder));
      if (!topic) {
        REGENT_TRY(clear_nameless(directory, entry.name));
        continue;
      }
      REGENT_TRY(take_log(directory, {*topic, *partition}, entry.name));
    }
    return {};
  }

  /// True if neither directory knew of the other in its last run, so their start counts cannot show
  /// which ran last.
  static bool ran_apart(const LogDirectory& one, const LogDirectory& other) {
    const auto knows = [](const LogDirectory& asked, const LogDirectory& about) {
      return std::ranges::count(asked.previous()->directories, about.previous()->directory) > 0;
    };
    return one.previous() && other.previous() && !knows(one, other) && !knows(other, one);
  }

  bool was_moving_to(const PartitionKey& key, LogDirectory* directory) const {
    return std::ranges::count(moves_, std::pair(key, directory)) > 0;
  }

  /// Takes up the moves of the last run that have not ended, and clears away the others.
  Status resume_moves() {
    for (const auto& [key, directory] : moves_) {
      const auto log = started_.logs.find(key);
      if (log != started_.logs.end() && log->second->directory != directory &&
          log->second->destination == nullptr &&
          starts_seen_by(directory) >= starts_seen_by(log->second->directory)) {
        log->second->destination = directory;
      } else {
        REGENT_TRY(directory->discard(path_in(directory->path(), moving_folder_name(key))));
      }
    }
    return {};
  }

  /// A partition has two logs if the broker began it again while a directory was away, or died
  /// while it switched over to the complete copy that a move had made.
  Status take_log(LogDirectory& directory, const PartitionKey& key, const std::string& name) {
    auto& kept = started_.logs[key];
    if (kept && !ran_apart(directory, *kept->directory)) {
      if (starts_seen_by(&directory) < starts_seen_by(kept->directory)) {
        return set_aside(directory, name);
      }
      if (was_moving_to(key, kept->directory)) return drop_original(directory, name);
      if (!was_moving_to(key, &directory)) {
        return fail(
            ErrorCode::invalid_config,
            "{} and {} are both the log of one partition; move the stale one out of log.dirs",
            printable(kept->folder), printable(path_in(directory.path(), name)));
      }
      kept->leave_folder();
      REGENT_TRY(drop_original(*kept->directory, kept->name));
      kept.reset();
    }
    auto other = std::make_unique<LogState>(context_, key, name);
    other->attach_folder(directory);
    REGENT_TRY(recover_log(*other, note_of(*other)));
    const auto reach = [](const LogState& log) {
      return LogEnd{log.epochs.last(), log.end_offset()};
    };
    if (!kept || reach(*other) > reach(*kept)) std::swap(kept, other);
    if (!other) return {};
    other->leave_folder();
    return set_aside(*other->directory, other->name);
  }

  /// After a failed write or sync, the disk that has the move's copy may not keep it.
  static Status drop_original(LogDirectory& directory, const std::string& name) {
    if (directory.had_failure()) return set_aside(directory, name);
    REGENT_TRY(directory.discard(path_in(directory.path(), name)));
    return directory.settle_discards();
  }

  static Status set_aside(LogDirectory& directory, const std::string& name) {
    REGENT_TRY(directory.set_folder_aside(name));
    return directory.settle_discards();
  }

  /// A folder without a topic id is a log whose creation a crash cut short, a damaged log, or
  /// none of ours.
  Status clear_nameless(LogDirectory& directory, const std::string& name) {
    const std::string folder = path_in(directory.path(), name);
    REGENT_ASSIGN(listing, list_log_folder(context_.disk, folder));
    if (listing.segment_sizes.empty()) return {};
    const bool holds_records = std::ranges::any_of(
        listing.segment_sizes, [](const auto& segment) { return segment.second > 0; });
    if (!holds_records) return directory.discard(folder);
    // On a full disk the folder stays in place until its name is needed.
    const auto moved = directory.set_folder_aside(name);
    return moved || failed_with(moved, ErrorCode::disk_full) ? Status() : moved.error();
  }

  static std::optional<EndNotes::Note> note_of(const LogState& log) {
    const auto& notes = log.directory->notes().found();
    const auto found = notes.find(log.key);
    return found == notes.end() ? std::nullopt : std::optional(found->second);
  }

  bool has_directory(const UuidBits& id) const {
    return std::ranges::any_of(context_.directories, [&](const auto& directory) {
      return directory->previous() && directory->previous()->directory == id;
    });
  }

  void look_for_losses(LogDirectory& directory) {
    if (!directory.previous()) return;
    const std::string& path = directory.path();
    DiskIdentity& identity = started_.identity;
    const DirectoryIdentity& previous = *directory.previous();
    const bool has_siblings =
        std::ranges::all_of(previous.directories, [&](auto& id) { return has_directory(id); });
    if (!has_siblings) losses_.insert("a log directory is empty or no longer in log.dirs");
    identity.lacks_unknown_logs |= !has_siblings || previous.lacks_logs;
    if (!directory.notes().was_found()) {
      losses_.insert(fmt::format("{} is missing or damaged", path_in(path, log_names::notes)));
    } else if (directory.had_failure()) {
      losses_.insert(fmt::format("a write or sync failed in {}", path));
    } else if (!directory.kept_all_writes()) {
      losses_.insert(fmt::format(
          "the broker did not stop cleanly, and {} has been remounted or the machine restarted",
          path));
    }
    if (!directory.kept_all_writes()) return;
    for (const auto& [key, note] : directory.notes().found()) {
      const auto log = started_.logs.find(key);
      if (log == started_.logs.end()) {
        if (note.end_offset == 0) continue;
        losses_.insert(fmt::format("the log of partition {} of topic id {} is missing", key.index,
                                   to_string(key.topic)));
        identity.missing_logs.push_back(key);
      } else if (log->second->end_offset() < note.end_offset) {
        losses_.insert(fmt::format("{} ends at offset {} but had reached {}", log->second->name,
                                   log->second->end_offset(), note.end_offset));
      }
    }
  }

  void find_complete_runs() {
    DiskIdentity& identity = started_.identity;
    std::ranges::sort(identity.missing_logs);
    std::vector<RunId>& runs = identity.complete_runs;
    for (const auto& directory : context_.directories) {
      if (!directory->previous() || !identity.missing_logs.empty()) continue;
      const DirectoryIdentity& previous = *directory->previous();
      if (!std::ranges::all_of(previous.directories, [&](auto& id) { return has_directory(id); })) {
        continue;
      }
      std::vector<RunId> known = previous.complete_runs;
      if (!previous.lacks_logs) std::ranges::copy(previous.intact_runs, std::back_inserter(known));
      for (const RunId& run : known) {
        const bool fits = runs.size() < DirectoryIdentity::max_complete_runs;
        if (fits && std::ranges::count(runs, run) == 0) runs.push_back(run);
      }
    }
  }

  Status record_this_run() {
    DiskIdentity& identity = started_.identity;
    auto& runs = identity.intact_runs;
    if (!losses_.empty()) {
      log_warning("records may have been lost since the last start: {}",
                  join_some({losses_.begin(), losses_.end()}));
      runs.clear();
      for (const auto& directory : context_.directories) {
        EndNotes& notes = directory->notes();
        for (const auto& [key, note] : notes.found()) notes.note_high_watermark(note.slot, 0);
      }
    }
    // Drop the second oldest run: the controller most likely knows the oldest or a recent one.
    if (runs.size() >= DirectoryIdentity::max_intact_runs) runs.erase(runs.begin() + 1);
    runs.push_back(identity.run);

    std::vector<UuidBits> ids;
    ids.reserve(context_.directories.size());
    for (const auto& directory : context_.directories) {
      const auto& previous = directory->previous();
      ids.push_back(previous ? previous->directory : context_.loop.random_uuid());
    }
    for (std::size_t index = 0; index < ids.size(); ++index) {
      started_.records.push_back({broker_, identity.cluster_id, identity.disk, ids[index], ids,
                                  identity.starts, runs,
                                  context_.disk.mount_id(context_.directories[index]->path()),
                                  /*stopped_cleanly=*/false, identity.complete_runs,
                                  identity.lacks_unknown_logs || !identity.missing_logs.empty()});
    }
    // New directories first, so that no other lists one that a crash left without an identity.
    for (const bool new_ones : {true, false}) {
      for (std::size_t index = 0; index < ids.size(); ++index) {
        LogDirectory& directory = *context_.directories[index];
        if (directory.previous().has_value() == new_ones) continue;
        if (new_ones) directory.notes().failure_flag().set(false);
        REGENT_TRY(write_identity(context_.disk, directory.path(), started_.records[index]));
      }
    }
    return {};
  }

  /// Resets the end notes. They are the evidence of any loss, so that must be recorded first.
  Status renew_notes() {
    for (const auto& directory : context_.directories) {
      for (const auto& [key, note] : directory->notes().found()) {
        const auto log = started_.logs.find(key);
        if (log != started_.logs.end() && log->second->directory == directory.get()) continue;
        directory->notes().remove(note.slot);
      }
    }
    for (const auto& [key, log] : started_.logs) {
      EndNotes& notes = log->directory->notes();
      const auto note = note_of(*log);
      REGENT_ASSIGN(slot, note ? Result(note->slot) : notes.add(key));
      log->slot = slot;
      if (note && losses_.empty()) {
        log->high_watermark = std::clamp(note->high_watermark, log->start, log->end_offset());
      }
      notes.note_end(slot, log->end_offset(), log->epochs.last());
      notes.note_high_watermark(slot, log->high_watermark);
    }
    for (const auto& directory : context_.directories) {
      directory->notes().failure_flag().set(false);
      if (!directory->has_space()) log_warning("the disk of {} is full", directory->path());
    }
    return {};
  }

  LogContext& context_;
  BrokerId broker_;
  StartedLogs started_;
  std::set<std::string> losses_;
  std::vector<std::pair<PartitionKey, LogDirectory*>> moves_;  ///< The .moving folders found.
};

}  // namespace

Result<StartedLogs> start_logs(LogContext& context, BrokerId broker,
                               const std::vector<std::string>& directories) {
  return Startup(context, broker).run(directories);
}

}  // namespace regent
