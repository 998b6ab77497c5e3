#pragma once

// Reading a desired state from Strimzi's and topicctl's files. docs/cluster-as-files.md lists the
// fields. One that is unknown, or that cannot be honoured, is a fault.

#include "admin/desired/desired_state.h"
#include "cluster/config/files/config_environment.h"

namespace regent {

inline constexpr std::string_view strimzi_cluster_label = "strimzi.io/cluster";

struct DesiredFiles {
  DesiredState state;  ///< If there are faults, only what could be read.
  FileFaults faults;
  std::int64_t documents = 0;  ///< Those that describe the cluster, and empty Lists.
  /// The files that have documents about something else, by the kind of those.
  std::map<std::string, std::vector<std::string>> passed_over;
  /// Which cluster the files say they are for, by the label or field that says so.
  std::map<std::string, Declared<std::string>> cluster_names;
  std::int64_t partitions = 0;
};

/// Adds the documents of one file. `variables` are for topicctl's files.
void read_desired_text(DesiredFiles& files, const std::string& name, const std::string& text,
                       const ConfigEnvironment& variables);

/// The path is a file, "-" for stdin, or a folder. Under a folder it takes every file that ends in
/// .yaml, .yml, .json or .regent, and nothing whose name starts with a dot. None twice.
Result<std::vector<std::string>> list_desired_files(const std::string& path);

/// Fails with all the faults, among them each path that describes nothing.
Result<DesiredFiles> read_desired_files(const std::vector<std::string>& paths,
                                        const ConfigEnvironment& variables);

}  // namespace regent
