#include <algorithm>

#include "cli/configs/configs.h"
#include "cli/framework/checks.h"
#include "cluster/base/json.h"
#include "cluster/config/config_keys.h"
#include "cluster/config/files/properties.h"
#include "cluster/config/units.h"
#include "cluster/sys/user_files.h"

namespace regent {
namespace {

/// The pieces between the commas that are outside brackets.
Result<std::vector<std::string_view>> split_config_list(std::string_view text) {
  std::vector<std::string_view> pieces;
  std::size_t start = 0;
  for (std::size_t at = 0; at <= text.size(); ++at) {
    if (at < text.size() && text[at] == '[') at = text.find(']', at);
    if (at == std::string_view::npos) {
      return fail(ErrorCode::invalid_config, "--add-config '{}' has a [ without a ]",
                  printable(text));
    }
    if (at < text.size() && text[at] != ',') continue;
    const std::string_view piece = trim(text.substr(start, at - start));
    if (!piece.empty()) pieces.push_back(piece);
    start = at + 1;
  }
  return pieces;
}

Result<AlterConfigs> requested_config_change(Context& context, const ConfigsDialect& dialect,
                                             const ConfigEntity& entity) {
  const Arguments& args = context.args();
  REGENT_ASSIGN(edit, requested_configs(args));
  for (auto& [key, value] : edit.set) {
    REGENT_ASSIGN(plain, in_keys_own_unit(key, value));
    value = plain;
  }
  return AlterConfigs{.scope = entity.scope,
                      .name = *entity.name,
                      .set = std::move(edit.set),
                      .remove = std::move(edit.remove),
                      .force = dialect.forces(args),
                      .dry_run = context.dry_run()};
}

/// Deleting a key that is not set succeeds, so that a script can run twice; a misspelt one fails,
/// or the override that was meant would stay.
Status check_config_removals(Context& context, const AlterConfigs& request, const ConfigMap& before,
                             const std::vector<ConfigEntry>& all) {
  const bool for_topic = request.scope == ConfigScope::topic;
  for (const std::string& key : request.remove) {
    if (before.contains(key)) continue;
    const ConfigKey* known = for_topic ? find_topic_key(key) : find_broker_key(key);
    const bool listed = std::ranges::count(all, key, &ConfigEntry::key) > 0;
    if (known != nullptr ? for_topic || known->name == key : listed) {
      context.note("{} is not overridden here, so there is nothing to delete.", key);
      continue;
    }
    const auto meant = known != nullptr ? known->name : likely_key(key, for_topic);
    return fail(ErrorCode::invalid_config, "Invalid config(s): {}{}", printable(key),
                meant ? fmt::format("; did you mean {}?", *meant) : "");
  }
  return {};
}

void print_config_change(Context& context, const AlterConfigs& request, const ConfigMap& before) {
  const std::string what =
      request.scope == ConfigScope::cluster
          ? "default config for brokers in the cluster"
          : fmt::format("config for {} {}", name_of(request.scope), request.name);
  context.print("{} {}.", request.dry_run ? "Would update" : "Completed updating", what);
  if (!request.dry_run) return;
  const auto was = [&](const std::string& key) {
    return before.contains(key) ? printable(before.at(key)) : "(not set)";
  };
  for (const auto& [key, value] : request.set) {
    context.print("  {}: {} -> {}", printable(key), was(key), printable(value));
  }
  for (const std::string& key : request.remove) {
    context.print("  {}: {} -> (not set)", printable(key), was(key));
  }
  context.note("Dry run: nothing was changed.");
}

/// The command that undoes the request, if it changes anything that can be put back.
std::optional<std::string> restoring_command(const Context& context, const AlterConfigs& request,
                                             const std::vector<ConfigEntry>& overrides) {
  std::vector<std::string> set;
  std::vector<std::string> removed;
  for (const ConfigEntry& entry : overrides) {
    const auto now = request.set.find(entry.key);
    const bool changed = now != request.set.end()
                             ? now->second != entry.value
                             : std::ranges::count(request.remove, entry.key) > 0;
    if (!changed || !entry.value) continue;
    const bool is_list = entry.value->find(',') != std::string::npos;
    set.push_back(entry.key + "=" + (is_list ? "[" + *entry.value + "]" : *entry.value));
  }
  for (const auto& [key, value] : request.set) {
    if (std::ranges::count(overrides, key, &ConfigEntry::key) == 0) removed.push_back(key);
  }
  if (set.empty() && removed.empty()) return std::nullopt;
  const auto flag = [](std::string_view name, const std::string& value) {
    return value.empty() ? "" : fmt::format(" {} {}", name, shell_word(printable(value)));
  };
  return fmt::format("regent configs --alter{}{}{} {}",
                     request.scope == ConfigScope::cluster
                         ? " --broker-defaults"
                         : flag(fmt::format("--{}", name_of(request.scope)), request.name),
                     flag("--add-config", join(set, ",")),
                     flag("--delete-config", join(removed, ",")), context.connection_flags());
}

Result<Price> agree_to_config_price(Context& context, const AlterConfigs& request) {
  if (!may_have_stakes(request)) return Price();
  SnapshotRequest wanted{.statuses = true};
  if (request.scope == ConfigScope::topic) wanted.topic = request.name;
  const Result<Snapshot> snapshot = context.snapshot(wanted);
  if (snapshot) return agree_to_price(context, *snapshot, {request});
  REGENT_TRY(context.guard(snapshot.error()));
  return Price();
}

Error asking_for_force(const Error& error) {
  if (error.code != ErrorCode::unsafe) return error;
  return fail(ErrorCode::unsafe, "{} Nothing was changed; add --force to go ahead.", error.message);
}

}  // namespace

Status parse_config_list(std::string_view text, ConfigMap& configs) {
  REGENT_ASSIGN(pieces, split_config_list(text));
  for (const std::string_view piece : pieces) {
    const std::size_t equals = piece.find('=');
    if (equals == 0 || equals == std::string_view::npos) {
      return fail(
          ErrorCode::invalid_config,
          "--add-config: '{}' is not KEY=VALUE; a value with commas goes in brackets, as in "
          "cleanup.policy=[compact,delete]",
          printable(piece));
    }
    std::string_view value = trim(piece.substr(equals + 1));
    if (value.starts_with('[') && value.ends_with(']'))
      value = trim(value.substr(1, value.size() - 2));
    const auto [entry, added] = configs.emplace(trim(piece.substr(0, equals)), value);
    if (!added && entry->second != value) {
      return fail(ErrorCode::invalid_config, "--add-config gives {} two values",
                  printable(entry->first));
    }
  }
  return {};
}

Result<RequestedConfigs> requested_configs(const Arguments& args) {
  RequestedConfigs edit;
  for (const std::string& list : args[config_flags::add_config]) {
    REGENT_TRY(parse_config_list(list, edit.set));
  }
  if (const auto path = args[config_flags::add_config_file]) {
    REGENT_ASSIGN(text, read_saved_text(*path));
    REGENT_ASSIGN(properties, parse_properties(text, saved_file_name(*path)));
    for (const Property& property : properties) edit.set[property.key] = property.value;
  }
  for (const std::string& list : args[config_flags::delete_config]) {
    for (const std::string_view key : split(list, ',')) {
      if (!trim(key).empty()) edit.remove.emplace_back(trim(key));
    }
  }
  if (!edit.set.empty() || !edit.remove.empty()) return edit;
  return usage_error("--alter needs a key in --add-config, --add-config-file or --delete-config");
}

Result<ExitCode> alter_entity_configs(Context& context, const ConfigsDialect& dialect,
                                      const ConfigEntity& entity) {
  if (!entity.name) return usage_error("--alter needs --entity-name or --entity-default");
  REGENT_ASSIGN(request, requested_config_change(context, dialect, entity));
  REGENT_ASSIGN(backend, context.backend());
  auto entries = backend->describe_configs(request.scope, request.name);
  if (!entries && entries.error().code == ErrorCode::unknown_topic) {
    REGENT_ASSIGN(snapshot, context.snapshot({.topic = request.name}));
    REGENT_TRY(require_topic(context, snapshot, request.name));
  }
  REGENT_TRY(entries);
  const std::vector<ConfigEntry> all = *entries;
  keep_overrides_only(*entries, request.scope);
  ConfigMap before;
  for (const ConfigEntry& entry : *entries) before[entry.key] = entry.value.value_or("(hidden)");
  REGENT_TRY(check_config_removals(context, request, before, all));

  const Result<Price> price = agree_to_config_price(context, request);
  if (!price) return asking_for_force(price.error());
  const Result<Done> done = backend->ask(request);
  if (!done) return asking_for_force(done.error());
  context.warn(done->warnings);
  print_config_change(context, request, before);
  const auto restore = restoring_command(context, request, *entries);
  if (!request.dry_run && restore) {
    // After a loss of records even the stand-in says how to go back.
    const std::string line = "To restore the old values: " + *restore;
    price->is_free() ? context.explain("{}", line) : context.note("{}", line);
  }
  return context.succeed({{"action", "alter"},
                          {"dry_run", request.dry_run},
                          {"scope", as_json(request.scope)},
                          {"name", request.name},
                          {"set", as_json(request.set)},
                          {"removed", request.remove},
                          {"overrides_before", as_json(before)},
                          {"price", as_json(*price)},
                          {"restore", as_json(restore)},
                          {"warnings", done->warnings}});
}

}  // namespace regent
