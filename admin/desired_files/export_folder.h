#pragma once

// An exported file starts with a line that names its cluster and has a checksum of the rest. Only a
// file that still matches that line is ever replaced or removed; any other is the user's.

#include "admin/desired/present_state.h"
#include "cluster/config/files/config_environment.h"

namespace regent {

struct ExportOptions {
  std::string folder;
  /// The value of the label. By default that of the folder's files, or else Strimzi's "my-cluster".
  std::optional<std::string> strimzi_cluster;
  bool dry_run = false;
};

struct ExportReport {
  std::vector<std::string> written;
  std::int64_t unchanged = 0;
  std::vector<std::string> removed;  ///< Their topics or users are gone.
  /// What the user's files, which stay as they are, say differently from the cluster.
  std::vector<std::string> differing;
  std::vector<std::string> warnings;
  REGENT_FIELDS(written, unchanged, removed, differing, warnings)
};

/// Writes what the folder's other files do not describe. A file that a gap bears on is kept.
/// A folder with another cluster's export is wrong_cluster.
Result<ExportReport> export_to_folder(const PresentState& present, const ExportedState& exported,
                                      const ExportOptions& options,
                                      const ConfigEnvironment& variables);

}  // namespace regent
