#include "tests/sim/checks/partition_watch.h"

#include "tests/sim/checks/violation.h"

namespace regent::sim {

Ledger& PartitionWatch::ledger_for(const PartitionState& state) {
  const bool is_first = loss_ == Loss::forbidden || state.lossy_epoch <= first_ledger_through_;
  const auto era = is_first ? std::nullopt : state.lossy_epoch;
  const auto found = ledgers_.find(era);
  return (found != ledgers_.end() ? found : ledgers_.try_emplace(era, to_string(name_)).first)
      ->second;
}

Ledger* PartitionWatch::ledger_seen_by(BrokerId broker) { return last_ledgers_[broker]; }

void PartitionWatch::allow_recorded_loss() {
  if (std::exchange(loss_, Loss::only_if_recorded) == Loss::forbidden)
    first_ledger_through_ = stored().lossy_epoch;
}

bool PartitionWatch::note_stored(const PartitionState& state) {
  const bool lossy = !versions_.empty() && state.lossy_epoch != stored().lossy_epoch;
  if (!versions_.empty()) check_transition(stored(), state);
  versions_[state.version] = state;
  epochs_[state.leader_epoch].leader = state.leader;
  return lossy;
}

void PartitionWatch::check_transition(const PartitionState& old,
                                      const PartitionState& state) const {
  const bool new_leader = state.leader != old.leader;
  if (state.leader_epoch < old.leader_epoch ||
      (new_leader && state.leader_epoch == old.leader_epoch)) {
    violate(Invariant::one_leader_per_epoch, "{} was stored with epoch {} after epoch {}{}",
            to_string(name_), state.leader_epoch, old.leader_epoch,
            new_leader ? ", and another leader" : "");
  }
  const bool same_roles = !new_leader && state.isr == old.isr && state.replicas == old.replicas;
  const bool follows =
      state.version == next(old.version) || (state.version == old.version && same_roles);
  if (!follows) {
    violate(Invariant::stale_messages_change_nothing, "version {} of {} was stored over version {}",
            state.version, to_string(name_), old.version);
  }
  const bool outsider =
      new_leader && state.leader && !contains(united(old.isr, old.elr), *state.leader);
  if (outsider && state.lossy_epoch != state.leader_epoch) {
    violate(
        Invariant::loss_is_recorded,
        "broker {} was elected for {} from outside the ISR and ELR, as if nothing could be lost",
        *state.leader, to_string(name_));
  }
}

bool PartitionWatch::observe(BrokerId id, Broker& broker) {
  Sighting& last = sightings_[id];
  const Log* log = broker.log_of(key_);
  Sighting now{.believed = check_belief(id, broker.metadata().partition(key_), last)};
  if (log != nullptr) {
    now.log = {log->last_epoch(), log->end_offset()};
    now.high_watermark = log->high_watermark();
    if (log->start_offset() > now.high_watermark || now.high_watermark > now.log.end_offset) {
      violate(Invariant::replicas_agree,
              "on broker {}, the high watermark {} of {} lies outside its log, {} to {}", id,
              now.high_watermark, to_string(name_), log->start_offset(), now.log.end_offset);
    }
  }
  note_compaction(id, log);
  const Sighting before = std::exchange(last, now);
  // Damage can falsify a batch's epoch, which a broker can tell only once it has metadata and has
  // opened the replica. One that cannot record its admission exits between the two.
  if (now.believed != nullptr && log != nullptr && !log->damaged_from()) {
    const bool is_unopened = !broker.ready() && now.log.last_epoch > now.believed->leader_epoch;
    if (now.log > before.log || (before.believed == nullptr && !is_unopened)) {
      check_append(id, now.log);
    }
  }

  // A new leader vouches for all that is below the high watermark it starts with.
  const bool took_office =
      now.believed != nullptr && now.believed->leader == id &&
      (before.believed == nullptr || before.believed->leader_epoch != now.believed->leader_epoch);
  if (log != nullptr && took_office) {
    if (may_lose() && log->end_offset() < compacted_below_[id]) {
      thinned_below_ = std::max(thinned_below_, log->end_offset());
    }
    Ledger& ledger = ledger_for(*now.believed);
    ledger.thinned_below = thinned_below_;
    ledger.note_committed(id, *log, 0);
  } else if (now.high_watermark > before.high_watermark && before.believed != nullptr) {
    check_watermark(id, *log, before, now.believed != nullptr ? *now.believed : *before.believed);
  }
  return now.believed != before.believed || now.log != before.log ||
         now.high_watermark != before.high_watermark;
}

const PartitionState* PartitionWatch::check_belief(BrokerId id, const PartitionState* view,
                                                   const Sighting& before) {
  if (view == nullptr) return nullptr;
  if (before.believed != nullptr && view->version == before.believed->version)
    return before.believed;
  if (before.believed != nullptr && view->version < before.believed->version) {
    violate(Invariant::stale_messages_change_nothing,
            "broker {} went back from version {} of {} to {}", id, before.believed->version,
            to_string(name_), view->version);
  }
  const auto found = versions_.find(view->version);
  if (found == versions_.end() || found->second.leader != view->leader ||
      found->second.leader_epoch != view->leader_epoch || found->second.isr != view->isr) {
    violate(Invariant::one_leader_per_epoch,
            "broker {} acts on a version {} of {} that the store never held", id, view->version,
            to_string(name_));
  }
  last_ledgers_[id] = &ledger_for(found->second);
  return &found->second;
}

void PartitionWatch::note_compaction(BrokerId id, const Log* log) {
  Offset& reached = compacted_below_[id];
  if (log == nullptr || !log->last_epoch()) {
    reached = 0;
    return;
  }
  reached = std::max(reached, log->replacements_below());
  // A running pass may use any committed record.
  while (reached < log->high_watermark() && log->has_compacted_past(reached)) ++reached;
}

void PartitionWatch::check_append(BrokerId id, const LogEnd& end) {
  if (!end.last_epoch) return;
  Epoch& epoch = epochs_[*end.last_epoch];
  if (end.end_offset <= epoch.end) return;
  if (epoch.leader != id) {
    violate(Invariant::one_leader_per_epoch,
            "broker {} has offset {} of {} in epoch {}, whose leader never wrote it", id,
            end.end_offset - 1, to_string(name_), *end.last_epoch);
  }
  epoch.end = end.end_offset;
}

void PartitionWatch::check_watermark(BrokerId id, const Log& log, const Sighting& before,
                                     const PartitionState& believed) {
  // One task may move the high watermark and take in several versions, in any order.
  bool led = false;
  for (PartitionVersion version = before.believed->version; version <= believed.version;
       version = next(version)) {
    const PartitionState& state = versions_.at(version);
    if (state.leader != id) continue;
    if (!state.under_min_isr())
      return ledger_for(state).note_committed(id, log, before.high_watermark);
    led = true;
  }
  if (!led) return ledger_for(believed).check_follower(id, log, before.high_watermark);
  violate(Invariant::watermark_needs_min_isr,
          "broker {} raised the high watermark of {} to {} with ISR {} and min ISR {}", id,
          to_string(name_), log.high_watermark(), to_string(believed.isr), believed.min_isr);
}

void PartitionWatch::note_process_ended(BrokerId id) { sightings_.erase(id); }

void PartitionWatch::check_member(BrokerId id, Broker& broker) {
  const PartitionState& state = stored();
  const bool in_isr = contains(state.isr, id);
  if (!in_isr && !contains(state.elr, id)) return;
  const Ledger& ledger = ledger_for(state);
  const Log* log = broker.log_of(key_);
  if (ledger.is_held_by(log)) return;
  violate(Invariant::members_hold_what_is_committed,
          "broker {} is in the {} of {} but lacks committed offset {}; its log ends at {}", id,
          in_isr ? "ISR" : "ELR", to_string(name_), ledger.end() - 1,
          log != nullptr ? log->end_offset() : 0);
}

}  // namespace regent::sim
