#include "cluster/broker/kafka/exchange.h"

#include <algorithm>

#include "cluster/base/logging.h"

namespace regent {

bool Exchange::may(AclOperation operation, ResourceKind kind, std::string_view name) const {
  if (permissions().allow(operation, kind, name)) return true;
  log_sparingly("refusing a request: " + permissions().lack(operation, kind, name));
  return false;
}

void Exchange::respond_with(Bytes response) {
  std::vector<Bytes> pieces;
  pieces.push_back(std::move(response));
  finish(Outcome::respond, std::move(pieces));
}

void Exchange::keep_working(std::size_t decoded_bytes) {
  working_ = true;
  memory_.set(frame.size() + decoded_bytes);
}

void Exchange::end_work() {
  if (!std::exchange(working_, false)) return;
  Bytes().swap(frame);
  memory_.set(0);
  on_finished_.schedule();
}

void Exchange::work_in_turns(EventLoop& loop, std::size_t count, Callback<std::size_t> step,
                             Task done, std::size_t item_bytes) {
  keep_working(count * item_bytes);
  turns_.emplace(loop, count, std::move(step), [this, then = std::move(done)] {
    end_work();
    then();
  });
  turns_->take();
}

void Exchange::finish(Outcome outcome, std::vector<Bytes> response) {
  REGENT_CHECK(!is_finished());
  outcome_ = outcome;
  response_ = std::move(response);
  std::size_t bytes = 0;
  for (const Bytes& piece : response_) bytes += piece.size();
  memory_.set(bytes);
  on_finished_.schedule();
}

ParkedRequest::ParkedRequest(KafkaServices& services, Exchange& exchange)
    : services_(services),
      exchange_(exchange),
      retry_(services.context.loop, [this] { attempt_if_unfinished(false); }) {}

void ParkedRequest::start(const std::vector<PartitionKey>& partitions, Duration longest_wait) {
  attempt(longest_wait <= 0ms);
  if (exchange_.is_finished()) return;
  for (const PartitionKey& key : partitions) {
    watches_.push_back(services_.table.watchers.watch(key, [this] { retry_.schedule(); }));
  }
  deadline_ = services_.context.loop.after(longest_wait, [this] { attempt_if_unfinished(true); });
}

void ParkedRequest::attempt_if_unfinished(bool last_chance) {
  if (!exchange_.is_finished()) attempt(last_chance);
}

std::int32_t charge_quota(KafkaServices& services, const Exchange& exchange, std::int64_t bytes) {
  if (!exchange.quota) return 0;
  const Duration wait = services.quotas.charge(*exchange.quota, bytes, services.context.loop.now());
  return static_cast<std::int32_t>(wait.count());
}

LedPartition find_led(KafkaServices& services, std::string_view topic_name, PartitionIndex index,
                      std::optional<LeaderEpoch> client_epoch) {
  using wire::KafkaError;
  if (services.context.own_record() == nullptr)
    return {.error = KafkaError::not_leader_or_follower};
  const Topic* topic = services.context.metadata.topic(topic_name);
  if (topic == nullptr || index < 0 || index >= std::ssize(topic->partitions)) {
    return {.error = KafkaError::unknown_topic_or_partition};
  }
  LedPartition led{.state = &topic->partitions[index]};
  Partition* partition = services.table.find({topic->id, index});
  if (partition != nullptr && client_epoch && *client_epoch != led.state->leader_epoch) {
    led.error = *client_epoch < led.state->leader_epoch ? KafkaError::fenced_leader_epoch
                                                        : KafkaError::unknown_leader_epoch;
  } else if (partition == nullptr || !partition->is_leader() ||
             partition->state().leader_epoch != led.state->leader_epoch) {
    led.error = KafkaError::not_leader_or_follower;
  } else {
    led.partition = partition;
  }
  return led;
}

std::optional<wire::Node> node_of(const BrokerRecord& broker, const Caller& caller) {
  const Endpoint* address = caller.listener.address_of(broker);
  if (address == nullptr) return std::nullopt;
  return wire::Node{broker.id, address->host, address->port, broker.rack};
}

std::optional<wire::CurrentLeader> leader_hint(const BrokerContext& context, const Caller& caller,
                                               const PartitionState& state,
                                               std::vector<wire::Node>& nodes) {
  if (leader_error(context.metadata, caller, state) != wire::KafkaError::none) return std::nullopt;
  if (std::ranges::count(nodes, *state.leader, &wire::Node::id) == 0) {
    nodes.push_back(*node_of(*context.metadata.broker(*state.leader), caller));
  }
  return wire::CurrentLeader{state.leader, state.leader_epoch};
}

wire::KafkaError leader_error(const Metadata& metadata, const Caller& caller,
                              const PartitionState& state) {
  if (!state.leader) return wire::KafkaError::leader_not_available;
  const bool is_reachable = caller.listener.is_inter_broker ||
                            caller.listener.address_of(*metadata.broker(*state.leader)) != nullptr;
  return is_reachable ? wire::KafkaError::none : wire::KafkaError::listener_not_found;
}

BrokerList offline_replicas(const Metadata& metadata, const PartitionState& state) {
  BrokerList offline = state.replicas;
  std::erase_if(offline, [&](BrokerId replica) { return metadata.is_up(replica); });
  return offline;
}

bool has_doubtful_leader(const BrokerContext& context, const PartitionState& state) {
  return state.leader && context.departures.is_in_doubt(*state.leader, context.loop.now());
}

BrokerId advertised_controller(const KafkaServices& services) {
  return services.link.controller().value_or(services.context.self());
}

}  // namespace regent
