#include "admin/operations/rebalance.h"

#include "cli/framework/checks.h"
#include "cli/reassign/load_views.h"
#include "cli/reassign/reassign.h"
#include "cli/reassign/throttling.h"
#include "cluster/base/json.h"

namespace regent {
namespace {

constexpr TextFlag rebalance_state_flag{
    "--state", "FILE", "Where an unfinished run is noted (default: in ~/.local/state)"};

Result<RebalanceOptions> rebalance_options(const Context& context) {
  const Arguments& args = context.args();
  const bool asks_to_run = args.has(flags::yes) || args.has(flags::wait);
  REGENT_ASSIGN(window, rate_window(context));
  RebalanceOptions options{.window = window,
                           .auto_throttle = !args.has(paced_throttle) || throttle_is_auto(args),
                           .max_concurrent = args[reassign_flags::max_concurrent],
                           .runs = asks_to_run && !context.dry_run(),
                           .waits = args.has(flags::wait),
                           .timeout = context.timeout(),
                           .state_file = args[rebalance_state_flag],
                           .rollback_file = args[reassign_flags::save_rollback]};
  options.goal.throttle = first_throttle(args).value_or(AutoThrottle::starting_rate);
  REGENT_TRY(read_balance_flags(args, options.goal));
  return options;
}

void show_rebalance_plan(Context& context, const RebalanceOptions& options,
                         const RebalanceReport& report) {
  if (!context.json()) {
    show_load_plan(context, *report.plan);
    if (options.auto_throttle && report.plan->summary.bytes > 0) {
      context.note("The throttle starts at that rate, and rises while the cluster is healthy.");
    }
    if (!report.elections.empty()) {
      context.note("Also to do: giving {} back to the preferred leader.",
                   counted(std::ssize(report.elections), "partition"));
    }
    if (!report.under_way.empty()) {
      context.note("Also to do: finishing {} that an earlier run began.",
                   counted(std::ssize(report.under_way), "move"));
    }
  }
  context.warn(report.plan->warnings);
}

Status carry_out_rebalance(Context& context, const RebalanceOptions& options,
                           RebalanceReport& report) {
  REGENT_ASSIGN(backend, context.backend());
  ProgressDisplay display(context, options.auto_throttle);
  const RebalanceEvents events{
      .waiting = [&](std::string_view cause) { context.note("Waiting: {}.", cause); },
      .planned = [&]() -> Status {
        show_rebalance_plan(context, options, report);
        if (!options.runs || report.state == RebalanceState::balanced) return {};
        return context.confirm(
            fmt::format("This rebalances cluster {}.", printable(backend->identity().cluster_id)));
      },
      .began =
          [&] {
            if (!report.rollback_file) return;
            context.note(
                "To undo it: regent reassign --execute --reassignment-json-file {} --throttle auto "
                "{}",
                shell_word(printable(*report.rollback_file)), context.connection_flags());
          },
      .reordered =
          [&](std::int64_t count) {
            context.print("Changed the leader of {}, copying nothing.",
                          counted(count, "partition"));
          },
      .copying =
          [&](std::int64_t count) {
            context.print(
                "{} {}.",
                report.job_id ? fmt::format("Job {} is moving", *report.job_id) : "Moving",
                counted(count, "partition"));
            note_if_foreground(context, *backend);
          },
      .progressed = [&](const Progress& progress) { display.update(progress); },
      .throttled =
          [&](const ThrottleChange& change) {
            display.end_bar();
            note_throttle_change(context, change);
          }};
  return rebalance(*backend, options, events, report);
}

void print_rebalance_result(Context& context, const RebalanceReport& report) {
  if (report.state == RebalanceState::balanced) {
    context.print("Nothing to do.");
  } else if (report.state == RebalanceState::planned) {
    context.print("Nothing was changed. To carry this out, run the command {}with --yes.",
                  context.offline()   ? "on the cluster "
                  : context.dry_run() ? "without --dry-run and "
                                      : "");
  } else if (report.state == RebalanceState::running) {
    context.note("The moves finish by themselves. Follow them: regent reassign --list --wait {}",
                 context.connection_flags());
  } else {
    context.print("The rebalance is done.");
  }
}

Result<ExitCode> run_rebalance(Context& context) {
  REGENT_TRY(context.args().excludes(flags::snapshot, {flags::wait}));
  REGENT_ASSIGN(options, rebalance_options(context));
  RebalanceReport report;
  Status ended;
  if (context.offline() && !options.runs) {
    REGENT_ASSIGN(snapshot, context.snapshot());
    ended = plan_rebalance(snapshot, options, report);
    if (ended) show_rebalance_plan(context, options, report);
  } else {
    ended = carry_out_rebalance(context, options, report);
  }
  Json document = as_json(report);
  document["dry_run"] = !options.runs;
  if (report.plan) document.update(plan_details(*report.plan));
  if (!ended) return context.report(ended.error(), document);
  if (context.json()) {
    print_plans_json(context, report.plan->current, report.plan->proposed, document);
  }
  print_rebalance_result(context, report);
  return ExitCode::ok;
}

}  // namespace

Command rebalance_command() {
  return {
      .name = "rebalance",
      .summary = "Even out the brokers' disks and traffic, copying little",
      .description =
          "Measures every topic, plans by load over all live brokers, and shows the cost. With\n"
          "--yes it saves a rollback plan, changes leaders, makes the copies under a throttle\n"
          "that adjusts itself, and elects. If it is interrupted, run it again.\n"
          "It refuses (exit 4) while a broker is down, replicas lag or other moves run.",
      .common = {.cluster = true, .snapshot = true, .dry_run = true, .yes = true},
      .flags = {balance_flags::band.with_help(
                    "How far from its share a broker may be (default: 9%)"),
                balance_flags::max_bytes, flags::window,
                paced_throttle.with_help(
                    "Copy at most this fast into, and out of, a broker (default: auto)"),
                reassign_flags::max_concurrent,
                reassign_flags::save_rollback.with_help(
                    "Where to write the rollback plan (default: in ~/.local/state)"),
                rebalance_state_flag,
                flags::wait.with_help(
                    "Wait for other moves and lagging replicas, and always for the copies")},
      .examples = {"regent rebalance", "regent rebalance --yes --wait",
                   "regent rebalance --band 5% --max-bytes 200GiB --throttle 50MiB --yes"},
      .run = run_rebalance};
}

}  // namespace regent
