#include "admin/snapshot/measurements.h"

#include "admin/snapshot/activity.h"
#include "admin/snapshot/signals.h"

namespace regent {

void add_measurements(const Snapshot& measured, Snapshot& snapshot) {
  const auto is_foreign = [&](const auto& each) {
    const Topic* ours = snapshot.metadata.topic(each.topic);
    const Topic* theirs = measured.metadata.topic(each.topic);
    return ours == nullptr || theirs == nullptr || ours->id != theirs->id ||
           each.partition >= std::ssize(ours->partitions);
  };
  for (const auto& [name, from] : measured.observed) {
    if (is_foreign(name)) continue;
    PartitionObservation& to = snapshot.observed[name];
    to.bytes_in_per_second = from.bytes_in_per_second;
    to.bytes_out_per_second = from.bytes_out_per_second;
    to.records_in_per_second = from.records_in_per_second;
    to.start_offset = from.start_offset;
    to.end_offset = from.end_offset;
    to.first_write = from.first_write;
    to.last_write = from.last_write;
  }
  if (measured.activity) {
    Activity activity = *measured.activity;
    if (activity.groups) {
      for (GroupActivity& group : *activity.groups) std::erase_if(group.offsets, is_foreign);
    }
    snapshot.activity = std::make_shared<const Activity>(std::move(activity));
  }
  if (!measured.signals) return;
  Signals signals = *measured.signals;
  std::erase_if(signals.transactions, is_foreign);
  std::erase_if(signals.timestamps, is_foreign);
  std::erase_if(signals.producers, is_foreign);
  snapshot.signals = std::make_shared<const Signals>(std::move(signals));
}

void mark_unmeasured(const SnapshotRequest& request, const std::string& reason,
                     Snapshot& snapshot) {
  if (request.measures()) {
    snapshot.activity = std::make_shared<const Activity>(
        Activity{request.rates_over.value_or(default_rate_window), std::nullopt, {reason}});
  }
  if (!request.signals) return;
  using enum SignalKind;
  Signals signals;
  for (const SignalKind kind : {transactions, timestamps, producers, certificates, clocks}) {
    signals.gaps.push_back({kind, reason});
  }
  snapshot.signals = std::make_shared<const Signals>(std::move(signals));
}

}  // namespace regent
