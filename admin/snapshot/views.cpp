#include "admin/snapshot/views.h"

#include "admin/snapshot/activity.h"
#include "admin/snapshot/signals.h"
#include "cluster/base/bytes.h"

namespace regent {

void file_replica(Snapshot& snapshot, BrokerId broker, ReplicaStatus replica) {
  // A broker may still hold a copy of a topic that was deleted, or of a partition that has moved.
  const PartitionState* state = snapshot.metadata.partition(replica.partition);
  if (state == nullptr || !contains(state->replicas, broker)) return;
  const std::string& topic = snapshot.metadata.topic_names.at(replica.partition.topic);
  PartitionObservation& observed = snapshot.observed[{topic, replica.partition.index}];
  const std::int64_t size = replica.size_bytes;
  observed.replicas.insert_or_assign(broker, std::move(replica));
  const auto leader =
      state->leader ? observed.replicas.find(*state->leader) : observed.replicas.end();
  observed.size_bytes = leader != observed.replicas.end()
                            ? leader->second.size_bytes
                            : std::max(observed.size_bytes.value_or(0), size);
}

TopicId topic_id_from_name(std::string_view name) {
  std::uint64_t hash = 0xcbf29ce484222325;  // FNV-1a
  for (const char letter : name) hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
  return TopicId{{hash >> 1, std::uint64_t{crc32c(name)} << 32 | (hash & 1) << 1 | 1}};
}

Snapshot snapshot_of(ClusterView view, std::set<Capability> capabilities,
                     std::optional<JobId> job) {
  Snapshot snapshot{.metadata = std::move(view.metadata),
                    .taken_at = view.taken_at,
                    .answered_by = view.answered_by,
                    .controller = view.controller,
                    .stale = view.stale,
                    .unreachable = std::move(view.unreachable),
                    .capabilities = std::move(capabilities),
                    .store = std::move(view.store)};
  for (auto& [id, each] : snapshot.metadata.jobs) {
    if (each.record.state != JobState::running && id != job) each.moves.clear();
  }
  for (BrokerStatus& status : view.statuses) {
    for (ReplicaStatus& replica : std::exchange(status.replicas, {})) {
      file_replica(snapshot, status.broker, std::move(replica));
    }
    snapshot.statuses[status.broker] = status;
  }
  return snapshot;
}

Snapshot narrowed_to(const Snapshot& snapshot, std::string_view topic) {
  Snapshot narrow = snapshot;
  if (snapshot.signals) {
    Signals signals = *snapshot.signals;
    const auto is_elsewhere = [&](const auto& each) { return each.topic != topic; };
    std::erase_if(signals.transactions, is_elsewhere);
    std::erase_if(signals.timestamps, is_elsewhere);
    std::erase_if(signals.producers, is_elsewhere);
    narrow.signals = std::make_shared<const Signals>(std::move(signals));
  }
  if (snapshot.activity && snapshot.activity->groups) {
    Activity activity = *snapshot.activity;
    for (GroupActivity& group : *activity.groups) {
      std::erase_if(group.offsets, [&](const auto& each) { return each.topic != topic; });
    }
    narrow.activity = std::make_shared<const Activity>(std::move(activity));
  }
  std::erase_if(narrow.metadata.topics, [&](const auto& entry) { return entry.first != topic; });
  std::erase_if(narrow.metadata.topic_names,
                [&](const auto& entry) { return entry.second != topic; });
  std::erase_if(narrow.observed, [&](const auto& entry) { return entry.first.topic != topic; });
  return narrow;
}

}  // namespace regent
