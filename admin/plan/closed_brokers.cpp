#include "admin/plan/closed_brokers.h"

#include <algorithm>

#include "admin/rules/rules.h"
#include "admin/wording/wording.h"
#include "cluster/base/text.h"

namespace regent {

Result<OpenGoal> without_closed_brokers(const Snapshot& snapshot, const Goal& goal,
                                        std::vector<std::string>& warnings) {
  OpenGoal open{goal};
  BrokerList closed;
  std::vector<std::string> reasons;
  for (const BrokerId id : goal.brokers) {
    const auto reason = closed_to_new_replicas(snapshot, id);
    if (!reason) continue;
    closed.push_back(id);
    reasons.push_back(fmt::format("broker {} {}", id, *reason));
  }
  open.goal.brokers = without(goal.brokers, closed);
  if (open.goal.brokers.empty()) {
    return fail(ErrorCode::invalid_assignment, "no target can take a replica: {}",
                in_words(reasons));
  }
  const bool only_reorders = goal.balance == Balance::leaders;
  for (const std::string& reason : reasons) {
    if (!only_reorders) warnings.push_back(reason + ", so it is given no new replicas");
  }
  if (goal.only_on || (closed.empty() && !only_reorders)) return open;

  const auto rules = rules_of(snapshot);
  std::set<std::string_view> listed;
  if (goal.topics) listed.insert(goal.topics->begin(), goal.topics->end());
  std::vector<TopicPartition> unmended;
  snapshot.metadata.for_each_partition(
      [&](const Topic& topic, PartitionIndex index, const PartitionState& state) {
        const BrokerList& replicas = eventual_replicas(state);
        if (goal.topics && !listed.contains(topic.name)) return;
        if (without(replicas, open.goal.brokers).empty()) return;
        const TopicPartition name{topic.name, index};
        const auto factor = std::ssize(replicas);
        const bool must_change = !without(replicas, goal.brokers).empty() ||
                                 goal.replication_factor.value_or(factor) != factor;
        if (must_change && !only_reorders) return;
        const auto is_dead = [&](BrokerId id) { return !rules->can_serve(name, id); };
        if (!only_reorders && std::ranges::any_of(replicas, is_dead)) {
          if (state.leader && factor <= std::ssize(open.goal.brokers)) return;
          unmended.push_back(name);
        }
        open.kept.insert(name);
      });
  if (!unmended.empty()) {
    warnings.push_back(fmt::format(
        "the replicas of {} in failed log directories stay: there is no leader or no broker to "
        "rebuild them",
        printable(list_partitions(unmended))));
  }
  return open;
}

}  // namespace regent
