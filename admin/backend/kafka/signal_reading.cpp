// An Apache Kafka cluster's signals: its clocks and transactions, and those that any cluster gives.

#include "admin/backend/kafka/session.h"
#include "admin/backend/signals/read_signals.h"
#include "admin/records/fetch_by_name.h"
#include "admin/records/log_offsets.h"
#include "admin/records/open_transactions.h"
#include "admin/records/transactions.h"
#include "admin/wording/wording.h"
#include "cluster/model/topic_name.h"
#include "cluster/records/record_batch.h"
#include "cluster/wire/describe_quorum.h"

namespace regent {
namespace {

constexpr Duration clock_answer_wait = 2s;
constexpr std::int32_t most_last_batch_bytes = 16 * kibibyte;

/// The active controller reports its own last fetch as the present.
std::optional<ClockReading> controller_clock(KafkaClient& client) {
  const wire::DescribeQuorumRequest request{{{std::string(wire::kraft_metadata_topic), {{0}}}}};
  const WallTime asked = wall_time_now();
  const auto described = client.ask_controller(request, {.wait = clock_answer_wait});
  if (!described || described->topics.empty()) return std::nullopt;
  for (const auto& log : described->topics[0].partitions) {
    for (const auto& voter : log.voters) {
      if (voter.id != log.leader || voter.last_fetch_ms < 0) continue;
      return clock_reading(voter.id, WallTime(Duration(voter.last_fetch_ms)), asked);
    }
  }
  return std::nullopt;
}

/// No request asks a broker for the time, but it stamps what it writes to the internal topics. Its
/// last record there gives a lower bound, and one written since the snapshot began gives both.
/// Returns whether this client was allowed to read them.
bool read_broker_clocks(KafkaClient& client, const Snapshot& snapshot,
                        std::map<BrokerId, ClockReading>& clocks) {
  std::set<TopicPartition> internal = partitions_with_records(snapshot);
  std::erase_if(internal, [](const TopicPartition& it) { return !is_internal_topic(it.topic); });
  const auto ends = look_up_offsets({client, 0s}, internal, wire::latest_timestamp);
  std::map<BrokerId, FetchByName> requests;
  for (const auto& [name, end] : ends) {
    if (!end || end->offset <= 0) continue;
    auto& topics = requests[*snapshot.metadata.partition(name)->leader].topics;
    if (topics.empty() || topics.back().name != name.topic) topics.push_back({name.topic});
    topics.back().partitions.push_back({.index = name.partition,
                                        .fetch_offset = end->offset - 1,
                                        .max_bytes = most_last_batch_bytes});
  }
  bool allowed = true;
  for (const auto& [id, answer] : client.ask_each(requests, {.wait = clock_answer_wait})) {
    if (!answer) continue;
    const BrokerId leader = id;
    for_each_partition(answer->topics, [&](const TopicPartition& name, const auto& fetched) {
      allowed = allowed && fetched.error != wire::KafkaError::topic_authorization_failed;
      const auto batch = BatchView::of_header(fetched.records);
      const auto end = ends.find(name);
      // A record of an earlier epoch may have been stamped by another broker.
      if (!batch || end == ends.end() || !end->second ||
          end->second->leader_epoch != batch->epoch())
        return;
      ClockReading reading =
          clock_reading(leader, WallTime(Duration(batch->max_timestamp())), *snapshot.taken_at);
      const ReplicaStatus* before = snapshot.replica(name, leader);
      if (before == nullptr || batch->end_offset() <= before->end.end_offset) {
        reading.most_ahead_ms.reset();
      }
      ClockReading& best = clocks.try_emplace(leader, reading).first->second;
      if (!best.most_ahead_ms &&
          (reading.most_ahead_ms || reading.least_ahead_ms > best.least_ahead_ms)) {
        best = reading;
      }
    });
  }
  return allowed;
}

void read_kafka_clocks(KafkaClient& client, const Snapshot& snapshot, Signals& signals) {
  std::map<BrokerId, ClockReading> clocks;
  if (const auto reading = snapshot.kraft ? controller_clock(client) : std::nullopt) {
    clocks[reading->node] = *reading;
  }
  const bool allowed = read_broker_clocks(client, snapshot, clocks);
  BrokerList unread = snapshot.metadata.live_brokers();
  for (const auto& [id, reading] : clocks) {
    signals.clocks.push_back(reading);
    if (reading.most_ahead_ms) std::erase(unread, id);
  }
  if (unread.empty()) return;
  signals.gaps.push_back(
      {SignalKind::clocks,
       allowed
           ? fmt::format("Kafka shows a broker's clock only in commits, and {} took none just now",
                         name_brokers(unread))
           : fmt::format("this client lacks Read on {}, which shows the brokers' time",
                         offsets_topic)});
}

void read_transactions(KafkaClient& client, const Snapshot& snapshot, Signals& signals) {
  if (const Status able = require_transaction_requests(client); !able) {
    signals.gaps.push_back({SignalKind::transactions, able.error().message});
    return;
  }
  OpenTransactions open = find_open_transactions({client, 0s}, partitions_with_records(snapshot));
  signals.transactions = std::move(open.found);
  add_gaps(signals, SignalKind::transactions, open.failures);
}

}  // namespace

Signals read_kafka_signals(KafkaSession& session, const Credentials& credentials,
                           const Snapshot& snapshot) {
  const KafkaClient::ShortWaits hurry(session.client(), signal_answer_wait);
  Signals signals;
  read_kafka_clocks(session.client(), snapshot, signals);
  // The brokers of a rehearsal are Regent's, which have no transactions.
  if (!session.is_rehearsal) read_transactions(session.client(), snapshot, signals);
  read_common_signals(session.client(), credentials, snapshot, signals);
  return signals;
}

}  // namespace regent
