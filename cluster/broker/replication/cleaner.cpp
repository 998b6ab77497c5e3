#include "cluster/broker/replication/cleaner.h"

namespace regent {
namespace {

/// Trimming a partition may create and remove a few files, so each loop turn takes only this many.
constexpr int partitions_per_turn = 32;
/// On a full disk, trim often: any expired segment may free enough space to rejoin the ISRs.
constexpr Duration trim_interval_when_full = 1s;

}  // namespace

Cleaner::Cleaner(BrokerContext& context, PartitionTable& table)
    : context_(context),
      table_(table),
      trimming_(context.loop, [this] { trim_some(); }),
      compaction_(context.loop, [this] { compact_next(); }) {}

void Cleaner::trim_soon(const PartitionKey& key) {
  to_trim_.insert(key);
  trimming_.schedule();
}

void Cleaner::tick() {
  const bool is_due = context_.awake - last_trimmed_ >= context_.settings.retention_interval;
  if (is_due) last_trimmed_ = context_.awake;
  const auto is_full = [](const auto& entry) { return entry.second.disk_full; };
  if (is_due || (context_.awake % trim_interval_when_full == 0ms &&
                 (context_.disk_full || std::ranges::any_of(context_.metadata.brokers, is_full)))) {
    for (auto& [key, partition] : table_.partitions) {
      if (partition.log().size_bytes() > 0 && (is_due || partition.needs_room())) trim_soon(key);
    }
  }
  if (to_compact_.empty() &&
      context_.awake - last_compacted_ >= context_.settings.compaction_interval) {
    last_compacted_ = context_.awake;
    for (const auto& [key, partition] : table_.partitions) {
      if (partition.settings().cleanup.compaction) to_compact_.insert(key);
    }
    if (!to_compact_.empty()) compaction_.schedule();
  }
}

void Cleaner::trim_some() {
  for (int count = 0; count < partitions_per_turn && !to_trim_.empty(); ++count) {
    if (Partition* partition = table_.find(to_trim_.extract(to_trim_.begin()).value())) {
      partition->trim();
    }
  }
  if (!to_trim_.empty()) trimming_.schedule();
}

void Cleaner::compact_next() {
  for (int count = 0; count < partitions_per_turn && !to_compact_.empty() && !compacting_;
       ++count) {
    const PartitionKey key = to_compact_.extract(to_compact_.begin()).value();
    Partition* partition = table_.find(key);
    compacting_ = partition != nullptr && partition->compact(lifetime_.guard([this, key] {
      compacting_ = false;
      trim_soon(key);  // Retention was suspended during the compaction.
      compaction_.schedule();
    }));
  }
  if (!compacting_ && !to_compact_.empty()) compaction_.schedule();
}

}  // namespace regent
