#include "admin/operations/drain.h"

#include "admin/wording/wording.h"
#include "cli/maintenance/maintenance.h"
#include "cluster/base/json.h"

namespace regent {
namespace {

constexpr TextFlag drain_state_flag{
    "--state", "FILE", "On Apache Kafka: where the old order is kept (default: ~/.local/state)"};

std::string_view describe_obstacle(DrainObstacle reason, bool draining) {
  switch (reason) {
    case DrainObstacle::no_other_replica:
      return "there is no other replica that is not drained";
    case DrainObstacle::not_in_sync:
      return draining ? "no other replica is in sync" : "it is not in sync";
    case DrainObstacle::moving:
      return "a move is running";
    case DrainObstacle::no_leader:
      return "there is no leader";
    case DrainObstacle::cordoned:
      return "Kafka refuses to reorder a list that has a cordoned broker";
    case DrainObstacle::changed_since:
      break;
  }
  return "reassigned since the drain";
}

void print_left(Context& context, const DrainReport& report, bool draining) {
  std::map<DrainObstacle, std::vector<TopicPartition>> by_reason;
  for (const LeftPartition& left : report.left) {
    by_reason[left.reason].push_back({left.topic, left.partition});
  }
  for (const auto& [reason, partitions] : by_reason) {
    context.print("  {} {}: {}.",
                  draining                                 ? "Cannot hand over"
                  : reason == DrainObstacle::changed_since ? "Leaving"
                                                           : "Cannot yet take back",
                  printable(list_partitions(partitions)), describe_obstacle(reason, draining));
  }
}

void print_drained(Context& context, BrokerId broker, const DrainReport& report) {
  const bool dry_run = context.dry_run();
  context.print("Broker {} {} drained{}.", broker,
                dry_run && !report.was_drained ? "would be" : "is",
                report.was_drained ? " already" : "");
  std::map<BrokerId, std::int64_t> gained;
  for (const LeaderMove& move : report.leader_moves) ++gained[move.to];
  for (const auto& [to, count] : gained) {
    context.print("  Broker {} {} over {}.", to, dry_run ? "would take" : "took",
                  counted(count, "partition"));
  }
  if (report.lists_reordered > 0) {
    context.print("  It {} last in {}, which copies nothing.", dry_run ? "would be put" : "was put",
                  counted(report.lists_reordered, "replica list"));
  }
  if (report.still_leading.empty() || !report.left.empty()) return;
  context.print("  It {} {}, where no other replica is in sync and undrained.",
                dry_run ? "would still lead" : "still leads",
                printable(list_partitions(report.still_leading)));
}

void print_undrained(Context& context, BrokerId broker, const DrainReport& report) {
  const std::string regained = counted(std::ssize(report.leader_moves), "partition");
  if (!report.was_drained && report.leader_moves.empty()) {
    context.print("Broker {} is not drained.", broker);
  } else if (context.dry_run()) {
    context.print("Broker {} would be undrained, and take back {}.", broker, regained);
  } else {
    context.print("Broker {} is undrained, and took back {}.", broker, regained);
  }
  if (report.lists_reordered == 0) return;
  const std::string lists = counted(report.lists_reordered, "replica list");
  if (report.by_share) {
    context.print("  It {} first in {}, for an even share.",
                  context.dry_run() ? "would be put" : "was put", lists);
  } else {
    context.print("  The old order of {} {}.", lists,
                  context.dry_run() ? "would be put back" : "is back");
  }
}

void explain_state(Context& context, const DrainBroker& request, const DrainReport& report) {
  if (report.by_share) {
    context.warn(
        "{} has no record of this drain, so the old order is unknown. The machine that drained "
        "broker {} has it{}",
        printable(*report.state_file), request.broker,
        request.dry_run ? "; undrain there, or pass a copy with --state" : "");
  } else if (request.drained && report.state_file && !report.was_drained && !request.dry_run) {
    context.note("The old order is in {}, for undrain to put back.", printable(*report.state_file));
  }
  if (!report.is_up) {
    context.note("Broker {} is down; this holds when it comes back.", request.broker);
  }
  if (report.is_unfinished() && !request.dry_run) {
    context.note("Run this again once that has changed.");
  }
}

Result<ExitCode> run_drain(Context& context, bool drained) {
  const DrainBroker request{context.args()[flags::broker], drained, context.dry_run()};
  REGENT_ASSIGN(backend, context.backend());
  REGENT_ASSIGN(report, set_drained(*backend, {request, context.args()[drain_state_flag]}));
  if (context.json()) {
    Json document = {
        {"broker", raw(request.broker)}, {"drained", drained}, {"dry_run", request.dry_run}};
    document.update(as_json(report));
    context.print_json(document);
  }
  (drained ? print_drained : print_undrained)(context, request.broker, report);
  print_left(context, report, drained);
  context.warn(report.warnings);
  explain_state(context, request, report);
  return report.is_unfinished() && !request.dry_run ? ExitCode::unfinished : ExitCode::ok;
}

}  // namespace

Command drain_command() {
  return {
      .name = "drain",
      .summary = "Move leadership off a broker and keep it off",
      .description =
          "The broker keeps its replicas, and leads only where no other can. That lasts, across\n"
          "restarts, until undrain.\n"
          "On Apache Kafka it is put last in its replica lists, which copies nothing. There the\n"
          "command exits with 3 if a partition cannot be handed over yet; run it again then, and\n"
          "after creating topics.",
      .common = {.cluster = true, .dry_run = true},
      .flags = {flags::broker.with_help("The broker to drain"), drain_state_flag},
      .examples = {"regent drain --broker 2"},
      .run = [](Context& context) { return run_drain(context, true); }};
}

Command undrain_command() {
  return {
      .name = "undrain",
      .summary = "Let a drained broker lead again",
      .description =
          "It takes back the partitions that prefer it, where it is in sync.\n"
          "On Apache Kafka the replica lists get their old order, unless they were reassigned\n"
          "since. Without the drain's state file, the broker gets an even share of leaderships.",
      .common = {.cluster = true, .dry_run = true},
      .flags = {flags::broker.with_help("The broker to undrain"), drain_state_flag},
      .examples = {"regent undrain --broker 2"},
      .run = [](Context& context) { return run_drain(context, false); }};
}

}  // namespace regent
