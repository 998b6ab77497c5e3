#pragma once

// Contexts: the user's names for clusters, the file that keeps them, and which one a command means.
// In the code they are named clusters, since Context is a running command.

#include "cli/framework/arguments.h"

namespace regent {

struct ClientConfig;

/// The contexts file, whose layout is in docs/formats.md.
struct NamedClusters {
  std::int32_t version = 0;
  std::optional<std::string> in_use;
  std::vector<NamedCluster> contexts;  ///< By name.
  REGENT_FIELDS(version, in_use, contexts)

  /// Fails as not_found, with the names that there are.
  Result<NamedCluster> find(std::string_view name) const;
};

/// regent/contexts.json under $XDG_CONFIG_HOME or ~/.config. None if neither is set.
std::optional<std::string> named_clusters_path();
/// A missing file has no contexts.
Result<NamedClusters> read_named_clusters();
/// Reads, edits and replaces the file under a lock. If `edit` fails, the file stays as it was.
Result<NamedClusters> edit_named_clusters(const std::function<Status(NamedClusters&)>& edit);

/// A name needs no quotes in a shell, and cannot be taken for an option.
Status check_context_name(std::string_view name);

/// The variable's value, unless it is unset or blank.
std::optional<std::string> environment_value(const char* name);

/// Makes `arguments` use the context that they mean, if any: that of --context, or else, where no
/// flag names a cluster, that of $REGENT_CONTEXT, or else, where no variable does either, the one
/// in use. It fails where two sources contradict each other, before anything is connected to.
Status settle_named_cluster(Arguments& arguments);

/// The variable that names a cluster in this shell and so comes before the context in use, if any.
std::optional<std::string> variable_naming_a_cluster();

/// A warning, if such a variable has led to another cluster than that of the context in use.
std::optional<std::string> warning_of_overridden_context(const Arguments& arguments,
                                                         std::string_view cluster_id);

/// The name of a context for the cluster with this id and these brokers. Copies of a cluster share
/// its id, so one of the context's addresses must be among the brokers too.
std::optional<std::string> context_name_for(std::string_view cluster_id,
                                            const std::vector<Endpoint>& brokers);

/// Reads a context's command config. It gets no login from the JAAS file of $KAFKA_OPTS, which
/// belongs to the shell and may be another cluster's.
Result<ClientConfig> read_context_client_file(const std::string& path);

}  // namespace regent
