#include <algorithm>

#include "admin/transfer/offline_store.h"
#include "admin/transfer/outdated.h"
#include "cli/metadata/metadata.h"
#include "cluster/base/json.h"
#include "cluster/controller/stored_metadata.h"
#include "cluster/sys/user_files.h"

namespace regent {
namespace {

Result<MetadataExport> read_export(const std::string& path) {
  REGENT_ASSIGN(text, read_saved_text(path));
  Result<MetadataExport> exported = decode_export(text);
  if (exported) return exported;
  return fail(exported.error().code, "{} {}", saved_file_name(path), exported.error().message);
}

struct Staleness {
  std::optional<std::string> reason;  ///< None if the export is the cluster as it stopped.
  std::vector<std::string> doomed_folders;
};

Result<Staleness> judge_staleness(const Context& context, const MetadataExport& exported,
                                  const std::vector<BrokerConfig>& configs) {
  Staleness staleness;
  std::vector<std::string> deleted;
  if (context.has(metadata_flags::outdated)) staleness.reason = "--outdated says so";
  if (!exported.final) staleness.reason = "it was taken from " + printable(exported.source);
  for (const BrokerConfig& config : configs) {
    REGENT_ASSIGN(check, ask_offline(CheckDisks{config.id, config.log_dirs, exported.contents}));
    if (check.ran_since && !staleness.reason) {
      staleness.reason = fmt::format("broker {} has run since it was taken", config.id);
    }
    std::ranges::move(check.doomed_folders, std::back_inserter(staleness.doomed_folders));
    std::ranges::move(check.deleted_folders, std::back_inserter(deleted));
  }
  if (staleness.reason) std::ranges::move(deleted, std::back_inserter(staleness.doomed_folders));
  return staleness;
}

void explain_restore(Context& context, const MetadataExport& exported, const Staleness& staleness) {
  context.note(
      "The export of {} may be out of date: {}.\n"
      "  Changes made since are undone. A broker sets aside its copy of any partition that the\n"
      "  export does not give it, such as one created or moved since; --dry-run on each machine\n"
      "  lists them.\n"
      "  Every partition stays offline until all its replicas are back, then elects the best log.",
      format_local_time(exported.taken_at), *staleness.reason);
  if (staleness.doomed_folders.empty()) return;
  context.note("On this machine that is the following.");
  for (const std::string& folder : staleness.doomed_folders)
    context.note("  {}", printable(folder));
}

Status check_target(const Context& context, const BrokerConfig& target) {
  const Result<bool> empty = ask_offline(FillStore{
      .store = StoreLocation::of(target), .timeout = store_timeout(context), .dry_run = true});
  if (empty) return {};
  const Error& error = empty.error();
  if (error.code == ErrorCode::in_use)
    return fail(ErrorCode::unsafe, "{}; stop every broker first", error.message);
  if (error.code != ErrorCode::already_exists) return error;
  return fail(ErrorCode::unsafe,
              "{}, and import fills only an empty store. Name a new one in the "
              "broker's file, or move this one away",
              error.message);
}

}  // namespace

Result<ExitCode> run_metadata_import(Context& context) {
  REGENT_ASSIGN(configs, named_broker_configs(context));
  if (configs.empty()) {
    return usage_error("--config is required: a server.properties that names the new store");
  }
  REGENT_ASSIGN(exported, read_export(context.args()[metadata_flags::file]));
  REGENT_ASSIGN(stored, decode_metadata(exported.contents));
  const Metadata& metadata = stored.metadata;
  if (metadata.cluster.id.empty())
    return fail(ErrorCode::invalid_input, "the export holds no metadata");
  REGENT_TRY(check_expected_cluster(context, metadata));
  const BrokerConfig& target = configs.front();
  REGENT_ASSIGN(staleness, judge_staleness(context, exported, configs));
  for (const BrokerConfig& config : configs) {
    const bool holds_store =
        &config == &target ||
        std::ranges::count(config.quorum_voters, config.id, &VoterAddress::broker) > 0;
    if (holds_store) REGENT_TRY(check_target(context, config));
  }
  REGENT_ASSIGN(running, find_running_broker(metadata, target));
  if (running) {
    return fail(ErrorCode::unsafe, "broker {} of that cluster is running; stop every broker first",
                *running);
  }

  const bool outdated = staleness.reason.has_value();
  Json document = transfer_document(exported, metadata);
  document["outdated"] = outdated;
  document["deletes"] = staleness.doomed_folders;
  if (outdated) {
    explain_restore(context, exported, staleness);
    REGENT_TRY(context.confirm("This restores metadata that may be out of date.", document));
    REGENT_ASSIGN(restored, as_outdated(std::move(exported), wall_clock_now()));
    exported = std::move(restored);
  } else if (!staleness.doomed_folders.empty()) {
    context.note(
        "The export does not list these partitions, so their brokers will delete them or set them "
        "aside:");
    for (const std::string& folder : staleness.doomed_folders)
      context.note("  {}", printable(folder));
    REGENT_TRY(context.confirm(
        "That is right if they were deleted or moved away. If they are newer than the export, add "
        "--outdated.",
        document));
  }
  REGENT_TRY(retire_earlier_stores(exported, wall_clock_now()));
  if (!context.dry_run()) {
    REGENT_TRY(ask_offline(FillStore{StoreLocation::of(target), exported.controller_epoch,
                                     exported.contents, store_timeout(context)}));
  }

  if (context.json()) context.print_json(document);
  context.print("{} {} into {}.", context.dry_run() ? "Would import" : "Imported",
                outline_cluster(metadata), StoreLocation::of(target).describe());
  if (context.dry_run()) return ExitCode::ok;
  context.note("Name this store in every broker's file, then start them.{}",
               target.quorum_voters.empty()
                   ? ""
                   : " The quorum is founded once every voter runs, none with an older journal.");
  return ExitCode::ok;
}

}  // namespace regent
