#include <filesystem>

#include "cli/framework/connection.h"
#include "cli/metadata/actions.h"
#include "cluster/base/json.h"
#include "cluster/base/text.h"
#include "cluster/config/files/server_properties.h"
#include "cluster/sys/saved_text.h"

namespace regent {
namespace {

std::int64_t partitions_in(const Metadata& metadata) {
  std::int64_t partitions = 0;
  for (const auto& [name, topic] : metadata.topics) partitions += std::ssize(topic.partitions);
  return partitions;
}

}  // namespace

Result<std::vector<BrokerConfig>> named_broker_configs(const Context& context) {
  std::vector<BrokerConfig> configs;
  std::error_code ignored;
  for (const std::string& path : context.args()[metadata_flags::config]) {
    REGENT_ASSIGN(text, read_saved_text(path));
    REGENT_ASSIGN(loaded, load_broker_config(
                              {path, std::move(text), {}, std::filesystem::current_path(ignored)}));
    configs.push_back(std::move(loaded.config));
    const BrokerConfig& first = configs.front();
    const BrokerConfig& last = configs.back();
    const bool same = last.zookeeper_connect == first.zookeeper_connect &&
                      last.quorum_voters.empty() == first.quorum_voters.empty() &&
                      (!last.quorum_voters.empty() || last.metadata_dir == first.metadata_dir);
    if (!same) {
      return fail(ErrorCode::invalid_config, "{} names another store than the first --config",
                  printable(path));
    }
  }
  return configs;
}

Status check_expected_cluster(const Context& context, const Metadata& metadata) {
  const std::optional<std::string> expected = expected_cluster_id(context.args());
  if (!expected || expected == metadata.cluster.id) return {};
  return fail(ErrorCode::wrong_cluster, "this is the metadata of cluster {}, not {}",
              printable(metadata.cluster.id), printable(*expected));
}

Duration store_timeout(const Context& context) { return context.timeout().value_or(10s); }

std::string outline_cluster(const Metadata& metadata) {
  return fmt::format("cluster {} ({}, {}, {})", printable(metadata.cluster.id),
                     counted(std::ssize(metadata.brokers), "broker"),
                     counted(std::ssize(metadata.topics), "topic"),
                     counted(partitions_in(metadata), "partition"));
}

Json transfer_document(const MetadataExport& exported, const Metadata& metadata) {
  Json document = as_json(exported);
  document["brokers"] = metadata.brokers.size();
  document["topics"] = metadata.topics.size();
  document["partitions"] = partitions_in(metadata);
  return document;
}

}  // namespace regent
