#include "cli/framework/named_clusters.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <set>

#include "admin/login/client_file.h"
#include "cli/framework/connection.h"
#include "cli/framework/units.h"
#include "cluster/base/json.h"
#include "cluster/config/files/properties.h"
#include "cluster/sys/descriptor.h"
#include "cluster/sys/process_environment.h"
#include "cluster/sys/user_files.h"

namespace regent {
namespace {

constexpr std::int32_t contexts_file_version = 1;
constexpr std::size_t longest_context_name = 64;

Result<NamedClusters> parse_named_clusters(std::string_view text) {
  REGENT_ASSIGN(json, parse_json(text));
  std::int32_t version = 0;
  if (json.is_object()) REGENT_TRY(read_json_key(json, "version", version));
  if (version > contexts_file_version) {
    return fail(ErrorCode::newer_format, "it has version {}, and this Regent reads only {}",
                version, contexts_file_version);
  }
  if (version < 1) return fail(ErrorCode::invalid_input, "it has no \"version\"");
  REGENT_ASSIGN(all, json_as<NamedClusters>(json));
  std::set<std::string> names;
  for (const NamedCluster& each : all.contexts) {
    REGENT_TRY(check_context_name(each.name));
    if (!names.insert(each.name).second) {
      return fail(ErrorCode::invalid_input, "it has context {} twice", each.name);
    }
    // Without an id or an address, a command would take any cluster, or the one on localhost.
    if (each.cluster_id.empty() ||
        each.bootstrap_server.has_value() == each.admin_url.has_value()) {
      return fail(ErrorCode::invalid_input,
                  "context {} needs a cluster_id, and either bootstrap_server or admin_url",
                  each.name);
    }
  }
  return std::move(all);
}

bool has_address_flag(const Arguments& arguments) {
  return arguments.has(flags::bootstrap_server) || arguments.has(flags::bootstrap_controller) ||
         arguments.has(flags::admin_url);
}

/// Whether a client's file names a cluster of its own, which no context may then replace.
Result<bool> has_bootstrap_servers(const std::optional<std::string>& path) {
  if (!path) return false;
  std::error_code ignored;
  if (*path == "-" || std::filesystem::is_other(*path, ignored)) {
    return usage_error(
        "the command config is a pipe, so it is not known whether it names another cluster than "
        "the context; add --context or --bootstrap-server");
  }
  REGENT_ASSIGN(text, read_saved_text(*path));
  REGENT_ASSIGN(properties, parse_properties(text, saved_file_name(*path)));
  return std::ranges::any_of(properties, [](auto& it) { return it.key == "bootstrap.servers"; });
}

/// The name of the context that applies without --context.
Result<std::optional<std::string>> default_context_name(const Arguments& arguments) {
  const std::optional<std::string> none;
  if (has_address_flag(arguments)) return none;
  std::optional<std::string> name = environment_value("REGENT_CONTEXT");
  std::optional<std::string> file =
      arguments[arguments.has(flags::admin_config) ? flags::admin_config : flags::command_config];
  if (environment_value("REGENT_BOOTSTRAP_SERVER")) {
    if (!name) return none;
    return usage_error(
        "both $REGENT_CONTEXT and $REGENT_BOOTSTRAP_SERVER name a cluster; unset one, or add "
        "--context");
  }
  if (!name) {
    REGENT_ASSIGN(all, read_named_clusters());
    name = all.in_use;
    if (!file) file = environment_value("REGENT_COMMAND_CONFIG");
  }
  if (!name) return none;
  REGENT_ASSIGN(names_another, has_bootstrap_servers(file));
  return names_another ? none : name;
}

}  // namespace

Result<NamedCluster> NamedClusters::find(std::string_view name) const {
  const auto found = std::ranges::find(contexts, name, &NamedCluster::name);
  if (found != contexts.end()) return *found;
  const auto names = texts_of(contexts, [](auto& it) { return it.name; });
  return fail(ErrorCode::not_found, "there is no context '{}'; {}", printable(name),
              names.empty() ? "`regent contexts add` makes one"
                            : "the contexts are " + join_some(names, 20));
}

std::optional<std::string> environment_value(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || trim(value).empty()) return std::nullopt;
  return std::string(trim(value));
}

std::optional<std::string> named_clusters_path() {
  const auto config_home = environment_value("XDG_CONFIG_HOME");
  if (config_home && config_home->starts_with('/')) return *config_home + "/regent/contexts.json";
  const auto home = environment_value("HOME");
  if (home && home->starts_with('/')) return *home + "/.config/regent/contexts.json";
  return std::nullopt;
}

Result<NamedClusters> read_named_clusters() {
  const std::optional<std::string> path = named_clusters_path();
  // A HOME that cannot be entered, as under sudo, is another user's.
  std::error_code ignored;
  if (!path || !std::filesystem::exists(*path, ignored)) return NamedClusters();
  REGENT_ASSIGN(text, read_saved_text(*path));
  Result<NamedClusters> all = parse_named_clusters(text);
  if (all) return all;
  const bool newer = all.error().code == ErrorCode::newer_format;
  return fail(newer ? ErrorCode::newer_format : ErrorCode::invalid_input,
              "{} cannot be used: {}. {}, or name the cluster with --bootstrap-server",
              printable(*path), all.error().message, newer ? "Upgrade" : "Mend or remove it");
}

