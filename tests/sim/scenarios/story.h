#pragma once

#include "doctest/doctest.h"

#include "tests/sim/cluster/producer.h"
#include "tests/sim/cluster/recovery.h"

namespace regent::sim {

using wire::KafkaError;

// NOLINTNEXTLINE(readability-identifier-naming): scripts read better with these.
inline constexpr BrokerId A{1}, B{2}, C{3}, D{4}, E{5};

struct Stage {
  BrokerList replicas{A, B, C};
  ConfigMap settings;  ///< Beside min ISR 2, a lag limit of 3 s and no periodic elections.
  Loss loss = Loss::forbidden;
  std::optional<Duration> store_session_timeout;
  Cleaning cleaning;
};

/// Drives a scripted failure. It begins with brokers A to E up, D the controller, and one empty
/// partition. The invariants are checked throughout, and whatever waits throws if it waits in vain.
///
/// REGENT_SIM_TRACE=1 prints all that happens, and REGENT_SIM_SEED varies the timing.
class Story : public Cluster {
 public:
  /// The answer to a single Produce request: empty until it comes, and for ever if none does.
  using Reply = std::shared_ptr<std::optional<PartitionClient::Produced>>;

  explicit Story(const Stage& stage = {});

  Machine& operator[](BrokerId id) { return machine(id); }

  void wait(Micros span) { scheduler.run_for(span); }
  /// Stops at the very step that makes it true.
  void until(const std::function<bool()>& condition);
  void until(std::string_view expected_roles);

  const PartitionState& state() const { return *stored().partition(partition); }
  /// As stored, such as "leader A, ISR AB" or "no leader, ELR AB".
  std::string roles() const;
  /// Null where a running broker has no log.
  const Log* log(BrokerId broker);
  Offset log_end(BrokerId broker) { return log(broker) != nullptr ? log(broker)->end_offset() : 0; }
  Offset watermark(BrokerId broker) { return log(broker)->high_watermark(); }
  /// The events of one kind, as the controller knows them.
  std::vector<HistoryEvent> history(EventKind kind);

  /// Each space-separated value is a record, and together they are a batch of the idempotent
  /// producer.
  void send(std::string_view values);
  /// Sends, waits for the acknowledgement, and gives the first offset.
  Offset write(std::string_view values);
  std::optional<Offset> acknowledged(const std::string& first_value) const;
  /// One request, which is not retried.
  Reply send_to(BrokerId broker, const Write& write);
  PartitionClient::Produced write_to(BrokerId broker, const Write& write);
  PartitionClient::Listed latest_offset(BrokerId broker);
  /// At the leader.
  PartitionClient::Deleted delete_below(Offset offset);
  KafkaError fetch_error(BrokerId broker, Offset offset, LeaderEpoch epoch);
  /// Of a client that takes `current` for the broker's epoch, and asks where `asked` ends.
  KafkaError epoch_end_error(BrokerId broker, LeaderEpoch asked, LeaderEpoch current);

  /// Through the controller, unless another broker is named.
  Result<AdminReply> try_to(AdminRequest request, std::optional<BrokerId> through = std::nullopt);
  template <class Request>
  Request::Reply ask(Request request) {
    const Result<AdminReply> reply = try_to(std::move(request));
    if (!reply) throw std::runtime_error(reply.error().message);
    return std::get<typename Request::Reply>(*reply);
  }
  void move_to(const BrokerList& replicas, std::optional<std::int64_t> throttle = std::nullopt);

  /// One direction only.
  void cut(BrokerId from, BrokerId to) {
    network.set_cut(machine(from).host(), machine(to).host(), true);
  }
  /// Lets the broker fetch, but holds up any reply that carries this value.
  void withhold(const std::string& value, BrokerId from_broker);
  void set_store_reachable(bool reachable);
  /// Kills the controller and lets only `successor` take its place.
  void replace_controller(BrokerId successor);
  /// A power cut in which none of the partition's records had reached the disk.
  void lose_unsynced_records(BrokerId broker);

  /// Heals, verifies everything, and gives the partition's values, separated by spaces.
  std::string ending();

  const TopicPartition partition{"orders", 0};

 private:
  Producer producer_{*this, "producer", partition};
  PartitionClient client_{*this, "client", partition};
};

}  // namespace regent::sim
