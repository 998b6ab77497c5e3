#include "cli/configs/entity.h"

namespace regent {
namespace {

Result<ExitCode> run_configs(Context& context) {
  const Arguments& args = context.args();
  REGENT_ASSIGN(action, args.exactly_one_of({"--describe", "--alter"}));
  REGENT_TRY(args.excludes("--describe", {"--add-config", "--add-config-file", "--delete-config"}));
  REGENT_TRY(args.excludes("--alter", {"--all", "--snapshot"}));
  REGENT_TRY(args.at_most_one_of({"--add-config", "--add-config-file"}));
  REGENT_ASSIGN(entity, config_entity(args));
  return action == "--alter" ? alter_entity_configs(context, entity)
                             : describe_entity_configs(context, entity);
}

}  // namespace

Command configs_command() {
  using enum FlagType;
  return {
      .name = "configs",
      .summary = "Show and change the settings of topics, brokers and the cluster",
      .description =
          "A change takes effect without a restart, and can be made for a broker that is down.\n"
          "A min.insync.replicas above a topic's replication factor or present ISR needs --force.\n"
          "A change that would delete records shows them first, and needs --yes.",
      .common = {.cluster = true, .snapshot = true, .dry_run = true, .yes = true},
      .flags = {{"--describe", toggle, "", "Show the overrides"},
                {"--all", toggle, "", "With --describe: every value, and where it comes from"},
                {"--alter", toggle, "", "Set and delete overrides"},
                {"--topic", text, "NAME", "Of this topic"},
                {"--broker", broker, "N", "Of this broker"},
                {"--broker-defaults", toggle, "", "Of the whole cluster"},
                {"--entity-type", text, "topics|brokers", "Kafka's longer way to say whose"},
                {"--entity-name", text, "NAME", "A topic or broker id; without it, all of them"},
                {"--entity-default", toggle, "", "With --entity-type brokers: the whole cluster"},
                {"--add-config", text, "K=V,K=[V,V]", "Overrides to set", Occurs::repeatable},
                {"--add-config-file", text, "FILE", "Overrides to set, from a .properties file"},
                {"--delete-config", text, "KEY,KEY", "Overrides to delete", Occurs::repeatable},
                {"--force", toggle, "", "Make a change that stops writes or cannot be honoured"},
                {"--bootstrap-controller", text, "HOST:PORT,...",
                 "The same as --bootstrap-server"}},
      .examples = {"regent configs --describe --topic orders --all",
                   "regent configs --alter --topic orders --add-config min.insync.replicas=2",
                   "regent configs --alter --broker-defaults --delete-config num.partitions"},
      .twins = {{.name = "kafka-configs.sh", .error_prefix = ""}},
      .run = run_configs};
}

}  // namespace regent
