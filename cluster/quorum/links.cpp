#include "cluster/quorum/links.h"

#include "cluster/wire/packed.h"

namespace regent::quorum {
namespace {

/// A snapshot of the largest cluster allowed travels in one frame.
constexpr std::size_t link_frame_limit = 1024 * mebibyte;
/// Raft sends again whatever is dropped, so a frozen peer need not be queued for.
constexpr std::size_t most_unsent = 4 * mebibyte;
constexpr Duration kept_unwanted = 3s;

}  // namespace

Links::Links(EventLoop& loop, Network& network, Bytes greeting, Duration timeout, Handlers handlers)
    : loop_(loop),
      network_(network),
      greeting_(std::move(greeting)),
      timeout_(timeout),
      handlers_(std::move(handlers)) {}

void Links::want(const Endpoint& endpoint) {
  const auto [link, added] = links_.try_emplace(endpoint);
  link->second.unwanted = 0ms;
  if (added) dial(endpoint);
}

void Links::dial(const Endpoint& endpoint) {
  Link& link = links_.at(endpoint);
  link.redial.reset();
  link.connection_idle = 0ms;
  link.connection = network_.connect(endpoint);
  link.connection->set_frame_limit(link_frame_limit);
  link.connection->start(
      {.on_frame = [this, endpoint](const Bytes& frame) { on_reply(Endpoint(endpoint), frame); },
       .on_close = [this, endpoint](CloseReason why) { on_link_closed(Endpoint(endpoint), why); }});
  link.connection->send(greeting_);
}

void Links::on_reply(const Endpoint& endpoint, ByteView frame) {
  FromAcceptor message;
  if (!wire::unpack(frame, message)) return on_link_closed(endpoint, CloseReason::closed);
  if (auto* answer = std::get_if<Answer>(&message)) return handlers_.on_answer(std::move(*answer));
  Presence& heard = std::get<Presence>(message);
  // The leader would take it for a wiped voter's, and add a member without an id.
  if (raw(heard.member) <= 0) return on_link_closed(endpoint, CloseReason::closed);
  Link& link = links_.at(endpoint);
  link.presence = std::move(heard);
  link.silence = link.connection_idle = 0ms;
  link.redial_delay.reset();
  handlers_.on_news();
}

void Links::on_link_closed(const Endpoint& endpoint, CloseReason reason) {
  Link& link = links_.at(endpoint);
  link.connection.reset();
  link.presence.reset();
  link.redial =
      loop_.after(link.redial_delay.take(), [this, endpoint] { dial(Endpoint(endpoint)); });
  handlers_.on_closed(endpoint, reason == CloseReason::refused);
  handlers_.on_news();
}

void Links::accept(std::unique_ptr<Connection> connection) {
  const CallerId caller = ++last_caller_;
  connection->set_frame_limit(link_frame_limit);
  connection->start({.on_frame = [this, caller](const Bytes& frame) { on_call(caller, frame); },
                     .on_close = [this, caller](CloseReason) { callers_.erase(caller); }});
  if (!published_.empty()) connection->send(published_);
  callers_[caller] = std::move(connection);
  // The caller may be a voter that has just started.
  for (auto& [endpoint, link] : links_) {
    if (link.connection == nullptr) dial(endpoint);
  }
}

void Links::on_call(CallerId caller, ByteView frame) {
  FromDialler message;
  if (!wire::unpack(frame, message)) {
    callers_.erase(caller);
  } else if (auto* envelope = std::get_if<Envelope>(&message)) {
    handlers_.on_envelope(std::move(*envelope));
  } else {
    handlers_.on_request(std::get<Request>(std::move(message)),
                         lifetime_.guard([this, caller](Answer answer) {
                           const auto found = callers_.find(caller);
                           if (found == callers_.end()) return;
                           found->second->send(wire::packed(FromAcceptor(std::move(answer))));
                         }));
  }
}

void Links::tick(Duration elapsed) {
  std::vector<Endpoint> dropped;
  for (auto& [endpoint, link] : links_) {
    link.silence += elapsed;
    link.connection_idle += elapsed;
    link.unwanted += elapsed;
    if (link.silence >= timeout_) link.presence.reset();
    if (link.unwanted >= kept_unwanted) {
      dropped.push_back(endpoint);
    } else if (link.connection != nullptr && link.connection_idle >= 2 * timeout_) {
      on_link_closed(endpoint, CloseReason::unreachable);
    }
  }
  for (const Endpoint& endpoint : dropped) {
    links_.erase(endpoint);
    handlers_.on_closed(endpoint, false);
  }
}

const Presence* Links::presence(const Endpoint& endpoint) const {
  const auto found = links_.find(endpoint);
  return found != links_.end() && found->second.presence ? &*found->second.presence : nullptr;
}

std::map<Endpoint, const Presence*> Links::presences() const {
  std::map<Endpoint, const Presence*> heard;
  for (const auto& [endpoint, link] : links_) {
    if (link.presence) heard[endpoint] = &*link.presence;
  }
  return heard;
}

Duration Links::silence(const Endpoint& endpoint) const {
  const auto found = links_.find(endpoint);
  return found != links_.end() ? found->second.silence : 0ms;
}

bool Links::has_room(const Endpoint& endpoint) const {
  const auto found = links_.find(endpoint);
  return found != links_.end() && found->second.connection != nullptr &&
         found->second.connection->unsent_bytes() < most_unsent;
}

void Links::send(const Endpoint& endpoint, const FromDialler& message) {
  const auto found = links_.find(endpoint);
  if (found == links_.end() || found->second.connection == nullptr) return;
  found->second.connection->send(wire::packed(message));
}

void Links::publish(const Presence& presence) {
  published_ = wire::packed(FromAcceptor(presence));
  for (const auto& [caller, connection] : callers_) {
    if (connection->unsent_bytes() == 0) connection->send(published_);
  }
}

}  // namespace regent::quorum
