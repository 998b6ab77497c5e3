#include "admin/diagnose/survivor_load.h"

#include <algorithm>

#include "cluster/base/readable.h"

namespace regent {
namespace {

std::string describe_rate_change(std::optional<std::int64_t> before,
                                 std::optional<std::int64_t> after) {
  const auto words = [](auto rate) { return rate ? format_rate(*rate) : "unknown"; };
  if (words(before) == words(after)) return words(before);
  std::string text = fmt::format("{} -> {}", words(before), words(after));
  if (before.value_or(0) == 0 || !after) return text;
  const double ratio = static_cast<double>(*after) / static_cast<double>(*before);
  return text + fmt::format(" ({:+.0f}%)", 100 * (ratio - 1));
}

}  // namespace

std::vector<SurvivorLoad> survivor_loads(const Metadata& metadata, const Snapshot& measured,
                                         const ImpactReport& report) {
  std::map<TopicPartition, std::optional<BrokerId>> new_leaders;
  for (const LeaderMove& move : report.leader_moves) {
    new_leaders[{move.topic, move.partition}] = move.to;
  }
  for (const AffectedPartition& each : report.offline) {
    new_leaders[{each.topic, each.partition}] = std::nullopt;
  }
  std::map<BrokerId, SurvivorLoad> survivors;
  BrokerList up;
  for (const auto& [id, record] : metadata.brokers) {
    if (!record.is_up()) continue;
    up.push_back(id);
    if (!contains(report.brokers, id)) survivors[id] = {id, BrokerLoad::idle(), BrokerLoad::idle()};
  }

  metadata.for_each_partition(
      [&](const Topic& topic, PartitionIndex index, const PartitionState& state) {
        const TopicPartition name{topic.name, index};
        const PartitionObservation& observed = observation_of(measured, name);
        const auto add = [&](BrokerLoad SurvivorLoad::* side, const BrokerList& replicas,
                             std::optional<BrokerId> leader) {
          const PartitionObservation offline{observed.size_bytes, 0, 0};
          for (const BrokerId id : replicas) {
            const auto survivor = survivors.find(id);
            if (survivor == survivors.end()) continue;
            BrokerLoad& load = survivor->second.*side;
            load.add_replica(leader ? observed : offline);
            if (id == leader) load.add_leadership(observed, std::ssize(replicas) - 1);
          }
        };
        const BrokerList running = without(state.replicas, without(state.replicas, up));
        const auto moved = new_leaders.find(name);
        add(&SurvivorLoad::before, running, state.leader);
        add(&SurvivorLoad::after, without(running, report.brokers),
            moved == new_leaders.end() ? state.leader : moved->second);
      });

  std::vector<SurvivorLoad> loads;
  loads.reserve(survivors.size());
  for (const auto& [id, load] : survivors) loads.push_back(load);
  return loads;
}

std::string describe_survivor_loads(const std::vector<SurvivorLoad>& loads) {
  const auto is_known = [](const SurvivorLoad& it) {
    return it.after.leaders > 0 && it.after.leader_bytes_in_per_second;
  };
  if (std::ranges::none_of(loads, is_known)) return {};
  std::vector<std::vector<std::string>> rows{{"BROKER", "LEADERS", "FROM PRODUCERS", "IN", "OUT"}};
  for (const auto& [broker, before, after] : loads) {
    rows.push_back(
        {fmt::format("{}", broker),
         before.leaders == after.leaders ? std::to_string(after.leaders)
                                         : fmt::format("{} -> {}", before.leaders, after.leaders),
         describe_rate_change(before.leader_bytes_in_per_second, after.leader_bytes_in_per_second),
         describe_rate_change(before.bytes_in_per_second, after.bytes_in_per_second),
         describe_rate_change(before.bytes_out_per_second, after.bytes_out_per_second)});
  }
  return "The survivors would carry:\n" + format_table(rows, "  ");
}

}  // namespace regent
