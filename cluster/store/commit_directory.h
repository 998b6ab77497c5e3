#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "cluster/store/store_records.h"

namespace regent {

/// The embedded store's files, shared between processes without locks: a file is written and
/// synced under a private name, then linked to its number, and never changes.
///
/// Every call goes by path, so a directory that is moved or removed is noticed. Failing I/O is
/// store_unavailable; a bad file is corrupt or newer_format. All calls block, and any thread may
/// make them.
class CommitDirectory {
 public:
  enum class CommitFolder { commits, snapshots };

  /// Makes a new store if `path` is missing or empty. `random` must differ between callers.
  static Result<CommitDirectory> open(const std::filesystem::path& path, UuidBits random);

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path path_of(CommitFolder shelf) const;
  const UuidBits& store_id() const { return store_id_; }

  /// Fails unless the store that was opened is still at its path.
  Status check_identity() const;
  /// Checks permissions, or with `by_writing` makes a real write to be certain.
  Status check_writable(bool by_writing) const;

  /// Ascending.
  Result<std::vector<std::int64_t>> list(CommitFolder shelf) const;
  /// Zero when the shelf is empty.
  Result<std::int64_t> newest(CommitFolder shelf) const;
  bool has(CommitFolder shelf, std::int64_t number) const;
  /// None if there is no such file.
  Result<std::optional<CommitRecord>> read(CommitFolder shelf, std::int64_t number) const;

  /// Durably adds a file, or yields false if its number is taken. May end in outcome_unknown.
  Result<bool> add(CommitFolder shelf, const CommitRecord& record) const;
  /// Removes what the snapshot `number` replaces, and drafts that crashed writers left.
  void remove_covered_by(std::int64_t number) const;

 private:
  CommitDirectory(std::filesystem::path path, UuidBits writer);

  std::filesystem::path path_of(CommitFolder shelf, std::int64_t number) const;
  /// A name that no other process or thread uses.
  std::filesystem::path draft_path() const;
  Result<std::optional<CommitRecord>> read_identity() const;
  Status create() const;
  Result<bool> publish(const std::filesystem::path& target, ByteView bytes) const;

  std::filesystem::path path_;
  UuidBits writer_;
  UuidBits store_id_;
};

}  // namespace regent
