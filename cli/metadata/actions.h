#pragma once

#include "admin/transfer/export_file.h"
#include "cli/framework/context.h"
#include "cluster/config/files/broker_config.h"

namespace regent {

Result<ExitCode> run_metadata_export(Context& context);
Result<ExitCode> run_metadata_import(Context& context);

/// The brokers' files that --config names, in order.
Result<std::vector<BrokerConfig>> named_broker_configs(const Context& context);
Status check_expected_cluster(const Context& context, const Metadata& metadata);
Duration store_timeout(const Context& context);
/// "cluster ID (3 brokers, 2 topics, 12 partitions)"
std::string outline_cluster(const Metadata& metadata);
Json transfer_document(const MetadataExport& exported, const Metadata& metadata);

}  // namespace regent
