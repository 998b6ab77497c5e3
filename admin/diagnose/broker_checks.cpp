// Brokers that are down, silent, flapping or drained, each with all that follows from it.

#include <algorithm>

#include "admin/diagnose/examination.h"
#include "admin/plan/drain_plan.h"
#include "admin/plan/evacuation.h"
#include "admin/plan/plan.h"
#include "admin/rules/draining.h"
#include "cluster/base/readable.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

/// Two stops can be one bad restart; three in a short while are a pattern.
constexpr std::int64_t flapping_stops = 3;
constexpr Duration flapping_window = 15min;

struct HostedPartitions {
  std::vector<TopicPartition> led;
  std::vector<TopicPartition> held;
  Shortfall shortfall;
  std::int32_t widest = 0;  ///< The highest replication factor.
  bool has_offline = false;
};

std::map<BrokerId, HostedPartitions> holdings_of_absent_brokers(const Examination& exam) {
  std::map<BrokerId, HostedPartitions> absent;
  for (const auto& [id, record] : exam.metadata.brokers) {
    if (!exam.answers(id) || record.liveness == Liveness::stopping) absent[id];
  }
  if (absent.empty()) return absent;
  exam.metadata.for_each_partition(
      [&](const Topic& topic, PartitionIndex index, const PartitionState& state) {
        for (const BrokerId id : state.replicas) {
          const auto found = absent.find(id);
          if (found == absent.end()) continue;
          HostedPartitions& holdings = found->second;
          const TopicPartition name{topic.name, index};
          holdings.held.push_back(name);
          holdings.widest = std::max(holdings.widest, state.replication_factor());
          holdings.has_offline = holdings.has_offline || !state.leader;
          if (state.leader == id) holdings.led.push_back(name);
          if (state.leader == id || !contains(state.isr, id)) holdings.shortfall.add(name, state);
        }
      });
  return absent;
}

void offer_replacement(const Examination& exam, BrokerId id, const HostedPartitions& holdings,
                       Finding& finding) {
  if (holdings.has_offline) return;
  if (std::ssize(exam.targets()) < holdings.widest) {
    finding.options.push_back(
        {.description = fmt::format(
             "If its disk or machine is gone for good, start an empty broker with broker.id={}",
             id),
         .cost = "loses nothing; it refills from the others"});
    return;
  }
  std::string words = "decommission " + flag("--broker", id);
  std::string where = "the other brokers";
  std::optional<BrokerList> targets;
  if (const auto successor = exam.successor_of(id)) {
    words += " " + flag("--to", successor->broker);
    where = fmt::format("broker {}", successor->broker);
    targets = BrokerList{successor->broker};
  }
  const Result<Evacuation> evacuation = plan_evacuation(exam.snapshot, id, targets, std::nullopt);
  if (!evacuation || !moves_that_cannot_finish(exam.snapshot, evacuation->all_moves()).empty()) {
    finding.options.push_back(
        {.description = "If it is gone for good, see what stands in the way of decommissioning it",
         .cost = "changes nothing",
         .command = exam.commands.regent(words + " --dry-run")});
    return;
  }
  finding.options.push_back(
      {.description = holdings.held.empty()
                          ? "If it is gone for good, have the cluster forget it"
                          : "If it is gone for good, rebuild its replicas on " + where,
       .cost = holdings.held.empty() ? "loses nothing" : "loses nothing, but copies all its data",
       .command = exam.commands.regent(words + " --wait")});
}

/// A broker that was down during an unclean election may hold the only copy of what that lost.
std::string cost_of_return(const Examination& exam, const BrokerRecord& record,
                           const HostedPartitions& holdings) {
  std::vector<TopicPartition> cut = holdings.held;
  std::erase_if(cut, [&](const TopicPartition& name) {
    const PartitionState& state = *exam.metadata.partition(name);
    return state.leader_reason != Reason::unclean_election || state.leader_since < record.since;
  });
  if (cut.empty() || exam.behaviour.sets_lost_records_aside) return "loses nothing";
  return fmt::format(
      "loses nothing more, but deletes what it has of the records that {} lost in an unclean "
      "election; to keep those, copy its logs first",
      name_partitions(cut));
}

