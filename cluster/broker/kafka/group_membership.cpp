#include "cluster/broker/kafka/group_handlers.h"

namespace regent {
namespace {

/// Runs `act` on a group that this broker coordinates, or gives the reason it cannot.
wire::KafkaError with_group(KafkaServices& services, const std::string& name,
                            const std::function<void(Group&)>& act) {
  if (name.empty()) return wire::KafkaError::invalid_group_id;
  const auto [shard, error] = services.groups.home_of(name);
  if (shard == nullptr) return error;
  GroupState& state = shard->groups()[name];
  act(state.group);
  shard->store_membership(name, state);
  return wire::KafkaError::none;
}

/// Like with_group(), for a request that may grow the group. `act` gets the bytes it may add.
wire::KafkaError with_growing_group(KafkaServices& services, const std::string& name,
                                    const std::function<void(Group&, std::int64_t)>& act) {
  const std::int64_t founding =
      services.groups.home_of(name).find(name) == nullptr ? memory_of(name) : 0;
  return with_group(services, name, [&](Group& group) {
    const std::int64_t before = group.memory_bytes();
    act(group, services.groups.spare_bytes() - founding);
    const std::int64_t growth = group.memory_bytes() - before;
    services.groups.note_growth(growth > 0 ? growth + founding : growth);
  });
}

/// "/127.0.0.1" for client@127.0.0.1:40000, as Kafka's tools show it.
std::string java_style_host(const Principal& principal) {
  const std::string address = principal.name.substr(principal.name.rfind('@') + 1);
  return "/" + address.substr(0, address.rfind(':'));
}

auto reply_through(Exchange& exchange) {
  return AwaitingGroup::begin(exchange).guard(
      [&exchange](const auto& response) { exchange.respond(response); });
}

}  // namespace

void handle(KafkaServices& services, Exchange& exchange, const wire::JoinGroupRequest& request) {
  const GroupSettings& settings = services.groups.settings();
  const Duration session{request.session_timeout_ms};
  const std::string client_id = exchange.header.client_id.value_or("");
  constexpr std::size_t longest_id_prefix = 255;
  Group::PendingJoin joiner{
      exchange.header.version,
      fmt::format("{}-{}", request.instance_id.value_or(client_id).substr(0, longest_id_prefix),
                  to_string(services.context.loop.random_uuid())),
      client_id,
      java_style_host(exchange.principal),
      settings.initial_rebalance_delay,
      static_cast<std::size_t>(settings.most_members)};
  const wire::KafkaError error =
      session < settings.shortest_session || session > settings.longest_session
          ? wire::KafkaError::invalid_session_timeout
          : with_growing_group(services, request.group, [&](Group& group, std::int64_t spare) {
              joiner.spare_bytes = spare;
              group.join(request, joiner, services.context.awake, reply_through(exchange));
            });
  if (error == wire::KafkaError::none) return;
  exchange.respond(wire::JoinGroupResponse{.error = error, .member_id = request.member_id});
}

void handle(KafkaServices& services, Exchange& exchange, const wire::SyncGroupRequest& request) {
  wire::KafkaError error =
      with_growing_group(services, request.group, [&](Group& group, std::int64_t spare) {
        group.sync(request, services.context.awake, reply_through(exchange), spare);
      });
  // Clients do not retry a sync, and a new coordinator will want them to join again anyway.
  if (error == wire::KafkaError::coordinator_load_in_progress) {
    error = wire::KafkaError::rebalance_in_progress;
  }
  if (error != wire::KafkaError::none) exchange.respond(wire::SyncGroupResponse{.error = error});
}

void handle(KafkaServices& services, Exchange& exchange, const wire::HeartbeatRequest& request) {
  wire::HeartbeatResponse response;
  const wire::KafkaError error = with_group(services, request.group, [&](Group& group) {
    response.error = group.heartbeat({request.member_id, request.instance_id, request.generation},
                                     services.context.awake);
  });
  // While loading, the member is left alone: it will have a full session once that is done.
  if (error != wire::KafkaError::none && error != wire::KafkaError::coordinator_load_in_progress) {
    response.error = error;
  }
  exchange.respond(response);
}

void handle(KafkaServices& services, Exchange& exchange, const wire::LeaveGroupRequest& request) {
  constexpr wire::Version names_several = 3;
  constexpr std::size_t most_leaving = 10'000;
  if (request.members.size() > most_leaving) {
    return exchange.respond(wire::LeaveGroupResponse{.error = wire::KafkaError::invalid_request});
  }
  wire::LeaveGroupResponse response;
  const wire::KafkaError error = with_group(services, request.group, [&](Group& group) {
    if (exchange.header.version < names_several) {
      response.error = group.leave({request.member_id}, services.context.awake);
    }
    for (const auto& member : request.members) {
      response.members.push_back(
          {member.id, member.instance_id,
           group.leave({member.id, member.instance_id}, services.context.awake)});
    }
  });
  if (error != wire::KafkaError::none) response.error = error;
  exchange.respond(response);
}

// Were the request not advertised, librdkafka would look for another coordinator for ever, and in
// silence. This is how Kafka answers when the protocol is switched off.
void handle(KafkaServices& /*services*/, Exchange& exchange,
            const wire::ConsumerGroupHeartbeatRequest& /*request*/) {
  exchange.respond(wire::ConsumerGroupHeartbeatResponse{
      .error = wire::KafkaError::unsupported_version,
      .error_message =
          "Regent offers only the classic group protocol: set group.protocol=classic."});
}

}  // namespace regent
