#include "tests/sim/seeds/damage_budget.h"

#include "tests/sim/cluster/recovery.h"

namespace regent::sim {

namespace {

// A segment may be damaged long before anyone reads it and finds out.
bool segments_are_sound(Machine& machine, const TopicPartition& partition, const Log* log) {
  Offset reached = 0;
  for (const std::string& path : segment_files(machine, partition)) {
    const Bytes contents = machine.disk().contents(path);
    for (ByteView rest = contents; !rest.empty();) {
      const std::optional<BatchView> batch = take_batch(rest);
      if (!batch || !batch->checksum_matches() || batch->base_offset() != reached) return false;
      if (log == nullptr || log->epoch_at(reached) != batch->epoch()) return false;
      reached = batch->end_offset();
    }
  }
  return reached == (log != nullptr ? log->end_offset() : 0);
}

}  // namespace

bool DamageBudget::spend_on(BrokerId broker) {
  if (damage_ == Damage::none || damage_ == Damage::unlimited) return damage_ == Damage::unlimited;
  if (damaged_ && damaged_ != broker) {
    if (!has_mended(cluster_.machine(*damaged_))) return false;
    cluster_.checker.allow_loss_in_deleted_topics();
  }
  damaged_ = broker;
  return true;
}

bool DamageBudget::has_mended(Machine& machine) {
  if (holds_ > 0 || !cluster_.checker.is_admitted(machine.id())) return false;
  bool mended = true;
  cluster_.stored().for_each_partition(
      [&](const Topic& topic, PartitionIndex index, const PartitionState& state) {
        mended = mended && state.isr.size() == state.replicas.size() &&
                 segments_are_sound(machine, {topic.name, index},
                                    machine.broker().log_of({topic.id, index}));
      });
  return mended;
}

}  // namespace regent::sim