Finding down_broker(const Examination& exam, const BrokerRecord& record,
                    const HostedPartitions& holdings) {
  const BrokerId id = record.id;
  Finding finding{.code = FindingCode::broker_down,
                  .severity = holdings.held.empty() ? Severity::note : Severity::warning,
                  .summary = fmt::format("Broker {} is down{}", id,
                                         exam.is_presumed_down(id) ? " or behind" : ""),
                  .since = if_known(record.since),
                  .evidence = {exam.stop_story(id)},
                  .brokers = {id}};
  const auto successor = exam.successor_of(id);
  if (successor && !holdings.held.empty()) {
    finding.code = FindingCode::broker_id_changed;
    finding.summary = capitalised(successor_claim(id, *successor));
    finding.evidence.push_back(exam.successor_story(id, *successor));
  }
  holdings.shortfall.describe_in(finding);
  if (holdings.held.empty()) {
    finding.summary +=
        "; it holds no replica" + (exam.only_topic() ? " of " + *exam.only_topic() : "");
  }
  finding.options.push_back(exam.restart(id, cost_of_return(exam, record, holdings)));
  // With a single-topic snapshot, the broker's other replicas are unknown.
  if (!exam.only_topic()) offer_replacement(exam, id, holdings, finding);
  return finding;
}

Finding stopping_broker(const BrokerRecord& record, const HostedPartitions& holdings) {
  Finding finding{.code = FindingCode::broker_down,
                  .summary = fmt::format("Broker {} is shutting down", record.id),
                  .since = if_known(record.since),
                  .brokers = {record.id}};
  holdings.shortfall.describe_in(finding);
  finding.options.push_back(
      {.description = "Let it exit, then start it again", .cost = "loses nothing"});
  return finding;
}

Finding broker_without_listener(BrokerId id, const HostedPartitions& holdings) {
  return {
      .code = FindingCode::broker_unreachable,
      .summary = fmt::format(
          "Broker {} is up, but lacks the listener through which these tools connected", id),
      .evidence = {holdings.led.empty()
                       ? "It is in sync, yet Kafka does not list it to this listener's clients."
                       : fmt::format("It leads {}, which this listener's clients see as leader=-1 "
                                     "(LISTENER_NOT_FOUND). No election is needed.",
                                     name_partitions(holdings.led))},
      .brokers = {id},
      .partitions = holdings.led,
      .options = {{.description = fmt::format("Add that listener to broker {}'s listeners and "
                                              "advertised.listeners, and restart it",
                                              id),
                   .cost = "loses nothing"}}};
}

/// The finding for a broker that the controller counts as up but that did not answer.
Finding silent_broker(const Examination& exam, const BrokerRecord& record,
                      const HostedPartitions& holdings) {
  const BrokerId id = record.id;
  if (contains(exam.snapshot.without_listener, id)) return broker_without_listener(id, holdings);
  const bool supervised = exam.supervised;
  Finding finding{
      .code = FindingCode::broker_unreachable,
      .severity = supervised || holdings.led.empty() ? Severity::warning : Severity::critical,
      .summary = fmt::format("Broker {} does not answer at its advertised address, {}", id,
                             to_string(record.endpoint)),
      .brokers = {id},
      .partitions = holdings.led};
  finding.evidence.emplace_back(
      supervised ? "The controller still has it as up: either that address is wrong or blocked, or "
                   "the broker froze or died less than a session timeout ago."
                 : "It may be dead: while nothing can be decided, nobody marks it as down.");
  if (!holdings.led.empty()) {
    finding.evidence.push_back(
        fmt::format("It leads {}, which clients and followers may be unable to use.",
                    name_partitions(holdings.led)));
  }
  if (supervised && can_drain(exam.snapshot) && !holdings.led.empty() && !record.drained) {
    finding.options.push_back({.description = "Move leadership off it, where a follower is in sync",
                               .cost = "loses nothing",
                               .command = exam.commands.regent("drain " + flag("--broker", id))});
  }
  const auto& file = record.file_configs;
  if (supervised && file.contains("advertised.listeners") && file.contains("listeners") &&
      file.at("advertised.listeners") != file.at("listeners")) {
    finding.evidence.push_back(fmt::format("Its file has listeners={} but advertised.listeners={}.",
                                           file.at("listeners"), file.at("advertised.listeners")));
    finding.options.push_back(
        {.description =
             fmt::format("Correct advertised.listeners in broker {}'s file and restart it", id),
         .cost = "loses nothing"});
    return finding;
  }
  finding.options.push_back(exam.restart(id, "loses nothing"));
  return finding;
}

