#include "admin/plan/drain_plan.h"

#include <algorithm>

#include "admin/rules/draining.h"
#include "admin/rules/rules.h"

namespace regent {
namespace {

BrokerList with_last(const BrokerList& replicas, const BrokerList& last) {
  return united(without(replicas, last), replicas);
}

/// Plans one drain or undrain of one broker.
class DrainPlanner {
 public:
  DrainPlanner(const Snapshot& snapshot, const DrainRecord& record, BrokerId broker)
      : snapshot_(snapshot), rules_(rules_of(snapshot)), broker_(broker) {
    const BrokerList drained = united(drained_brokers(snapshot.metadata), record.unmarked);
    was_drained_ = contains(drained, broker);
    others_ = without(drained, {broker});
    all_ = united(others_, {broker});
    // What the record says of a broker that was undrained from another machine is out of date.
    plan_.record.brokers = among(record.brokers, drained);
    plan_.record.unmarked = record.unmarked;
    for (const ReorderedList& list : record.lists) {
      const Topic* topic = snapshot.metadata.topic(list.topic);
      if (topic == nullptr || topic->id != list.topic_id) continue;
      if (among(list.original, plan_.record.brokers).empty()) continue;
      lists_[{list.topic, list.partition}] = list;
    }
  }

  DrainPlan drain() && {
    // A broker that was drained from another machine has already lost the order that it had.
    if (!was_drained_) plan_.record.brokers.push_back(broker_);
    for_each_list([&](const TopicPartition& name, const PartitionState& state) {
      drain_partition(name, state);
    });
    return finish();
  }

  DrainPlan undrain() && {
    plan_.by_share = was_drained_ && !contains(plan_.record.brokers, broker_);
    if (plan_.by_share) choose_even_share();
    for_each_list([&](const TopicPartition& name, const PartitionState& state) {
      undrain_partition(name, state);
    });
    std::erase(plan_.record.brokers, broker_);
    std::erase(plan_.record.unmarked, broker_);
    return finish();
  }

 private:
  void for_each_list(const auto& visit) const {
    snapshot_.metadata.for_each_partition(
        [&](const Topic& topic, PartitionIndex index, const PartitionState& state) {
          if (contains(state.replicas, broker_)) visit(TopicPartition{topic.name, index}, state);
        });
  }

  std::optional<DrainObstacle> obstacle_to_reordering(const PartitionState& state) const {
    if (state.reassignment) return DrainObstacle::moving;
    // The order decides who wins an unclean election, so it is not changed during an outage.
    if (!state.leader) return DrainObstacle::no_leader;
    if (cordons_against_reordering(snapshot_, state.replicas).empty()) return std::nullopt;
    return DrainObstacle::cordoned;
  }

  bool can_lead(const TopicPartition& name, const PartitionState& state, BrokerId id) const {
    return contains(state.isr, id) && rules_->can_serve(name, id) &&
           !contains(without(snapshot_.unreachable, snapshot_.without_listener), id);
  }

  /// Whether only drains, finished or not, can have made `replicas` out of the recorded list.
  bool is_untouched(const ReorderedList& list, const BrokerList& replicas) const {
    if (!std::ranges::is_permutation(replicas, list.original)) return false;
    for (const BrokerList* last : {&all_, &others_}) {
      if (with_last(replicas, *last) != replicas) continue;
      const BrokerList first = without(replicas, *last);
      if (first == without(list.drained, *last) || first == without(list.original, *last)) {
        return true;
      }
    }
    return false;
  }

  void leave(const TopicPartition& name, DrainObstacle reason) {
    plan_.left.push_back({name.topic, name.partition, reason});
  }

  void drain_partition(const TopicPartition& name, const PartitionState& state) {
    const bool leads = state.leader == broker_;
    const BrokerList successors = without(state.replicas, all_);
    const auto obstacle =
        successors.empty() ? DrainObstacle::no_other_replica : obstacle_to_reordering(state);
    if (obstacle) {
      if (leads || state.replicas.front() == broker_) leave(name, *obstacle);
      return;
    }
    BrokerList order = with_last(state.replicas, all_);
    if (leads) {
      // Only the first replica can be elected on request, so it must be one that is in sync.
      const auto successor =
          std::ranges::find_if(successors, [&](BrokerId id) { return can_lead(name, state, id); });
      if (successor == successors.end()) {
        leave(name, DrainObstacle::not_in_sync);
      } else {
        order = united({*successor}, order);
        plan_.elections.push_back(name);
      }
    }
    if (order == state.replicas) return;
    plan_.reorderings.push_back({name.topic, name.partition, order});
    ReorderedList& list = lists_[name];
    if (!is_untouched(list, state.replicas)) {
      list = {name.topic, snapshot_.metadata.topic(name.topic)->id, name.partition, state.replicas};
    }
    list.drained = std::move(order);
  }

