#pragma once

#include <filesystem>

#include "admin/snapshot/reports.h"
#include "cluster/base/result.h"
#include "cluster/sys/descriptor.h"

namespace regent {

/// The folder in which one `regent serve` keeps what it knows of one cluster. It is locked for as
/// long as this value lives. docs/formats.md has its layout.
class ServeFolder {
 public:
  /// Creates it if need be. Fails as in_use if another server has it.
  static Result<ServeFolder> open(const std::filesystem::path& path);

  const std::filesystem::path& path() const { return path_; }
  /// The cluster whose state it holds. None in a new folder.
  const std::optional<ClusterIdentity>& cluster() const { return cluster_; }
  /// Fails as wrong_cluster if it holds the state of another one.
  Status check_is_for(const std::string& cluster_id) const;
  /// Makes it this cluster's for good.
  Status bind_to(ClusterIdentity cluster);
  /// The folder of one part of the server, such as "history". It is created if need be.
  Result<std::filesystem::path> part(std::string_view name) const;

 private:
  ServeFolder(std::filesystem::path path, Descriptor lock)
      : path_(std::move(path)), lock_(std::move(lock)) {}
  Status read_cluster();

  std::filesystem::path path_;
  Descriptor lock_;
  std::optional<ClusterIdentity> cluster_;
};

/// Where the state of a cluster is kept without --state-dir.
Result<std::filesystem::path> default_state_folder(const std::string& cluster_id);

}  // namespace regent