void check_flapping(Examination& exam, const BrokerRecord& record) {
  std::vector<std::string> times;
  std::optional<WallTime> first;
  for (const WallTime failure : record.recent_failures) {
    if (!exam.within(flapping_window, failure)) continue;
    times.push_back(exam.write_time()(failure));
    keep_earliest(first, failure);
  }
  if (std::ssize(times) < flapping_stops) return;
  Finding finding{
      .code = FindingCode::broker_flapping,
      .summary = fmt::format("Broker {} is flapping: {} unplanned stops in the last {}", record.id,
                             times.size(), format_duration(flapping_window)),
      .since = first,
      .evidence = {fmt::format("It went down at {}.", in_words(times, times.size())),
                   fmt::format("The last time, it {}.", how_it_stopped(record.stop_reason))},
      .brokers = {record.id}};
  exam.offer_log(finding, record.id);
  if (can_drain(exam.snapshot) && !record.drained) {
    finding.options.push_back(
        {.description = "Keep leadership off it until it is mended",
         .cost = "loses nothing",
         .command = exam.commands.regent("drain " + flag("--broker", record.id))});
  }
  exam.findings.push_back(std::move(finding));
}

/// The partitions that a broker drained by reordering leads or is first in, though another could.
std::vector<TopicPartition> escaped_drain(const Examination& exam, BrokerId id) {
  if (!drains_by_reordering(exam.snapshot)) return {};
  const DrainPlan again = plan_drain(exam.snapshot, {}, id);
  std::set<TopicPartition> escaped(again.elections.begin(), again.elections.end());
  for (const Assignment& line : again.reorderings) {
    if (exam.metadata.partition(line.name())->replicas.front() == id) escaped.insert(line.name());
  }
  return {escaped.begin(), escaped.end()};
}

Finding drained_broker(const Examination& exam, BrokerId id) {
  Finding finding{
      .code = FindingCode::broker_drained,
      .severity = Severity::note,
      .summary = fmt::format("Broker {} is drained: it leads only where nobody else can", id),
      .brokers = {id},
      .partitions = escaped_drain(exam, id)};
  if (!finding.partitions.empty()) {
    finding.summary =
        fmt::format("Broker {} is drained, but is the leader or the preferred one of {}", id,
                    name_partitions(finding.partitions));
    finding.evidence = {
        "Kafka does not keep a drained broker from new topics, moves or failovers."};
    finding.options.push_back({.description = "Drain it again",
                               .cost = "loses nothing",
                               .command = exam.commands.regent("drain " + flag("--broker", id))});
  }
  finding.options.push_back({.description = "When its maintenance is over, let it lead again",
                             .cost = "loses nothing",
                             .command = exam.commands.regent("undrain " + flag("--broker", id))});
  return finding;
}

Finding cordoned_broker(const Examination& exam, const BrokerRecord& record) {
  WayOut lift{.description = "If it is to stay, lift the cordon in its file and restart it",
              .cost = "loses nothing"};
  if (record.overrides.values.contains(std::string(cordon_key))) {
    lift.description = "If it is to stay, lift the cordon";
    lift.command = exam.commands.regent(fmt::format(
        "configs --alter {} {}", flag("--broker", record.id), flag("--delete-config", cordon_key)));
  }
  return {.code = FindingCode::broker_cordoned,
          .severity = Severity::note,
          .summary = fmt::format("Broker {} is cordoned: it is given no new replicas", record.id),
          .brokers = {record.id},
          .options = {std::move(lift)}};
}

}  // namespace

void check_brokers(Examination& exam) {
  for (const auto& [id, holdings] : holdings_of_absent_brokers(exam)) {
    const BrokerRecord& record = exam.broker(id);
    if (const auto told = exam.explained.find(id); told != exam.explained.end()) {
      if (record.is_up() || holdings.shortfall.partitions.empty()) continue;
      exam.findings[told->second].evidence.push_back(
          fmt::format("Also because broker {} is down, {}.", id, holdings.shortfall.in_words()));
      continue;
    }
    exam.findings.push_back(!record.is_up() ? down_broker(exam, record, holdings)
                            : record.liveness == Liveness::stopping
                                ? stopping_broker(record, holdings)
                                : silent_broker(exam, record, holdings));
  }
  for (const auto& [id, record] : exam.metadata.brokers) {
    check_flapping(exam, record);
    if (record.drained && record.is_up()) exam.findings.push_back(drained_broker(exam, id));
    if (record.is_up() && is_cordoned(exam.snapshot, id))
      exam.findings.push_back(cordoned_broker(exam, record));
  }
}

}  // namespace regent
