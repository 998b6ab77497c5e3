#pragma once

#include "admin/transfer/export_file.h"
#include "cli/framework/context.h"
#include "cluster/config/files/broker_config.h"

namespace regent {

namespace metadata_flags {
constexpr RequiredTextFlag file{"--file", "FILE", "Where to write it"};
constexpr RepeatedFlag config{"--config", "FILE", "A stopped broker's server.properties"};
constexpr RepeatedFlag quorum_dir{"--quorum-dir", "DIR",
                                  "A stopped voter's regent-quorum folder, or a copy"};
constexpr Toggle outdated{"--outdated", "The cluster has run since the export, on other machines"};
}  // namespace metadata_flags

Command metadata_command();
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
