#pragma once

#include "admin/backend/kafka/rate_sharing.h"
#include "admin/backend/kafka/throttle_lists.h"

namespace regent {

/// The throttle rates of some brokers, as they are being edited.
class ThrottleRates {
 public:
  /// Reads the rates of those `brokers` that are up. `users` are the partitions that depend on them
  /// besides the caller's. `session` and `journal` must outlive it.
  static Result<ThrottleRates> read(KafkaSession& session, const Snapshot& snapshot,
                                    const BrokersBySide& brokers, RateUsers users,
                                    ThrottleJournal& journal);

  bool answered(BrokerId broker) const { return rates_.contains(broker); }
  /// Sets a broker's rate and journals the old one: see claim_rate(). Gives whether the rate in
  /// force is another run's.
  bool claim(BrokerId broker, std::size_t side, std::int64_t rate, bool set_for_these_moves);
  /// Undoes claim() as far as other moves allow. False if the journal has no such claim.
  bool release(BrokerId broker, std::size_t side, bool was_in_use);
  /// For a rate that a move set, though not from this machine.
  void remove_unless_shared(BrokerId broker, const std::string& key, bool shared);
  /// Sends the edits and returns the brokers changed. Skips a broker that stopped answering. What
  /// release() decided enters the journal only now, and only for the brokers that answered.
  Result<BrokerList> write();

 private:
  /// A broker's overrides by key. Kafka 2.4 hides their values.
  using Rates = std::map<std::string, std::optional<std::string>>;

  ThrottleRates(KafkaSession& session, RateUsers users, ThrottleJournal& journal)
      : session_(&session), users_(std::move(users)), journal_(&journal) {}
  SharedRate shared_rate(BrokerId broker, std::size_t side) const;

  KafkaSession* session_;
  RateUsers users_;
  ThrottleJournal* journal_;
  std::map<BrokerId, Rates> rates_;
  std::map<BrokerId, ConfigEdits> edits_;
  std::map<std::pair<BrokerId, std::string>, std::optional<NotedRate>> notes_after_release_;
};

}  // namespace regent
