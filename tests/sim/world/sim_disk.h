#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cluster/log/disk/disk.h"

namespace regent::sim {

/// One machine's disk, in memory and decided by a seed. Paths are absolute. Not for threads.
///
/// Destroy whatever uses the disk when you crash it: files and mappings from before are dead.
class SimDisk : public Disk {
 public:
  explicit SimDisk(std::uint64_t seed);
  ~SimDisk() override;

  /// The process dies: its locks go, and everything it wrote stays.
  void crash_process();
  /// The machine dies. Each unsynced change to a file, a mapped page or a directory is kept,
  /// dropped or torn, and the mount id changes.
  void lose_power();
  /// A new, empty disk.
  void wipe();
  /// Lets `changes` more calls change the disk, then fails every call, as if the process had died
  /// there (a write may be torn), until the next crash_process() or lose_power().
  void halt_after(std::int64_t changes);
  bool halted() const;

  /// Writes past this are cut short with disk_full. None is ample. The logs give up a reserve
  /// when they meet a full disk, so use 0 for one that stays full.
  void set_capacity(std::optional<std::int64_t> bytes);
  std::int64_t used_bytes() const;
  /// The next `count` writes fail with io_error, perhaps partway.
  void fail_writes(int count);
  /// The next `count` syncs fail. What they should have saved never reaches the device, though it
  /// may still be read from the cache.
  void fail_syncs(int count);
  /// The share of read_cached_at calls that find their bytes missing. Starts at 0.
  void set_cold_read_percent(int percent);
  /// Ends a full disk and failing writes and syncs.
  void heal();

  /// The paths of all files whose names end in `suffix`, sorted.
  std::vector<std::string> files(std::string_view suffix = {}) const;
  /// These three need the file to exist. The damage is durable.
  Bytes contents(const std::string& path) const;
  void flip_byte(const std::string& path, std::int64_t position);
  void cut_file(const std::string& path, std::int64_t size);

  struct Counters {
    std::int64_t writes = 0;
    std::int64_t syncs = 0;
    std::int64_t bytes_read = 0;
    std::int64_t open_files = 0;  ///< Now.
  };
  const Counters& counters() const;

  Result<std::unique_ptr<File>> open(const std::string& path, IfMissing if_missing) override;
  Result<std::vector<DirectoryEntry>> list(const std::string& directory) override;
  Status make_directory(const std::string& path) override;
  Status rename(const std::string& from, const std::string& to) override;
  Status remove(const std::string& path) override;
  Status sync_directory(const std::string& path) override;
  Result<std::unique_ptr<DirectoryLock>> lock(const std::string& directory) override;
  Result<DiskSpace> space(const std::string& directory) override;
  std::string mount_id(const std::string& directory) override;

  struct Machine;

 private:
  std::shared_ptr<Machine> machine_;
};

}  // namespace regent::sim
