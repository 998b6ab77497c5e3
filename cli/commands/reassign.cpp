#include <algorithm>

#include "cli/framework/command.h"
#include "cli/reassign/actions.h"

namespace regent {
namespace {

constexpr std::string_view reassign_file_flag = "--reassignment-json-file";

struct ReassignAction {
  std::string_view flag;
  Run run = nullptr;
  Arguments::Names sources;  ///< It needs exactly one of these, if there are any.
  Arguments::Names options;
};

std::vector<ReassignAction> reassign_actions() {
  return {
      {"--generate",
       generate_reassignment,
       {"--topics-to-move-json-file", "--topic", "--all-topics"},
       {"--broker-list", "--balance", "--replication-factor", "--allow-decrease",
        "--disable-rack-aware", "--throttle", "--save-plan", "--dry-run"}},
      {"--execute",
       execute_reassignment,
       {reassign_file_flag, "--job", "--rollback"},
       {"--throttle", "--max-concurrent", "--additional", "--save-rollback", "--wait", "--dry-run",
        "--disallow-replication-factor-change", "--replica-alter-log-dirs-throttle"}},
      {"--verify",
       verify_reassignment,
       {reassign_file_flag, "--job", "--rollback"},
       {"--wait", "--preserve-throttles"}},
      {"--list", list_reassignments, {}, {"--wait"}},
      {"--cancel",
       cancel_reassignment,
       {reassign_file_flag, "--job", "--all"},
       {"--wait", "--preserve-throttles", "--dry-run"}},
  };
}

/// Refuses the flags that belong only to other actions.
Status check_reassign_flags(const Arguments& args, const std::vector<ReassignAction>& actions,
                            const ReassignAction& chosen) {
  for (const ReassignAction& other : actions) {
    for (const Arguments::Names* flags : {&other.sources, &other.options}) {
      for (const std::string_view flag : *flags) {
        if (args.has(flag) && std::ranges::count(chosen.sources, flag) == 0 &&
            std::ranges::count(chosen.options, flag) == 0) {
          return fail(ErrorCode::invalid_usage, "{} does not go with {}; it belongs to {}", flag,
                      chosen.flag, other.flag);
        }
      }
    }
  }
  if (!chosen.sources.empty()) REGENT_TRY(args.exactly_one_of(chosen.sources));
  REGENT_TRY(args.needs("--generate", {"--broker-list"}));
  REGENT_TRY(args.needs("--allow-decrease", {"--replication-factor"}));
  return args.excludes("--snapshot", {"--wait", "--cancel"});
}

Result<ExitCode> run_reassign(Context& context) {
  const Arguments& args = context.args();
  const std::vector<ReassignAction> actions = reassign_actions();
  Arguments::Names names;
  for (const ReassignAction& action : actions) names.push_back(action.flag);
  const bool bare_rollback =
      args.has("--rollback") && std::ranges::none_of(names, [&](auto n) { return args.has(n); });
  REGENT_ASSIGN(name, bare_rollback ? std::string("--execute") : args.exactly_one_of(names));
  const ReassignAction& action = *std::ranges::find(actions, name, &ReassignAction::flag);
  REGENT_TRY(check_reassign_flags(args, actions, action));
  return action.run(context);
}

std::vector<Flag> reassign_flags() {
  using enum FlagType;
  return {
      {"--generate", toggle, "", "Propose a plan, and show what it costs"},
      {"--execute", toggle, "", "Run a plan as a job; run again, reattach and set new limits"},
      {"--verify", toggle, "", "Show how far a plan has come"},
      {"--list", toggle, "", "Show every move in progress"},
      {"--cancel", toggle, "", "Give unfinished moves their original replicas back"},
      {"--rollback", positive, "JOB", "Run the plan that undoes a job"},
      {"--topics-to-move-json-file", text, "FILE", "The topics to plan for; - reads stdin"},
      {"--topic", text, "TOPIC", "A topic to plan for", Occurs::repeatable},
      {"--all-topics", toggle, "", "Plan for every topic, internal ones too"},
      {"--broker-list", brokers, "IDS", "The brokers that are to hold the replicas"},
      {"--balance", choice, "replicas|bytes|leaders|none",
       "What to even out (default: replicas, or none with --replication-factor)"},
      {"--replication-factor", positive, "N", "Give every partition this many replicas"},
      {"--allow-decrease", toggle, "", "Let --replication-factor drop copies"},
      {"--disable-rack-aware", toggle, "", "Ignore racks"},
      {"--save-plan", text, "FILE", "Write the proposed plan there"},
      {std::string(reassign_file_flag), text, "FILE", "The plan; - reads stdin"},
      {"--job", positive, "JOB", "A job's plan, in place of a file"},
      {"--all", toggle, "", "Cancel every move"},
      {"--throttle", rate, "RATE",
       "Copy at most this fast into, and out of, a broker; -1 lifts it"},
      {"--max-concurrent", positive, "N", "The most copies into a broker at a time (default: 5)"},
      {"--additional", toggle, "", "Run beside other jobs, or retarget their moves"},
      {"--save-rollback", text, "FILE", "Write the rollback plan there before anything moves"},
      {"--disallow-replication-factor-change", toggle, "", "Refuse a plan that changes a factor"},
      {"--wait", toggle, "", "Show progress until the moves end, or until --timeout"},
      {"--bootstrap-controller", text, "HOST:PORT", "The same as --bootstrap-server"},
      {"--preserve-throttles", toggle, "",
       "On Apache Kafka: --verify and --cancel leave throttles"},
      {"--replica-alter-log-dirs-throttle", rate, "RATE",
       "No effect: replicas do not move between directories"},
  };
}

}  // namespace

Command reassign_command() {
  return {
      .name = "reassign",
      .summary = "Plan the fewest replica moves, and run them as a job",
      .description =
          "A job belongs to the controller: it goes on when this command exits, and ends by\n"
          "itself. --verify, --list and --wait exit with 0 when the moves are done, 3 while they\n"
          "are running or blocked, 4 when a partition is not where the plan says, and 5 without a\n"
          "broker to ask.\n"
          "Apache Kafka has no jobs. There --execute --wait does a job's work while it runs;\n"
          "without --wait every move starts at once, and --verify removes the throttle.",
      .common = {.cluster = true, .snapshot = true, .dry_run = true, .yes = true},
      .flags = reassign_flags(),
      .examples =
          {"regent reassign --generate --all-topics --broker-list 1,2,3,4 --save-plan plan.json",
           "regent reassign --execute --reassignment-json-file plan.json --throttle 50MiB --wait",
           "regent reassign --execute --job 1 --throttle 100MiB", "regent reassign --list",
           "regent reassign --rollback 1 --wait"},
      .twins = {{.name = "kafka-reassign-partitions.sh", .errors_to_stdout = true}},
      .run = run_reassign};
}

}  // namespace regent
