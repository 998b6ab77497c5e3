#include "cluster/broker/kafka_listener.h"

#include <algorithm>

#include "cluster/base/readable.h"

namespace regent {

KafkaListener::KafkaListener(KafkaServices services, PeerHandler on_peer)
    : services_(std::move(services)),
      limits_(services_.context.config.limits),
      on_peer_(std::move(on_peer)) {
  services_.memory.limit = limits_.memory_bytes;
}

void KafkaListener::admit(const ServedListener& listener, std::unique_ptr<Connection> connection) {
  // A broker must get in however many clients or silent, unidentified connections there are.
  if (incoming_.size() >= limits_.clients + ConnectionLimits::spare_connections) {
    expel(*newcomers_.begin(), "it has yet to say who it is, and others are waiting");
  }
  const ConnectionId id = ++last_id_;
  const auto on_peer = [this, id](peer::Hello hello, std::unique_ptr<Connection> handed) {
    forget(id);
    on_peer_(std::move(hello), std::move(handed));
  };
  newcomers_.insert(id);
  incoming_.try_emplace(
      id, services_, listener, std::move(connection),
      IncomingConnection::Handlers{on_peer, [this, id] { return admit_client(id); },
                                   [this] { shed_memory(); }, [this, id] { forget(id); }});
}

void KafkaListener::admit_own(std::unique_ptr<Connection> connection) {
  const ConnectionId id = ++last_id_;
  const auto on_hello = [this, id](const Bytes& frame) {
    on_peer_(peer::decode_hello(frame).value(), std::move(in_passing_.extract(id).mapped()));
  };
  connection->start({on_hello, [this, id](CloseReason) { in_passing_.erase(id); }});
  in_passing_[id] = std::move(connection);
}

std::optional<std::string> KafkaListener::admit_client(ConnectionId id) {
  if (incoming_.size() - newcomers_.size() >= limits_.clients) {
    return fmt::format("there are {} clients already, which is max.connections", limits_.clients);
  }
  std::size_t& from_there = clients_by_host_[incoming_.at(id).host()];
  if (from_there >= limits_.clients_per_host) {
    return fmt::format("{} from there is max.connections.per.ip", from_there);
  }
  ++from_there;
  newcomers_.erase(id);
  return std::nullopt;
}

void KafkaListener::expel(ConnectionId id, std::string_view why) {
  incoming_.at(id).expel(why);
  forget(id);
}

void KafkaListener::forget(ConnectionId id) {
  const auto gone = incoming_.extract(id);
  if (newcomers_.erase(id) > 0) return;
  const std::string& host = gone.mapped().host();
  if (--clients_by_host_[host] == 0) clients_by_host_.erase(host);
}

void KafkaListener::shed_memory() {
  while (services_.memory.held > services_.memory.limit) {
    const auto largest = std::ranges::max_element(
        incoming_, {}, [](const auto& entry) { return entry.second.held_bytes(); });
    expel(largest->first,
          fmt::format("requests in flight hold more than queued.max.request.bytes, and it has the "
                      "most, {}",
                      format_bytes(static_cast<std::int64_t>(largest->second.held_bytes()))));
  }
}

void KafkaListener::tick() {
  if (services_.context.awake % 1s != 0ms) return;
  services_.quotas.forget_idle(services_.context.loop.now());
  for (auto entry = incoming_.begin(); entry != incoming_.end();) {
    auto& [id, incoming] = *entry++;
    if (const std::optional<std::string> why = incoming.close_reason()) expel(id, *why);
  }
}

void KafkaListener::send_and_close(std::unique_ptr<Connection> connection, Bytes frame) {
  connection->send(std::move(frame));
  if (connection->unsent_bytes() == 0) return;
  const ConnectionId id = ++last_id_;
  connection->start({.on_frame = [](const Bytes&) {},
                     .on_close = [this, id](CloseReason) { in_passing_.erase(id); },
                     .on_drained = [this, id] { in_passing_.erase(id); }});
  in_passing_[id] = std::move(connection);
}

}  // namespace regent
