#pragma once

#include <string>
#include <string_view>

#include "admin/snapshot/snapshot.h"
#include "cluster/base/result.h"

namespace regent {

/// The document of schemas/snapshot.schema.json, with a line for each broker, topic and partition.
/// Reading it back gives an equal snapshot.
std::string snapshot_to_json(const Snapshot& snapshot);

/// Reads a snapshot document or a Kafka plan, in UTF-8, and fills in what it leaves out (see
/// Snapshot::metadata). One without `capabilities` has them all. A document that contradicts itself
/// or is of a later version is invalid_input.
Result<Snapshot> snapshot_from_json(std::string_view text);

/// Like snapshot_from_json(), but accepts contradictions: the tools must be able to inspect a live
/// cluster in any state.
Result<Snapshot> snapshot_from_broker(std::string_view text);

/// snapshot_from_json() for a file's bytes as people save them. Errors begin with `file_name`.
Result<Snapshot> snapshot_from_saved(std::string_view bytes, std::string_view file_name);

/// The values in force for every topic that does not override them: the cluster's overrides, and
/// min ISR and unclean election as the brokers' files give them. A document's `configs`.
ConfigMap cluster_wide_configs(const Metadata& metadata);

}  // namespace regent
