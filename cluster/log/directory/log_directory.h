#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cluster/log/directory/directory_identity.h"
#include "cluster/log/directory/end_notes.h"
#include "cluster/loop/event_loop.h"

namespace regent {

/// One entry of log.dirs, locked for as long as this lives.
class LogDirectory {
 public:
  /// Creates the directory if it is missing. A directory that is refused is left unchanged.
  static Result<std::unique_ptr<LogDirectory>> open(EventLoop& loop, Disk& disk, BrokerId broker,
                                                    const std::string& path);
  LogDirectory(EventLoop& loop, Disk& disk, std::string path)
      : loop_(loop), disk_(disk), path_(std::move(path)) {}

  const std::string& path() const { return path_; }
  /// As the last run left it; none in a new directory.
  const std::optional<DirectoryIdentity>& previous() const { return previous_; }

  /// Opens the notes, and finishes deletions that the last run began.
  Status prepare();
  EndNotes& notes() { return *notes_; }
  /// Whether everything the last run wrote here can be read back, unless it was damaged since.
  bool kept_all_writes() const { return kept_all_writes_; }
  bool had_failure() const { return had_failure_; }
  /// DirectoryLock::sync_together.
  bool sync_together(const std::vector<std::string>& folders) {
    return lock_->sync_together(folders);
  }

  /// Gives up the reserve, so that metadata can still be written, and takes no more records until
  /// there is room for the reserve and such a write again.
  void note_full(std::int64_t refused_bytes);
  bool has_space();

  /// An unused path for a temporary file, which the next start deletes if it is still there.
  std::string scratch_path(std::string_view extension) const;
  /// Takes a file or folder out of its place at once, and deletes it beside the loop.
  Status discard(const std::string& path);
  /// Makes sure that nothing discarded so far can come back.
  Status settle_discards();
  /// A free path for records taken from the log called `name`. Its parent exists.
  Result<std::string> set_aside_path(const std::string& name);
  /// Moves a folder that is not one of this broker's logs aside, and returns its new path.
  Result<std::string> set_folder_aside(const std::string& name);
  /// Makes `folder` the one called `name`, which must be no log's.
  Status rename_to_log(const std::string& folder, const std::string& name);

  std::size_t log_count = 0;

 private:
  Status check_owner(BrokerId broker);
  void delete_later(const std::string& path);

  EventLoop& loop_;
  Disk& disk_;
  std::string path_;
  std::unique_ptr<DirectoryLock> lock_;
  std::optional<DirectoryIdentity> previous_;
  std::unique_ptr<EndNotes> notes_;
  bool kept_all_writes_ = false;
  bool had_failure_ = false;
  /// The size of the refused write, set while the directory counts as full.
  std::optional<std::int64_t> refused_bytes_ = 0;
  bool discards_unsettled_ = true;
};

}  // namespace regent
