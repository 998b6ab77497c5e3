#include "cli/contexts/contexts.h"

#include <algorithm>
#include <filesystem>

#include "admin/login/client_file.h"
#include "cli/framework/connection.h"
#include "cli/framework/named_clusters.h"
#include "cluster/base/json.h"

namespace regent {
namespace {

constexpr Toggle no_context{"--none", "Use no context by default"};

Result<std::string> context_operand(const Context& context) {
  const std::vector<std::string>& operands = context.args().operands();
  if (operands.size() != 1) return usage_error("name one context");
  return operands.front();
}

/// The document of schemas/contexts.schema.json.
Json contexts_json(const NamedClusters& all) {
  return {{"file", as_json(named_clusters_path())},
          {"in_use", as_json(all.in_use)},
          {"contexts", as_json(all.contexts)}};
}

/// Saves the edit, and prints the result if JSON was asked for.
Status change_contexts(Context& context, const std::function<Status(NamedClusters&)>& edit) {
  if (environment_value("REGENT_LOCAL_DIR")) {
    return fail(ErrorCode::unsafe,
                "a script under `regent local run` cannot change your contexts, which would "
                "outlast it. Its commands go to the local cluster without one");
  }
  REGENT_ASSIGN(all, edit_named_clusters(edit));
  if (context.json()) context.print_json(contexts_json(all));
  return {};
}

void warn_of_overriding_variables(Context& context, const std::optional<std::string>& in_use) {
  const std::optional<std::string> variable = variable_naming_a_cluster();
  if (!in_use || !variable) return;
  if (variable == "$REGENT_CONTEXT" && environment_value("REGENT_CONTEXT") == in_use) return;
  context.warn("in this shell {} comes before {}; unset it", *variable, *in_use);
}

/// The context is used from any folder and at any time, so it keeps a whole path to a real file.
Result<std::optional<std::string>> lasting_command_config(const Arguments& args) {
  auto path = args[flags::command_config];
  if (!path) path = environment_value("REGENT_COMMAND_CONFIG");
  if (!path) return path;
  std::error_code error;
  if (*path == "-" || std::filesystem::is_other(*path, error)) {
    return usage_error("a context keeps the path of its command config, so that cannot be a pipe");
  }
  return std::optional(std::filesystem::absolute(*path, error).string());
}

/// It connects as the flags and variables say, never through another context.
Result<NamedCluster> identify_cluster(Context& context, const std::string& name) {
  const Arguments& args = context.args();
  REGENT_ASSIGN(command_config, lasting_command_config(args));
  if (command_config) REGENT_TRY(read_context_client_file(*command_config));
  REGENT_ASSIGN(options, connect_options(args));
  options.read_only = true;
  REGENT_ASSIGN(backend, connect_to_cluster(options));
  NamedCluster cluster{
      .name = name, .cluster_id = backend->identity().cluster_id, .command_config = command_config};
  if (cluster.cluster_id.empty()) {
    return fail(ErrorCode::no_controller,
                "the broker has not joined its cluster yet, so it does not know the cluster's id");
  }
  REGENT_TRY(check_sources_agree(args, options, cluster.cluster_id));
  if (options.admin_urls.empty()) {
    cluster.bootstrap_server =
        join(texts_of(options.bootstrap_servers, [](auto& it) { return to_string(it); }), ",");
  } else {
    cluster.admin_url = join(options.admin_urls, ",");
  }
  return cluster;
}

Result<ExitCode> add_context(Context& context) {
  REGENT_ASSIGN(name, context_operand(context));
  REGENT_TRY(check_context_name(name));
  REGENT_ASSIGN(cluster, identify_cluster(context, name));
  bool replaced = false;
  REGENT_TRY(change_contexts(context, [&](NamedClusters& all) -> Status {
    const Result<NamedCluster> old = all.find(name);
    if (old && old->cluster_id != cluster.cluster_id && !context.has(flags::force)) {
      return fail(ErrorCode::wrong_cluster,
                  "context {} is cluster {}, and this is {}. Choose another name, or add --force "
                  "if that cluster has been replaced",
                  name, printable(old->cluster_id), printable(cluster.cluster_id));
    }
    replaced = std::erase_if(all.contexts, [&](auto& it) { return it.name == name; }) > 0;
    all.contexts.push_back(cluster);
    return {};
  }));
  context.print("{} context {}: cluster {} at {}{}.", replaced ? "Updated" : "Added", name,
                printable(cluster.cluster_id), printable(cluster.address()),
                cluster.command_config ? ", with " + printable(*cluster.command_config) : "");
  if (!replaced)
    context.note("Give --context {0}, or make it the default: `regent contexts use {0}`", name);
  return ExitCode::ok;
}

Result<ExitCode> list_contexts(Context& context) {
  REGENT_ASSIGN(all, read_named_clusters());
  Rows rows{{"NAME", "IN USE", "CLUSTER ID", "ADDRESS", "CONFIG FILE"}};
  for (const NamedCluster& each : all.contexts) {
    rows.push_back({each.name, each.name == all.in_use ? "yes" : "", each.cluster_id,
                    each.address(), each.command_config.value_or("-")});
  }
  if (all.contexts.empty()) {
    context.note("There are no contexts; `regent contexts add` makes one.");
  } else {
    context.write(format_table(rows));
  }
  warn_of_overriding_variables(context, all.in_use);
  return context.succeed(contexts_json(all));
}

Result<ExitCode> use_context(Context& context) {
  std::optional<std::string> name;
  if (!context.has(no_context)) {
    REGENT_ASSIGN(named, context_operand(context));
    name = named;
  } else if (!context.args().operands().empty()) {
    return usage_error("--none takes no name");
  }
  const auto use = [&](NamedClusters& all) -> Status {
    if (name) REGENT_TRY(all.find(*name));
    all.in_use = name;
    return {};
  };
  REGENT_TRY(change_contexts(context, use));
  context.print("{} is in use, in every shell of yours.", name ? "Context " + *name : "No context");
  warn_of_overriding_variables(context, name);
  return ExitCode::ok;
}

Result<ExitCode> remove_context(Context& context) {
  REGENT_ASSIGN(name, context_operand(context));
  bool was_in_use = false;
  const auto remove = [&](NamedClusters& all) -> Status {
    REGENT_TRY(all.find(name));
    std::erase_if(all.contexts, [&](auto& it) { return it.name == name; });
    was_in_use = all.in_use == name;
    if (was_in_use) all.in_use.reset();
    return {};
  };
  REGENT_TRY(change_contexts(context, remove));
  context.print("Removed context {}.{}", name, was_in_use ? " No context is in use now." : "");
  return ExitCode::ok;
}

}  // namespace

Command contexts_command() {
  const Command add{
      .name = "add",
      .summary = "Name a cluster, or give a name new addresses or a new login",
      .description =
          "Connects, and records the cluster's id; the context then refuses any other cluster.\n"
          "It keeps the path of the command config, and no secret.",
      .common = {.timeout = true, .context = false},
      .flags = {flags::bootstrap_server, flags::admin_url, flags::command_config,
                flags::expect_cluster_id,
                flags::force.with_help("Let a name that exists stand for another cluster")},
      .operands = "NAME",
      .examples = {"regent contexts add prod --bootstrap-server kafka1:9092,kafka2:9092"},
      .run = add_context};
  return {
      .name = "contexts",
      .summary = "Name clusters, so that --context NAME reaches one and no other",
      .description =
          "A command goes to the first of: --context or an address on its command line,\n"
          "$REGENT_CONTEXT or $REGENT_BOOTSTRAP_SERVER, the context in use, and localhost:9092.",
      .examples = {"regent contexts add prod --bootstrap-server kafka1:9092",
                   "regent doctor --context prod", "regent contexts use prod"},
      .subcommands = {add,
                      {.name = "list",
                       .summary = "Show the contexts, and which is in use",
                       .examples = {"regent contexts list"},
                       .run = list_contexts},
                      {.name = "use",
                       .summary = "Choose the context for commands that name no cluster",
                       .flags = {no_context},
                       .operands = "CONTEXT",
                       .examples = {"regent contexts use prod", "regent contexts use --none"},
                       .run = use_context},
                      {.name = "remove",
                       .summary = "Forget a context; the cluster is not touched",
                       .operands = "CONTEXT",
                       .examples = {"regent contexts remove staging"},
                       .run = remove_context}}};
}

}  // namespace regent
