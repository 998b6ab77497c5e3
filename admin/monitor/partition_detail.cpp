#include "admin/monitor/partition_detail.h"

#include "cluster/base/text.h"

namespace regent {

Result<PartitionDetail> detail_of(const Snapshot& snapshot, const TopicPartition& name) {
  const PartitionState* state = snapshot.metadata.partition(name);
  if (state == nullptr) {
    return fail(ErrorCode::unknown_partition, "there is no partition {}",
                printable(to_string(name)));
  }
  PartitionDetail detail{snapshot.stale,      name.topic,    name.partition,
                         health_of(*state),   state->leader, state->leader_reason,
                         state->leader_since, state->min_isr};
  for (const BrokerId id : state->replicas) {
    ReplicaDetail& replica = detail.replicas.emplace_back(
        ReplicaDetail{id, snapshot.metadata.is_up(id), contains(snapshot.unreachable, id),
                      contains(state->isr, id), contains(state->elr, id),
                      contains(state->adding(), id), contains(state->removing(), id)});
    const ReplicaStatus* status = snapshot.replica(name, id);
    if (status == nullptr) continue;
    replica.end_offset = status->end.end_offset;
    replica.size_bytes = status->size_bytes;
  }
  return detail;
}

}  // namespace regent
