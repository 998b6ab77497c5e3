// Starting and cancelling moves. Kafka has no jobs: it runs every move at once, and forgets it.

#include "admin/backend/kafka/propagation.h"
#include "admin/backend/kafka/throttles.h"
#include "cluster/base/text.h"
#include "cluster/wire/alter_partition_reassignments.h"

namespace regent {
namespace {

/// Keeps a request well within what a KRaft controller commits at once.
constexpr std::size_t moves_per_request = 1000;

/// The target replicas of each partition; nullopt cancels its move.
using MoveOrders = std::map<TopicPartition, std::optional<BrokerList>>;
using MoveRefusals = std::map<TopicPartition, Error>;

Result<MoveRefusals> order_moves(KafkaClient& client, const MoveOrders& orders) {
  MoveRefusals refusals;
  wire::AlterPartitionReassignmentsRequest request{.timeout_ms = client.timeout_ms()};
  std::size_t added = 0;
  for (const auto& [name, target] : orders) {
    add_by_topic(request.topics, name.topic, {name.partition, target});
    ++added;
    if (added % moves_per_request != 0 && added != orders.size()) continue;
    REGENT_ASSIGN(response, client.ask_controller(request));
    REGENT_TRY(kafka_status(response.error, "reassign partitions", response.error_message));
    for (const auto& topic : response.topics) {
      for (const wire::PartitionOutcome& outcome : topic.partitions) {
        if (outcome.error == wire::KafkaError::none) continue;
        const TopicPartition refused{topic.name, outcome.index};
        const std::string action = fmt::format("{} {}", target ? "move" : "cancel the move of",
                                               printable(to_string(refused)));
        refusals.emplace(refused, kafka_failure(outcome.error, action, outcome.error_message));
      }
    }
    request.topics.clear();
  }
  return refusals;
}

/// Waits until the brokers list every requested replica and no cancelled one.
void await_orders(KafkaClient& client, const Metadata& before, const MoveOrders& orders) {
  std::set<std::string> topics;
  for (const auto& entry : orders) topics.insert(entry.first.topic);
  await_topics(client, topics, [&](const wire::MetadataResponse::Topic& topic) {
    return std::ranges::all_of(topic.partitions, [&](const auto& partition) {
      const auto order = orders.find({topic.name.value_or(""), partition.index});
      if (order == orders.end()) return true;
      const BrokerList& replicas = partition.replicas;
      if (!order->second) return among(replicas, before.partition(order->first)->adding()).empty();
      return replicas.size() >= order->second->size() &&
             std::equal(order->second->begin(), order->second->end(), replicas.begin());
    });
  });
}

/// Gives the moves that it stopped, and passes over those that had ended meanwhile.
Result<std::vector<TopicPartition>> cancel_moves(KafkaClient& client, const Metadata& before,
                                                 MoveOrders orders) {
  REGENT_ASSIGN(refusals, order_moves(client, orders));
  for (const auto& entry : refusals) orders.erase(entry.first);
  std::erase_if(refusals, [](const auto& it) { return it.second.code == ErrorCode::not_found; });
  if (!orders.empty()) await_orders(client, before, orders);
  if (!refusals.empty()) {
    return fail(ErrorCode::failed, "{}. Kafka refused {} and cancelled {}",
                refusals.begin()->second.message, counted(std::ssize(refusals), "partition"),
                orders.size());
  }
  std::vector<TopicPartition> names;
  names.reserve(orders.size());
  for (const auto& entry : orders) names.push_back(entry.first);
  return names;
}

Status start_moves(KafkaSession& session, const Snapshot& snapshot, MoveOrders orders) {
  const Metadata& metadata = snapshot.metadata;
  MoveOrders retargeted;
  for (const auto& [name, target] : orders) {
    REGENT_ASSIGN(ordering, KafkaRules(snapshot).order_move({name.topic, name.partition, *target}));
    if (ordering == MoveOrdering::after_cancelling) retargeted[name];
  }
  REGENT_TRY(cancel_moves(session.client(), metadata, std::move(retargeted)));
  REGENT_ASSIGN(refusals, order_moves(session.client(), orders));
  for (const auto& entry : refusals) orders.erase(entry.first);
  if (!orders.empty()) await_orders(session.client(), metadata, orders);
  if (refusals.empty()) return {};
  const Error& first = refusals.begin()->second;
  if (orders.empty()) return first;
  return fail(ErrorCode::failed,
              "{}. Kafka refused {} and started {}; `regent reassign --list` shows those",
              first.message, counted(std::ssize(refusals), "move"), orders.size());
}

}  // namespace

Result<JobStarted> carry_out(KafkaSession& session, const StartReassignment& request) {
  REGENT_ASSIGN(snapshot, read_before_changing(session));
  REGENT_ASSIGN(started, KafkaRules(snapshot).foresee(request));
  if (request.dry_run) return std::move(started);
  const Metadata& metadata = snapshot.metadata;
  MoveOrders orders;
  std::vector<TopicPartition> names;
  for (const Assignment& line : request.partitions) {
    names.push_back(line.name());
    if (eventual_replicas(*metadata.partition(line.name())) != line.replicas) {
      orders[line.name()] = line.replicas;
    }
  }
  Status outcome;
  if (request.throttle == -1) REGENT_TRY(lift_throttles(session, names, Lift::moving_too));
  if (request.throttle > 0) {
    outcome = set_throttles(session, snapshot, request.partitions, *request.throttle);
  }
  if (outcome) outcome = start_moves(session, snapshot, std::move(orders));
  if (outcome) return std::move(started);
  // Unthrottle the moves that did not start. If this fails too, `doctor` reports the leftovers.
  if (request.throttle > 0 && outcome.error().code != ErrorCode::outcome_unknown) {
    (void)lift_throttles(session, names, Lift::at_rest);
  }
  return outcome.error();
}

Result<Cancelled> carry_out(KafkaSession& session, const CancelReassignment& request) {
  REGENT_ASSIGN(snapshot, read_before_changing(session));
  REGENT_ASSIGN(cancelled, KafkaRules(snapshot).foresee(request));
  if (request.dry_run) return std::move(cancelled);
  MoveOrders orders;
  for (const TopicPartition& name : cancelled.partitions) orders[name];
  REGENT_ASSIGN(stopped, cancel_moves(session.client(), snapshot.metadata, std::move(orders)));
  cancelled.partitions = std::move(stopped);
  return std::move(cancelled);
}

}  // namespace regent