Result<NamedClusters> edit_named_clusters(const std::function<Status(NamedClusters&)>& edit) {
  const std::optional<std::string> path = named_clusters_path();
  if (!path) return usage_error("contexts need $XDG_CONFIG_HOME or $HOME, and neither is set");
  const std::filesystem::path folder = std::filesystem::path(*path).parent_path();
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  // The file itself is replaced, so the lock is on its folder.
  const Descriptor lock(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!lock || ::flock(lock.number(), LOCK_EX) != 0) {
    return fail(ErrorCode::io_error, "cannot write in {}: {}", printable(folder.string()),
                error ? error.message() : std::generic_category().message(errno));
  }
  REGENT_ASSIGN(all, read_named_clusters());
  REGENT_TRY(edit(all));
  all.version = contexts_file_version;
  std::ranges::sort(all.contexts, {}, &NamedCluster::name);
  REGENT_TRY(save_file(*path, dump_json(as_json(all), 2) + '\n'));
  return std::move(all);
}

Status check_context_name(std::string_view name) {
  const auto is_plain = [](unsigned char it) {
    return std::isalnum(it) != 0 || it == '.' || it == '_' || it == '-';
  };
  if (!name.empty() && name.size() <= longest_context_name && !name.starts_with('-') &&
      std::ranges::all_of(name, is_plain)) {
    return {};
  }
  return usage_error(
      "'{}' cannot name a context: use up to {} letters, digits, dots, underscores and dashes, "
      "with no dash first",
      printable(name), longest_context_name);
}

Status settle_named_cluster(Arguments& arguments) {
  if (arguments.named_cluster()) return {};
  const std::optional<std::string> given = arguments[flags::context];
  REGENT_ASSIGN(
      name, given ? Result<std::optional<std::string>>(given) : default_context_name(arguments));
  if (!name) return {};
  REGENT_ASSIGN(all, read_named_clusters());
  REGENT_ASSIGN(cluster, all.find(*name));
  // $REGENT_CLUSTER_ID keeps a script from reaching other clusters, not from reading their files.
  const auto expected = arguments.has(flags::snapshot) ? arguments[flags::expect_cluster_id]
                                                       : expected_cluster_id(arguments);
  if (expected && *expected != cluster.cluster_id) {
    return fail(ErrorCode::wrong_cluster,
                "context {} is cluster {}, but {} allows only {}; nothing was done", cluster.name,
                printable(cluster.cluster_id),
                arguments.has(flags::expect_cluster_id) ? "--expect-cluster-id"
                : environment_value("REGENT_LOCAL_DIR") ? "`regent local run`"
                                                        : "$REGENT_CLUSTER_ID",
                printable(*expected));
  }
  arguments.use(std::move(cluster));
  return {};
}

std::optional<std::string> variable_naming_a_cluster() {
  if (environment_value("REGENT_BOOTSTRAP_SERVER")) return "$REGENT_BOOTSTRAP_SERVER";
  if (environment_value("REGENT_CONTEXT")) return "$REGENT_CONTEXT";
  const Result<bool> names_one = has_bootstrap_servers(environment_value("REGENT_COMMAND_CONFIG"));
  if (names_one && *names_one) return "$REGENT_COMMAND_CONFIG";
  return std::nullopt;
}

std::optional<std::string> warning_of_overridden_context(const Arguments& arguments,
                                                         std::string_view cluster_id) {
  if (arguments.named_cluster() || has_address_flag(arguments) ||
      environment_value("REGENT_LOCAL_DIR")) {
    return std::nullopt;
  }
  const Result<NamedClusters> all = read_named_clusters();
  if (!all || !all->in_use) return std::nullopt;
  const Result<NamedCluster> in_use = all->find(*all->in_use);
  if (!in_use || in_use->cluster_id == cluster_id) return std::nullopt;
  // A --command-config that names its cluster comes before every variable but one.
  const bool by_flag = arguments.has(flags::command_config) || arguments.has(flags::admin_config);
  const std::optional<std::string> variable = variable_naming_a_cluster();
  if (!variable || (by_flag && !environment_value("REGENT_BOOTSTRAP_SERVER"))) return std::nullopt;
  return fmt::format("this is the cluster of {}, not {}, the context in use", *variable,
                     in_use->name);
}

std::optional<std::string> context_name_for(std::string_view cluster_id,
                                            const std::vector<Endpoint>& brokers) {
  const Result<NamedClusters> all = read_named_clusters();
  if (!all) return std::nullopt;
  const auto preferred = environment_value("REGENT_CONTEXT").value_or(all->in_use.value_or(""));
  std::optional<std::string> name;
  for (const NamedCluster& each : all->contexts) {
    const auto servers = parse_bootstrap_servers(each.bootstrap_server.value_or(""));
    const bool matches = each.cluster_id == cluster_id && servers &&
                         std::ranges::find_first_of(*servers, brokers) != servers->end();
    if (matches && (!name || each.name == preferred)) name = each.name;
  }
  return name;
}

Result<ClientConfig> read_context_client_file(const std::string& path) {
  ConfigEnvironment environment = process_environment();
  environment.variable = [inherited = environment.variable](const std::string& name) {
    std::optional<std::string> value = inherited(name);
    if (!value || name != "KAFKA_OPTS") return value;
    std::ranges::replace_if(*value, [](char it) { return it == '\t' || it == '\n'; }, ' ');
    std::string kept;
    for (const std::string_view word : split(*value, ' ')) {
      if (!word.starts_with("-Djava.security.auth.login.config=")) kept.append(word) += ' ';
    }
    return std::optional(std::move(kept));
  };
  REGENT_ASSIGN(text, read_saved_text(path));
  Result<ClientConfig> config = parse_client_file(text, saved_file_name(path), environment);
  if (config || config.error().message.find("$KAFKA_OPTS") == std::string::npos) return config;
  return fail(config.error().code,
              "{}. A context takes no login from that variable, as it may be another cluster's",
              config.error().message);
}

}  // namespace regent
