#pragma once

// Restoring an export that the cluster may have moved on from.

#include "admin/transfer/export_file.h"
#include "cluster/config/files/broker_config.h"
#include "cluster/model/metadata.h"

namespace regent {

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
