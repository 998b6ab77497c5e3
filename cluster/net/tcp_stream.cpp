#include "cluster/net/tcp_stream.h"

#include <atomic>
#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <utility>

#include "cluster/base/logging.h"
#include "cluster/base/text.h"
#include "cluster/base/time.h"
#include "cluster/sys/tcp.h"

namespace regent {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;
using AsioSocket = asio::generic::stream_protocol::socket;

/// So that a flood of new connections leaves the loop time for the old ones.
constexpr int accepts_per_turn = 64;
/// The pause after running out of descriptors; connections wait in the backlog meanwhile.
constexpr Duration accept_retry = 100ms;

/// Gives 0, or the errno of the call that failed to make `descriptor` or to watch it.
int adopt(AsioSocket& socket, Descriptor descriptor) {
  if (!descriptor) return errno;
  error_code error;
  socket.assign({AF_UNSPEC, IPPROTO_TCP}, descriptor.number(), error);
  if (!error) descriptor.release();
  return error.value();
}

class TcpStream : public Stream {
 public:
  TcpStream(AsioSocket socket, Endpoint remote)
      : socket_(std::move(socket)), remote_(std::move(remote)) {}

  void open(Callback<std::optional<CloseReason>> done) override {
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
  AsioSocket& socket() { return socket_; }
  const Endpoint& remote_endpoint() const { return remote_; }

 private:
  struct Completion {
    Moved done;
    void operator()(const error_code& error, std::size_t bytes) const { done(error ? 0 : bytes); }
  };

  AsioSocket socket_;
  Endpoint remote_;
  std::vector<asio::const_buffer> gathered_;
  error_code ignored_;
};

class DialledStream final : public TcpStream {
 public:
  DialledStream(asio::io_context& context, OffloadPool& resolver, const Endpoint& remote)
      : TcpStream(AsioSocket(context), remote), context_(context), resolver_(resolver) {}

  void open(Callback<std::optional<CloseReason>> done) override {
    if (auto numeric = resolve(remote_endpoint(), Lookup::numeric)) {
      addresses_ = *std::move(numeric);
      return try_next(std::move(done));
    }
    resolver_.submit([this, done = std::move(done)]() mutable {
      // Redials can queue up behind a slow name server, and most are closed by their turn.
      if (!closed_) {
        if (auto found = resolve(remote_endpoint(), Lookup::name_server)) addresses_ = *found;
      }
      asio::post(context_, [this, done = std::exchange(done, nullptr)] { try_next(done); });
    });
  }

  void close() override {
    closed_ = true;
    TcpStream::close();
  }

 private:
  void try_next(Callback<std::optional<CloseReason>> done) {
    while (!closed_ && tried_ < addresses_.size()) {
      TcpStream::close();
      const int problem = adopt(socket(), begin_connecting(addresses_[tried_++]));
      if (problem == ECONNREFUSED) failure_ = CloseReason::refused;
      if (problem == 0) return await_connection(std::move(done));
    }
    asio::post(context_, [this, done = std::move(done)] { done(failure_); });
  }

  void await_connection(Callback<std::optional<CloseReason>> done) {
    socket().async_wait(AsioSocket::wait_write,
                        [this, done = std::move(done)](const error_code& error) {
                          if (error || closed_) return try_next(done);
                          const int outcome = finish_connecting(socket().native_handle());
                          // Asio may pass on an event that was meant for a socket which has just
                          // been closed.
                          if (outcome == EINPROGRESS) return await_connection(done);
                          if (outcome == 0) return TcpStream::open(done);
                          if (outcome == ECONNREFUSED) failure_ = CloseReason::refused;
                          try_next(done);
                        });
  }

  asio::io_context& context_;
  OffloadPool& resolver_;
  std::vector<SocketAddress> addresses_;  ///< Owned by the resolver until it posts to the loop.
  std::size_t tried_ = 0;
  CloseReason failure_ = CloseReason::unreachable;
  std::atomic<bool> closed_ = false;
};

class Acceptor : public std::enable_shared_from_this<Acceptor> {
 public:
  Acceptor(AsioSocket socket, Callback<std::unique_ptr<Stream>> on_accept)
      : socket_(std::move(socket)),
        retry_(socket_.get_executor()),
        on_accept_(std::move(on_accept)) {}

  void wait() {
    socket_.async_wait(AsioSocket::wait_read,
                       [self = shared_from_this()](const error_code&) { self->accept_some(); });
  }

  void close() {
    error_code ignored;
    socket_.close(ignored);
    retry_.cancel();
  }

 private:
  void accept_some() {
    for (int count = 0; count < accepts_per_turn && socket_.is_open(); ++count) {
      AsioSocket accepted(socket_.get_executor());
      Endpoint peer;
      const int problem = adopt(accepted, accept_from(socket_.native_handle(), peer));
      if (problem == EAGAIN) break;
      if (problem == ECONNABORTED) continue;
      if (problem != 0) return back_off(problem);
      failing_ = false;
      on_accept_(std::make_unique<TcpStream>(std::move(accepted), std::move(peer)));
    }
    if (socket_.is_open()) wait();
  }

  void back_off(int problem) {
    if (!std::exchange(failing_, true)) {
      log_warning("cannot accept connections for now: {}", std::strerror(problem));
    }
    retry_.expires_after(accept_retry);
    retry_.async_wait([self = shared_from_this()](const error_code&) { self->accept_some(); });
  }

  AsioSocket socket_;
  asio::steady_timer retry_;
  Callback<std::unique_ptr<Stream>> on_accept_;
  bool failing_ = false;
};

class TcpListener final : public Listener {
 public:
  explicit TcpListener(std::shared_ptr<Acceptor> acceptor) : acceptor_(std::move(acceptor)) {
    acceptor_->wait();
  }
  ~TcpListener() override { acceptor_->close(); }

 private:
  std::shared_ptr<Acceptor> acceptor_;
};

Error cannot_listen(const Endpoint& endpoint, const Error& why) {
  return fail(why.code, "cannot listen on {}: {}", printable(to_string(endpoint)),
              why.code == ErrorCode::in_use ? "another process is using that port" : why.message);
}

}  // namespace

std::unique_ptr<Stream> dial_tcp(asio::io_context& context, OffloadPool& resolver,
                                 const Endpoint& endpoint) {
  return std::make_unique<DialledStream>(context, resolver, endpoint);
}

Result<std::unique_ptr<Listener>> listen_tcp(asio::io_context& context, const Endpoint& endpoint,
                                             Callback<std::unique_ptr<Stream>> on_accept) {
  Result<Descriptor> listening = listen_on(endpoint);
  if (!listening) return cannot_listen(endpoint, listening.error());
  AsioSocket socket(context);
  if (const int problem = adopt(socket, *std::move(listening)); problem != 0) {
    return cannot_listen(endpoint, socket_error(problem));
  }
  return std::unique_ptr<Listener>(std::make_unique<TcpListener>(
      std::make_shared<Acceptor>(std::move(socket), std::move(on_accept))));
}

}  // namespace regent
