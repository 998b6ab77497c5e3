#include "cluster/sys/socket.h"

#include <poll.h>

#include <algorithm>
#include <future>
#include <thread>

#include "cluster/security/tls.h"
#include "cluster/sys/tcp.h"

namespace regent {
namespace {

using SocketClock = std::chrono::steady_clock;

constexpr std::size_t read_chunk_bytes = 64 * kibibyte;

Error no_answer() { return {ErrorCode::unreachable, "no answer"}; }

/// A name server cannot be given a deadline, so it is asked from a thread that can be left behind.
Result<std::vector<SocketAddress>> resolve_by(const Endpoint& endpoint, const Deadline& deadline) {
  if (auto numeric = resolve(endpoint, Lookup::numeric)) return numeric;
  std::packaged_task lookup([endpoint] { return resolve(endpoint, Lookup::name_server); });
  auto answer = lookup.get_future();
  std::thread(std::move(lookup)).detach();
  while (answer.wait_for(10ms) != std::future_status::ready) {
    const bool interrupted = deadline.interrupt != nullptr && deadline.interrupt->wait(0ms);
    if (interrupted || SocketClock::now() >= deadline.at) {
      return Error{ErrorCode::unreachable, "no answer from the name server"};
    }
  }
  return answer.get();
}

}  // namespace

bool Interrupt::wait(Duration longest) const {
  pollfd raised{event_.number(), POLLIN};
  return ::poll(&raised, 1, static_cast<int>(longest.count())) == 1;
}

Status Socket::wait_for(short events, const Deadline& deadline) const {
  const int interrupt = deadline.interrupt != nullptr ? deadline.interrupt->descriptor() : -1;
  while (true) {
    const Duration left = std::chrono::ceil<Duration>(deadline.at - SocketClock::now());
    if (left <= 0ms) return no_answer();
    std::array<pollfd, 2> watched{{{descriptor_.number(), events}, {interrupt, POLLIN}}};
    const auto longest = static_cast<int>(std::min<Duration>(left, 1h).count());
    if (::poll(watched.data(), watched.size(), longest) < 0 && errno != EINTR)
      return socket_error();
    if (watched[1].revents != 0) return no_answer();
    if (watched[0].revents != 0) return {};
  }
}

Result<Socket> Socket::connect(const Endpoint& endpoint, const Deadline& deadline) {
  REGENT_ASSIGN(addresses, resolve_by(endpoint, deadline));
  std::optional<Error> failure;
  for (const SocketAddress& address : addresses) {
    // An address that drops packets gets half the time left, so that the others can be tried.
    Deadline share = deadline;
    if (&address != &addresses.back()) share.at -= (deadline.at - SocketClock::now()) / 2;
    Socket socket(begin_connecting(address));
    int problem = errno;
    if (socket.descriptor_) {
      problem = socket.wait_for(POLLOUT, share) ? finish_connecting(socket.descriptor_.number())
                                                : ETIMEDOUT;
    }
    if (problem == 0) return socket;
    if (!failure || problem == ECONNREFUSED) failure = socket_error(problem);
  }
  return failure.value_or(no_answer());
}

Result<Socket> Socket::listen(const Endpoint& endpoint) {
  REGENT_ASSIGN(listener, listen_on(endpoint));
  return Socket(std::move(listener));
}

Result<Socket> Socket::accept(const Deadline& deadline) const {
  REGENT_TRY(wait_for(POLLIN, deadline));
  Endpoint peer;
  Descriptor accepted = accept_from(descriptor_.number(), peer);
  if (!accepted) return socket_error();
  return Socket(std::move(accepted), std::move(peer));
}

Result<std::size_t> Socket::receive(char* into, std::size_t most, const Deadline& deadline) const {
  while (true) {
    REGENT_TRY(wait_for(POLLIN, deadline));
    const ssize_t count = ::recv(descriptor_.number(), into, most, 0);
    if (count >= 0) return static_cast<std::size_t>(count);
    if (errno != EAGAIN && errno != EINTR) return socket_error();
  }
}

Result<Bytes> Socket::read_exactly(std::size_t count, const Deadline& deadline) const {
  Bytes bytes;
  while (bytes.size() < count) {
    const std::size_t have = bytes.size();
    bytes.resize(std::min(count, have + read_chunk_bytes));
    REGENT_ASSIGN(got, read_some(bytes.data() + have, bytes.size() - have, deadline));
    if (got == 0) return Error{ErrorCode::unreachable, "connection closed"};
    bytes.resize(have + got);
  }
  return bytes;
}

Status Socket::send(ByteView bytes, const Deadline& deadline) const {
  while (!bytes.empty()) {
    const ssize_t count = ::send(descriptor_.number(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno == EAGAIN || errno == EINTR) {
      REGENT_TRY(wait_for(POLLOUT, deadline));
    } else {
      return socket_error();
    }
  }
  return {};
}

Result<bool> Socket::feed_tls(const Deadline& deadline) const {
  std::array<char, 32 * kibibyte> received;
  REGENT_ASSIGN(count, receive(received.data(), received.size(), deadline));
  if (count > 0) tls_->feed({received.data(), count});
  return count > 0;
}

Status Socket::secure(TlsSession session, const Deadline& deadline) {
  tls_ = std::make_shared<TlsSession>(std::move(session));
  while (true) {
    const Result<bool> shaken = tls_->shake_hands();
    const Status sent = send(tls_->take_output(), deadline);
    REGENT_TRY(shaken);
    REGENT_TRY(sent);
    if (*shaken) return {};
    REGENT_ASSIGN(more, feed_tls(deadline));
    if (!more) {
      return Error{ErrorCode::unreachable,
                   "it hung up on the TLS handshake, so it may not use TLS"};
    }
  }
}

std::optional<std::string> Socket::certified_name() const {
  return tls_ ? tls_->peer_subject() : std::nullopt;
}

Result<std::size_t> Socket::read_some(char* into, std::size_t most,
                                      const Deadline& deadline) const {
  if (!tls_) return receive(into, most, deadline);
  while (true) {
    REGENT_ASSIGN(count, tls_->read({into, most}));
    if (count) return *count;
    REGENT_ASSIGN(more, feed_tls(deadline));
    if (!more) return std::size_t{0};
  }
}

Status Socket::write_all(ByteView bytes, const Deadline& deadline) const {
  constexpr std::size_t piece_bytes = 64 * kibibyte;
  if (!tls_) return send(bytes, deadline);
  for (std::size_t at = 0; at < bytes.size(); at += piece_bytes) {
    REGENT_TRY(tls_->write(bytes.substr(at, piece_bytes)));
    REGENT_TRY(send(tls_->take_output(), deadline));
  }
  return {};
}

void Socket::finish(const Deadline& deadline) const {
  if (tls_) {
    tls_->send_close_notify();
    std::ignore = send(tls_->take_output(), deadline);
  }
  ::shutdown(descriptor_.number(), SHUT_WR);
  std::array<char, 4096> discarded{};
  while (true) {
    const Result<std::size_t> got = receive(discarded.data(), discarded.size(), deadline);
    if (!got || *got == 0) return;
  }
}

}  // namespace regent
