#include "admin/backend/polling.h"
#include "admin/wording/wording.h"
#include "cli/maintenance/maintenance.h"
#include "cluster/base/json.h"
#include "cluster/controller/lookup.h"

namespace regent {
namespace {

void print_drained(Context& context, BrokerId broker, bool already, const Drained& outcome) {
  const bool dry_run = context.dry_run();
  context.print("Broker {} {} drained{}.", broker, dry_run && !already ? "would be" : "is",
                already ? " already" : "");
  std::map<BrokerId, std::int64_t> gained;
  for (const LeaderMove& move : outcome.leader_moves) ++gained[move.to];
  for (const auto& [to, count] : gained) {
    context.print("  Broker {} {} over {}.", to, dry_run ? "would take" : "took",
                  counted(count, "partition"));
  }
  if (outcome.still_leading.empty()) return;
  context.print("  It {} {}, where no other replica is in sync and undrained.",
                dry_run ? "would still lead" : "still leads",
                printable(list_partitions(outcome.still_leading)));
}

void print_undrained(Context& context, BrokerId broker, bool already, const Drained& outcome) {
  const std::string regained = counted(std::ssize(outcome.leader_moves), "partition");
  if (already && outcome.leader_moves.empty()) {
    context.print("Broker {} is not drained.", broker);
  } else if (context.dry_run()) {
    context.print("Broker {} would be undrained, and take back {}.", broker, regained);
  } else {
    context.print("Broker {} is undrained, and took back {}.", broker, regained);
  }
}

Result<ExitCode> set_drained(Context& context, bool drained) {
  const BrokerId broker = context.args()[flags::broker];
  REGENT_TRY(context.require(Capability::drain));
  REGENT_ASSIGN(backend, context.backend());
  REGENT_ASSIGN(before, current_snapshot(*backend));
  REGENT_TRY(find_broker(before.metadata, broker));
  const bool already = before.metadata.broker(broker)->drained == drained;
  REGENT_ASSIGN(outcome, ask_with_retry(*backend, DrainBroker{broker, drained, context.dry_run()}));
  if (context.json()) {
    Json document = {{"broker", raw(broker)}, {"drained", drained}, {"dry_run", context.dry_run()}};
    document.update(as_json(outcome));
    context.print_json(document);
  } else if (drained) {
    print_drained(context, broker, already, outcome);
  } else {
    print_undrained(context, broker, already, outcome);
  }
  if (!before.metadata.is_up(broker)) {
    context.note("Broker {} is down; this holds when it comes back.", broker);
  }
  return ExitCode::ok;
}

}  // namespace

Command drain_command() {
  return {
      .name = "drain",
      .summary = "Move leadership off a broker and keep it off",
      .description =
          "The broker keeps its replicas, and leads only where no other can. That lasts, across\n"
          "restarts, until undrain.",
      .common = {.cluster = true, .dry_run = true},
      .flags = {flags::broker.with_help("The broker to drain")},
      .examples = {"regent drain --broker 2"},
      .run = [](Context& context) { return set_drained(context, true); }};
}

Command undrain_command() {
  return {.name = "undrain",
          .summary = "Let a drained broker lead again",
          .description = "It takes back the partitions that prefer it, where it is in sync.",
          .common = {.cluster = true, .dry_run = true},
          .flags = {flags::broker.with_help("The broker to undrain")},
          .examples = {"regent undrain --broker 2"},
          .run = [](Context& context) { return set_drained(context, false); }};
}

}  // namespace regent
