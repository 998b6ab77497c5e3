#include "cluster/quorum/peer_connections.h"

#include "cluster/wire/packed.h"

namespace regent::quorum {
namespace {

/// A snapshot of the largest cluster allowed travels in one frame.
constexpr std::size_t peer_frame_limit = 1024 * mebibyte;
/// Raft sends again whatever is dropped, so little is queued for a frozen peer.
constexpr std::size_t most_unsent = 4 * mebibyte;
constexpr Duration kept_unwanted = 3s;

}  // namespace

PeerConnections::PeerConnections(EventLoop& loop, Network& network, Bytes greeting,
                                 Duration timeout, Handlers handlers)
    : loop_(loop),
      network_(network),
      greeting_(std::move(greeting)),
      timeout_(timeout),
      handlers_(std::move(handlers)) {}

void PeerConnections::want(const Endpoint& endpoint) {
  const auto [peer, added] = peers_.try_emplace(endpoint);
  peer->second.unwanted = 0ms;
  if (added) dial(endpoint);
}

void PeerConnections::dial(const Endpoint& endpoint) {
  Peer& peer = peers_.at(endpoint);
  peer.redial.reset();
  peer.connection_idle = 0ms;
  peer.connection = network_.connect(endpoint);
  peer.connection->set_frame_limit(peer_frame_limit);
  peer.connection->start(
      {.on_frame = [this, endpoint](const Bytes& frame) { on_reply(Endpoint(endpoint), frame); },
       .on_close = [this, endpoint](CloseReason why) { on_peer_closed(Endpoint(endpoint), why); }});
  peer.connection->send(greeting_);
}

void PeerConnections::on_reply(const Endpoint& endpoint, ByteView frame) {
  ServerMessage message;
  if (!wire::unpack(frame, message)) return on_peer_closed(endpoint, CloseReason::closed);
  if (auto* answer = std::get_if<Answer>(&message)) return handlers_.on_answer(std::move(*answer));
  PeerState& heard = std::get<PeerState>(message);
  // The leader would mistake a peer without an id for a wiped voter, and add it as a member.
  if (raw(heard.member) <= 0) return on_peer_closed(endpoint, CloseReason::closed);
  Peer& peer = peers_.at(endpoint);
  peer.state = std::move(heard);
  peer.silence = peer.connection_idle = 0ms;
  peer.redial_delay.reset();
  handlers_.on_change();
}

void PeerConnections::on_peer_closed(const Endpoint& endpoint, CloseReason reason) {
  Peer& peer = peers_.at(endpoint);
  peer.connection.reset();
  peer.state.reset();
  peer.redial =
      loop_.after(peer.redial_delay.take(), [this, endpoint] { dial(Endpoint(endpoint)); });
  handlers_.on_closed(endpoint, reason == CloseReason::refused);
  handlers_.on_change();
}

void PeerConnections::accept(std::unique_ptr<Connection> connection) {
  const CallerId caller = ++last_caller_;
  connection->set_frame_limit(peer_frame_limit);
  connection->start({.on_frame = [this, caller](const Bytes& frame) { on_call(caller, frame); },
                     .on_close = [this, caller](CloseReason) { callers_.erase(caller); }});
  if (!published_.empty()) connection->send(published_);
  callers_[caller] = std::move(connection);
  // The caller may be a voter that has just started, so reconnect without waiting.
  for (auto& [endpoint, peer] : peers_) {
    if (peer.connection == nullptr) dial(endpoint);
  }
}

void PeerConnections::on_call(CallerId caller, ByteView frame) {
  ClientMessage message;
  if (!wire::unpack(frame, message)) {
    callers_.erase(caller);
  } else if (auto* envelope = std::get_if<Envelope>(&message)) {
    handlers_.on_envelope(std::move(*envelope));
  } else {
    handlers_.on_request(std::get<Request>(std::move(message)),
                         lifetime_.guard([this, caller](Answer answer) {
                           const auto found = callers_.find(caller);
                           if (found == callers_.end()) return;
                           found->second->send(wire::packed(ServerMessage(std::move(answer))));
                         }));
  }
}

void PeerConnections::tick(Duration elapsed) {
  std::vector<Endpoint> dropped;
  for (auto& [endpoint, peer] : peers_) {
    peer.silence += elapsed;
    peer.connection_idle += elapsed;
    peer.unwanted += elapsed;
    if (peer.silence >= timeout_) peer.state.reset();
    if (peer.unwanted >= kept_unwanted) {
      dropped.push_back(endpoint);
    } else if (peer.connection != nullptr && peer.connection_idle >= 2 * timeout_) {
      on_peer_closed(endpoint, CloseReason::unreachable);
    }
  }
  for (const Endpoint& endpoint : dropped) {
    peers_.erase(endpoint);
    handlers_.on_closed(endpoint, false);
  }
}

void PeerConnections::count_as_heard(const Endpoint& endpoint) {
  Peer& peer = peers_.at(endpoint);
  peer.silence = peer.connection_idle = 0ms;
}

void PeerConnections::forget_state(const Endpoint& endpoint) {
  if (const auto found = peers_.find(endpoint); found != peers_.end()) found->second.state.reset();
}

const PeerState* PeerConnections::state(const Endpoint& endpoint) const {
  const auto found = peers_.find(endpoint);
  return found != peers_.end() && found->second.state ? &*found->second.state : nullptr;
}

std::map<Endpoint, const PeerState*> PeerConnections::states() const {
  std::map<Endpoint, const PeerState*> heard;
  for (const auto& [endpoint, peer] : peers_) {
    if (peer.state) heard[endpoint] = &*peer.state;
  }
  return heard;
}

Duration PeerConnections::silence(const Endpoint& endpoint) const {
  const auto found = peers_.find(endpoint);
  return found != peers_.end() ? found->second.silence : 0ms;
}

bool PeerConnections::has_room(const Endpoint& endpoint) const {
  const auto found = peers_.find(endpoint);
  return found != peers_.end() && found->second.connection != nullptr &&
         found->second.connection->unsent_bytes() < most_unsent;
}

void PeerConnections::send(const Endpoint& endpoint, const ClientMessage& message) {
  const auto found = peers_.find(endpoint);
  if (found == peers_.end() || found->second.connection == nullptr) return;
  found->second.connection->send(wire::packed(message));
}

void PeerConnections::publish(const PeerState& state) {
  published_ = wire::packed(ServerMessage(state));
  for (const auto& [caller, connection] : callers_) {
    if (connection->unsent_bytes() == 0) connection->send(published_);
  }
}

}  // namespace regent::quorum
