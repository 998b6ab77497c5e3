// regent quotas

#include <algorithm>

#include "cli/access/access.h"
#include "cli/access/common.h"
#include "cluster/base/json.h"
#include "cluster/model/ip_address.h"

namespace regent {
namespace {

constexpr RepeatedFlag quota_flag{
    "--quota", "KEY=LIMIT,...", "The quotas to set; with --remove, only their keys (default all)"};

Result<QuotaEntity> quota_entity_of_flags(const Arguments& args) {
  using namespace access_flags;
  REGENT_TRY(args.at_most_one_of({user, user_defaults, ip, ip_defaults}));
  REGENT_TRY(args.at_most_one_of({client, client_defaults, ip, ip_defaults}));
  return QuotaEntity{args[user], args.has(user_defaults), args[client], args.has(client_defaults),
                     args[ip],   args.has(ip_defaults)};
}

std::string quota_entity_flags(const QuotaEntity& entity) {
  std::string words;
  const auto add_part = [&](const FlagSpec& flag, const std::optional<std::string>& name) {
    words += name ? fmt::format(" {} {}", flag.name, shell_word(printable(*name)))
                  : fmt::format(" {}-defaults", flag.name);
  };
  if (entity.has_user()) add_part(access_flags::user, entity.user);
  if (entity.has_client_id()) add_part(access_flags::client, entity.client_id);
  if (entity.has_ip()) add_part(access_flags::ip, entity.ip);
  return words;
}

std::string format_limit(std::string_view key, std::optional<double> limit) {
  if (!limit) return "none";
  constexpr double most_formatted = 1e18;
  if ((key == producer_rate_key || key == consumer_rate_key) && *limit < most_formatted) {
    return format_rate(static_cast<std::int64_t>(*limit));
  }
  return fmt::format("{}{}", *limit, key == request_percentage_key ? "%" : "/s");
}

std::optional<double> limit_in(const QuotaValues& values, const std::string& key) {
  const auto found = values.find(key);
  return found == values.end() ? std::nullopt : std::optional(found->second);
}

Result<ExitCode> list_quotas(Context& context, const QuotaEntity& wanted,
                             std::vector<Quota> quotas) {
  const bool has_none = quotas.empty();
  std::erase_if(quotas, [&](const Quota& quota) { return !has_parts_of(quota.entity, wanted); });
  Rows rows{{"FOR", "QUOTA", "LIMIT ON EACH BROKER"}};
  for (const Quota& quota : quotas) {
    for (const auto& [key, limit] : quota.values) {
      rows.push_back({describe_entity(quota.entity), key, format_limit(key, limit)});
    }
  }
  if (quotas.empty()) {
    context.note("{}", has_none ? "The cluster has no quotas."
                                : "No quota names that; --check also finds the defaults.");
  } else {
    context.write(context.screen() ? format_table(rows) : kafka_quota_lines(quotas));
  }
  return context.succeed({{"action", "list"}, {"quotas", as_json(quotas)}});
}

std::optional<AppliedQuota> quota_of_client(const QuotaMap& quotas, const QuotaEntity& client,
                                            const std::string& key) {
  // Without --client, it stands for any client id that no quota names.
  if (client.user) return quota_for(quotas, key, *client.user, client.client_id.value_or("\x01"));
  std::optional<AppliedQuota> applied;
  for (const auto& [entity, values] : quotas) {
    const bool named = entity.ip && canonical_host(*entity.ip) == canonical_host(*client.ip);
    if ((named || (entity.default_ip && !applied)) && values.contains(key)) {
      applied = AppliedQuota{entity, values.at(key)};
    }
  }
  return applied;
}

std::string_view quota_sharers(const QuotaEntity& entity) {
  if (entity.has_ip()) return "this address";
  if (!entity.has_user()) return "all users with this client id";
  return entity.has_client_id() ? "this user with this client id" : "all clients of this user";
}

Result<ExitCode> check_quotas(Context& context, const QuotaEntity& client, const QuotaMap& quotas) {
  Rows rows{{"QUOTA", "LIMIT ON EACH BROKER", "SET FOR", "SHARED BY"}};
  Json applied = Json::object();
  for (const std::string& key : quota_keys_of(client)) {
    const std::optional<AppliedQuota> quota = quota_of_client(quotas, client, key);
    if (!quota) {
      rows.push_back({key, "none", "-", "-"});
      applied[key] = nullptr;
      continue;
    }
    rows.push_back({key, format_limit(key, quota->limit), describe_entity(quota->entity),
                    std::string(quota_sharers(quota->entity))});
    applied[key] = {{"limit", quota->limit}, {"entity", as_json(quota->entity)}};
  }
  context.write(format_table(rows));
  const auto names_a_client = [&](const auto& entry) {
    return entry.first.client_id && (!entry.first.user || entry.first.user == client.user);
  };
  if (client.user && !client.client_id && std::ranges::any_of(quotas, names_a_client)) {
    context.note("Some client ids have quotas of their own; --client checks one.");
  }
  return context.succeed({{"action", "check"}, {"applied", applied}});
}

Result<QuotaChange> quota_change_of_flags(const Arguments& args, const QuotaEntity& entity,
                                          const QuotaValues& held) {
  QuotaChange change{entity};
  for (const std::string& list : args[quota_flag]) {
    for (const std::string_view item : split(list, ',')) {
      const std::size_t equals = item.find('=');
      const std::string key(trim(item.substr(0, equals)));
      if (args.has(access_flags::add) == (equals == std::string_view::npos)) {
        return usage_error("--quota: '{}' should be {}", printable(item),
                           args.has(access_flags::add) ? "KEY=LIMIT, as in producer_byte_rate=10MB"
                                                       : "a key alone");
      }
      if (equals == std::string_view::npos) {
        change.remove.push_back(key);
        continue;
      }
      REGENT_ASSIGN(limit, parse_quota_value(key, item.substr(equals + 1)));
      if (!change.set.emplace(key, limit).second) {
        return usage_error("--quota gives {} twice", printable(key));
      }
    }
  }
  if (!args.has(quota_flag)) change.remove = texts_of(held, [](auto& it) { return it.first; });
  REGENT_TRY(check_quota_change(change));
  return change;
}

/// Prints each limit that changes, and gives the commands that put the old ones back.
std::vector<std::string> print_quota_change(Context& context, const QuotaEntity& entity,
                                            const QuotaValues& before, const QuotaValues& after) {
  if (before == after) {
    context.print("Nothing to change for {}.", describe_entity(entity));
    return {};
  }
  context.print("{} the quotas of {}:", context.dry_run() ? "Would change" : "Changed",
                describe_entity(entity));
  std::vector<std::string> old_limits;
  std::vector<std::string> new_keys;
  for (const std::string& key : quota_keys_of(entity)) {
    const std::optional<double> was = limit_in(before, key);
    const std::optional<double> now = limit_in(after, key);
    if (was == now) continue;
    context.print("  {}: {} -> {}", key, format_limit(key, was), format_limit(key, now));
    was ? old_limits.push_back(fmt::format("{}={}", key, *was)) : new_keys.push_back(key);
  }
  std::vector<std::string> commands;
  for (const auto* items : {&old_limits, &new_keys}) {
    if (items->empty()) continue;
    commands.push_back(
        fmt::format("regent quotas {}{} --quota {} {}", items == &old_limits ? "--add" : "--remove",
                    quota_entity_flags(entity), join(*items, ","), context.connection_flags()));
  }
  return commands;
}

Result<ExitCode> change_quotas(Context& context, Backend& backend, const QuotaEntity& entity,
                               const QuotaValues& before) {
  REGENT_ASSIGN(change, quota_change_of_flags(context.args(), entity, before));
  REGENT_TRY(backend.ask(AlterQuotas{{change}, context.dry_run()}));
  const QuotaValues after = values_after(before, change);
  const std::vector<std::string> restore = print_quota_change(context, entity, before, after);
  if (context.dry_run()) {
    context.note("Dry run: nothing was changed.");
  } else if (!restore.empty()) {
    context.note("To undo this: {}", join(restore, " && "));
  }
  return context.succeed({{"action", context.has(access_flags::add) ? "add" : "remove"},
                          {"dry_run", context.dry_run()},
                          {"entity", as_json(entity)},
                          {"before", as_json(before)},
                          {"after", as_json(after)},
                          {"restore", restore}});
}

Result<ExitCode> run_quotas(Context& context) {
  using namespace access_flags;
  const Arguments& args = context.args();
  REGENT_ASSIGN(action, args.exactly_one_of({list, add, access_flags::remove, check}));
  REGENT_TRY(args.needs(add, {quota_flag}));
  REGENT_TRY(args.excludes(list, {quota_flag}));
  REGENT_TRY(args.excludes(check, {quota_flag, user_defaults, client_defaults, ip_defaults}));
  REGENT_ASSIGN(entity, quota_entity_of_flags(args));
  if (action == check && !entity.user && !entity.ip) {
    return usage_error("--check needs --user or --ip; a client without a login is ANONYMOUS");
  }
  if (action != list && entity == QuotaEntity()) {
    return usage_error("say whose quota it is: --user, --client, --ip, or one of their defaults");
  }

  REGENT_ASSIGN(backend, context.backend());
  REGENT_ASSIGN(all, backend->ask(ListQuotas{}));
  if (action == list) return list_quotas(context, entity, std::move(all.quotas));
  QuotaMap quotas = as_quota_map(all.quotas);
  if (!quotas.contains(entity)) REGENT_TRY(check_user_flag(args));
  if (action == check) return check_quotas(context, entity, quotas);
  return change_quotas(context, *backend, entity, quotas[entity]);
}

}  // namespace

Command quotas_command() {
  using namespace access_flags;
  return {
      .name = "quotas",
      .summary = "List and change clients' quotas, and check which one applies",
      .description =
          "A user or client id can have producer_byte_rate, consumer_byte_rate,\n"
          "request_percentage and controller_mutation_rate, and an address\n"
          "connection_creation_rate. Each limit holds on each broker by itself.",
      .common = {.cluster = true, .dry_run = true},
      .flags = list_of(list.with_help("List the quotas that name the entity, or all"),
                       add.with_help("Set quotas"), access_flags::remove.with_help("Remove quotas"),
                       check.with_help("Say which quotas apply to a client"), user, user_defaults,
                       client, client_defaults, ip, ip_defaults, quota_flag),
      .examples = {"regent quotas --add --user billing --quota producer_byte_rate=10MB",
                   "regent quotas --check --user billing --client nightly-export",
                   "regent quotas --remove --user billing"},
      .run = run_quotas};
}

}  // namespace regent
