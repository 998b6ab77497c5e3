#include "cluster/sys/socket.h"

#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <future>
#include <system_error>
#include <thread>

#include "cluster/base/text.h"

namespace regent {
namespace {

using SocketClock = std::chrono::steady_clock;
using Addresses = std::shared_ptr<addrinfo>;

/// httplib's own backlog of 5 makes most of a burst of connections wait a second.
constexpr int listen_backlog = 1024;
constexpr std::size_t read_chunk_bytes = 64 * kibibyte;
constexpr int socket_kind = SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC;

Error socket_error(int number = errno) {
  return {ErrorCode::unreachable, lower_case(std::generic_category().message(number))};
}

Error no_answer() { return {ErrorCode::unreachable, "no answer"}; }

void switch_on(int descriptor, int level, int option) {
  const int on = 1;
  ::setsockopt(descriptor, level, option, &on, sizeof on);
}

Result<Addresses> look_up(const Endpoint& endpoint, int flags) {
  const addrinfo hints{.ai_flags = flags, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const char* host = endpoint.host.empty() ? nullptr : endpoint.host.c_str();
  const int failure = ::getaddrinfo(host, std::to_string(endpoint.port).c_str(), &hints, &found);
  if (failure != 0) return Error{ErrorCode::unreachable, lower_case(::gai_strerror(failure))};
  return Addresses(found, ::freeaddrinfo);
}

/// A name server cannot be given a deadline, so it is asked from a thread that can be left behind.
Result<Addresses> resolve(const Endpoint& endpoint, const Deadline& patience) {
  if (Result<Addresses> numeric = look_up(endpoint, AI_NUMERICHOST)) return numeric;
  std::packaged_task<Result<Addresses>()> lookup([endpoint] { return look_up(endpoint, 0); });
  auto answer = lookup.get_future();
  std::thread(std::move(lookup)).detach();
  while (answer.wait_for(10ms) != std::future_status::ready) {
    const bool interrupted = patience.interrupt != nullptr && patience.interrupt->wait(0ms);
    if (interrupted || SocketClock::now() >= patience.deadline) {
      return Error{ErrorCode::unreachable, "no answer from the name server"};
    }
  }
  return answer.get();
}

Endpoint address_of(int descriptor, decltype(&::getsockname) ask) {
  sockaddr_storage storage{};
  socklen_t length = sizeof storage;
  auto* address = reinterpret_cast<sockaddr*>(&storage);
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  if (ask(descriptor, address, &length) == 0) {
    ::getnameinfo(address, length, host.data(), host.size(), port.data(), port.size(),
                  NI_NUMERICHOST | NI_NUMERICSERV);
  }
  return {host.data(), static_cast<std::uint16_t>(parse_integer(port.data()).value_or(0))};
}

}  // namespace

bool Interrupt::wait(Duration longest) const {
  pollfd raised{event_.number(), POLLIN};
  return ::poll(&raised, 1, static_cast<int>(longest.count())) == 1;
}

Status Socket::wait_for(short events, const Deadline& patience) const {
  const int interrupt = patience.interrupt != nullptr ? patience.interrupt->descriptor() : -1;
  while (true) {
    const Duration left = std::chrono::ceil<Duration>(patience.deadline - SocketClock::now());
    if (left <= 0ms) return no_answer();
    std::array<pollfd, 2> watched{{{descriptor_.number(), events}, {interrupt, POLLIN}}};
    const auto longest = static_cast<int>(std::min<Duration>(left, 1h).count());
    if (::poll(watched.data(), watched.size(), longest) < 0 && errno != EINTR)
      return socket_error();
    if (watched[1].revents != 0) return no_answer();
    if (watched[0].revents != 0) return {};
  }
}

Result<Socket> Socket::connect(const Endpoint& endpoint, const Deadline& patience) {
  REGENT_ASSIGN(addresses, resolve(endpoint, patience));
  std::optional<Error> failure;
  for (const addrinfo* each = addresses.get(); each != nullptr; each = each->ai_next) {
    // An address that swallows packets must leave time for the name's others.
    Deadline share = patience;
    if (each->ai_next != nullptr) share.deadline -= (patience.deadline - SocketClock::now()) / 2;
    Socket socket(::socket(each->ai_family, socket_kind, 0));
    const int number = socket.descriptor_.number();
    int problem = number < 0 || ::connect(number, each->ai_addr, each->ai_addrlen) != 0 ? errno : 0;
    if (problem == EINPROGRESS) {
      socklen_t length = sizeof problem;
      problem = ETIMEDOUT;
      if (socket.wait_for(POLLOUT, share)) {
        ::getsockopt(number, SOL_SOCKET, SO_ERROR, &problem, &length);
      }
    }
    if (problem == 0) {
      switch_on(number, IPPROTO_TCP, TCP_NODELAY);
      return socket;
    }
    if (!failure || problem == ECONNREFUSED) failure = socket_error(problem);
  }
  return failure.value_or(no_answer());
}

Result<Socket> Socket::listen(const Endpoint& endpoint) {
  const Result<Addresses> addresses = look_up(endpoint, 0);
  if (!addresses) return Error{ErrorCode::io_error, addresses.error().message};
  // Where a name has both kinds of address, every client can reach the IPv4 one.
  const addrinfo* chosen = addresses->get();
  for (const addrinfo* each = chosen; each != nullptr; each = each->ai_next) {
    if (each->ai_family == AF_INET && chosen->ai_family != AF_INET) chosen = each;
  }
  Socket socket(::socket(chosen->ai_family, socket_kind, 0));
  const int number = socket.descriptor_.number();
  if (number >= 0) switch_on(number, SOL_SOCKET, SO_REUSEADDR);
  if (number < 0 || ::bind(number, chosen->ai_addr, chosen->ai_addrlen) != 0 ||
      ::listen(number, listen_backlog) != 0) {
    return Error{errno == EADDRINUSE ? ErrorCode::in_use : ErrorCode::io_error,
                 socket_error().message};
  }
  return socket;
}

Result<Socket> Socket::accept(const Deadline& patience) const {
  REGENT_TRY(wait_for(POLLIN, patience));
  const int number =
      ::accept4(descriptor_.number(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
  if (number < 0) return socket_error();
  switch_on(number, IPPROTO_TCP, TCP_NODELAY);
  return Socket(number);
}

Result<std::size_t> Socket::receive(char* into, std::size_t most, const Deadline& patience) const {
  while (true) {
    REGENT_TRY(wait_for(POLLIN, patience));
    const ssize_t count = ::recv(descriptor_.number(), into, most, 0);
    if (count >= 0) return static_cast<std::size_t>(count);
    if (errno != EAGAIN && errno != EINTR) return socket_error();
  }
}

Result<Bytes> Socket::read_exactly(std::size_t count, const Deadline& patience) const {
  Bytes bytes;
  while (bytes.size() < count) {
    const std::size_t have = bytes.size();
    bytes.resize(std::min(count, have + read_chunk_bytes));
    REGENT_ASSIGN(got, read_some(bytes.data() + have, bytes.size() - have, patience));
    if (got == 0) return Error{ErrorCode::unreachable, "connection closed"};
    bytes.resize(have + got);
  }
  return bytes;
}

Status Socket::send(ByteView bytes, const Deadline& patience) const {
  while (!bytes.empty()) {
    const ssize_t count = ::send(descriptor_.number(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno == EAGAIN || errno == EINTR) {
      REGENT_TRY(wait_for(POLLOUT, patience));
    } else {
      return socket_error();
    }
  }
  return {};
}

void Socket::drain(const Deadline& patience) const {
  ::shutdown(descriptor_.number(), SHUT_WR);
  std::array<char, 4096> discarded{};
  while (true) {
    const Result<std::size_t> got = receive(discarded.data(), discarded.size(), patience);
    if (!got || *got == 0) return;
  }
}

Endpoint Socket::local() const { return address_of(descriptor_.number(), ::getsockname); }
Endpoint Socket::peer() const { return address_of(descriptor_.number(), ::getpeername); }

}  // namespace regent