  /// The order that undraining gives the partition, if it has one and may have it.
  std::optional<BrokerList> undrained_order(const TopicPartition& name,
                                            const PartitionState& state) {
    if (share_.contains(name)) return united({broker_}, state.replicas);
    if (plan_.by_share || !was_drained_) return std::nullopt;
    // A list that no drain changed may have to now, for another drained broker to stay last.
    if (!obstacle_to_reordering(state) && with_last(state.replicas, all_) == state.replicas &&
        with_last(state.replicas, among(others_, plan_.record.brokers)) != state.replicas) {
      const TopicId id = snapshot_.metadata.topic(name.topic)->id;
      lists_.try_emplace(
          name, ReorderedList{name.topic, id, name.partition, state.replicas, state.replicas});
    }
    const auto found = lists_.find(name);
    if (found == lists_.end()) return std::nullopt;
    ReorderedList& list = found->second;
    if (state.reassignment || !is_untouched(list, state.replicas)) {
      leave(name, DrainObstacle::changed_since);
      lists_.erase(found);
      return std::nullopt;
    }
    BrokerList order = with_last(list.original, others_);
    if (const auto obstacle = obstacle_to_reordering(state); obstacle && order != state.replicas) {
      leave(name, *obstacle);
      return std::nullopt;
    }
    list.drained = order;
    return order;
  }

  void undrain_partition(const TopicPartition& name, const PartitionState& state) {
    const BrokerList order = undrained_order(name, state).value_or(state.replicas);
    if (order != state.replicas) plan_.reorderings.push_back({name.topic, name.partition, order});
    if (order.front() != broker_ || !state.leader || state.leader == broker_) return;
    if (can_lead(name, state, broker_)) {
      plan_.elections.push_back(name);
    } else if (!state.reassignment) {
      leave(name, DrainObstacle::not_in_sync);
    }
  }

  /// Chooses lists, topic by topic, for the broker to be first in. A broker's share is what it
  /// would get if each partition chose a replica at random, and the one most above it gives way.
  void choose_even_share() {
    std::map<BrokerId, double> surplus;
    const auto add_surplus = [](std::map<BrokerId, double>& sums, const BrokerList& replicas) {
      for (const BrokerId id : replicas) sums[id] -= 1.0 / static_cast<double>(replicas.size());
      ++sums[replicas.front()];
    };
    snapshot_.metadata.for_each_partition(
        [&](const Topic&, PartitionIndex, const PartitionState& state) {
          add_surplus(surplus, state.replicas);
        });
    std::map<BrokerId, double> so_far;
    for (const auto& [name, topic] : snapshot_.metadata.topics) {
      std::map<BrokerId, std::vector<PartitionIndex>> by_first;
      for (PartitionIndex index = 0; index < std::ssize(topic.partitions); ++index) {
        const PartitionState& state = topic.partitions[index];
        add_surplus(so_far, state.replicas);
        if (contains(state.replicas, broker_) && state.replicas.front() != broker_ &&
            with_last(state.replicas, all_) == state.replicas && !obstacle_to_reordering(state)) {
          by_first[state.replicas.front()].push_back(index);
        }
      }
      while (std::max(so_far[broker_], surplus[broker_]) <= -0.5 && !by_first.empty()) {
        const auto giver = std::ranges::max_element(
            by_first, {}, [&](const auto& entry) { return surplus.at(entry.first); });
        share_.insert({name, giver->second.back()});
        --surplus[giver->first];
        ++surplus[broker_];
        ++so_far[broker_];
        giver->second.pop_back();
        if (giver->second.empty()) by_first.erase(giver);
      }
    }
  }

  DrainPlan finish() {
    for (auto& entry : lists_) {
      if (among(entry.second.original, plan_.record.brokers).empty()) continue;
      plan_.record.lists.push_back(std::move(entry.second));
    }
    return std::move(plan_);
  }

  const Snapshot& snapshot_;
  const std::unique_ptr<Rules> rules_;
  BrokerId broker_;
  bool was_drained_ = false;
  BrokerList others_;  ///< The other drained brokers.
  BrokerList all_;     ///< Those, and this one.
  std::map<TopicPartition, ReorderedList> lists_;
  std::set<TopicPartition> share_;
  DrainPlan plan_;
};

}  // namespace

bool is_drained(const Snapshot& snapshot, const DrainRecord& record, BrokerId broker) {
  return contains(united(drained_brokers(snapshot.metadata), record.unmarked), broker);
}

DrainPlan plan_drain(const Snapshot& snapshot, const DrainRecord& record, BrokerId broker) {
  return DrainPlanner(snapshot, record, broker).drain();
}

DrainPlan plan_undrain(const Snapshot& snapshot, const DrainRecord& record, BrokerId broker) {
  return DrainPlanner(snapshot, record, broker).undrain();
}

std::vector<TopicPartition> drains_undone_by(const Snapshot& snapshot,
                                             const std::vector<Assignment>& plan) {
  const BrokerList drained = drained_brokers(snapshot.metadata);
  std::vector<TopicPartition> undone;
  if (drained.empty() || !drains_by_reordering(snapshot)) return undone;
  for (const Assignment& line : plan) {
    const PartitionState* state = snapshot.metadata.partition(line.name());
    if (state == nullptr || without(line.replicas, drained).empty()) continue;
    const BrokerId first = line.replicas.front();
    if (contains(drained, first) && eventual_replicas(*state).front() != first) {
      undone.push_back(line.name());
    }
  }
  return undone;
}

}  // namespace regent
