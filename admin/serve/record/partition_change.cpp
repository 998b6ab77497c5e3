#include "admin/serve/record/partition_change.h"

#include <algorithm>

#include "cluster/controller/loss.h"

namespace regent {
namespace {

BrokerList list_of_leader(std::optional<BrokerId> leader) {
  return leader ? BrokerList{*leader} : BrokerList();
}

}  // namespace

BrokerList eligible_after(const BrokerList& isr_before, const BrokerList& eligible_before,
                          const PartitionState& now, std::int32_t min_isr) {
  if (std::ssize(now.isr) >= std::min<std::int64_t>(min_isr, std::ssize(now.replicas))) return {};
  return among(without(united(eligible_before, isr_before), now.isr), now.replicas);
}

bool PartitionChange::has_new_leader() const {
  if (now_.leader != before_.leader || epochs_passed() < 0) return true;
  // Kafka also starts an epoch when a replica is removed, and before 3.6 when one leaves the ISR.
  const std::int64_t explained = std::ssize(without(before_.isr, now_.isr));
  return epochs_passed() > std::max<std::int64_t>(explained, 1);
}

bool PartitionChange::was_eligible(BrokerId broker) const {
  return contains(before_.isr, broker) || contains(before_.eligible, broker);
}

bool PartitionChange::looks_unclean() const {
  if (!now_.leader || was_eligible(*now_.leader)) return false;
  // Nobody can catch up with a partition that has no leader.
  if (!before_.leader) return epochs_passed() == 1;
  // Otherwise it may have joined the ISR unseen, and only the setting allows a direct handover.
  return !brokers_.after_gap && contains(brokers_.down, *before_.leader) &&
         topic_.may_elect_uncleanly && now_.isr.size() == 1;
}

bool PartitionChange::lacks_records() const {
  return epoch_end_ && before_.watermark && *epoch_end_ < before_.watermark->mark.offset;
}

std::optional<PartitionChange::Why> PartitionChange::departure_of(const BrokerList& brokers) const {
  if (const BrokerList down = among(brokers, brokers_.down); !down.empty()) {
    return Why{Reason::broker_lost, down.front()};
  }
  if (const BrokerList stopping = among(brokers, brokers_.stopping); !stopping.empty()) {
    return Why{Reason::controlled_shutdown, stopping.front()};
  }
  if (!without(brokers, now_.replicas).empty()) return Why{Reason::reassignment};
  return std::nullopt;
}

PartitionChange::Why PartitionChange::why_leader_changed() const {
  if (epochs_passed() < 0) return {};
  if (lacks_records() && epochs_passed() == 1 && was_eligible(*now_.leader)) {
    return {Reason::unclean_restart, now_.leader};
  }
  if (looks_unclean() || (lacks_records() && !was_eligible(*now_.leader))) {
    return {Reason::unclean_election};
  }
  if (now_.leader == before_.leader) return {};
  if (!before_.leader) {
    return was_eligible(*now_.leader) ? Why{Reason::broker_start, now_.leader} : Why{};
  }
  if (const auto departure = departure_of({*before_.leader})) return *departure;
  return now_.leader == now_.replicas.front() ? Why{Reason::preferred_election} : Why{};
}

PartitionChange::Why PartitionChange::why_isr_changed() const {
  if (now_.leader && (!before_.leader || looks_unclean() || lacks_records())) {
    return why_leader_changed();
  }
  const BrokerList left = without(before_.isr, now_.isr);
  if (left.empty()) return {Reason::follower_caught_up, without(now_.isr, before_.isr).front()};
  if (const auto departure = departure_of(left)) return *departure;
  // A leader does not leave the ISR by lagging.
  if (!before_.leader || contains(left, *before_.leader)) return {};
  return {Reason::follower_lagging, left.front()};
}

std::optional<HistoryEvent> PartitionChange::replicas_event(HistoryEvent event) const {
  if (now_.replicas == before_.replicas) return std::nullopt;
  event.kind = EventKind::replicas;
  event.reason = Reason::reassignment;
  event.from = before_.replicas;
  event.to = now_.replicas;
  return event;
}

std::optional<HistoryEvent> PartitionChange::leader_event(HistoryEvent event) const {
  if (!has_new_leader() && !lacks_records()) return std::nullopt;
  const Why why = why_leader_changed();
  event.kind = EventKind::leader;
  event.reason = why.reason;
  event.broker = why.broker;
  event.inferred = why.reason != Reason::none;
  event.from = list_of_leader(before_.leader);
  event.to = list_of_leader(now_.leader);
  event.missed = std::max(epochs_passed() - 1, 0);
  event.possible_loss = why.reason == Reason::unclean_election || lacks_records();
  if (lacks_records()) event.records = records_lost_at(before_.watermark->mark, *epoch_end_);
  if (epochs_passed() < 0) {
    event.detail = fmt::format("its leader epoch went back from {} to {}", before_.leader_epoch,
                               now_.leader_epoch);
  }
  return event;
}

std::optional<HistoryEvent> PartitionChange::isr_event(HistoryEvent event) const {
  if (std::ranges::is_permutation(now_.isr, before_.isr)) return std::nullopt;
  const Why why = why_isr_changed();
  event.kind = EventKind::isr;
  event.reason = why.reason;
  event.broker = why.broker;
  event.inferred = why.reason != Reason::none;
  event.from = before_.isr;
  event.to = now_.isr;
  return event;
}

std::optional<EpochWatermark> PartitionChange::surviving_watermark() const {
  if (epochs_passed() == 0) return before_.watermark;
  if (epoch_end_) return lacks_records() ? std::nullopt : before_.watermark;
  // A broker that ends a time without a leader has restarted, and may have lost its disk.
  if (epochs_passed() < 0 || !before_.leader) return std::nullopt;
  if (epochs_passed() == 1 && (!now_.leader || now_.leader == before_.leader)) {
    return before_.watermark;
  }
  if (brokers_.after_gap) return std::nullopt;
  if (now_.leader) {
    const bool is_clean = epochs_passed() == 1 && contains(before_.isr, *now_.leader);
    return is_clean ? before_.confirmed : std::nullopt;
  }
  // Several leaders went within one pause, as when a rack fails. All of them were in sync if no
  // replica outside the ISR went too.
  const BrokerList outside = without(before_.replicas, before_.isr);
  const bool were_in_sync = epochs_passed() <= std::ssize(before_.isr) &&
                            among(outside, united(brokers_.went, now_.isr)).empty();
  return were_in_sync ? before_.confirmed : std::nullopt;
}

}  // namespace regent
