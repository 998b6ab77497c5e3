#include "cluster/net/tcp.h"

#include <sys/socket.h>

#include <algorithm>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <utility>

#include "cluster/base/logging.h"
#include "cluster/base/text.h"
#include "cluster/base/time.h"

namespace regent {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;
using Tcp = asio::ip::tcp;

/// So that a flood of new connections leaves the loop time for the old ones.
constexpr int accepts_per_turn = 64;
/// The pause after running out of descriptors; connections wait in the backlog meanwhile.
constexpr Duration accept_retry = 100ms;

error_code last_socket_error() { return {errno, boost::system::system_category()}; }

/// Takes ownership of `descriptor` even when it fails.
error_code adopt(auto& socket, const Tcp& protocol, int descriptor) {
  if (descriptor < 0) return last_socket_error();
  error_code error;
  socket.assign(protocol, descriptor, error);
  if (error) ::close(descriptor);
  return error;
}

void switch_on(auto& socket, int level, int option) {
  const int on = 1;
  ::setsockopt(socket.native_handle(), level, option, &on, sizeof on);
}

/// Asio's own open() and accept() cannot set close-on-exec. Dialling sockets reuse addresses too,
/// or one of them could keep a restarting broker from its port.
error_code open_socket(auto& socket, const Tcp& protocol) {
  const int descriptor = ::socket(protocol.family(), SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  const error_code error = adopt(socket, protocol, descriptor);
  if (!error) switch_on(socket, SOL_SOCKET, SO_REUSEADDR);
  return error;
}

std::optional<Tcp::endpoint> numeric_address(const Endpoint& endpoint) {
  if (endpoint.host.empty()) return Tcp::endpoint(asio::ip::address_v4::loopback(), endpoint.port);
  error_code error;
  const auto address = asio::ip::make_address(endpoint.host, error);
  if (error) return std::nullopt;
  return Tcp::endpoint(address, endpoint.port);
}

std::vector<Tcp::endpoint> ipv4_first(const Tcp::resolver::results_type& results) {
  std::vector<Tcp::endpoint> addresses;
  for (const bool ipv4 : {true, false}) {
    for (const auto& result : results) {
      if (result.endpoint().address().is_v4() == ipv4) addresses.push_back(result.endpoint());
    }
  }
  return addresses;
}

class TcpStream : public Stream {
 public:
  TcpStream(Tcp::socket socket, Endpoint remote)
      : socket_(std::move(socket)), remote_(std::move(remote)) {}

  void open(Callback<std::optional<CloseReason>> done) override {
    switch_on(socket_, IPPROTO_TCP, TCP_NODELAY);
    switch_on(socket_, SOL_SOCKET, SO_KEEPALIVE);
    asio::post(socket_.get_executor(), [done = std::move(done)] { done(std::nullopt); });
  }

  void read_some(std::span<char> into, Moved done) override {
    socket_.async_read_some(asio::buffer(into.data(), into.size()), Completion{std::move(done)});
  }

  void write_some(std::span<const ByteView> pieces, Moved done) override {
    gathered_.clear();
    for (const ByteView piece : pieces) gathered_.emplace_back(piece.data(), piece.size());
    socket_.async_write_some(std::span(gathered_), Completion{std::move(done)});
  }

  std::size_t available() override { return socket_.available(ignored_); }
  void finish_writing() override { ::shutdown(socket_.native_handle(), SHUT_WR); }
  void close() override { socket_.close(ignored_); }
  std::string remote() const override { return to_string(remote_); }

 protected:
  Tcp::socket& socket() { return socket_; }
  const Endpoint& remote_endpoint() const { return remote_; }

 private:
  struct Completion {
    Moved done;
    void operator()(const error_code& error, std::size_t bytes) const { done(error ? 0 : bytes); }
  };

  Tcp::socket socket_;
  Endpoint remote_;
  std::vector<asio::const_buffer> gathered_;
  error_code ignored_;
};

class DialledStream final : public TcpStream {
 public:
  DialledStream(asio::io_context& context, const Endpoint& remote)
      : TcpStream(Tcp::socket(context), remote), resolver_(context) {}

  void open(Callback<std::optional<CloseReason>> done) override {
    const Endpoint& remote = remote_endpoint();
    if (const auto address = numeric_address(remote)) {
      addresses_ = {*address};
      return try_next(std::move(done));
    }
    resolver_.async_resolve(remote.host, std::to_string(remote.port),
                            Tcp::resolver::numeric_service,
                            [this, done = std::move(done)](const error_code&, const auto& found) {
                              addresses_ = ipv4_first(found);
                              try_next(done);
                            });
  }

  void close() override {
    closed_ = true;
    resolver_.cancel();
    TcpStream::close();
  }

 private:
  void try_next(Callback<std::optional<CloseReason>> done) {
    while (!closed_ && tried_ < addresses_.size()) {
      const Tcp::endpoint address = addresses_[tried_++];
      TcpStream::close();
      if (open_socket(socket(), address.protocol())) continue;
      return socket().async_connect(
          address, [this, address, done = std::move(done)](const error_code& error) {
            if (!error && !closed_ && !reached_itself(address)) return TcpStream::open(done);
            if (!error || error == asio::error::connection_refused) failure_ = CloseReason::refused;
            try_next(done);
          });
    }
    asio::post(socket().get_executor(), [this, done = std::move(done)] { done(failure_); });
  }

  /// Dialling a free local port can pick that very port as the source, and succeed.
  bool reached_itself(const Tcp::endpoint& address) {
    error_code error;
    return socket().local_endpoint(error) == address;
  }

  Tcp::resolver resolver_;
  std::vector<Tcp::endpoint> addresses_;
  std::size_t tried_ = 0;
  CloseReason failure_ = CloseReason::unreachable;
  bool closed_ = false;
};

class Acceptor : public std::enable_shared_from_this<Acceptor> {
 public:
  Acceptor(asio::io_context& context, Callback<std::unique_ptr<Stream>> on_accept)
      : socket_(context), retry_(context), on_accept_(std::move(on_accept)) {}

  error_code listen(const Tcp::endpoint& address) {
    error_code error = open_socket(socket_, address.protocol());
    if (!error) socket_.bind(address, error);
    if (!error) socket_.listen(Tcp::acceptor::max_listen_connections, error);
    if (!error) wait();
    return error;
  }

  void close() {
    error_code ignored;
    socket_.close(ignored);
    retry_.cancel();
  }

 private:
  void wait() {
    socket_.async_wait(Tcp::acceptor::wait_read,
                       [self = shared_from_this()](const error_code&) { self->accept_some(); });
  }

  void accept_some() {
    for (int count = 0; count < accepts_per_turn && socket_.is_open(); ++count) {
      const error_code error = accept_one();
      if (error == asio::error::would_block) break;
      if (error && error != asio::error::connection_aborted) return back_off(error);
    }
    if (socket_.is_open()) wait();
  }

  error_code accept_one() {
    Tcp::endpoint peer;
    auto size = static_cast<socklen_t>(peer.capacity());
    Tcp::socket accepted(socket_.get_executor());
    const int descriptor =
        ::accept4(socket_.native_handle(), peer.data(), &size, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (const error_code error = adopt(accepted, peer.protocol(), descriptor)) return error;
    failing_ = false;
    on_accept_(std::make_unique<TcpStream>(std::move(accepted),
                                           Endpoint{peer.address().to_string(), peer.port()}));
    return {};
  }

  void back_off(const error_code& error) {
    if (!std::exchange(failing_, true)) {
      log_warning("cannot accept connections for now: {}", error.message());
    }
    retry_.expires_after(accept_retry);
    retry_.async_wait([self = shared_from_this()](const error_code&) { self->accept_some(); });
  }

  Tcp::acceptor socket_;
  asio::steady_timer retry_;
  Callback<std::unique_ptr<Stream>> on_accept_;
  bool failing_ = false;
};

class TcpListener final : public Listener {
 public:
  explicit TcpListener(std::shared_ptr<Acceptor> acceptor) : acceptor_(std::move(acceptor)) {}
  ~TcpListener() override { acceptor_->close(); }

 private:
  std::shared_ptr<Acceptor> acceptor_;
};

Error cannot_listen(const Endpoint& endpoint, const error_code& error) {
  const std::string where = printable(to_string(endpoint));
  if (error == asio::error::address_in_use) {
    return fail(ErrorCode::in_use, "cannot listen on {}: another process is using that port",
                where);
  }
  if (error == boost::system::errc::address_not_available) {
    return fail(ErrorCode::invalid_config,
                "cannot listen on {}: that is not an address of this machine", where);
  }
  return fail(ErrorCode::io_error, "cannot listen on {}: {}", where, error.message());
}

}  // namespace

std::unique_ptr<Stream> dial_tcp(asio::io_context& context, const Endpoint& endpoint) {
  return std::make_unique<DialledStream>(context, endpoint);
}

Result<std::unique_ptr<Listener>> listen_tcp(asio::io_context& context, const Endpoint& endpoint,
                                             Callback<std::unique_ptr<Stream>> on_accept) {
  std::optional<Tcp::endpoint> address = numeric_address(endpoint);
  if (!address) {
    error_code error;
    const auto found = Tcp::resolver(context).resolve(endpoint.host, std::to_string(endpoint.port),
                                                      Tcp::resolver::numeric_service, error);
    if (found.empty()) return cannot_listen(endpoint, error);
    address = ipv4_first(found).front();
  }
  auto acceptor = std::make_shared<Acceptor>(context, std::move(on_accept));
  if (const error_code error = acceptor->listen(*address)) return cannot_listen(endpoint, error);
  return std::unique_ptr<Listener>(std::make_unique<TcpListener>(std::move(acceptor)));
}

}  // namespace regent
