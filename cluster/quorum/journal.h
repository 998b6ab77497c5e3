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
/// others. docs/quorum.md has the layout. Calls block, and are for one thread at a time.
class Journal {
 public:
  /// Locks `folder`, which it creates if need be. Errors: in_use, and the disk's.
  static Result<std::unique_ptr<Journal>> open(Disk& disk, const std::string& folder);
  Journal(Disk& disk, std::string folder, std::unique_ptr<DirectoryLock> lock);

  /// None if there is no file. A torn last record is left out, and nothing is changed.
  /// Errors: corrupt, newer_format, and the disk's.
  Result<std::optional<JournalContents>> read();
  /// Makes what read() gave durable, and the file ready for append().
  Status recover();

  /// Each is atomic and durable. After an error either may be tried again, with no fewer updates.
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
  std::unique_ptr<File> file_;  ///< Null while only a rewrite can be trusted.
  std::int64_t end_ = 0;
  std::int64_t torn_bytes_ = 0;
  std::int64_t reserved_to_ = 0;
};

}  // namespace regent::quorum
