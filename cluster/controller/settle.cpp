#include "cluster/controller/settle.h"

#include "cluster/controller/leadership.h"
#include "cluster/controller/loss.h"
#include "cluster/controller/moves.h"

namespace regent {
namespace {

void try_lossy_election(Draft& draft, const Topic& topic, PartitionIndex index,
                        const TopicPolicy& policy) {
  PartitionState state = topic.partitions[index];
  const Brokers& brokers = draft.metadata().brokers;
  const bool waited = draft.now() - state.leader_since >= draft.settings().unclean_election_wait;
  const bool all_back = electable_replicas(state, brokers).size() == state.replicas.size();
  const std::map<BrokerId, LogEnd> logs = draft.reported_logs(topic, index);
  const auto winner =
      choose_lossy_winner(state, brokers, logs, policy.unclean_election && (waited || all_back));
  if (!winner) return;
  const Candidate priced = rank_candidates(state, {*logs.find(winner->broker)}).front();
  install_lossy_winner(state, *winner);
  draft.update_partition(topic, index, std::move(state), {winner->reason},
                         {.records_lost = priced.records_lost});
}

}  // namespace

void settle_partition(Draft& draft, const Topic& topic, PartitionIndex index,
                      const TopicPolicy& policy, const Cause& cause) {
  const PartitionState& current = topic.partitions[index];
  PartitionState state = current;
  state.min_isr = state.capped_min_isr(policy.min_isr);
  elect_cleanly(state, draft.metadata().brokers);
  draft.update_partition(topic, index, std::move(state), cause);

  if (!current.leader) try_lossy_election(draft, topic, index, policy);
  if (current.reassignment &&
      without(awaited_replicas(*current.reassignment, draft.settings().move_ending), current.isr)
          .empty()) {
    state = current;
    if (finish_move(state, draft.metadata().brokers, policy.min_isr)) {
      draft.update_partition(topic, index, std::move(state), {Reason::reassignment});
    }
  }
}

void settle_partition(Draft& draft, const PartitionKey& partition, const Cause& cause) {
  const Topic& topic = *draft.metadata().topic(partition.topic);
  settle_partition(draft, topic, partition.index, topic_policy(draft.metadata(), topic), cause);
}

void settle_topic(Draft& draft, const Topic& topic, const Cause& cause) {
  const TopicPolicy policy = topic_policy(draft.metadata(), topic);
  for (PartitionIndex index = 0; index < std::ssize(topic.partitions); ++index) {
    settle_partition(draft, topic, index, policy, cause);
  }
}

void settle_all(Draft& draft, const Cause& cause) {
  for (const auto& [name, topic] : draft.metadata().topics) settle_topic(draft, topic, cause);
}

void settle_broker(Draft& draft, BrokerId broker, const Cause& cause) {
  for (const auto& [name, topic] : draft.metadata().topics) {
    const TopicPolicy policy = topic_policy(draft.metadata(), topic);
    for (PartitionIndex index = 0; index < std::ssize(topic.partitions); ++index) {
      if (contains(topic.partitions[index].replicas, broker)) {
        settle_partition(draft, topic, index, policy, cause);
      }
    }
  }
}

bool elect_preferred(Draft& draft, const Topic& topic, PartitionIndex index, const Cause& cause) {
  const PartitionState& current = topic.partitions[index];
  if (current.leader == current.replicas.front()) return false;
  if (obstacle_to_preferred(current, draft.metadata().brokers)) return false;
  PartitionState state = current;
  state.leader = state.replicas.front();
  draft.update_partition(topic, index, std::move(state), cause);
  return true;
}

}  // namespace regent
