#pragma once

// Restoring an export that the cluster may have moved on from.

#include "admin/transfer/export_file.h"
#include "cluster/config/files/broker_config.h"
#include "cluster/model/metadata.h"

namespace regent {

/// Makes an old export safe to restore: raises every epoch past any that may have been used since,
/// and makes each partition wait for its replicas and then elect the best log.
Result<MetadataExport> as_outdated(MetadataExport exported, WallTime now);

/// A broker of that cluster that answers at its admin address, if any does. It is asked with the
/// credentials of `config`'s broker.
Result<std::optional<BrokerId>> find_running_broker(const Metadata& metadata,
                                                    const BrokerConfig& config);

/// Timestamps the contents, so that brokers which use them treat earlier stores as retired.
Status retire_earlier_stores(MetadataExport& exported, WallTime now);

}  // namespace regent
