#include "tests/unit/plan/clusters.h"

#include <algorithm>

namespace regent::plan_test {

BrokerList ids(std::initializer_list<int> numbers) {
  BrokerList list;
  for (const int number : numbers) list.push_back(BrokerId{number});
  return list;
}

Snapshot cluster_of(std::string_view racks) {
  Snapshot snapshot;
  BrokerId id{};
  for (const char rack : racks) {
    id = next(id);
    BrokerRecord& broker = snapshot.metadata.brokers[id];
    broker.id = id;
    if (rack != '-') broker.rack = std::string(1, rack);
  }
  return snapshot;
}

PartitionState& add_partition(Snapshot& snapshot, const std::string& topic, BrokerList replicas,
                              std::optional<std::int64_t> bytes) {
  Metadata& metadata = snapshot.metadata;
  Topic& record = metadata.topics[topic];
  if (record.name.empty()) {
    record.name = topic;
    record.id.low = metadata.topics.size();
    metadata.topic_names[record.id] = topic;
  }
  const auto index = static_cast<PartitionIndex>(record.partitions.size());
  if (bytes) snapshot.observed[{topic, index}].size_bytes = bytes;
  PartitionState& state = record.partitions.emplace_back();
  state.leader = replicas.front();
  state.isr = replicas;
  state.replicas = std::move(replicas);
  return state;
}

Goal goal_for(BrokerList brokers, Balance balance) {
  return {.brokers = std::move(brokers), .balance = balance};
}

BrokerList Dice::pick(BrokerList from, int count) {
  const int last = static_cast<int>(from.size()) - 1;
  for (int at = 0; at < count; ++at) std::swap(from[at], from[roll(at, last)]);
  from.resize(count);
  return from;
}

std::string Dice::racks(int brokers, int most_racks) {
  const int count = roll(1, most_racks);
  std::string letters(brokers, 'a');
  for (char& letter : letters) letter = static_cast<char>('a' + roll(0, count - 1));
  return letters;
}

bool is_spread(const Metadata& metadata, const BrokerList& targets, const BrokerList& replicas) {
  if (among(targets, replicas).size() != replicas.size()) return false;
  std::map<std::optional<std::string>, int> held;
  int fullest = 0;
  for (const BrokerId id : replicas) fullest = std::max(fullest, ++held[metadata.broker(id)->rack]);
  return std::ranges::all_of(without(targets, replicas), [&](BrokerId spare) {
    return held[metadata.broker(spare)->rack] + 1 >= fullest;
  });
}

std::array<std::int64_t, 3> Score::ranked(Balance balance) const {
  if (balance == Balance::none) return {copies, topic_squares, broker_squares};
  return {topic_squares, broker_squares, copies};
}

Score score_of(const Metadata& metadata, const BrokerList& targets,
               const std::vector<Assignment>& proposed) {
  Score score;
  const std::size_t slots = metadata.brokers.size() + 1;
  std::vector<std::int64_t> in_topic;
  std::vector<std::int64_t> totals(slots);
  std::vector<std::int64_t> leads(slots);
  auto line = proposed.begin();
  metadata.for_each_partition([&](const Topic& topic, PartitionIndex index, const auto& state) {
    if (index == 0) in_topic.assign(slots, 0);
    const bool planned =
        line != proposed.end() && line->partition == index && line->topic == topic.name;
    const BrokerList& replicas = planned ? (line++)->replicas : state.replicas;
    for (const BrokerId id : replicas) {
      if (!contains(targets, id)) continue;
      score.topic_squares += 2 * in_topic[raw(id)]++ + 1;
      score.broker_squares += 2 * totals[raw(id)]++ + 1;
      if (id == replicas.front()) score.leader_squares += 2 * leads[raw(id)]++ + 1;
      if (!contains(state.replicas, id)) ++score.copies;
    }
  });
  return score;
}

}  // namespace regent::plan_test
