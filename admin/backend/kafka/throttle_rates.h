#pragma once

#include "admin/backend/kafka/throttle_journal.h"
#include "admin/backend/kafka/throttle_lists.h"

namespace regent {

/// The throttle rates of some brokers, as they are being edited.
class ThrottleRates {
 public:
  /// Reads the rates of those `brokers` that are up. `session` and `journal` must outlive it.
  static Result<ThrottleRates> read(KafkaSession& session, const Snapshot& snapshot,
                                    const BrokersBySide& brokers, ThrottleJournal& journal);

  bool answered(BrokerId broker) const { return rates_.contains(broker); }
  /// Sets a broker's rate and journals the old one. With `set_for_these_moves`, the old rate
  /// belongs to these same moves, so it is not restored later.
  void claim(BrokerId broker, const std::string& key, const std::string& value,
             bool set_for_these_moves);
  /// Restores the rate that claim() replaced. False if the journal has no such claim.
  bool put_back(BrokerId broker, const std::string& key);
  /// For a rate that a move set, though not from this machine.
  void remove_unless_shared(BrokerId broker, const std::string& key, bool shared);
  /// Sends the edits and returns the brokers changed. Skips a broker that stopped answering.
  Result<BrokerList> write();

 private:
  /// A broker's overrides by key. Kafka 2.4 hides their values.
  using Rates = std::map<std::string, std::optional<std::string>>;

  ThrottleRates(KafkaSession& session, ThrottleJournal& journal)
      : session_(&session), journal_(&journal) {}
  const NotedRate* note_on(BrokerId broker, const std::string& key) const;

  KafkaSession* session_;
  ThrottleJournal* journal_;
  std::map<BrokerId, Rates> rates_;
  std::map<BrokerId, ConfigEdits> edits_;
};

}  // namespace regent
