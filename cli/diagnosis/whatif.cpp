#include <algorithm>

#include "admin/diagnose/impact_report.h"
#include "admin/diagnose/survivor_load.h"
#include "admin/diagnose/unclean_settings.h"
#include "admin/snapshot/capabilities.h"
#include "admin/wording/wording.h"
#include "cli/diagnosis/diagnosis.h"
#include "cli/framework/checks.h"
#include "cluster/base/json.h"
#include "cluster/controller/lookup.h"

namespace regent {
namespace {

namespace whatif_flags {
constexpr BrokersFlag lose_brokers{"--lose-brokers", "1,2", "These brokers fail together"};
constexpr TextFlag lose_rack{"--lose-rack", "R", "Every broker of this rack fails"};
}  // namespace whatif_flags

Result<BrokerList> brokers_in_rack(const Metadata& metadata, const std::string& rack) {
  BrokerList members;
  std::set<std::string> racks;
  for (const auto& [id, broker] : metadata.brokers) {
    if (broker.rack == rack) members.push_back(id);
    if (broker.rack) racks.insert(printable(*broker.rack));
  }
  if (!members.empty()) return members;
  return usage_error("No broker is in rack '{}'; {}.", printable(rack),
                     racks.empty() ? "none has a broker.rack"
                                   : "the racks are " + in_words({racks.begin(), racks.end()}, 20));
}

Result<BrokerList> lost_brokers(const Arguments& args, const Metadata& metadata) {
  if (const auto rack = args[whatif_flags::lose_rack]) return brokers_in_rack(metadata, *rack);
  BrokerList lost = *args[whatif_flags::lose_brokers];
  for (const BrokerId id : lost) REGENT_TRY(find_broker(metadata, id));
  std::ranges::sort(lost);
  return lost;
}

/// Notes what the report leaves out that could surprise an administrator.
void note_side_effects(Context& context, const Snapshot& snapshot, const ImpactReport& report) {
  const Metadata& metadata = snapshot.metadata;
  std::vector<TopicPartition> offline_now;
  metadata.for_each_partition([&](const Topic& topic, PartitionIndex index, const auto& state) {
    if (!state.leader) offline_now.push_back({topic.name, index});
  });
  if (!offline_now.empty()) {
    context.note("Not counted: {} {} offline already.", printable(name_partitions(offline_now)),
                 agreeing(offline_now, "is", "are"));
  }
  std::map<std::string, std::optional<bool>> settings;
  for (const UncleanSetting& each : unclean_settings(snapshot))
    settings[*each.topic] = each.enabled;
  std::map<bool, std::vector<TopicPartition>> unclean;
  for (const AffectedPartition& affected : report.offline) {
    const BrokerList left = without(affected.replicas, report.brokers);
    if (std::ranges::any_of(left, [&](BrokerId id) { return metadata.is_up(id); }) &&
        settings.at(affected.topic) != false) {
      unclean[settings.at(affected.topic).has_value()].push_back(
          {affected.topic, affected.partition});
    }
  }
  for (const auto& [is_known, partitions] : unclean) {
    context.warn("unclean election {} on for {}, which would come back with records lost",
                 is_known ? "is" : "may be", printable(list_partitions(partitions)));
  }
  if (snapshot.answered_by && snapshot.controller && !snapshot.kraft &&
      contains(report.brokers, *snapshot.controller)) {
    context.note("Broker {} is the controller; {}.", *snapshot.controller,
                 without(metadata.live_brokers(), report.brokers).empty()
                     ? "no broker would be left to take its seat"
                 : report.quorum_lost ? "no other could be elected"
                                      : "another broker would take its seat first");
  }
}

/// The verdict never waits for rates, nor fails for want of them.
std::vector<SurvivorLoad> measure_survivors(Context& context, Snapshot& snapshot,
                                            const ImpactReport& report) {
  const Result<Backend*> backend = context.backend();
  // Each silent broker would cost the measurement seconds.
  if (backend && !snapshot.stale && snapshot.unreachable.empty()) {
    (*backend)->measure({.rates_over = default_rate_window, .watch = {1s, 1s}}, snapshot);
  }
  return survivor_loads(snapshot.metadata, snapshot, report);
}

Result<ExitCode> run_whatif(Context& context) {
  REGENT_TRY(context.args().exactly_one_of({whatif_flags::lose_brokers, whatif_flags::lose_rack}));
  REGENT_ASSIGN(snapshot, context.snapshot({.statuses = true}));
  const Metadata& metadata = snapshot.metadata;
  REGENT_TRY(require_metadata(snapshot));
  REGENT_ASSIGN(lost, lost_brokers(context.args(), metadata));
  const ImpactReport report = report_impact(metadata, lost, foresee_loss(snapshot, lost));
  context.write(
      describe_impact(report, snapshot, CommandWriter(snapshot, context.connection_flags())));
  if (const Status known = require_known(snapshot, Withheld::topic_configs); !known) {
    return context.report(known.error(), as_json(report));
  }
  note_side_effects(context, snapshot, report);
  const std::vector<SurvivorLoad> loads = measure_survivors(context, snapshot, report);
  context.write(describe_survivor_loads(loads));
  if (context.json()) {
    Json document = as_json(report);
    document["loads"] = as_json(loads);
    context.print_json(document);
  }
  return report.safe ? ExitCode::ok : ExitCode::problem;
}

}  // namespace

Command whatif_command() {
  using namespace whatif_flags;
  return {.name = "whatif",
          .summary = "Say what losing some brokers or a rack would do",
          .description =
              "Applies the controller's election rules to the cluster as it is now, and changes\n"
              "nothing. Exits 4 if a partition would go offline or refuse acks=all writes, or if\n"
              "that cannot be told. Then it shows the traffic that each survivor would carry.",
          .common = {.cluster = true, .snapshot = true},
          .flags = {lose_brokers, lose_rack},
          .examples = {"regent whatif --lose-brokers 1,2",
                       "regent whatif --lose-rack east --snapshot prod.json"},
          .run = run_whatif};
}

}  // namespace regent
