#include "cli/maintenance/rolling.h"

#include <algorithm>
#include <csignal>

#include "admin/backend/polling.h"
#include "admin/operations/roll.h"
#include "admin/operations/roll_order.h"
#include "admin/wording/wording.h"
#include "cli/framework/format.h"
#include "cli/framework/snapshot_checks.h"
#include "cli/local/process.h"
#include "cli/maintenance/roll_connection.h"
#include "cluster/base/json.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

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
  const std::string pattern = context.args().text("--restart-command").value_or("");
  if (trim(pattern).empty() && !context.dry_run()) {
    return fail(ErrorCode::invalid_usage,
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
  if (args.has("--by-rack") && std::ranges::none_of(metadata.brokers, has_rack)) {
    return fail(ErrorCode::invalid_usage, "--by-rack needs racks, and no broker sets broker.rack");
  }
  REGENT_ASSIGN(command_for, choose_restart_command(context, metadata));
  return RollOptions{
      .command_for = command_for,
      .by_rack = args.has("--by-rack"),
      .force = args.has("--force"),
      .skip_down = args.has("--skip-down"),
      .waits = {.timeout = context.timeout().value_or(default_roll_wait),
                .interrupted = [] { return roll_interrupted != 0; },
                .say = [&context](std::string_view line) { context.note("{}", line); }}};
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
  const bool has_command = context.args().has("--restart-command");
  std::vector<std::vector<std::string>> rows = {
      {"STEP", "BROKER", "RACK", has_command ? "COMMAND" : ""}};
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
                                       CommandWriter(roll.snapshot(), context.cluster_words())));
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
                                 const std::string& path, const RollStateFile* file) {
  const std::string& cluster_id = snapshot.metadata.cluster.id;
  REGENT_ASSIGN(state, load_roll_state(path, cluster_id, context.args().has("--start-over")));
  REGENT_ASSIGN(options, roll_options(context, snapshot.metadata));
  state.way_back = way_back_to(context, snapshot.metadata);
  if (state.has_begun()) {
    context.note("Resuming the roll begun at {}, from {}.", format_local_time(state.started),
                 printable(path));
  }
  if (!state.done.empty()) {
    context.note("It has done {}; --start-over would restart {} again.", name_brokers(state.done),
                 agreeing(state.done, "it", "them"));
  }
  Roll roll(options, std::move(state), std::move(snapshot));
  if (!roll.skipped().empty()) {
    context.warn(fmt::format("leaving out {} (down)", name_brokers(roll.skipped())));
  }
  if (file != nullptr) catch_roll_interruptions();
  const Status ended = file == nullptr ? roll.check_ahead() : roll.run(*backend, *file);
  if (!ended) return report_stopped_roll(context, roll, ended.error(), path);
  if (file == nullptr) {
    print_roll_plan(context, roll, options.command_for);
  } else {
    context.print("The roll is done: {} restarted ({}).",
                  counted(std::ssize(roll.done()), "broker"), to_string(roll.done()));
  }
  const RollOutcome outcome = file == nullptr ? RollOutcome::planned : RollOutcome::done;
  if (context.json()) context.print_json(roll_document(roll, outcome, path));
  return ExitCode::ok;
}

Result<std::string> roll_state_path(const Context& context, const std::string& cluster_id) {
  const std::optional<std::string> path = context.args().text("--state");
  if (!path) return default_roll_state_path(cluster_id);
  if (path->empty() || *path == "-")
    return fail(ErrorCode::invalid_usage, "--state needs a file name");
  return *path;
}

}  // namespace

Result<ExitCode> roll_cluster(Context& context) {
  REGENT_TRY(context.args().needs("--snapshot", {"--dry-run"}));
  std::unique_ptr<Backend> backend;
  if (!context.offline()) {
    REGENT_ASSIGN(connected, connect_for_roll(context));
    backend = std::move(connected);
  }
  // A dry run does not wait for a controller: that there is none is part of its verdict.
  const SnapshotRequest request{.probe_brokers = true};
  REGENT_ASSIGN(snapshot, !backend            ? context.snapshot(request)
                          : context.dry_run() ? backend->snapshot(request)
                                              : current_snapshot(*backend, request));
  REGENT_TRY(require_metadata(snapshot));
  REGENT_ASSIGN(path, roll_state_path(context, snapshot.metadata.cluster.id));
  if (context.dry_run())
    return roll_with_state(context, backend.get(), std::move(snapshot), path, nullptr);
  const auto file = RollStateFile::lock(path);
  if (file) return roll_with_state(context, backend.get(), std::move(snapshot), path, file->get());
  const ExitCode code = context.report(file.error());
  return file.error().code == ErrorCode::in_use ? ExitCode::problem : code;
}

}  // namespace regent
