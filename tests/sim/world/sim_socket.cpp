#include "tests/sim/world/sim_socket.h"

namespace regent::sim {
namespace {

// Linux's first timeouts for a lost SYN and for lost data. We leave out the backing off.
constexpr Micros dial_again_after = 1s;
constexpr Micros send_again_after = 200ms;

}  // namespace

SimNetwork::Socket::Socket(SimNetwork& network, const Host& local, const Host& remote,
                           SimLoop& loop)
    : local_host(local),
      remote_host(remote),
      network_(network),
      machine_(network.machines_[local]),
      remote_machine_(network.machines_[remote]),
      link_out_(network.links_[{local, remote}]),
      link_back_(network.links_[{remote, local}]),
      boot_(machine_.boots),
      loop_(&loop) {}

void SimNetwork::Socket::dial(const Endpoint& endpoint) {
  dialling_ = endpoint;
  later(2 * travel_time(), &Socket::try_to_connect);
}

void SimNetwork::Socket::start(Connection::Handlers handlers) {
  handlers_ = std::make_shared<Connection::Handlers>(std::move(handlers));
  wake_process();
}

void SimNetwork::Socket::send(Bytes frame) {
  if (ended_) return;
  unread_by_peer_ += frame.size();
  enqueue(std::move(frame));
}

void SimNetwork::Socket::set_paused(bool paused) {
  paused_ = paused;
  wake_process();
}

std::size_t SimNetwork::Socket::unsent_bytes() const {
  return unread_by_peer_ - std::min(unread_by_peer_, network_.socket_buffer_bytes);
}

void SimNetwork::Socket::release() {
  loop_ = nullptr;
  incoming_.clear();
  if (connected_) enqueue(std::nullopt);
  std::exchange(handlers_, nullptr);
}

void SimNetwork::Socket::reset() {
  for (const auto& socket : {shared_from_this(), peer_.lock()}) {
    if (!socket) continue;
    socket->outgoing_.clear();
    socket->end(CloseReason::closed);
  }
}

void SimNetwork::Socket::black_hole() {
  swallowed_ = true;
  if (const auto peer = peer_.lock()) peer->swallowed_ = true;
}

Micros SimNetwork::Socket::travel_time() {
  return network_.scheduler_.random().between(50us, 500us + link_out_.delay);
}

void SimNetwork::Socket::later(Micros delay, void (Socket::*action)()) {
  network_.scheduler_.after(delay, [self = shared_from_this(), action] { (*self.*action)(); });
}

void SimNetwork::Socket::try_to_connect() {
  if (loop_ == nullptr) return;
  if (link_out_.cut || link_back_.cut || !remote_machine_.powered) {
    return later(dial_again_after, &Socket::try_to_connect);
  }
  const auto acceptor = network_.acceptors_[dialling_].lock();
  if (!acceptor) return end(CloseReason::refused);

  const auto accepted =
      std::make_shared<Socket>(network_, remote_host, local_host, *acceptor->loop);
  connected_ = accepted->connected_ = true;
  peer_ = accepted;
  accepted->peer_ = weak_from_this();
  accepted->acceptor_ = acceptor;
  accepted->offer_to_acceptor();
  transmit_soon();
}

void SimNetwork::Socket::offer_to_acceptor() {
  // Held as a Stream from the start, so that it closes if the process dies before accepting it.
  auto waiting =
      std::make_shared<std::unique_ptr<Connection>>(std::make_unique<Stream>(shared_from_this()));
  loop_->post([waiting, listening = acceptor_] {
    if (const auto acceptor = listening.lock()) acceptor->on_accept(std::move(*waiting));
  });
}

void SimNetwork::Socket::enqueue(std::optional<Bytes> frame) {
  outgoing_.push_back({network_.scheduler_.now() + travel_time(), std::move(frame)});
  transmit_soon();
}

void SimNetwork::Socket::transmit_soon() {
  if (transmitting_ || !connected_ || outgoing_.empty()) return;
  transmitting_ = true;
  later(outgoing_.front().arrival - network_.scheduler_.now(), &Socket::transmit);
}

void SimNetwork::Socket::transmit() {
  if (swallowed_ || !exists() || outgoing_.empty()) return;
  std::optional<Bytes>& frame = outgoing_.front().frame;
  const auto peer = peer_.lock();
  const bool peer_has_gone = !peer || !peer->exists() || peer->loop_ == nullptr;
  if (link_out_.cut || !remote_machine_.powered || (peer_has_gone && link_back_.cut) ||
      (frame && network_.filter_ && network_.filter_(local_host, remote_host, *frame))) {
    return later(send_again_after, &Socket::transmit);
  }
  if (peer_has_gone) {
    outgoing_.clear();
    // A peer that closed in good order says so itself, after its last frames.
    if (!peer || !peer->exists()) end(CloseReason::closed);
    return;
  }
  if (!frame) {
    peer->end(CloseReason::closed);
  } else if (!peer->ended_) {
    peer->incoming_.push_back(std::move(*frame));
    peer->wake_process();
  }
  outgoing_.pop_front();
  transmitting_ = false;
  transmit_soon();
}

void SimNetwork::Socket::end(CloseReason reason) {
  if (!ended_) ended_ = reason;
  wake_process();
}

void SimNetwork::Socket::wake_process() {
  const bool has_unsent_offsets = drained_ || (incoming_.empty() ? ended_.has_value() : !paused_);
  if (waking_ || loop_ == nullptr || !handlers_ || !has_unsent_offsets) return;
  waking_ = true;
  network_.scheduler_.after(1us, [self = shared_from_this()] {
    if (self->loop_ != nullptr) self->loop_->interrupt([self] { self->hand_to_process(); });
  });
}

void SimNetwork::Socket::hand_to_process() {
  waking_ = false;
  const auto handlers = handlers_;  // A handler may replace them.
  if (!handlers) return;
  if (std::exchange(drained_, false)) {
    if (handlers->on_drained && unsent_bytes() == 0) handlers->on_drained();
  } else if (incoming_.empty()) {
    if (!ended_) return;
    handlers_ = nullptr;
    if (handlers->on_close) handlers->on_close(*ended_);
  } else if (incoming_.front().size() > frame_limit) {
    incoming_.clear();
    ended_ = CloseReason::frame_too_large;
    enqueue(std::nullopt);
  } else if (!paused_) {
    Bytes frame = std::move(incoming_.front());
    incoming_.pop_front();
    if (const auto peer = peer_.lock()) peer->note_read(frame.size());
    handlers->on_frame(std::move(frame));
  }
  wake_process();
}

void SimNetwork::Socket::note_read(std::size_t bytes) {
  const bool was_backed_up = unsent_bytes() > 0;
  unread_by_peer_ -= bytes;
  if (!was_backed_up || unsent_bytes() > 0) return;
  drained_ = true;
  wake_process();
}

}  // namespace regent::sim
