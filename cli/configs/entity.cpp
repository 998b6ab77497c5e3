#include "cli/configs/entity.h"

#include "cli/framework/units.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

Result<ConfigScope> scope_of_entity_type(const std::string& given) {
  std::string type = lower_case(trim(given));
  if (!type.ends_with('s')) type += 's';
  if (type == "topics") return ConfigScope::topic;
  if (type == "brokers") return ConfigScope::broker;
  for (const char* kafkas :
       {"clients", "users", "ips", "groups", "broker-loggers", "client-metrics"}) {
    if (type != kafkas) continue;
    return fail(ErrorCode::unsupported, "only topics and brokers have configs here, not {}", type);
  }
  return fail(ErrorCode::invalid_usage, "--entity-type: '{}' is not one of topics, brokers",
              printable(given));
}

}  // namespace

Result<ConfigEntity> config_entity(const Arguments& args) {
  REGENT_ASSIGN(style,
                args.exactly_one_of({"--topic", "--broker", "--broker-defaults", "--entity-type"}));
  REGENT_TRY(args.needs("--entity-name", {"--entity-type"}));
  REGENT_TRY(args.needs("--entity-default", {"--entity-type"}));
  REGENT_TRY(args.at_most_one_of({"--entity-name", "--entity-default"}));
  if (style == "--topic") return ConfigEntity{ConfigScope::topic, args.text("--topic")};
  if (style == "--broker-defaults") return ConfigEntity{ConfigScope::cluster, ""};

  REGENT_ASSIGN(scope, scope_of_entity_type(args.text("--entity-type").value_or("brokers")));
  if (args.has("--entity-default")) {
    if (scope == ConfigScope::broker) return ConfigEntity{ConfigScope::cluster, ""};
    return fail(ErrorCode::invalid_usage,
                "topics take their defaults from the brokers: use --broker-defaults");
  }
  const auto name = args.text(style == "--broker" ? "--broker" : "--entity-name");
  if (scope == ConfigScope::topic || !name) return ConfigEntity{scope, name};
  REGENT_ASSIGN(broker, parse_broker_id(*name));
  return ConfigEntity{scope, std::to_string(raw(broker))};
}

}  // namespace regent
