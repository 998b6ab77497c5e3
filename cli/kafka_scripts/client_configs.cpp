// The users, clients and ips of kafka-configs.sh: SCRAM credentials and quotas.

#include <algorithm>

#include "cli/access/common.h"
#include "cli/configs/configs.h"
#include "cli/kafka_scripts/scripts.h"
#include "cluster/security/scram_credentials.h"

namespace regent {
namespace {

struct ScriptEntityPart {
  std::string type;       ///< "users", "clients" or "ips".
  bool is_given = false;  ///< Without a name or the default, it stands for all of its type.
  std::optional<std::string> name;
};

/// In the order in which Kafka's script lists them, since its last line names the first.
using ScriptEntity = std::vector<ScriptEntityPart>;

/// The script pairs the Nth --entity-type with the Nth --entity-name or --entity-default.
Result<ScriptEntity> entity_of_long_flags(const Arguments& args) {
  using namespace config_flags;
  ScriptEntity parts;
  for (const std::string& type : args[entity_type]) parts.push_back({plural_entity_type(type)});
  const std::vector<std::string> names = args[entity_name];
  auto name = names.begin();
  auto part = parts.begin();
  for (const FlagSpec& flag : args.order()) {
    if (flag != entity_name && flag != entity_default) continue;
    if (part == parts.end()) return usage_error("there are more entity names than entity types");
    if (flag == entity_name) part->name = *name++;
    (part++)->is_given = true;
  }
  return parts;
}

Result<ScriptEntity> script_entity(const Arguments& args) {
  using namespace access_flags;
  REGENT_ASSIGN(parts, entity_of_long_flags(args));
  for (const FlagSpec& flag : client_entity_flags()) {
    REGENT_TRY(args.excludes(flag, {config_flags::entity_type}));
  }
  if (args.has(client)) parts.push_back({"clients", true, args[client]});
  if (args.has(user)) parts.push_back({"users", true, args[user]});
  if (args.has(ip)) parts.push_back({"ips", true, args[ip]});
  if (args.has(client_defaults)) parts.push_back({"clients", true});
  if (args.has(user_defaults)) parts.push_back({"users", true});
  if (args.has(ip_defaults)) parts.push_back({"ips", true});
  std::vector<std::string> types = texts_of(parts, [](auto& it) { return it.type; });
  std::ranges::sort(types);
  const bool has_other = args.has(flags::topic) || args.has(config_flags::broker) ||
                         args.has(config_flags::broker_defaults);
  if (has_other || (types.size() > 1 && types != std::vector<std::string>{"clients", "users"})) {
    return usage_error("only users and clients may be given together, and each only once");
  }
  return std::move(parts);
}

/// Leaves out the parts that stand for all of their type.
QuotaEntity as_quota_entity(const ScriptEntity& parts) {
  QuotaEntity entity;
  for (const ScriptEntityPart& part : parts) {
    if (!part.is_given) continue;
    const bool is_user = part.type == "users";
    const bool is_ip = part.type == "ips";
    (is_user ? entity.user : is_ip ? entity.ip : entity.client_id) = part.name;
    (is_user ? entity.default_user
     : is_ip ? entity.default_ip
             : entity.default_client_id) = !part.name;
  }
  return entity;
}

Result<ExitCode> describe_client_configs(Context& context, const ScriptEntity& parts) {
  const auto has_type = [&](std::string_view type) {
    return std::ranges::count(parts, type, &ScriptEntityPart::type) > 0;
  };
  const QuotaEntity wanted = as_quota_entity(parts);
  REGENT_ASSIGN(backend, context.backend());
  REGENT_ASSIGN(list, backend->ask(ListQuotas{}));
  std::erase_if(list.quotas, [&](const Quota& quota) {
    const QuotaEntity& entity = quota.entity;
    return entity.has_user() != has_type("users") ||
           entity.has_client_id() != has_type("clients") || !has_parts_of(entity, wanted);
  });
  context.write(kafka_quota_lines(list.quotas));
  if (has_type("users") && !has_type("clients") && !wanted.default_user) {
    REGENT_ASSIGN(users, backend->ask(ListUsers{wanted.user}));
    context.write(kafka_user_lines(users.credentials));
  }
  return ExitCode::ok;
}

/// Reads "iterations=8192,password=secret". No error quotes it.
Result<SaltedCredential> script_credential(CredentialInfo info, std::string_view text) {
  constexpr std::string_view iterations_key = "iterations=";
  constexpr std::string_view password_key = "password=";
  const Error malformed = usage_error("write {0}=[password=...] or {0}=[iterations=N,password=...]",
                                      scram_name(info.mechanism));
  if (text.starts_with(iterations_key)) {
    const std::size_t comma = text.find(',');
    const auto count = parse_integer(text.substr(0, comma).substr(iterations_key.size()));
    if (!count || *count != static_cast<std::int32_t>(*count)) return malformed;
    if (*count != -1) info.iterations = static_cast<std::int32_t>(*count);
    text.remove_prefix(comma + 1);
  }
  if (!text.starts_with(password_key)) return malformed;
  return salt_password(info, text.substr(password_key.size()));
}

Status alter_script_credentials(Context& context, const std::string& user,
                                const RequestedConfigs& edit) {
  AlterUsers request{.dry_run = context.dry_run()};
  for (const auto& [key, value] : edit.set) {
    REGENT_ASSIGN(credential, script_credential({user, *scram_mechanism_named(key)}, value));
    request.set.push_back(std::move(credential));
  }
  for (const std::string& key : edit.remove) {
    request.remove.push_back({user, *scram_mechanism_named(key)});
  }
  REGENT_TRY(agree_to_access_price(context, request));
  REGENT_ASSIGN(backend, context.backend());
  REGENT_TRY(backend->ask(request));
  return {};
}

Status alter_script_quotas(Context& context, const QuotaEntity& entity,
                           const RequestedConfigs& edit) {
  QuotaChange change{.entity = entity, .remove = edit.remove};
  // The keys are checked first: under a misspelt mechanism, the value is a password.
  for (const auto& entry : edit.set) change.set[entry.first] = 1;
  REGENT_TRY(check_quota_change(change));
  for (const auto& [key, text] : edit.set) {
    REGENT_ASSIGN(value, parse_quota_value(key, text));
    change.set[key] = value;
  }
  REGENT_ASSIGN(backend, context.backend());
  REGENT_ASSIGN(held, backend->ask(ListQuotas{entity}));
  for (const std::string& key : change.remove) {
    if (!held.quotas.empty() && held.quotas.front().values.contains(key)) continue;
    return fail(ErrorCode::invalid_config, "Invalid config(s): {}", key);
  }
  REGENT_TRY(backend->ask(AlterQuotas{{change}, context.dry_run()}));
  return {};
}

Result<ExitCode> alter_client_configs(Context& context, const ScriptEntity& parts) {
  if (!std::ranges::all_of(parts, &ScriptEntityPart::is_given)) {
    return usage_error("--alter needs an entity name, or the default, for every entity type");
  }
  const Result<RequestedConfigs> edit = requested_configs(context.args());
  if (!edit && edit.error().code == ErrorCode::invalid_config) {
    // That error quotes the text, which here may hold a password.
    return usage_error("--add-config takes KEY=VALUE,... and a credential as KEY=[password=...]");
  }
  REGENT_TRY(edit);
  std::vector<std::string> keys = edit->remove;
  for (const auto& entry : edit->set) keys.push_back(entry.first);
  const auto credentials = std::ranges::count_if(
      keys, [](const std::string& key) { return scram_mechanism_named(key).has_value(); });
  const QuotaEntity entity = as_quota_entity(parts);
  if (credentials == 0) {
    REGENT_TRY(alter_script_quotas(context, entity, *edit));
  } else if (!entity.user || parts.size() > 1) {
    return usage_error("only a user that is named, and alone, has SCRAM credentials");
  } else if (credentials < std::ssize(keys)) {
    return usage_error("SCRAM credentials cannot be changed together with other keys");
  } else {
    REGENT_TRY(alter_script_credentials(context, *entity.user, *edit));
  }
  const ScriptEntityPart& first = parts.front();
  const std::string_view verb = context.dry_run() ? "Would update" : "Completed updating";
  if (first.name) {
    context.print("{} config for {} {}.", verb, first.type.substr(0, first.type.size() - 1),
                  printable(*first.name));
  } else {
    context.print("{} default config for {} in the cluster.", verb, first.type);
  }
  return ExitCode::ok;
}

}  // namespace

FlagList client_entity_flags() {
  using namespace access_flags;
  return {user, user_defaults, client, client_defaults, ip, ip_defaults};
}

bool names_client_entity(const Arguments& args) {
  const auto is_given = [&](const FlagSpec& flag) { return args.has(flag); };
  return std::ranges::any_of(client_entity_flags(), is_given) ||
         std::ranges::any_of(args[config_flags::entity_type], [](const std::string& given) {
           const std::string type = plural_entity_type(given);
           return type == "users" || type == "clients" || type == "ips";
         });
}

Result<ExitCode> run_kafka_client_configs(Context& context) {
  if (context.json()) return usage_error("for JSON, use regent users or regent quotas");
  REGENT_ASSIGN(action, config_action(context.args()));
  REGENT_ASSIGN(parts, script_entity(context.args()));
  return action == config_flags::alter ? alter_client_configs(context, parts)
                                       : describe_client_configs(context, parts);
}

}  // namespace regent
