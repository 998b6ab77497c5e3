#pragma once

// The file system as the logs see it. Real brokers use posix_disk.h and tests a simulated one.
//
// Every call may come from the loop or from work beside it. Errors are not_found, already_exists,
// in_use, disk_full or io_error, and name the path. Nothing outlasts a power cut until it is
// synced: contents by File::sync, names by Disk::sync_directory.

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cluster/base/bytes.h"
#include "cluster/base/result.h"

namespace regent {

/// The start of a file, memory-mapped. Writes to it survive a process crash. It may outlive File.
class Mapping {
 public:
  virtual ~Mapping() = default;
  /// The pointer is valid only until the next call on the file.
  virtual char* data() = 0;
};

class File {
 public:
  virtual ~File() = default;

  virtual Result<std::int64_t> size() = 0;
  /// How many bytes it read, which is fewer than asked only at the end of the file.
  virtual Result<std::size_t> read_at(std::int64_t position, std::span<char> into) = 0;
  /// False unless all of it could be read without waiting for the device.
  virtual bool read_cached_at(std::int64_t position, std::span<char> into) = 0;
  /// After an error, any prefix may have been written.
  virtual Status write_at(std::int64_t position, ByteView bytes) = 0;
  virtual Status truncate(std::int64_t size) = 0;
  /// Makes the file hold this much of the disk's space. Its size is then unspecified.
  virtual Status reserve(std::int64_t bytes) = 0;
  /// After an error, what was unsynced may be gone, even if a later sync succeeds.
  virtual Status sync() = 0;
  /// Makes later reads show what the device holds, which differs after a failed sync.
  virtual void forget_cached() = 0;
  /// The bytes must already have been written, so that writing to the mapping needs no new space.
  virtual Result<std::unique_ptr<Mapping>> map(std::size_t bytes) = 0;
};

/// Held until it is destroyed or the process ends.
class DirectoryLock {
 public:
  virtual ~DirectoryLock() = default;

  /// Syncs the directory's whole file system, which is quicker than many syncs. True only if that
  /// has made `folders` and their files durable, and no write there has failed since it was locked.
  virtual bool sync_together(const std::vector<std::string>& folders) = 0;
};

struct DirectoryEntry {
  std::string name;
  bool is_directory = false;
  std::int64_t size = 0;
};

struct DiskSpace {
  std::int64_t total_bytes = 0;
  std::int64_t free_bytes = 0;
};

enum class IfMissing { fail, create };

class Disk {
 public:
  virtual ~Disk() = default;

  /// For reading and writing; keeps what the file holds.
  virtual Result<std::unique_ptr<File>> open(const std::string& path, IfMissing if_missing) = 0;
  /// Sorted by name.
  virtual Result<std::vector<DirectoryEntry>> list(const std::string& directory) = 0;
  /// Its parent must exist.
  virtual Status make_directory(const std::string& path) = 0;
  /// Atomic. Replaces a file, but not a directory that holds anything.
  virtual Status rename(const std::string& from, const std::string& to) = 0;
  /// Removes a file, or a directory with all it holds. It is no error if there is none.
  virtual Status remove(const std::string& path) = 0;
  virtual Status sync_directory(const std::string& path) = 0;

  virtual Result<std::unique_ptr<DirectoryLock>> lock(const std::string& directory) = 0;
  virtual Result<DiskSpace> space(const std::string& directory) = 0;
  /// One word that stays the same only while unsynced writes under `directory` cannot have been
  /// lost: it names the kernel's boot and the mount. Empty if that cannot be told.
  virtual std::string mount_id(const std::string& directory) = 0;
};

}  // namespace regent
