#include "admin/transfer/rehearsed_metadata.h"

#include "admin/rules/draining.h"
#include "admin/rules/kafka_releases.h"
#include "admin/rules/rules.h"
#include "cluster/config/config_keys.h"
#include "cluster/controller/moves.h"

namespace regent {
namespace {

/// Whether Regent reads the key only at startup. A rehearsal does not copy such overrides.
bool is_startup_key(const std::string& name) {
  const ConfigKey* key = find_broker_key(name);
  return key != nullptr && !key->dynamic;
}

/// Timed values get the time that they had left when the snapshot was taken.
Overrides rehearsed_overrides(Overrides overrides, Duration age) {
  std::erase_if(overrides.values, [](const auto& entry) { return is_startup_key(entry.first); });
  for (auto& entry : overrides.expiries) entry.second.at += age;
  return overrides;
}

void adopt_move(Metadata& metadata, const PartitionKey& key, PartitionState& state, WallTime now) {
  const JobId id = state.last_job = state.reassignment->job = metadata.cluster.last_job = JobId{1};
  Job& job = metadata.jobs[id];
  job.record = {.id = id, .max_concurrent = default_max_concurrent, .started = now};
  job.moves.push_back({key, state.reassignment->original, state.reassignment->target});
}

/// Puts a Kafka partition into the terms of Regent's controller.
void translate_from_kafka(const Rules& rules, const TopicPartition& name, const Metadata& original,
                          PartitionState& state) {
  if (state.leader) return;
  // Kafka may leave a leaderless partition's last replica in the ISR; Regent puts it in the ELR.
  state.elr = united(state.elr, std::exchange(state.isr, {}));
  // A copy on a failed disk must not be elected before the broker has restarted.
  for (const BrokerId id : among(state.elr, original.live_brokers())) {
    if (rules.can_serve(name, id)) continue;
    std::erase(state.elr, id);
    state.last_known_elr = united(state.last_known_elr, {id});
  }
}

}  // namespace

Metadata rehearsed_metadata(const Snapshot& snapshot, const Metadata& fresh, WallTime now) {
  const Duration age = now - snapshot.taken_at.value_or(now);
  Metadata copy = snapshot.metadata;
  copy.cluster.id = fresh.cluster.id;
  copy.cluster.last_incarnation = fresh.cluster.last_incarnation;
  copy.cluster.feature_level = fresh.cluster.feature_level;
  copy.cluster.revision = fresh.cluster.revision;
  copy.deleted.clear();
  copy.cluster.overrides = rehearsed_overrides(copy.cluster.overrides, age);
  for (auto& [id, broker] : copy.brokers) {
    const BrokerRecord original = std::exchange(broker, fresh.brokers.at(id));
    broker.overrides = rehearsed_overrides(original.overrides, age);
    // Cordon with "*", since the rehearsal's directories have different names.
    if (is_cordoned(snapshot, id)) broker.overrides.values[std::string(cordon_key)] = "*";
    broker.drained = original.drained && !drains_by_reordering(snapshot);
    if (original.drained && !broker.drained) {
      copy.cluster.overrides.values[drain_mark_key(id)] = "true";
    }
    broker.told_up_to = fresh.cluster.revision;
    if (original.is_up()) continue;
    broker.liveness = Liveness::down;
    broker.stop_reason =
        original.stop_reason == Reason::none ? Reason::crash : original.stop_reason;
  }
  const auto rules = rules_of(snapshot);
  for (auto& [name, topic] : copy.topics) {
    topic.overrides = rehearsed_overrides(topic.overrides, age);
    for (PartitionIndex index = 0; PartitionState & state : topic.partitions) {
      // These fields describe records, and a rehearsal's logs are empty.
      state.watermark.reset();
      state.lossy_epoch.reset();
      state.reset_epoch.reset();
      state.lost_copies.clear();
      // A hand-written file may name no eligible replicas; assume those on brokers that are down.
      if (state.isr.empty() && state.elr.empty() && state.leader_reason == Reason::none &&
          !rules->needs_unclean_election({name, index})) {
        state.elr = without(without(state.replicas, copy.live_brokers()), state.last_known_elr);
      }
      if (snapshot.is_kafka()) {
        translate_from_kafka(*rules, {name, index}, snapshot.metadata, state);
        // Kafka's moves have no job, and Regent's controller finishes only moves that have one.
        if (state.reassignment) adopt_move(copy, {topic.id, index}, state, now);
      }
      ++index;
      if (state.leader_since == WallTime{}) state.leader_since = now;
      if (state.isr_since == WallTime{}) state.isr_since = now;
    }
  }
  return copy;
}

}  // namespace regent
