#pragma once

// Restoring an export that the cluster may have moved on from.

#include "admin/transfer/export_file.h"
#include "cluster/config/files/broker_config.h"
#include "cluster/model/metadata.h"

namespace regent {

/// What one broker's log directories say of an export.
struct DiskCheck {
  bool ran_since = false;  ///< It was admitted again after the export.
  /// The partitions that the export does not give it, which it will give up when it starts.
  std::vector<std::string> doomed_folders;
  /// Those of deleted topics that could still return, which an outdated export gives up too.
  std::vector<std::string> deleted_folders;
};

/// Directories that are not on this machine say nothing. Errors: wrong_cluster, and the disk's.
Result<DiskCheck> check_disks_against(const Metadata& exported, const BrokerConfig& config);

/// Distrusts what may have changed since. Every epoch leaps past any that can have been used, and
/// each partition waits for its replicas and then elects the best log.
Result<MetadataExport> as_outdated(MetadataExport exported, WallTime now);

/// A broker of that cluster that answers at its admin address, if any does. It is asked with the
/// credentials of `config`'s broker.
Result<std::optional<BrokerId>> find_running_broker(const Metadata& metadata,
                                                    const BrokerConfig& config);

/// Dates the contents, so that brokers which use them tell any other store for retired.
Status retire_earlier_stores(MetadataExport& exported, WallTime now);

}  // namespace regent
