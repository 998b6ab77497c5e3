#include "admin/backend/kafka/throttle_rates.h"

#include "cluster/base/text.h"

namespace regent {

Result<ThrottleRates> ThrottleRates::read(KafkaSession& session, const Snapshot& snapshot,
                                          const BrokersBySide& brokers, ThrottleJournal& journal) {
  const BrokerList up = without(snapshot.metadata.live_brokers(), snapshot.unreachable);
  const std::vector keys{throttle_sides[0].rate_key, throttle_sides[1].rate_key};
  ThrottleRates rates(session, journal);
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

/// The journal's entry for this rate. Null if there is none, or someone changed the rate since.
const NotedRate* ThrottleRates::note_on(BrokerId broker, const std::string& key) const {
  const NotedRate* noted = journal_->rate(broker, key);
  const Rates& own = rates_.at(broker);
  if (noted == nullptr || !own.contains(key)) return nullptr;
  return own.at(key).value_or(noted->value) == noted->value ? noted : nullptr;
}

void ThrottleRates::claim(BrokerId broker, const std::string& key, const std::string& value,
                          bool set_for_these_moves) {
  const Rates& own = rates_.at(broker);
  NotedRate claimed{broker, key, value};
  if (const NotedRate* noted = note_on(broker, key)) {
    claimed.displaced = noted->displaced;
    claimed.left_alone = noted->left_alone;
  } else if (own.contains(key) && !set_for_these_moves) {
    claimed.displaced = own.at(key);
    claimed.left_alone = !claimed.displaced;
    session_->warn(
        claimed.left_alone
            ? fmt::format("broker {} has a {} already, which this Kafka does not reveal. It could "
                          "not be put back, so it stays, and holds for these copies too",
                          broker, key)
            : fmt::format("broker {} has {}={} already; that is put back after these moves", broker,
                          key, printable(*claimed.displaced)));
  }
  if (!claimed.left_alone && (!own.contains(key) || own.at(key) != value))
    edits_[broker][key] = value;
  journal_->note(std::move(claimed));
}

bool ThrottleRates::put_back(BrokerId broker, const std::string& key) {
  const NotedRate* noted = note_on(broker, key);
  if (noted != nullptr && !noted->left_alone && noted->displaced != noted->value) {
    edits_[broker][key] = noted->displaced;
  }
  return journal_->rate(broker, key) != nullptr;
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
  return changed;
}

}  // namespace regent
