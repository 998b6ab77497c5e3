#include "cli/metadata/actions.h"

namespace regent {
namespace {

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
