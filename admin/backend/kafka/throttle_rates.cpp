#include "admin/backend/kafka/throttle_rates.h"

#include "cluster/base/text.h"

namespace regent {

Result<ThrottleRates> ThrottleRates::read(KafkaSession& session, const Snapshot& snapshot,
                                          const BrokersBySide& brokers, RateUsers users,
                                          ThrottleJournal& journal) {
  const BrokerList up = without(snapshot.metadata.live_brokers(), snapshot.unreachable);
  const std::vector keys{throttle_sides[0].rate_key, throttle_sides[1].rate_key};
  ThrottleRates rates(session, std::move(users), journal);
  for (const auto& [id, configs] :
       describe_brokers(session.client(), among(up, united(brokers[0], brokers[1])), keys)) {
    if (!configs && configs.error().code == ErrorCode::broker_down) continue;
    REGENT_TRY(configs);
    Rates& own = rates.rates_[id];
    for (const KafkaConfig& config : *configs) {
      if (source_of(config.source) == ConfigSource::broker) own[config.name] = config.value;
    }
  }
  return rates;
}

SharedRate ThrottleRates::shared_rate(BrokerId broker, std::size_t side) const {
  const auto used = users_.find({broker, side});
  SharedRate rate = used == users_.end() ? SharedRate() : used->second;
  const Rates& own = rates_.at(broker);
  const auto found = own.find(throttle_sides[side].rate_key);
  rate.is_set = found != own.end();
  if (rate.is_set) rate.value = found->second;
  return rate;
}

bool ThrottleRates::claim(BrokerId broker, std::size_t side, std::int64_t rate,
                          bool set_for_these_moves) {
  const std::string& key = throttle_sides[side].rate_key;
  const NotedRate wanted{broker, key, std::to_string(rate)};
  const NotedRate* noted = journal_->rate(broker, key);
  RateDecision decision = claim_rate(shared_rate(broker, side), noted, wanted, set_for_these_moves);
  const NotedRate& before = noted != nullptr ? *noted : wanted;
  const NotedRate& note = *decision.note;
  if (note.left_alone && !before.left_alone) {
    session_->warn(
        fmt::format("broker {} has a {} already, which this Kafka does not reveal. It could "
                    "not be put back, so it stays, and holds for these copies too",
                    broker, key));
  } else if (note.displaced && note.displaced != before.displaced) {
    session_->warn(fmt::format("broker {} has {}={} already; that is put back after these moves",
                               broker, key, printable(*note.displaced)));
  } else if (note.value != wanted.value) {
    session_->warn(
        fmt::format("broker {} has {}={} for other moves; while they run, that holds for these "
                    "copies too",
                    broker, key, printable(note.value)));
  }
  if (decision.writes) edits_[broker][key] = decision.value;
  const bool gave_way = note.yielded || note.value != wanted.value;
  journal_->note(*std::move(decision.note));
  return gave_way;
}

bool ThrottleRates::release(BrokerId broker, std::size_t side, bool was_in_use) {
  const std::string& key = throttle_sides[side].rate_key;
  const NotedRate* noted = journal_->rate(broker, key);
  if (noted == nullptr) return false;
  RateDecision decision = release_rate(shared_rate(broker, side), *noted, was_in_use);
  if (decision.writes) edits_[broker][key] = decision.value;
  notes_after_release_[{broker, key}] = std::move(decision.note);
  return true;
}

void ThrottleRates::remove_unless_shared(BrokerId broker, const std::string& key, bool shared) {
  const Rates& own = rates_.at(broker);
  if (!own.contains(key)) return;
  if (shared) {
    session_->warn(fmt::format("broker {} keeps its {}, which may be someone else's", broker, key));
    return;
  }
  edits_[broker][key] = std::nullopt;
}

Result<BrokerList> ThrottleRates::write() {
  BrokerList changed;
  for (const auto& [id, outcome] : edit_brokers(session_->client(), edits_)) {
    if (outcome) {
      changed.push_back(id);
      continue;
    }
    const ErrorCode code = outcome.error().code;
    if (code != ErrorCode::broker_down && code != ErrorCode::outcome_unknown)
      return outcome.error();
    rates_.erase(id);
  }
  for (const auto& [where, note] : notes_after_release_) {
    if (!answered(where.first)) continue;
    note ? journal_->note(*note) : journal_->forget(where.first, where.second);
  }
  return changed;
}

}  // namespace regent
