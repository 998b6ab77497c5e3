#include <filesystem>

#include "cli/framework/connection.h"
#include "cli/metadata/metadata.h"
#include "cluster/base/json.h"
#include "cluster/config/files/server_properties.h"
#include "cluster/sys/process_environment.h"
#include "cluster/sys/user_files.h"

namespace regent {
namespace {

std::int64_t partitions_in(const Metadata& metadata) {
  std::int64_t partitions = 0;
  for (const auto& [name, topic] : metadata.topics) partitions += std::ssize(topic.partitions);
  return partitions;
}

Command metadata_export_command() {
  using namespace metadata_flags;
  return {.name = "export",
          .summary = "Write all the metadata to a file",
          .description =
              "With --config or --quorum-dir it reads the store of a stopped cluster, for a move.\n"
              "A quorum takes the folders of a majority of its voters. With neither, it asks the\n"
              "running cluster, for a backup.",
          .common = {.cluster = true},
          .flags = {file, config, quorum_dir,
                    flags::force.with_help("Make do with a minority of the voters")},
          .examples = {"regent metadata export --file backup.metadata",
                       "regent metadata export --config server.properties --file move.metadata"},
          .run = run_metadata_export};
}

Command metadata_import_command() {
  using namespace metadata_flags;
  return {
      .name = "import",
      .summary = "Fill an empty store from an export, with every broker stopped",
      .description =
          "The first --config names the store; for a quorum, import on any one voter. The log\n"
          "directories of each are checked against the export. One that may be out of date\n"
          "shows what that costs, and needs --yes.",
      .common = {.dry_run = true, .yes = true, .timeout = true},
      .flags = {file.with_help("The export"),
                config.with_help("A broker's server.properties that names the new store"), outdated,
                flags::expect_cluster_id.with_help("Refuse any other cluster's export")},
      .examples = {"regent metadata import --config server.properties --file move.metadata"},
      .run = run_metadata_import};
}

}  // namespace

Result<std::vector<BrokerConfig>> named_broker_configs(const Context& context) {
  std::vector<BrokerConfig> configs;
  std::error_code ignored;
  for (const std::string& path : context.args()[metadata_flags::config]) {
    REGENT_ASSIGN(text, read_saved_text(path));
    REGENT_ASSIGN(loaded, load_broker_config({path,
                                              std::move(text),
                                              {},
                                              std::filesystem::current_path(ignored),
                                              process_environment()}));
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

Command metadata_command() {
  return {
      .name = "metadata",
      .summary = "Back up the metadata, or move a stopped cluster to another store",
      .description =
          "To move: stop every broker, export with the old --config, name the new store in every\n"
          "broker's file, import with one of those, and start the brokers.\n"
          "If a majority of a quorum is gone for good: stop every broker, export with --force\n"
          "from the voters that are left, move their regent-quorum folders away, import, and\n"
          "start.",
      .examples = {"regent metadata export --file backup.metadata",
                   "regent metadata import --config server.properties --file backup.metadata"},
      .subcommands = {metadata_export_command(), metadata_import_command()}};
}

}  // namespace regent
