#include "admin/operations/decommission.h"

#include "admin/backend/polling.h"
#include "cli/framework/checks.h"
#include "cli/reassign/reassign.h"
#include "cli/reassign/throttling.h"
#include "cluster/base/json.h"
#include "cluster/controller/lookup.h"

namespace regent {
namespace {

constexpr BrokersFlag to_flag{
    "--to", "IDS", "Where its replicas go (default: any live broker that is not drained)"};

void show_evacuation(Context& context, const Evacuation& evacuation) {
  if (!evacuation.plan.changes().empty()) show_plan_summary(context, evacuation.plan.summary);
  context.warn(evacuation.plan.warnings);
}

void say_decommissioned_already(Context& context, BrokerId broker) {
  context.print("Broker {} is decommissioned already.", broker);
}

Status preview_decommission(Context& context, const Snapshot& snapshot,
                            const DecommissionOptions& options, DecommissionReport& report) {
  const BrokerId broker = options.broker;
  if (snapshot.metadata.broker(broker) == nullptr) {
    report.state = DecommissionState::done;
    say_decommissioned_already(context, broker);
    return {};
  }
  REGENT_ASSIGN(evacuation, plan_decommission(snapshot, options, report));
  show_evacuation(context, evacuation);
  context.print("This would move {} off broker {}, {}.",
                counted(std::ssize(report.moves), "replica"), broker,
                !report.was_up                              ? "and forget it"
                : snapshot.can(Capability::remote_shutdown) ? "stop it and forget it"
                                                            : "and leave it for you to stop");
  report.state = DecommissionState::planned;
  return {};
}

void print_decommission_result(Context& context, Backend& backend,
                               const DecommissionOptions& options,
                               const DecommissionReport& report) {
  const BrokerId broker = options.broker;
  if (report.was_gone_already) return say_decommissioned_already(context, broker);
  if (report.state == DecommissionState::moving) {
    const bool throttle_stays = !backend.can(Capability::jobs) && options.throttle > 0;
    context.note("Broker {} is not forgotten yet: run this again with --wait to finish{}.", broker,
                 throttle_stays ? ", which also removes the throttle" : "");
  } else if (report.state == DecommissionState::emptied) {
    context.print("Broker {} holds no replicas, and is still running.", broker);
    context.note(
        "This cluster cannot stop a broker remotely{}. Stop it on its machine, then run this again "
        "to have it forgotten.",
        report.cordoned ? "" : ", and may give it new partitions");
  } else {
    context.print("Broker {} holds no replicas, and is {}forgotten.", broker,
                  report.was_up ? "stopped and " : "");
  }
}

Status carry_out_decommission(Context& context, Backend& backend,
                              const DecommissionOptions& options, DecommissionReport& report) {
  ProgressDisplay display(context, options.auto_throttle);
  const DecommissionEvents events{
      .planned =
          [&](const Evacuation& evacuation) {
            display.end_bar();
            show_evacuation(context, evacuation);
          },
      .cordoned =
          [&] {
            context.note(
                "Broker {0} is cordoned, so it gets no new replicas. To keep it after all: regent "
                "configs --alter --broker {0} --delete-config {1} {2}",
                options.broker, cordon_key, context.connection_flags());
          },
      .started =
          [&] {
            context.print(
                "{} {} off broker {}.",
                report.job_id ? fmt::format("Job {} is moving", *report.job_id) : "Moving",
                counted(std::ssize(report.moves), "replica"), options.broker);
            if (options.wait) note_if_foreground(context, backend);
          },
      .progressed = [&](const Progress& progress) { display.update(progress); },
      .throttled =
          [&](const ThrottleChange& change) {
            display.end_bar();
            note_throttle_change(context, change);
          }};
  Status ended = decommission(backend, options, events, report);
  display.end_bar();
  if (ended) print_decommission_result(context, backend, options, report);
  return ended;
}

Result<ExitCode> run_decommission(Context& context) {
  const Arguments& args = context.args();
  REGENT_TRY(args.needs(flags::snapshot, {flags::dry_run}));
  const DecommissionOptions options{args[flags::broker], args[to_flag],     first_throttle(args),
                                    follows_moves(args), context.timeout(), throttle_is_auto(args)};
  if (contains(options.targets.value_or(BrokerList()), options.broker)) {
    return usage_error("--to includes broker {}, which is the one to remove", options.broker);
  }
  Backend* backend = nullptr;
  if (!context.offline()) {
    REGENT_ASSIGN(connected, context.backend());
    backend = connected;
  }
  // Without a snapshot the decommission below fails too, and its error says more.
  if (const auto before = context.snapshot({.statuses = true})) {
    REGENT_TRY(agree_to_price(context, *before, {ForgetBroker{options.broker}}));
  }
  DecommissionReport report{options.broker};
  Status ended;
  if (context.dry_run()) {
    const SnapshotRequest request{.statuses = true};
    REGENT_ASSIGN(snapshot,
                  backend ? current_snapshot(*backend, request) : context.snapshot(request));
    const auto found = find_broker(snapshot.metadata, options.broker);
    if (!found &&
        (backend == nullptr || !was_once_a_member(*backend, snapshot.metadata, options.broker))) {
      return found.error();
    }
    ended = preview_decommission(context, snapshot, options, report);
  } else {
    ended = carry_out_decommission(context, *backend, options, report);
  }
  if (!ended) return context.report(ended.error(), as_json(report));
  return context.succeed(as_json(report));
}

}  // namespace

Command decommission_command() {
  return {
      .name = "decommission",
      .summary = "Move a broker's replicas off, then stop and forget it",
      .description =
          "The broker may be alive or dead. It is cordoned, each of its replicas is copied once,\n"
          "and nothing else moves. It refuses (exit 4) while that would give up a needed copy.\n"
          "Without --wait it only starts the moves; running it again carries on from there.\n"
          "On Apache Kafka a broker that is alive is only emptied: stop it, and run this again.",
      .common = {.cluster = true, .snapshot = true, .dry_run = true, .yes = true},
      .flags = {flags::broker.with_help("The broker to remove"), to_flag, paced_throttle,
                flags::wait.with_help("Wait for the moves, and finish the job")},
      .examples = {"regent decommission --broker 3 --dry-run",
                   "regent decommission --broker 3 --to 4,5 --throttle 50MB --wait"},
      .run = run_decommission};
}

}  // namespace regent
