#include <algorithm>
#include <filesystem>

#include "admin/backend/polling.h"
#include "admin/operations/reassignment.h"
#include "admin/plan/plan.h"
#include "admin/rules/rules.h"
#include "admin/wording/wording.h"
#include "cli/framework/checks.h"
#include "cli/reassign/log_dirs.h"
#include "cli/reassign/reassign.h"
#include "cli/reassign/throttling.h"
#include "cluster/base/json.h"
#include "cluster/sys/user_files.h"

namespace regent {
namespace {

/// The partitions of a job that have been given other replicas since.
std::vector<std::string> moved_since(const NamedPlan& plan) {
  std::vector<std::string> names;
  for (const Assignment& line : plan.partitions) {
    const PartitionState& state = *plan.snapshot.metadata.partition(line.name());
    if (state.last_job > plan.job->id && eventual_replicas(state) != line.replicas) {
      names.push_back(printable(to_string(line.name())));
    }
  }
  return names;
}

Result<StartReassignment> request_for(Context& context, const NamedPlan& plan) {
  using namespace reassign_flags;
  const Arguments& args = context.args();
  const bool job_running = plan.job && plan.job->state == JobState::running;
  if (args.has(job) && !job_running) {
    return fail(ErrorCode::not_found, "job {} has ended ({}), so it has no limits to change",
                plan.job->id, name_of(plan.job->state));
  }
  if (args.has(disallow_replication_factor_change)) {
    const auto changes = factor_changes(plan.snapshot.metadata, plan.partitions, true);
    if (!changes.empty()) {
      return fail(ErrorCode::invalid_replication_factor,
                  "the plan changes the replication factor of {}", join_some(changes));
    }
  }
  if (args.has(rollback)) {
    if (const auto moved = moved_since(plan); !moved.empty()) {
      context.warn("this also undoes what later jobs did to {}", join_some(moved));
    }
  }
  if (args.has(max_concurrent) && !follows_moves(args)) {
    REGENT_TRY(context.require(Capability::jobs));
  }
  const auto is_headed_there = [&](const Assignment& line) {
    const PartitionState* state = plan.snapshot.metadata.partition(line.name());
    return state != nullptr && eventual_replicas(*state) == line.replicas;
  };
  // A job that was paused must stay so until the automatic throttle has looked at the cluster.
  const bool keeps_rate = throttle_is_auto(args) && plan.snapshot.can(Capability::jobs) &&
                          std::ranges::all_of(plan.partitions, is_headed_there);
  return StartReassignment{
      .partitions = plan.partitions,
      .throttle = keeps_rate ? std::nullopt : first_throttle(args),
      .max_concurrent = args[max_concurrent],
      // Rolling back a running job retargets its moves.
      .additional = args.has(additional) || (args.has(rollback) && job_running),
      .dry_run = context.dry_run()};
}

Result<JobStarted> start_or_simulate(Context& context, const Snapshot& snapshot,
                                     const StartReassignment& request,
                                     const LogDirRequest& log_dirs) {
  if (context.offline() && request.dry_run) return rules_of(snapshot)->foresee(request);
  REGENT_ASSIGN(backend, context.backend());
  return start_reassignment_with_log_dirs(*backend, snapshot, request, log_dirs,
                                          context.args()[reassign_flags::save_rollback],
                                          follows_moves(context.args()));
}

void explain_moves_on_kafka(Context& context, const StartReassignment& request,
                            const JobStarted& started) {
  if (started.reattached) context.note("Some of the plan's moves were running already.");
  if (follows_moves(context.args())) return;
  const std::string file =
      shell_word(printable(*context.args()[reassign_flags::reassignment_json_file]));
  context.note("Kafka runs every move at once{}; with --wait, Regent would run them in batches.",
               request.throttle > 0 ? ", and keeps the throttle until --verify removes it" : "");
  context.note("  Follow it:  regent reassign --verify --reassignment-json-file {} --wait {}", file,
               context.connection_flags());
}

/// The brokers that are down, and without which some partition of the plan would have no copy.
BrokerList down_brokers_needed_by(const Metadata& metadata, const std::vector<Assignment>& plan) {
  const BrokerList live = metadata.live_brokers();
  BrokerList awaited;
  for (const Assignment& line : plan) {
    if (among(line.replicas, live).empty()) awaited = united(awaited, line.replicas);
  }
  return awaited;
}

void explain_job(Context& context, const StartReassignment& request, const JobStarted& started,
                 const BrokerList& awaited, bool names_log_dirs) {
  if (request.dry_run) {
    context.note("Dry run: the plan {}. Nothing was changed.",
                 !started.reattached ? "would be accepted"
                 : started.job_id    ? fmt::format("is running as job {}", *started.job_id)
                                     : "is partly under way");
    return;
  }
  if (const auto file = context.args()[reassign_flags::save_rollback]) {
    context.note("The rollback plan is in {}.", printable(*file));
  }
  if (names_log_dirs) return explain_log_dir_moves(context);
  if (!started.job_id) return explain_moves_on_kafka(context, request, started);
  if (started.reattached) {
    const bool limits = request.throttle || request.max_concurrent;
    context.note("Reattached to job {}{}.", *started.job_id, limits ? ", with these limits" : "");
  } else if (!awaited.empty()) {
    context.note("Started job {}. It cannot finish without {}, which {} down.", *started.job_id,
                 name_brokers(awaited), agreeing(awaited, "is", "are"));
  } else {
    context.note("Started job {}. It finishes by itself{}.", *started.job_id,
                 request.throttle.value_or(-1) > 0 ? ", and its throttle ends with it" : "");
  }
  const std::string cluster = context.connection_flags();
  if (!follows_moves(context.args())) {
    context.note("  Follow it:  regent reassign --verify --job {} --wait {}", *started.job_id,
                 cluster);
  }
  context.note("  Undo it:    regent reassign --rollback {} {}", *started.job_id, cluster);
}

/// A plan that would fill a terminal goes into a new file instead, unless none can be written.
void print_rollback(Context& context, const Snapshot& snapshot, const std::string& plan_json) {
  constexpr std::size_t longest_shown = 400;
  const auto path =
      user_state_path(fmt::format("rollback-{}", wall_clock_now().time_since_epoch().count()),
                      snapshot.metadata.cluster.id);
  if (context.screen() && plan_json.size() > longest_shown && path) {
    std::error_code ignored;
    std::filesystem::create_directories(std::filesystem::path(*path).parent_path(), ignored);
    if (save_file(*path, plan_json + '\n')) {
      return context.print("The rollback plan is in {}", printable(*path));
    }
  }
  context.print(
      "Current partition replica assignment\n\n{}\n\n"
      "Save this to use as the --reassignment-json-file option during rollback",
      plan_json);
}

void show_start(Context& context, const ReassignDialect& dialect, const StartReassignment& request,
                const JobStarted& started, const PlanSummary& summary, const NamedPlan& plan,
                const LogDirSummary& log_dir_summary) {
  const Snapshot& snapshot = plan.snapshot;
  const bool names_log_dirs = !with_a_choice(snapshot, plan.log_dirs).empty();
  const bool without_jobs = !snapshot.can(Capability::jobs);
  // A terminal gets the rollback plan only where nothing else keeps it.
  if (!context.screen() || ((without_jobs || names_log_dirs) && !request.dry_run &&
                            !context.has(reassign_flags::save_rollback))) {
    print_rollback(
        context, snapshot,
        plan_to_json(started.current, log_dir_rollback(snapshot, plan.partitions, plan.log_dirs)));
  }
  const bool starts_later = without_jobs && follows_moves(context.args());
  if (!request.dry_run && !starts_later) {
    dialect.print_throttles(context, request, !without_jobs);
    context.print("Successfully started partition reassignment{} for {}",
                  plural_s(request.partitions.size()),
                  partition_names(context, partitions_of(request.partitions)));
  }
  if (!request.dry_run && !follows_moves(context.args()))
    print_log_dir_orders(context, plan.log_dirs);
  if (context.json()) return;
  const bool only_log_dirs = summary.partitions_changed == 0 && log_dir_summary.moves > 0;
  if (!started.reattached && !only_log_dirs) show_plan_summary(context, summary);
  show_log_dir_cost(context, log_dir_summary);
  explain_job(context, request, started,
              down_brokers_needed_by(snapshot.metadata, request.partitions), names_log_dirs);
}

/// Measures the write rates that --throttle auto starts from. None without that flag.
Result<std::optional<Snapshot>> measure_for_pacing(Context& context) {
  if (!throttle_is_auto(context.args()) || context.dry_run()) return std::optional<Snapshot>();
  REGENT_ASSIGN(backend, context.backend());
  REGENT_ASSIGN(measured, current_snapshot(*backend, {.rates_over = default_rate_window}));
  return std::optional(std::move(measured));
}

/// Sees the moves through, up to --timeout. With `measured` it adjusts their throttle, and adds the
/// changes to `document`.
Result<Progress> drive_showing_progress(Context& context, const StartReassignment& request,
                                        const std::optional<Snapshot>& measured, bool only_log_dirs,
                                        Json& document) {
  REGENT_ASSIGN(backend, context.backend());
  if (!only_log_dirs) note_if_foreground(context, *backend);
  ProgressDisplay display(context, measured.has_value());
  if (only_log_dirs) display.hide_if_idle();
  std::optional<Pacer> pacer;
  if (measured) {
    pacer.emplace(*measured, [&](const ThrottleChange& change) {
      display.end_bar();
      note_throttle_change(context, change);
      document["throttle_changes"].push_back(as_json(change));
    });
  }
  return see_reassignment_through(
      *backend, request, context.timeout(),
      [&](const Progress& progress) { display.update(progress); }, pacer ? &*pacer : nullptr);
}

}  // namespace

void ReassignDialect::print_throttles(Context& context, const StartReassignment& request,
                                      bool has_jobs) const {
  const auto between_dirs = context.args()[reassign_flags::replica_alter_log_dirs_throttle];
  if ((request.throttle > 0 && !has_jobs) || (between_dirs > 0 && !follows_moves(context.args()))) {
    context.print(
        "Warning: You must run --verify periodically, until the reassignment completes, to "
        "ensure the throttle is removed.");
  }
  if (request.throttle > 0) {
    context.print("The inter-broker throttle limit was set to {} B/s", *request.throttle);
  }
  if (between_dirs > 0) {
    context.print("The replica-alter-dir throttle limit was set to {} B/s", *between_dirs);
  }
}

Result<ExitCode> execute_reassignment(Context& context, const ReassignDialect& dialect) {
  REGENT_ASSIGN(plan, load_named_plan(context));
  return execute_plan(context, dialect, plan);
}

Result<ExitCode> execute_plan(Context& context, const ReassignDialect& dialect,
                              const NamedPlan& plan,
                              const std::vector<std::string>& planning_warnings) {
  REGENT_ASSIGN(request, request_for(context, plan));
  REGENT_ASSIGN(log_dirs, log_dir_request_for(context, plan));
  const LogDirSummary log_dir_summary =
      summarise_log_dirs(plan.snapshot, plan.log_dirs, log_dirs.throttle);
  const PlanSummary summary = summarise(plan.snapshot, plan.partitions, request.throttle);
  auto warnings = reassignment_warnings(plan.snapshot, plan.partitions, summary);
  for (const std::string& warning : planning_warnings) {
    if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
  }
  if (!plan.snapshot.can(Capability::jobs) && context.json() && request.throttle > 0 &&
      !follows_moves(context.args())) {
    warnings.emplace_back("Kafka keeps the throttle until --verify removes it");
  }
  REGENT_ASSIGN(price, agree_to_price(context, plan.snapshot, {request}));
  REGENT_ASSIGN(measured, measure_for_pacing(context));
  const Result<JobStarted> started = start_or_simulate(context, plan.snapshot, request, log_dirs);
  if (!started) return dialect.refuse_start(context, started.error());
  show_start(context, dialect, request, *started, summary, plan, log_dir_summary);
  context.warn(warnings);

  Json document{{"summary", as_json(summary)},
                {"warnings", as_json(warnings)},
                {"price", as_json(price)},
                {"dry_run", request.dry_run},
                {"reattached", started->reattached}};
  if (started->job_id) document["job_id"] = as_json(*started->job_id);
  if (!plan.log_dirs.empty()) document["log_dir_summary"] = as_json(log_dir_summary);
  ExitCode code = ExitCode::ok;
  if (follows_moves(context.args()) && !request.dry_run) {
    const Instant began = real_clock().now();
    const bool only_log_dirs = log_dir_summary.moves > 0 &&
                               progress_of(plan.snapshot, plan.partitions).state == MoveState::done;
    const Result<Progress> progress =
        drive_showing_progress(context, request, measured, only_log_dirs, document);
    if (!progress) return context.report(progress.error(), document);
    if (context.json()) document.update(as_json(*progress));
    const auto moves = wait_showing_log_dir_moves(context, plan, *progress, began, true);
    if (!moves) return context.report(moves.error(), document);
    add_log_dir_moves(document, *progress, *moves);
    code = finish_wait(context, *progress, *moves);
  }
  if (context.json()) {
    print_plans_json(context, started->current, plan.partitions, document,
                     log_dir_rollback(plan.snapshot, plan.partitions, plan.log_dirs),
                     plan.log_dirs);
  }
  return code;
}

}  // namespace regent
