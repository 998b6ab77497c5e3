#pragma once

#include "cluster/log/disk/disk.h"
#include "cluster/quorum/raft_log.h"

namespace regent::quorum {

/// The newest layout of the journal, its commands and its snapshots that this version reads, and
/// the one that it writes.
inline constexpr int quorum_format = 1;

struct JournalContents {
  BrokerId broker{};
  MemberId member{};
  RaftLog log;
  REGENT_FIELDS(broker, member, log)
};

/// The one file that holds a member's identity, vote and log, so that none can be lost without the
/// others. docs/quorum.md has the layout. LeaderClient block, and are for one thread at a time.
class Journal {
 public:
  /// Locks `folder`, which it creates if need be. Errors: in_use, and the disk's.
  static Result<std::unique_ptr<Journal>> open(Disk& disk, const std::string& folder);
  Journal(Disk& disk, std::string folder, std::unique_ptr<DirectoryLock> lock);

  /// Returns none if there is no file. It skips a torn last record, and changes nothing.
  /// Errors: corrupt, newer_format, and the disk's.
  Result<std::optional<JournalContents>> read();
  /// Makes what read() gave durable, and the file ready for append().
  Status recover();

  /// Both are atomic and durable. After an error, call either with at least the same updates.
  Status append(const std::vector<LogUpdate>& updates);
  Status rewrite(const JournalContents& contents);

 private:
  Status write_draft(ByteView bytes);
  void mark_synced();
  void reserve_ahead();

  Disk& disk_;
  const std::string folder_;
  const std::string path_;
  std::unique_ptr<DirectoryLock> lock_;
  std::unique_ptr<File> file_;  ///< Null after a failed sync, until the file is rewritten.
  std::int64_t end_ = 0;
  std::int64_t torn_bytes_ = 0;
  std::int64_t reserved_to_ = 0;
};

}  // namespace regent::quorum
