#pragma once

// What the difference between two readings of one partition means.

#include "admin/serve/record/memory.h"
#include "cluster/model/history.h"

namespace regent {

/// Retention goes on while a partition has a leader, so a watermark is trusted for only this long.
inline constexpr Duration watermark_lifetime = std::chrono::minutes(10);

/// What happened to the brokers between the same two readings.
struct BrokerChanges {
  BrokerList down;      ///< Now.
  BrokerList went;      ///< Those of `down` that were up before.
  BrokerList stopping;  ///< Up, but they have given up every leadership and left every ISR.
  bool after_gap = false;
};

/// Kafka's eligible leader replicas after a change of the ISR: those that left it while it was
/// below `min_isr`, when the high watermark could not move.
BrokerList eligible_after(const BrokerList& isr_before, const BrokerList& eligible_before,
                          const PartitionState& now, std::int32_t min_isr);

class PartitionChange {
 public:
  /// `epoch_end` is where the watermark's epoch ends in the new leader's log, if that was asked.
  PartitionChange(const TopicMemory& topic, const PartitionMemory& before,
                  const PartitionState& now, const BrokerChanges& brokers,
                  std::optional<Offset> epoch_end = std::nullopt)
      : topic_(topic), before_(before), now_(now), brokers_(brokers), epoch_end_(epoch_end) {}

  /// Each of these is `event` filled in, or none if that part has not changed.
  std::optional<HistoryEvent> replicas_event(HistoryEvent event) const;
  std::optional<HistoryEvent> leader_event(HistoryEvent event) const;
  std::optional<HistoryEvent> isr_event(HistoryEvent event) const;

  /// The watermark that every leader since is known to have reached. Without that proof an earlier
  /// election may already have lost those records, and a price counted from it would be too high.
  std::optional<EpochWatermark> surviving_watermark() const;

 private:
  struct Why {
    Reason reason = Reason::none;
    std::optional<BrokerId> broker;
  };

  std::int32_t epochs_passed() const { return raw(now_.leader_epoch) - raw(before_.leader_epoch); }
  bool has_new_leader() const;
  bool was_eligible(BrokerId broker) const;
  bool looks_unclean() const;
  bool lacks_records() const;
  std::optional<Why> departure_of(const BrokerList& brokers) const;
  Why why_leader_changed() const;
  Why why_isr_changed() const;

  const TopicMemory& topic_;
  const PartitionMemory& before_;
  const PartitionState& now_;
  const BrokerChanges& brokers_;
  std::optional<Offset> epoch_end_;
};

}  // namespace regent
