#include "admin/plan/problem.h"

#include <limits>
#include <numeric>
#include <set>

namespace regent {
namespace {

int held_in_rack(const RackLayout& layout, std::span<const int> holders, int rack) {
  return static_cast<int>(
      std::ranges::count_if(holders, [&](int broker) { return layout.rack_of(broker) == rack; }));
}

/// The placement problem for one replica that joins the replicas in `staying`.
PartitionToPlace replacement_beside(const Metadata& metadata, const RackLayout& layout,
                                    const Goal& goal, const BrokerList& staying) {
  constexpr auto impossible = std::numeric_limits<std::ptrdiff_t>::max();
  std::vector<std::ptrdiff_t> rack_mates;
  for (int broker = 0; broker < layout.broker_count(); ++broker) {
    const BrokerRecord& target = *metadata.broker(layout.id_of(broker));
    const auto shares_rack = [&](BrokerId id) {
      const BrokerRecord* other = metadata.broker(id);
      return goal.rack_aware && other != nullptr && other->rack == target.rack;
    };
    const bool taken = contains(staying, target.id) || target.id == goal.only_on;
    rack_mates.push_back(taken ? impossible : std::ranges::count_if(staying, shares_rack));
  }
  const auto fewest = std::ranges::min(rack_mates);
  PartitionToPlace partition{.factor = 1};
  for (int broker = 0; broker < layout.broker_count(); ++broker) {
    if (fewest == impossible || rack_mates[broker] > fewest) partition.barred.push_back(broker);
  }
  return partition;
}

PartitionToPlace whole_partition(const RackLayout& layout, const Goal& goal,
                                 const PartitionState& state) {
  const BrokerList& replicas = eventual_replicas(state);
  PartitionToPlace partition;
  partition.factor = goal.replication_factor.value_or(static_cast<std::int32_t>(replicas.size()));
  for (const BrokerId id : replicas) {
    const auto broker = layout.number_of(id);
    if (!broker) continue;
    partition.present.push_back(*broker);
    const bool complete = contains(state.isr, id) || (state.isr.empty() && contains(state.elr, id));
    if (partition.factor < std::ssize(replicas) && !complete) partition.stale.push_back(*broker);
  }
  return partition;
}

void add_topic(Problem& problem, const Snapshot& snapshot, const Goal& goal, const Topic& topic,
               bool listed, const std::set<TopicPartition>& kept, Plan& plan) {
  std::vector<int> fixed_in_topic(problem.fixed.size());
  for (PartitionIndex index = 0; index < std::ssize(topic.partitions); ++index) {
    const BrokerList& replicas = eventual_replicas(topic.partitions[index]);
    const auto size = size_of(snapshot, {topic.name, index});
    const std::int64_t bytes = size.value_or(0);
    BrokerList staying = replicas;
    if (listed && !replicas.empty() && !kept.contains({topic.name, index}) &&
        (!goal.only_on || contains(replicas, *goal.only_on))) {
      staying = goal.only_on ? without(replicas, {*goal.only_on}) : BrokerList();
      PartitionToPlace& partition = problem.partitions.emplace_back(
          goal.only_on ? replacement_beside(snapshot.metadata, problem.layout, goal, staying)
                       : whole_partition(problem.layout, goal, topic.partitions[index]));
      partition.topic = static_cast<int>(problem.topic_starts.size()) - 1;
      partition.bytes = bytes;
      partition.is_sized = size.has_value();
      plan.current.push_back({topic.name, index, replicas});
    }
    for (const BrokerId id : staying) {
      const auto broker = problem.layout.number_of(id);
      if (!broker) continue;
      ++fixed_in_topic[*broker];
      ++problem.fixed[*broker].replicas;
      problem.fixed[*broker].bytes += bytes;
      if (id == replicas.front()) ++problem.fixed[*broker].leaders;
    }
  }
  if (std::ssize(problem.partitions) == problem.topic_starts.back()) return;
  problem.topic_starts.push_back(static_cast<int>(problem.partitions.size()));
  std::ranges::copy(fixed_in_topic, std::back_inserter(problem.fixed_in_topic));
}

}  // namespace

bool Problem::can_add(const PartitionToPlace& partition, const Holders& holders, int broker) const {
  if (holds(holders, broker) || std::ranges::binary_search(partition.barred, broker)) return false;
  const std::vector<RackShare>& share = shares.at(partition.factor);
  const int rack = layout.rack_of(broker);
  const int held = held_in_rack(layout, holders, rack);
  if (held < share[rack].least) return true;
  if (held == share[rack].most) return false;
  int spoken_for = 0;
  for (int each = 0; each < layout.rack_count(); ++each) {
    spoken_for += std::max(share[each].least, held_in_rack(layout, holders, each));
  }
  return spoken_for < partition.factor;
}

bool Problem::can_move(const PartitionToPlace& partition, std::span<const int> holders, int from,
                       int to) const {
  if (holds(holders, to)) return false;
  const int left = layout.rack_of(from);
  const int entered = layout.rack_of(to);
  if (left == entered) return true;
  const std::vector<RackShare>& share = shares.at(partition.factor);
  return held_in_rack(layout, holders, left) > share[left].least &&
         held_in_rack(layout, holders, entered) < share[entered].most;
}

Holders Problem::every_broker() const {
  Holders brokers(layout.broker_count());
  std::iota(brokers.begin(), brokers.end(), 0);
  return brokers;
}

Result<Problem> pose_problem(const Snapshot& snapshot, const Goal& goal,
                             const std::set<TopicPartition>& kept, Plan& plan) {
  const Metadata& metadata = snapshot.metadata;
  REGENT_CHECK(!goal.only_on || (goal.balance == Balance::none && !goal.replication_factor));
  std::set<std::string_view> listed;
  if (goal.topics) listed.insert(goal.topics->begin(), goal.topics->end());

  Problem problem{.layout = RackLayout(metadata, goal.brokers, goal.rack_aware),
                  .topic_starts = {0},
                  .fixed = std::vector<FixedLoad>(goal.brokers.size())};
  for (const auto& [name, topic] : metadata.topics) {
    add_topic(problem, snapshot, goal, topic, !goal.topics || listed.contains(name), kept, plan);
  }
  for (const int broker : problem.every_broker()) {
    if (metadata.broker(problem.layout.id_of(broker))->drained) problem.drained.push_back(broker);
  }
  REGENT_TRY(check_feasible(snapshot, goal, problem, plan));
  for (const PartitionToPlace& partition : problem.partitions) {
    if (problem.shares.contains(partition.factor)) continue;
    problem.shares[partition.factor] = problem.layout.shares(partition.factor);
  }
  return problem;
}

}  // namespace regent
