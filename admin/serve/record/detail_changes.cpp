// The recorder's part that follows configs, moves and the controller.

#include "admin/rules/rules.h"
#include "admin/rules/topic_cleanup.h"
#include "admin/serve/record/partition_change.h"
#include "admin/serve/record/recorder.h"
#include "cluster/base/bytes.h"
#include "cluster/base/text.h"
#include "cluster/config/settings.h"

#include <algorithm>

namespace regent {
namespace {

/// A list of throttled replicas can run to megabytes. Its checksum still shows when it changes.
std::string abridged_value(const std::string& value) {
  constexpr std::size_t longest = 80;
  if (value.size() <= longest) return value;
  return fmt::format("{}... ({} bytes, checksum {:08x})", value.substr(0, longest / 2),
                     value.size(), crc32c(value));
}

/// Replaces `known` with `values`, and says what differed. Nothing does at the first reading.
std::string update_configs(std::optional<ConfigMap>& known, const ConfigMap& values) {
  ConfigMap now;
  for (const auto& [key, value] : values) now[key] = abridged_value(value);
  const std::optional<ConfigMap> before = std::exchange(known, now);
  if (!before) return "";
  std::vector<std::string> parts;
  for (const auto& [key, value] : now) {
    const auto old = before->find(key);
    if (old == before->end()) {
      parts.push_back(fmt::format("{}={}", key, value));
    } else if (old->second != value) {
      parts.push_back(fmt::format("{}={} (was {})", key, value, old->second));
    }
  }
  for (const auto& [key, value] : *before) {
    if (!now.contains(key)) parts.push_back(fmt::format("{} removed (was {})", key, value));
  }
  return join(parts, ", ");
}

std::string describe_move_change(const std::optional<Reassignment>& before,
                                 const PartitionState& now) {
  if (now.reassignment && before) {
    return fmt::format("move turned from {} to {}", to_string(before->target),
                       to_string(now.reassignment->target));
  }
  if (now.reassignment) {
    return fmt::format("move began, from {} to {}", to_string(now.reassignment->original),
                       to_string(now.reassignment->target));
  }
  return std::ranges::is_permutation(now.replicas, before->target)
             ? fmt::format("move ended on {}", to_string(now.replicas))
             : fmt::format("move to {} was given up", to_string(before->target));
}

class DetailDiffer {
 public:
  DetailDiffer(ClusterMemory& memory, const Snapshot& snapshot, WallTime now, HistoryEvents& events)
      : memory_(memory),
        snapshot_(snapshot),
        blank_{.time = now, .after = memory.details_at},
        events_(events) {}

  void see_brokers() {
    if (snapshot_.withheld.contains(Withheld::broker_configs)) return;
    const Metadata& metadata = snapshot_.metadata;
    tell_config(update_configs(memory_.configs, metadata.cluster.overrides.values), {}, {});
    for (BrokerMemory& known : memory_.brokers) {
      if (!metadata.is_up(known.id) || contains(snapshot_.unreachable, known.id)) continue;
      const BrokerRecord& broker = *metadata.broker(known.id);
      tell_config(update_configs(known.overrides, broker.overrides.values), {}, known.id);
      const std::string in_file = update_configs(known.file_configs, broker.file_configs);
      if (!in_file.empty()) tell_config("in its file, " + in_file, {}, known.id);
    }
  }

