#include <algorithm>

#include "cli/reassign/load_views.h"
#include "cli/reassign/log_dirs.h"
#include "cli/reassign/reassign.h"
#include "cli/reassign/throttling.h"

namespace regent {
namespace {

struct ReassignAction {
  FlagSpec flag;
  Result<ExitCode> (*run)(Context&, const ReassignDialect&);
  FlagList sources;  ///< It needs exactly one of these, if there are any.
  FlagList options;
};

std::vector<ReassignAction> reassign_actions() {
  using namespace reassign_flags;
  using flags::throttle, flags::wait, flags::dry_run;
  return {{generate,
           generate_reassignment,
           {topics_to_move_json_file, topic, all_topics},
           {broker_list, balance, replication_factor, allow_decrease, disable_rack_aware, throttle,
            save_plan, dry_run, balance_flags::band, balance_flags::max_bytes, flags::window,
            empty_log_dir, replica_alter_log_dirs_throttle}},
          {execute,
           execute_reassignment,
           {reassignment_json_file, job, rollback},
           {throttle, max_concurrent, additional, save_rollback, wait, dry_run,
            disallow_replication_factor_change, replica_alter_log_dirs_throttle}},
          {verify,
           verify_reassignment,
           {reassignment_json_file, job, rollback},
           {wait, preserve_throttles}},
          {list, list_reassignments, {}, {wait}},
          {cancel,
           cancel_reassignment,
           {reassignment_json_file, job, all},
           {wait, preserve_throttles, dry_run}}};
}

/// Refuses the flags that belong only to other actions.
Status check_reassign_flags(const Arguments& args, const ReassignAction& chosen) {
  using namespace reassign_flags;
  for (const ReassignAction& other : reassign_actions()) {
    for (const FlagList* listed : {&other.sources, &other.options}) {
      for (const FlagSpec& flag : *listed) {
        if (args.has(flag) && std::ranges::count(chosen.sources, flag) == 0 &&
            std::ranges::count(chosen.options, flag) == 0) {
          return usage_error("{} does not go with {}; it belongs to {}", flag.name,
                             chosen.flag.name, other.flag.name);
        }
      }
    }
  }
  if (args[balance] == Balance::disks) return check_disk_plan_flags(args, chosen.sources);
  if (args.has(empty_log_dir)) return usage_error("--empty-log-dir needs --balance disks");
  if (args.has(generate) && args.has(replica_alter_log_dirs_throttle)) {
    return usage_error("with --generate, --replica-alter-log-dirs-throttle needs --balance disks");
  }
  if (!chosen.sources.empty()) REGENT_TRY(args.exactly_one_of(chosen.sources));
  REGENT_TRY(args.needs(generate, {broker_list}));
  REGENT_TRY(args.needs(allow_decrease, {replication_factor}));
  return args.excludes(flags::snapshot, {flags::wait, cancel});
}

/// --generate --execute, which Kafka's script does not have.
Result<ExitCode> generate_and_execute(Context& context) {
  using namespace reassign_flags;
  const Arguments& args = context.args();
  REGENT_TRY(args.excludes(execute, {verify, list, cancel}));
  const std::vector<ReassignAction> actions = reassign_actions();
  ReassignAction both = *std::ranges::find(actions, FlagSpec(generate), &ReassignAction::flag);
  both.options.insert(both.options.end(), {max_concurrent, additional, save_rollback, flags::wait});
  REGENT_TRY(check_reassign_flags(args, both));
  // Without a plan in a file, --verify could not follow the moves or lift their throttle.
  if (!follows_moves(args) && !context.dry_run()) {
    return usage_error("--generate with --execute needs --wait");
  }
  return generate_reassignment(context, {});
}

}  // namespace

Result<ExitCode> run_reassign(Context& context, const ReassignDialect& dialect) {
  using namespace reassign_flags;
  const Arguments& args = context.args();
  const FlagList names{generate, execute, verify, list, cancel};
  const bool bare_rollback =
      args.has(rollback) && std::ranges::none_of(names, [&](auto& each) { return args.has(each); });
  REGENT_ASSIGN(given, bare_rollback ? Result<FlagSpec>(execute) : args.exactly_one_of(names));
  const std::vector<ReassignAction> actions = reassign_actions();
  const ReassignAction& action = *std::ranges::find(actions, given, &ReassignAction::flag);
  REGENT_TRY(check_reassign_flags(args, action));
  return action.run(context, dialect);
}

Command reassign_command() {
  using namespace reassign_flags;
  return {
      .name = "reassign",
      .summary = "Plan the fewest replica moves, and run them as a job",
      .description =
          "A job belongs to the controller: it goes on when this command exits, and ends by\n"
          "itself. --verify, --list and --wait exit with 0 when the moves are done, 3 while they\n"
          "are running or blocked, 4 when a partition is not where the plan says, and 5 without a\n"
          "broker to ask.\n"
          "Apache Kafka has no jobs. There --execute --wait does a job's work while it runs;\n"
          "without --wait every move starts at once, and --verify removes the throttle.\n"
          "Through regent serve --allow-changes, Kafka has jobs too.\n"
          "--throttle auto adjusts the rate to the writes and the ISRs, and implies --wait.",
      .common = {.cluster = true, .snapshot = true, .dry_run = true, .yes = true},
      .flags = list_of(
          generate, execute, verify, list, cancel, rollback, topics_to_move_json_file, topic,
          all_topics, broker_list, balance, balance_flags::band, balance_flags::max_bytes,
          flags::window, empty_log_dir, replication_factor, allow_decrease, disable_rack_aware,
          save_plan, reassignment_json_file, job, all, paced_throttle, max_concurrent, additional,
          save_rollback, disallow_replication_factor_change,
          flags::wait.with_help("Show progress until the moves end, or until --timeout"),
          flags::bootstrap_controller.with_help("The same as --bootstrap-server", "HOST:PORT"),
          preserve_throttles, replica_alter_log_dirs_throttle),
      .examples =
          {"regent reassign --generate --all-topics --broker-list 1,2,3,4 --save-plan plan.json",
           "regent reassign --execute --reassignment-json-file plan.json --throttle 50MiB --wait",
           "regent reassign --generate --balance disks --save-plan plan.json",
           "regent reassign --execute --job 1 --throttle 100MiB", "regent reassign --list",
           "regent reassign --rollback 1 --wait"},
      .run = [](Context& context) {
        return context.has(generate) && context.has(execute) ? generate_and_execute(context)
                                                             : run_reassign(context, {});
      }};
}

}  // namespace regent
