#include <doctest/doctest.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/resource.h>

#include <list>
#include <thread>

#include "cluster/base/logging.h"
#include "cluster/loop/turns.h"
#include "cluster/net/asio_runtime.h"
#include "cluster/sys/tcp.h"
#include "tests/unit/net/loopback.h"

namespace regent::test {
namespace {

/// One end of a connection, and what it has been told.
struct End {
  explicit End(std::unique_ptr<Connection> opened) : connection(std::move(opened)) {
    connection->start({.on_frame = [this](Bytes frame) { frames.push_back(std::move(frame)); },
                       .on_close = [this](CloseReason reason) { closes.push_back(reason); },
                       .on_drained = [this] { ++drains; }});
  }

  std::unique_ptr<Connection> connection;
  std::vector<Bytes> frames;
  std::vector<CloseReason> closes;
  int drains = 0;
};

struct Listening {
  Listening() { listen(); }

  void listen() {
    auto opened = runtime.network().listen(
        port.endpoint(), [this](auto connection) { accepted.emplace_back(std::move(connection)); });
    REQUIRE(opened.ok());
    listener = *std::move(opened);
  }

  void await(const std::function<bool()>& condition) {
    REQUIRE(runtime.run_until(condition, patience));
  }

  /// Gives what should not happen its chance.
  void linger() {
    runtime.run_until([] { return false; }, 100ms);
  }

  End& server() {
    await([this] { return !accepted.empty(); });
    return accepted.back();
  }

  End dial() { return End(runtime.network().connect(port.endpoint())); }