  void see_topics() {
    TopicCleanups cleanups(snapshot_);
    for (const auto& [name, topic] : snapshot_.metadata.topics) {
      TopicMemory* known = memory_.find(topic);
      if (known == nullptr) continue;
      const TopicPolicy policy = topic_policy(snapshot_.metadata, topic);
      const PartitionState& first = topic.partitions.front();
      known->min_isr = policy.min_isr;
      known->may_elect_uncleanly = policy.unclean_election || !cleanups.are_known();
      known->may_be_compacted =
          !cleanups.are_known() ||
          cleanups.on(topic, first.leader.value_or(first.replicas.front())).compacted;
      // With ACLs, a topic whose configs are denied looks like one that has none.
      if (!snapshot_.withheld.contains(Withheld::topic_configs) ||
          !topic.overrides.values.empty()) {
        tell_config(update_configs(known->configs, topic.overrides.values), name, {});
      }
      const auto count = std::min(std::ssize(known->partitions), std::ssize(topic.partitions));
      for (PartitionIndex index = 0; index < count; ++index) {
        see_partition(topic, index, known->partitions[index]);
      }
    }
  }

 private:
  void see_partition(const Topic& topic, PartitionIndex index, PartitionMemory& known) {
    const PartitionState& now = topic.partitions[index];
    if (now.leader_epoch == known.leader_epoch && now.isr == known.isr) {
      known.eligible = united(now.elr, now.last_known_elr);
    }
    if (known.move == now.reassignment || snapshot_.withheld.contains(Withheld::reassignments)) {
      return;
    }
    const std::optional<Reassignment> before = std::exchange(known.move, now.reassignment);
    if (!blank_.after) return;
    HistoryEvent& event = events_.emplace_back(blank_);
    event.kind = EventKind::job;
    event.reason = Reason::reassignment;
    event.topic = topic.name;
    event.partition = index;
    event.detail = describe_move_change(before, now);
  }

  void tell_config(std::string change, const std::optional<std::string>& topic,
                   std::optional<BrokerId> broker) {
    if (change.empty()) return;
    HistoryEvent& event = events_.emplace_back(blank_);
    event.kind = EventKind::config;
    event.reason = Reason::config_change;
    event.topic = topic;
    event.broker = broker;
    event.detail = std::move(change);
  }

  ClusterMemory& memory_;
  const Snapshot& snapshot_;
  const HistoryEvent blank_;
  HistoryEvents& events_;
};

}  // namespace

void Recorder::see_controller(const Snapshot& snapshot, WallTime now, HistoryEvents& events) {
  // One silence may be the fault of the broker that was asked.
  const bool was_silent = std::exchange(controller_was_silent_, snapshot.stale);
  if (snapshot.stale ? !was_silent : !snapshot.controller) return;
  ControllerMemory seen{snapshot.controller, std::nullopt, snapshot.taken_at.value_or(now)};
  if (snapshot.kraft && snapshot.kraft->log) seen.epoch = snapshot.kraft->log->epoch;
  const std::optional<ControllerMemory> before = std::exchange(memory_.controller, seen);
  if (!before || (before->node == seen.node && (!seen.node || before->epoch == seen.epoch))) return;
  HistoryEvent event{.time = now, .kind = EventKind::controller, .after = before->seen_at};
  if (before->node) event.from = {*before->node};
  if (seen.node) event.to = {*seen.node};
  if (!seen.node) event.detail = "no controller answers";
  if (seen.epoch) event.reason = Reason::quorum_election;
  event.inferred = seen.epoch && !before->epoch;
  if (seen.epoch && before->epoch) event.missed = std::max(*seen.epoch - *before->epoch - 1, 0);
  events.push_back(std::move(event));
}

HistoryEvents Recorder::see_details(const Snapshot& snapshot, WallTime now) {
  HistoryEvents events;
  // What is found after a gap must not come before the event that marks the gap.
  if (follows_gap(now)) return events;
  see_controller(snapshot, now, events);
  // Without a controller there is no list of moves, and the broker's configs may be old ones.
  if (snapshot.stale || compare(snapshot.metadata) == Recency::behind) return events;
  memory_.has_eligible_replicas = snapshot.kafka.eligible_replicas == true;
  DetailDiffer differ(memory_, snapshot, now, events);
  differ.see_brokers();
  differ.see_topics();
  memory_.details_at = snapshot.taken_at.value_or(now);
  return events;
}

}  // namespace regent
