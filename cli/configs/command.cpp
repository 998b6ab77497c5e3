#include "cli/configs/configs.h"
#include "cli/framework/units.h"

namespace regent {
namespace {

Result<ConfigScope> scope_of_entity_type(const std::string& given) {
  const std::string type = plural_entity_type(given);
  if (type == "topics") return ConfigScope::topic;
  if (type == "brokers") return ConfigScope::broker;
  if (type == "users" || type == "clients" || type == "ips") {
    return fail(
        ErrorCode::unsupported,
        "only topics and brokers have configs here, not {}; see regent users and regent quotas",
        type);
  }
  for (const char* only_in_kafka : {"groups", "broker-loggers", "client-metrics"}) {
    if (type != only_in_kafka) continue;
    return fail(ErrorCode::unsupported, "only topics and brokers have configs here, not {}", type);
  }
  return usage_error("--entity-type: '{}' is not one of topics, brokers", printable(given));
}

ConfigEntity entity_of(BrokerId id) { return {ConfigScope::broker, std::to_string(raw(id))}; }

Result<ConfigEntity> config_entity(const Arguments& args) {
  using namespace config_flags;
  const ConfigEntity whole_cluster{ConfigScope::cluster, ""};
  REGENT_ASSIGN(style, args.exactly_one_of({flags::topic, broker, broker_defaults, entity_type}));
  REGENT_TRY(args.needs(entity_name, {entity_type}));
  REGENT_TRY(args.needs(entity_default, {entity_type}));
  REGENT_TRY(args.at_most_one_of({entity_name, entity_default}));
  if (style == flags::topic) return ConfigEntity{ConfigScope::topic, args[flags::topic]};
  if (style == broker_defaults) return whole_cluster;
  if (const auto id = args[broker]) return entity_of(*id);

  REGENT_ASSIGN(scope, scope_of_entity_type(args[entity_type].front()));
  for (const RepeatedFlag& flag : {entity_type, entity_name}) {
    const std::vector<std::string> values = args[flag];
    if (std::set(values.begin(), values.end()).size() <= 1) continue;
    return usage_error("{} is given more than once, with different values", flag.name);
  }
  if (args.has(entity_default)) {
    if (scope == ConfigScope::broker) return whole_cluster;
    return usage_error("topics take their defaults from the brokers: use --broker-defaults");
  }
  std::optional<std::string> name;
  if (args.has(entity_name)) name = args[entity_name].front();
  if (scope == ConfigScope::topic || !name) return ConfigEntity{scope, name};
  REGENT_ASSIGN(id, parse_broker_id(*name));
  return entity_of(id);
}

}  // namespace

std::string plural_entity_type(std::string_view given) {
  const std::string type = lower_case(trim(given));
  return type.ends_with('s') ? type : type + 's';
}

Result<FlagSpec> config_action(const Arguments& args) {
  using namespace config_flags;
  REGENT_ASSIGN(action, args.exactly_one_of({describe, alter}));
  REGENT_TRY(args.excludes(describe, {add_config, add_config_file, delete_config}));
  REGENT_TRY(args.excludes(alter, {all, flags::snapshot}));
  REGENT_TRY(args.at_most_one_of({add_config, add_config_file}));
  return action;
}

Result<ExitCode> run_configs(Context& context, const ConfigsDialect& dialect) {
  REGENT_ASSIGN(action, config_action(context.args()));
  REGENT_ASSIGN(entity, config_entity(context.args()));
  return action == config_flags::alter ? alter_entity_configs(context, dialect, entity)
                                       : describe_entity_configs(context, dialect, entity);
}

Command configs_command() {
  using namespace config_flags;
  return {
      .name = "configs",
      .summary = "Show and change the settings of topics, brokers and the cluster",
      .description =
          "A change takes effect without a restart, and can be made for a broker that is down.\n"
          "A min.insync.replicas above a topic's replication factor or present ISR needs --force.\n"
          "A change that would delete records shows them first, and needs --yes.",
      .common = {.cluster = true, .snapshot = true, .dry_run = true, .yes = true},
      .flags =
          list_of(describe, all, alter, flags::topic.with_help("Of this topic", "NAME"), broker,
                  broker_defaults, entity_type, entity_name, entity_default, add_config,
                  add_config_file, delete_config,
                  flags::force.with_help("Make a change that stops writes or cannot be honoured"),
                  flags::bootstrap_controller),
      .examples = {"regent configs --describe --topic orders --all",
                   "regent configs --alter --topic orders --add-config min.insync.replicas=2",
                   "regent configs --alter --broker-defaults --delete-config num.partitions"},
      .run = [](Context& context) { return run_configs(context, {}); }};
}

}  // namespace regent
