#include <sys/stat.h>

#include "admin/transfer/offline_store.h"
#include "admin/transfer/outdated.h"
#include "cli/metadata/metadata.h"
#include "cluster/base/json.h"
#include "cluster/controller/stored_metadata.h"
#include "cluster/sys/user_files.h"

namespace regent {
namespace {

Result<MetadataExport> copy_running_cluster(Context& context) {
  REGENT_ASSIGN(backend, context.backend());
  REGENT_ASSIGN(copy, backend->ask(CopyMetadata{}));
  MetadataExport exported{.controller_epoch = copy.controller_epoch,
                          .source = "the running cluster"};
  for (auto& [key, value] : copy.values) exported.contents[std::move(key)] = std::move(value);
  return exported;
}

Result<MetadataExport> read_stopped_cluster(Context& context) {
  REGENT_ASSIGN(configs, named_broker_configs(context));
  std::vector<std::string> folders = context.args()[metadata_flags::quorum_dir];
  const bool shared = !configs.empty() && configs.front().quorum_voters.empty();
  if (shared && !folders.empty()) {
    return usage_error("--quorum-dir is for a quorum, but --config names {}",
                       StoreLocation::of(configs.front()).describe());
  }
  for (const BrokerConfig& config : configs) folders.push_back(config.metadata_dir);
  Result<StoreReading> reading =
      shared
          ? ask_offline(ReadSharedStore{StoreLocation::of(configs.front()), store_timeout(context)})
          : ask_offline(ReadQuorumFolders{folders});
  if (reading && reading->running_controller) {
    reading = fail(ErrorCode::in_use,
                   "broker {} is running as the controller, or was killed less than "
                   "zookeeper.session.timeout.ms ago",
                   *reading->running_controller);
  }
  if (!reading && reading.error().code == ErrorCode::in_use) {
    return fail(ErrorCode::unsafe,
                "{}. Stop every broker first, or take a backup with --bootstrap-server",
                reading.error().message);
  }
  REGENT_TRY(reading);
  if (!reading->is_complete() && !context.has(flags::force)) {
    return fail(ErrorCode::unsafe,
                "the latest changes are sure to be only among a majority of the voters ({}), and "
                "this reads {}. Add their files with --config, or copies of their regent-quorum "
                "folders with --quorum-dir; if they are gone for good, use --force",
                to_string(reading->voters),
                reading->read.empty() ? "none of them" : "only " + to_string(reading->read));
  }
  return MetadataExport{.controller_epoch = reading->epoch,
                        .source = shared
                                      ? StoreLocation::of(configs.front()).describe()
                                      : fmt::format("the quorum ({} of {} voters)",
                                                    reading->read.size(), reading->voters.size()),
                        .final = reading->is_complete(),
                        .contents = std::move(reading->contents)};
}

Status check_none_runs(Context& context, const Metadata& metadata) {
  REGENT_ASSIGN(configs, named_broker_configs(context));
  REGENT_ASSIGN(running,
                find_running_broker(metadata, configs.empty() ? BrokerConfig{} : configs.front()));
  if (!running) return {};
  return fail(
      ErrorCode::unsafe,
      "broker {} is running. Stop every broker first, or take a backup with --bootstrap-server",
      *running);
}

}  // namespace

Result<ExitCode> run_metadata_export(Context& context) {
  const Arguments& args = context.args();
  const bool stopped = args.has(metadata_flags::config) || args.has(metadata_flags::quorum_dir);
  for (const FlagSpec& flag : {metadata_flags::config, metadata_flags::quorum_dir}) {
    // Here a context only says which cluster the store must belong to.
    if (!args.named_cluster())
      REGENT_TRY(args.excludes(flag, {flags::bootstrap_server, flags::admin_url}));
  }
  REGENT_ASSIGN(exported, stopped ? read_stopped_cluster(context) : copy_running_cluster(context));
  REGENT_ASSIGN(stored, decode_metadata(exported.contents));
  const Metadata& metadata = stored.metadata;
  if (metadata.cluster.id.empty())
    return fail(ErrorCode::not_found, "{} holds no metadata", exported.source);
  REGENT_TRY(check_expected_cluster(context, metadata));
  if (stopped) REGENT_TRY(check_none_runs(context, metadata));
  exported.cluster_id = metadata.cluster.id;
  exported.taken_at = wall_clock_now();

  const std::string file = args[metadata_flags::file];
  REGENT_ASSIGN(text, encode_export(exported));
  // Passwords can be guessed against stored credentials, so the file is then for its owner alone.
  if (!metadata.credentials.empty()) ::umask(S_IRWXG | S_IRWXO);
  REGENT_TRY(save_file(file, text));
  if (context.json()) context.print_json(transfer_document(exported, metadata));
  context.print("Exported {} from {} to {}.", outline_cluster(metadata), exported.source,
                printable(file));
  if (exported.final) {
    context.note("To move the cluster, import this before any broker starts again.");
  } else {
    context.note(
        "This is a backup, which may lack later changes. Restoring it elects every leader anew.");
  }
  return ExitCode::ok;
}

}  // namespace regent