  AsioRuntime runtime;
  ReservedPort port;
  std::list<End> accepted;
  std::unique_ptr<Listener> listener;
};

TEST_CASE("a dial that the other side has not answered is not taken for a connection") {
  ReservedPort port;
  const Descriptor listener = *listen_on(port.endpoint());
  REQUIRE(::listen(listener.number(), 0) == 0);
  const Descriptor fills_the_backlog(port.dial());
  pollfd queued{listener.number(), POLLIN};
  REQUIRE(::poll(&queued, 1, static_cast<int>(patience.count())) == 1);
  const Descriptor waiting = begin_connecting(resolve(port.endpoint(), Lookup::numeric)->front());
  CHECK(finish_connecting(waiting.number()) == EINPROGRESS);
  CHECK(finish_connecting(fills_the_backlog.number()) == 0);
}

TEST_CASE_FIXTURE(Listening, "a frame is read though its connection was reset in the backlog") {
  {
    const Descriptor client(port.dial());
    REQUIRE(::write(client.number(), "\0\0\0\2hi", 6) == 6);
    const ::linger reset{.l_onoff = 1, .l_linger = 0};
    ::setsockopt(client.number(), SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
  }
  End& other = server();
  await([&] { return !other.closes.empty(); });
  CHECK(other.frames == std::vector<Bytes>{"hi"});
}

TEST_CASE_FIXTURE(Listening, "frames queued before connecting arrive whole and in order") {
  End client(runtime.network().connect({"localhost", port.endpoint().port}));
  const std::vector<Bytes> sent{"a", "", Bytes(8 * mebibyte, 'b'), "c"};
  for (const Bytes& frame : sent) client.connection->send(frame);
  CHECK(client.connection->unsent_bytes() > 8 * mebibyte);

  End& other = server();
  await([&] { return other.frames.size() == sent.size() && client.drains > 0; });
  CHECK(other.frames == sent);
  CHECK(client.connection->unsent_bytes() == 0);
  CHECK(other.connection->remote().starts_with("127.0.0.1:"));

  other.connection->send("reply");
  await([&] { return !client.frames.empty(); });
  CHECK(client.frames == std::vector<Bytes>{"reply"});
}

TEST_CASE_FIXTURE(Listening, "a port that nothing listens on is refused, by address or by name") {
  listener.reset();
  for (const char* host : {"127.0.0.1", "localhost"}) {
    End client(runtime.network().connect({host, port.endpoint().port}));
    client.connection->send("lost");
    await([&] { return !client.closes.empty(); });
    CHECK(client.closes == std::vector{CloseReason::refused});
    CHECK(client.connection->unsent_bytes() == 0);
  }
}

TEST_CASE_FIXTURE(Listening, "what was sent before a connection is destroyed is delivered") {
  End client = dial();
  End& other = server();
  client.connection->send("hello");
  await([&] { return !other.frames.empty(); });

  // Unread input must not turn the close into a reset.
  other.connection->send(Bytes(200'000, 'u'));
  client.connection->send("goodbye");
  client.connection.reset();
  await([&] { return !other.closes.empty(); });
  CHECK(other.frames == std::vector<Bytes>{"hello", "goodbye"});
  CHECK(other.closes == std::vector{CloseReason::closed});
  CHECK(client.frames.empty());
  CHECK(client.closes.empty());
}

TEST_CASE_FIXTURE(Listening, "a handler may replace the handlers or destroy the connection") {
  End client = dial();
  End& other = server();
  std::string seen;
  other.connection->start({.on_frame = [&](const Bytes& first) {
    other.connection->start({.on_frame =
                                 [&](const Bytes& second) {
                                   other.connection.reset();
                                   seen += "second:" + second;
                                 },
                             .on_close = [&](CloseReason) { seen += "closed"; }});
    seen += "first:" + first;
  }});
  for (const char* frame : {"1 ", "2 ", "3 "}) client.connection->send(frame);
  await([&] { return !client.closes.empty(); });
  CHECK(seen == "first:1 second:2 ");
}

TEST_CASE_FIXTURE(Listening, "a paused connection delivers nothing and pushes the sender back") {
  End client = dial();
  End& other = server();
  other.connection->set_paused(true);
  for (int count = 0; count < 64; ++count) client.connection->send(Bytes(mebibyte, 'x'));
  linger();
  CHECK(other.frames.empty());
  CHECK(client.connection->unsent_bytes() > 16 * mebibyte);

  other.connection->set_paused(false);
  CHECK(other.frames.empty());
  await([&] { return other.frames.size() == 64; });
}

TEST_CASE_FIXTURE(Listening,
                  "slow frames that arrive together leave the loop to others in between") {
  const int peer = port.dial();
  End& other = server();
  std::string order;
  other.connection->start({.on_frame =
                               [&](const Bytes& frame) {
                                 if (order.empty()) runtime.loop().post([&] { order += '-'; });
                                 order += frame;
                                 std::this_thread::sleep_for(Turn::usual_length);
                               },
                           .on_close = [&](CloseReason) { order += '.'; }});
  REQUIRE(::write(peer, "\0\0\0\1x\0\0\0\1y\0\0\0\1z", 15) == 15);
  ::close(peer);
  await([&] { return order.size() == 5; });
  CHECK(order == "x-yz.");
}

TEST_CASE_FIXTURE(Listening, "a paused connection reports a close only after its frames") {
  End client = dial();
  End& other = server();
  other.connection->set_paused(true);
  std::vector<Bytes> sent;
  SUBCASE("with none waiting") {}
  SUBCASE("with one waiting") { sent = {"last"}; }
  for (const Bytes& frame : sent) client.connection->send(frame);
  await([&] { return client.connection->unsent_bytes() == 0; });
  client.connection.reset();
  if (!sent.empty()) {
    linger();
    CHECK(other.closes.empty());
    other.connection->set_paused(false);
  }
  await([&] { return !other.closes.empty(); });
  CHECK(other.frames == sent);
}

TEST_CASE_FIXTURE(Listening, "an owner that paused until its writes drain learns of a dead peer") {
  const int peer = port.dial();
  REQUIRE(::write(peer, "\0\0\0\1x", 5) == 5);
  End& other = server();
  other.connection->set_paused(true);
  other.connection->send(Bytes(64 * mebibyte, 'x'));
  linger();
  ::close(peer);
  await([&] { return !other.closes.empty(); });
  CHECK(other.drains == 0);
}

TEST_CASE_FIXTURE(Listening, "a frame over the limit closes the connection on its prefix alone") {
  const int peer = port.dial();
  End& other = server();
  other.connection->set_frame_limit(2);
  Bytes bytes("\0\0\0\2ok", 6);
  SUBCASE("one byte over") { append_big_endian(bytes, std::int32_t{3}); }
  SUBCASE("negative") { append_big_endian(bytes, std::int32_t{-1}); }
  REQUIRE(::write(peer, bytes.data(), bytes.size()) == std::ssize(bytes));
  await([&] { return !other.closes.empty(); });
  CHECK(other.frames == std::vector<Bytes>{"ok"});
  CHECK(other.closes == std::vector{CloseReason::frame_too_large});
  ::close(peer);
}

TEST_CASE_FIXTURE(Listening, "a port in use is named, and is free again at once after a stop") {
  const auto second = runtime.network().listen(port.endpoint(), [](auto) {});
  REQUIRE_FALSE(second.ok());
  CHECK(second.error().code == ErrorCode::in_use);
  CHECK(second.error().message.find(to_string(port.endpoint())) != std::string::npos);

  End client = dial();
  server().connection.reset();
  await([&] { return !client.closes.empty(); });
  listener.reset();
  listen();
}

TEST_CASE_FIXTURE(Listening, "both ends are close-on-exec and send without delay") {
  End client = dial();
  client.connection->send("x");
  await([&] { return !server().frames.empty(); });
  int connected = 0;
  for (int descriptor = 3; descriptor < 256; ++descriptor) {
    sockaddr_in peer{};
    socklen_t size = sizeof peer;
    if (::getpeername(descriptor, reinterpret_cast<sockaddr*>(&peer), &size) != 0) continue;
    if (peer.sin_family != AF_INET) continue;
    int no_delay = 0;
    size = sizeof no_delay;
    ::getsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &no_delay, &size);
    CHECK(no_delay != 0);
    CHECK((::fcntl(descriptor, F_GETFD) & FD_CLOEXEC) != 0);
    ++connected;
  }
  CHECK(connected == 2);
}

// UBSan needs a pipe to check an object's type, and without one reports every virtual call.
#ifndef REGENT_SANITIZED
TEST_CASE_FIXTURE(Listening, "accepting resumes after the process runs out of descriptors") {
  std::vector<std::string> logged;
  set_log_sink([&](LogLevel, std::string_view line) { logged.emplace_back(line); });
  const int peer = port.dial();
  rlimit usual{};
  ::getrlimit(RLIMIT_NOFILE, &usual);
  const rlimit none{0, usual.rlim_max};
  REQUIRE(::setrlimit(RLIMIT_NOFILE, &none) == 0);
  runtime.run_until([&] { return !logged.empty(); }, patience);
  linger();
  linger();
  ::setrlimit(RLIMIT_NOFILE, &usual);
  set_log_sink(nullptr);

  CHECK(accepted.empty());
  CHECK(logged ==
        std::vector<std::string>{"cannot accept connections for now: Too many open files"});
  server();
  ::close(peer);
}
#endif

}  // namespace
}  // namespace regent::test
