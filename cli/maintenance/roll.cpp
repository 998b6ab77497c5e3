#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "admin/backend/polling.h"
#include "admin/operations/roll.h"
#include "admin/operations/roll_order.h"
#include "admin/operations/roll_state.h"
#include "admin/snapshot/rehearsed_load.h"
#include "admin/wording/wording.h"
#include "cli/framework/checks.h"
#include "cli/framework/connection.h"
#include "cli/local/process.h"
#include "cli/maintenance/maintenance.h"
#include "cluster/base/json.h"

namespace regent {
namespace {

namespace roll_flags {
constexpr TextFlag restart_command{"--restart-command", "COMMAND",
                                   "Shell command that stops and starts broker {id} on {host}"};
constexpr Toggle by_rack{"--by-rack", "Restart each rack's brokers together"};
constexpr TextFlag state{
    "--state", "FILE", "Where progress is kept (default: ~/.local/state/regent/roll-CLUSTER.json)"};
constexpr Toggle start_over{"--start-over", "Forget which brokers an earlier roll did"};
constexpr Toggle skip_down{"--skip-down", "Leave out brokers that are down"};
}  // namespace roll_flags

/// Every broker's address, so that a resumed roll can connect while the given one is down.
SavedAddresses fallback_addresses(const Context& context, const Metadata& metadata) {
  SavedAddresses way{.named = context.connection_flags()};
  for (const auto& [id, broker] : metadata.brokers) {
    if (context.has(flags::admin_url)) {
      if (!broker.admin_url.empty()) way.admin_urls.push_back(broker.admin_url);
    } else if (broker.endpoint.port != 0) {
      way.bootstrap_servers.push_back(broker.endpoint);
    }
  }
  return way;
}

/// Connects as any command does. If nothing answers there, and a roll that was given the same
/// addresses stopped in the middle of a restart, it tries that cluster's other brokers.
Result<std::unique_ptr<Backend>> connect_for_roll(Context& context) {
  REGENT_ASSIGN(options, context.connection());
  Result<std::unique_ptr<Backend>> direct = connect_to_cluster(options);
  if (direct) {
    REGENT_TRY(check_sources_agree(context.args(), options, (*direct)->identity().cluster_id));
  }
  if (direct || direct.error().code != ErrorCode::unreachable) return direct;
  const auto earlier =
      find_interrupted_roll(context.args()[roll_flags::state], context.connection_flags());
  if (!earlier) return direct;
  // Behind `regent serve`, Apache Kafka's brokers have no admin API to turn to.
  if (earlier->way_back.admin_urls.empty() && earlier->way_back.bootstrap_servers.empty())
    return direct;
  if (!options.expected_cluster_id.empty() && options.expected_cluster_id != earlier->cluster_id) {
    return direct;
  }
  context.note("Nothing answers at that address; trying the other brokers of the stopped roll.");
  options.bootstrap_servers = earlier->way_back.bootstrap_servers;
  options.admin_urls = earlier->way_back.admin_urls;
  options.expected_cluster_id = earlier->cluster_id;
  return connect_to_cluster(options);
}

/// A broker may need minutes to recover its logs and catch up.
constexpr Duration default_roll_wait = 10min;

REGENT_ENUM(RollOutcome, planned, done, stopped, refused)

volatile std::sig_atomic_t roll_interrupted = 0;

/// The first signal ends the roll with a report of where it stands; a second ends it at once.
void catch_roll_interruptions() {
  struct sigaction action{};
  action.sa_handler = [](int) { roll_interrupted = 1; };
  action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
  ::sigaction(SIGINT, &action, nullptr);
  ::sigaction(SIGTERM, &action, nullptr);
}

/// A restart command that calls regent must reach the cluster that is rolled, not the default one.
void pass_cluster_on(const Arguments& args, const std::string& cluster_id) {
  ::setenv("REGENT_CLUSTER_ID", cluster_id.c_str(), 1);
  if (args.named_cluster()) {
    ::setenv("REGENT_CONTEXT", args.named_cluster()->name.c_str(), 1);
    ::unsetenv("REGENT_BOOTSTRAP_SERVER");
  } else if (const auto servers = args[flags::bootstrap_server]) {
    ::unsetenv("REGENT_CONTEXT");
    ::setenv("REGENT_BOOTSTRAP_SERVER", servers->c_str(), 1);
    if (const auto file = args[flags::command_config])
      ::setenv("REGENT_COMMAND_CONFIG", file->c_str(), 1);
  }
}

using CommandFor = decltype(RollOptions::command_for);

CommandFor local_restart_command(const std::string& directory, const std::string& cluster_id) {
  const std::string self = program_folder() / "regent";
  const std::string words =
      fmt::format("{} local restart {} {}", shell_word(self), flag("--dir", directory),
                  flag("--expect-cluster-id", cluster_id));
  return [words](const BrokerRecord& broker) {
    return fmt::format("{} --broker {}", words, broker.id);
  };
}

Result<CommandFor> choose_restart_command(Context& context, const Metadata& metadata) {
  const std::string pattern = context.args()[roll_flags::restart_command].value_or("");
  if (trim(pattern).empty() && !context.dry_run()) {
    return usage_error(
        "--restart-command is required, as in 'ssh {{host}} sudo systemctl restart "
        "regent-broker'");
  }
  const auto mentions = [&](const char* word) { return pattern.find(word) != std::string::npos; };
  if (!pattern.empty() && !mentions("{id}") && !mentions("{host}") && !mentions("REGENT_BROKER_")) {
    context.warn(
        "the restart command has neither {id} nor {host}, so it is the same for every broker");
  }
  if (const auto directory = rehearsal_directory(metadata)) {
    context.note(
        "This is a rehearsal: its local brokers restart, and --restart-command is not run.");
    return local_restart_command(*directory, metadata.cluster.id);
  }
  return CommandFor(
      [pattern](const BrokerRecord& broker) { return fill_restart_command(pattern, broker); });
}

Result<RollOptions> roll_options(Context& context, const Metadata& metadata) {
  const Arguments& args = context.args();
  const auto has_rack = [](const auto& entry) { return entry.second.rack.has_value(); };
  if (args.has(roll_flags::by_rack) && std::ranges::none_of(metadata.brokers, has_rack)) {
    return usage_error("--by-rack needs racks, and no broker sets broker.rack");
  }
  REGENT_ASSIGN(command_for, choose_restart_command(context, metadata));
  return RollOptions{.command_for = command_for,
                     .by_rack = args.has(roll_flags::by_rack),
                     .force = args.has(flags::force),
                     .skip_down = args.has(roll_flags::skip_down),
                     .waits = {.timeout = context.timeout().value_or(default_roll_wait),
                               .interrupted = [] { return roll_interrupted != 0; },
                               .say =
                                   [&context](std::string_view line) {
                                     context.note("{} {}", format_local_time(wall_clock_now()),
                                                  line);
                                   }}};
}

BrokerList remaining_brokers(const Roll& roll) {
  BrokerList remaining;
  for (const BrokerList& step : roll.steps()) remaining = united(std::move(remaining), step);
  return remaining;
}

Json roll_document(const Roll& roll, RollOutcome outcome, const std::string& state_path) {
  return {{"state", as_json(outcome)},
          {"done", as_json(roll.done())},
          {"remaining", as_json(remaining_brokers(roll))},
          {"skipped", as_json(roll.skipped())},
          {"steps", as_json(roll.steps())},
          {"state_file", state_path},
          {"impact", roll.refusals().empty() ? Json() : as_json(roll.refusals().front())},
          {"impacts", as_json(roll.refusals())}};
}

void print_roll_plan(Context& context, const Roll& roll, const CommandFor& command_for) {
  const Snapshot& snapshot = roll.snapshot();
  const bool has_command = context.has(roll_flags::restart_command);
  Rows rows = {{"STEP", "BROKER", "RACK", has_command ? "COMMAND" : ""}};
  int number = 0;
  for (const BrokerList& step : roll.steps()) {
    ++number;
    for (const BrokerId id : step) {
      const BrokerRecord& broker = *snapshot.metadata.broker(id);
      rows.push_back({std::to_string(number),
                      fmt::format("{}{}", id, snapshot.controller == id ? " (controller)" : ""),
                      broker.rack.value_or("-"), *command_for(broker)});
    }
  }
  context.write(format_table(rows));
}

ExitCode report_stopped_roll(Context& context, const Roll& roll, const Error& error,
                             const std::string& state_path) {
  for (const ImpactReport& refusal : roll.refusals()) {
    context.write_note(describe_impact(refusal, roll.snapshot(),
                                       CommandWriter(roll.snapshot(), context.connection_flags())));
    if (roll.refusals().size() > 1) context.note("");
  }
  const bool partway = !context.dry_run() && (roll.has_begun() || roll_interrupted != 0 ||
                                              error.code == ErrorCode::timed_out);
  const RollOutcome outcome = partway ? RollOutcome::stopped : RollOutcome::refused;
  const ExitCode code = context.report(error, roll_document(roll, outcome, state_path));
  if (!partway) return code;
  context.note("Done: {}. Remaining: {}. Run the same command again to resume.",
               roll.done().empty() ? "none" : to_string(roll.done()),
               to_string(remaining_brokers(roll)));
  return ExitCode::unfinished;
}

/// A dry run has no `file`, and on a snapshot no `backend` either.
Result<ExitCode> roll_with_state(Context& context, Backend* backend, Snapshot snapshot,
                                 const std::string& path, const StateFile* file) {
  const std::string& cluster_id = snapshot.metadata.cluster.id;
  REGENT_ASSIGN(state, load_roll_state(path, cluster_id, context.has(roll_flags::start_over)));
  REGENT_ASSIGN(options, roll_options(context, snapshot.metadata));
  state.way_back = fallback_addresses(context, snapshot.metadata);
  if (state.has_begun()) {
    context.note("Resuming the roll begun at {}, from {}.", format_local_time(state.started),
                 printable(path));
  }
  if (!state.done.empty()) {
    context.note("It has done {}; --start-over would restart {} again.", name_brokers(state.done),
                 agreeing(state.done, "it", "them"));
  }
  Roll roll(options, std::move(state), std::move(snapshot));
  if (!roll.skipped().empty()) context.warn("leaving out {} (down)", name_brokers(roll.skipped()));
  if (file != nullptr) {
    context.announce_cluster(roll.snapshot().metadata.cluster.id);
    pass_cluster_on(context.args(), roll.snapshot().metadata.cluster.id);
    catch_roll_interruptions();
  }
  const Status ended = file == nullptr ? roll.check_ahead() : roll.run(*backend, *file);
  if (!ended) return report_stopped_roll(context, roll, ended.error(), path);
  if (file == nullptr) {
    print_roll_plan(context, roll, options.command_for);
  } else {
    context.print("The roll is done: {} restarted ({}).",
                  counted(std::ssize(roll.done()), "broker"), to_string(roll.done()));
  }
  const RollOutcome outcome = file == nullptr ? RollOutcome::planned : RollOutcome::done;
  return context.succeed(roll_document(roll, outcome, path));
}

Result<std::string> roll_state_path(const Context& context, const std::string& cluster_id) {
  const std::optional<std::string> path = context.args()[roll_flags::state];
  if (!path) return default_roll_state_path(cluster_id);
  if (path->empty() || *path == "-") return usage_error("--state needs a file name");
  return *path;
}

Result<ExitCode> run_roll(Context& context) {
  REGENT_TRY(context.args().needs(flags::snapshot, {flags::dry_run}));
  Backend* backend = nullptr;
  if (!context.offline()) {
    REGENT_ASSIGN(connected, connect_for_roll(context));
    backend = context.adopt(std::move(connected));
  }
  // A dry run does not wait for a controller: that there is none is part of its verdict.
  const SnapshotRequest request{.probe_brokers = true};
  REGENT_ASSIGN(snapshot, !backend            ? context.snapshot(request)
                          : context.dry_run() ? backend->snapshot(request)
                                              : current_snapshot(*backend, request));
  REGENT_TRY(require_metadata(snapshot));
  REGENT_ASSIGN(path, roll_state_path(context, snapshot.metadata.cluster.id));
  if (context.dry_run())
    return roll_with_state(context, backend, std::move(snapshot), path, nullptr);
  const auto file = StateFile::lock(path, "roll");
  if (file) return roll_with_state(context, backend, std::move(snapshot), path, file->get());
  const ExitCode code = context.report(file.error());
  return file.error().code == ErrorCode::in_use ? ExitCode::problem : code;
}

}  // namespace

Command roll_command() {
  using namespace roll_flags;
  return {
      .name = "roll",
      .summary = "Restart every broker without an outage",
      .description =
          "Restarts one broker or rack at a time, the controller last. Before each it makes the\n"
          "shutdown check; after each it waits for full ISRs and restores preferred leaders. Each\n"
          "wait may take 10m, or --timeout. If it stops partway (exit 3), run it again: no broker\n"
          "restarts twice, and one that it left down goes first.",
      .common = {.cluster = true, .snapshot = true, .dry_run = true},
      .flags = {restart_command, by_rack, state, start_over, skip_down,
                flags::force.with_help("Go on where the shutdown check fails")},
      .examples =
          {"regent roll --restart-command 'ssh {host} sudo systemctl restart regent-broker'",
           "regent roll --by-rack --dry-run"},
      .run = run_roll};
}

}  // namespace regent
