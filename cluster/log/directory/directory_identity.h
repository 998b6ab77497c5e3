#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cluster/base/ids.h"
#include "cluster/log/disk/disk.h"

namespace regent {

/// A log directory's identity file. Its format version applies to the whole directory.
struct DirectoryIdentity {
  /// These bounds make the identity fit in one page.
  static constexpr std::size_t max_directories = 64;
  static constexpr std::size_t max_intact_runs = 32;
  static constexpr std::size_t max_complete_runs = 32;
  static constexpr std::size_t max_cluster_id_bytes = 255;

  BrokerId broker{};
  std::string cluster_id;
  DiskId disk;
  UuidBits directory;
  std::vector<UuidBits> directories;  ///< All of the broker's, this one included.
  std::int64_t starts = 0;
  std::vector<RunId> intact_runs;
  std::string mount_id;  ///< The Disk::mount_id under which the last run wrote.
  bool stopped_cleanly = false;
  // These two last only until the controller has been told. See DiskIdentity.
  std::vector<RunId> complete_runs;
  bool lacks_logs = false;
};

/// None if the directory has no identity. Errors: corrupt, newer_format, io_error.
Result<std::optional<DirectoryIdentity>> read_identity(Disk& disk, const std::string& directory);
/// Atomic and durable. Only the first time does it need free space.
Status write_identity(Disk& disk, const std::string& directory, const DirectoryIdentity& identity);

}  // namespace regent
