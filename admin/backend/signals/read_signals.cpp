#include "admin/backend/signals/read_signals.h"

#include <algorithm>
#include <future>
#include <tuple>

#include "admin/records/log_offsets.h"
#include "admin/records/transactions.h"
#include "cluster/model/topic_name.h"
#include "cluster/security/tls.h"

namespace regent {
namespace {

constexpr Duration handshake_wait = 2s;
/// A flooded partition's reply takes 37 bytes for each producer, so only some are asked.
constexpr std::size_t partitions_sampled = 200;
constexpr std::size_t partitions_per_sample = 20;
constexpr std::int64_t most_producers_read = 500'000;
/// A producer that has written no more records than this to a partition counts as short-lived.
constexpr std::int32_t few_records = 10;

void read_certificates(const KafkaClient& client, const Credentials& credentials,
                       Signals& signals) {
  std::map<BrokerId, std::future<Result<Socket>>> handshakes;
  for (const auto& [id, node] : client.brokers()) {
    handshakes[id] = std::async(std::launch::async, &Credentials::dial_kafka_port, &credentials,
                                endpoint_of(node), Deadline::of(handshake_wait));
  }
  for (auto& [id, handshake] : handshakes) {
    const Result<Socket> socket = handshake.get();
    if (!socket) {
      signals.gaps.push_back(
          {SignalKind::certificates, fmt::format("broker {}: {}", id, socket.error().message)});
      continue;
    }
    bool is_issuer = false;
    for (const CertificateValidity& each : socket->tls()->peer_chain()) {
      signals.certificates.push_back(
          {id, each.subject, std::exchange(is_issuer, true), each.not_before, each.not_after});
    }
  }
}

void read_future_timestamps(const RetryingClient& kafka, const Snapshot& snapshot, WallTime now,
                            Signals& signals) {
  // A broker knows each segment's greatest timestamp, so a search that finds nothing reads no disk.
  const auto firsts = look_up_offsets(kafka, partitions_with_records(snapshot),
                                      (now + future_timestamp_margin).time_since_epoch().count());
  add_gaps(signals, SignalKind::timestamps, failures_in(firsts));
  std::set<TopicPartition> affected;
  for (const auto& [name, first] : firsts) {
    if (first && first->offset >= 0) affected.insert(name);
  }
  // Kafka before 3.0 cannot give the greatest timestamp, and then the first one found must do.
  for (const auto& [name, greatest] : look_up_offsets(kafka, affected, wire::max_timestamp)) {
    const auto& first = *firsts.at(name);
    const std::int64_t latest = std::max(first.timestamp, greatest ? greatest->timestamp : -1);
    signals.timestamps.push_back({name.topic, name.partition, first.offset,
                                  std::min(WallTime(Duration(latest)), last_writable_time)});
  }
}

/// The busiest partition of each topic, busiest first, and then each topic's next.
std::vector<TopicPartition> in_sampling_order(const Snapshot& snapshot) {
  struct Candidate {
    std::int64_t rank_in_topic = 0;
    std::pair<std::int64_t, std::int64_t> idleness;
    TopicPartition name;
  };
  const auto key = [](const Candidate& it) {
    return std::tie(it.rank_in_topic, it.idleness, it.name);
  };
  std::vector<Candidate> candidates;
  for (const TopicPartition& name : partitions_with_records(snapshot)) {
    if (is_internal_topic(name.topic)) continue;
    Candidate& candidate = candidates.emplace_back(Candidate{.name = name});
    const auto seen = snapshot.observed.find(name);
    if (seen == snapshot.observed.end()) continue;
    candidate.idleness = {-seen->second.bytes_in_per_second.value_or(0),
                          -seen->second.size_bytes.value_or(0)};
  }
  std::ranges::sort(candidates, {}, key);
  std::map<std::string, std::int64_t> taken;
  for (Candidate& each : candidates) each.rank_in_topic = taken[each.name.topic]++;
  std::ranges::sort(candidates, {}, key);
  std::vector<TopicPartition> order;
  for (Candidate& each : candidates) {
    if (order.size() < partitions_sampled) order.push_back(std::move(each.name));
  }
  return order;
}

ProducerSample count_producers(const TopicPartition& name,
                               const std::vector<ActiveProducer>& producers, WallTime now) {
  ProducerSample sample{name.topic, name.partition, std::ssize(producers)};
  const std::int64_t recent = (now - recent_producer_span).time_since_epoch().count();
  for (const ActiveProducer& producer : producers) {
    // A transactional producer keeps its id, though its sequence may restart with each transaction.
    if (producer.last_sequence >= few_records || producer.coordinator_epoch >= 0) continue;
    ++sample.short_lived;
    if (producer.last_timestamp >= recent) ++sample.recent_short_lived;
  }
  return sample;
}

void sample_producers(const RetryingClient& kafka, const Snapshot& snapshot, WallTime now,
                      Signals& signals) {
  const std::vector<TopicPartition> order = in_sampling_order(snapshot);
  std::map<TopicPartition, Error> failures;
  std::int64_t read = 0;
  for (std::size_t at = 0; at < order.size() && read < most_producers_read;) {
    std::set<TopicPartition> batch;
    while (at < order.size() && batch.size() < partitions_per_sample) batch.insert(order[at++]);
    for (const auto& [name, producers] : describe_producers(kafka, batch)) {
      if (!producers) {
        failures.emplace(name, producers.error());
        if (producers.error().code == ErrorCode::broker_down) at = order.size();
      } else if (!producers->empty()) {
        signals.producers.push_back(count_producers(name, *producers, now));
        read += std::ssize(*producers);
      }
    }
  }
  add_gaps(signals, SignalKind::producers, failures);
}

}  // namespace

bool can_give_signals(const Snapshot& snapshot) {
  return !snapshot.stale && without(snapshot.unreachable, snapshot.without_listener).empty();
}

ClockReading clock_reading(BrokerId node, WallTime shown, WallTime asked) {
  return {node, shown - wall_time_now(), shown - asked};
}

std::set<TopicPartition> partitions_with_records(const Snapshot& snapshot) {
  std::set<TopicPartition> partitions;
  snapshot.metadata.for_each_partition(
      [&](const Topic& topic, PartitionIndex index, const PartitionState& state) {
        if (!state.leader) return;
        TopicPartition name{topic.name, index};
        const ReplicaStatus* log = snapshot.replica(name, *state.leader);
        if (log != nullptr && log->end.end_offset == 0) return;
        partitions.insert(partitions.end(), std::move(name));
      });
  return partitions;
}

void add_gaps(Signals& signals, SignalKind kind, const std::map<TopicPartition, Error>& failures) {
  for (Error& cause : by_cause(failures)) signals.gaps.push_back({kind, std::move(cause.message)});
}

void read_common_signals(KafkaClient& client, const Credentials& credentials,
                         const Snapshot& snapshot, Signals& signals) {
  const RetryingClient kafka{client, 0s};
  const WallTime now = wall_time_now() + signals.cluster_clock_ahead();
  if (credentials.uses_tls()) read_certificates(client, credentials, signals);
  read_future_timestamps(kafka, snapshot, now, signals);
  if (client.version_of(wire::describe_producers_api)) {
    sample_producers(kafka, snapshot, now, signals);
  } else {
    signals.gaps.push_back(
        {SignalKind::producers, "these brokers do not describe their producers"});
  }
}

void read_signals_at_kafka_ports(Backend& backend, const Credentials& credentials,
                                 const Snapshot& snapshot, Signals& signals) {
  const Result<KafkaClient*> client = backend.kafka_client();
  if (client) {
    const KafkaClient::ShortWaits hurry(**client, signal_answer_wait);
    return read_common_signals(**client, credentials, snapshot, signals);
  }
  for (const SignalKind kind :
       {SignalKind::timestamps, SignalKind::producers, SignalKind::certificates}) {
    signals.gaps.push_back({kind, client.error().message});
  }
}

}  // namespace regent
