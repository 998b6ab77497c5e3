#include "admin/server/admin_server.h"

#include <algorithm>
#include <future>
#include <list>
#include <thread>

#include "admin/server/api_guard.h"
#include "admin/server/routes.h"
#include "cluster/base/logging.h"
#include "cluster/security/tls.h"

namespace regent {
namespace {

/// Each connection has a thread. At this limit a new one evicts the oldest unidentified connection,
/// or else waits in the listen backlog.
constexpr std::size_t max_admin_connections = 64;
/// A connection is not evicted before this age, so that a burst of real clients survives.
constexpr Duration min_connection_age = 250ms;
constexpr std::size_t max_bodies_bytes = 2 * max_http_body_bytes;
/// The pause before accepting again after running out of threads or descriptors.
constexpr Duration accept_pause = 10ms;

/// One thread accepts connections. It is the only thread while the server is idle.
class ThreadedAdminServer final : public AdminServer {
 public:
  ThreadedAdminServer(Socket listener, const ApiOptions& options, const Accounts& accounts,
                      const TlsContext* tls)
      : listener_(std::move(listener)),
        guard_(options, accounts, tls != nullptr),
        tls_(tls),
        // TLS only requests a certificate; ApiGuard requires it, except from health probes.
        certificates_(std::min(options.client_certificates, ClientCertificates::requested)) {}

  ~ThreadedAdminServer() override {
    if (!acceptor_.joinable()) return;
    cluster_->close();
    stop_.raise();
    acceptor_.join();
  }

  void serve(ServedCluster& cluster) override {
    cluster_ = &cluster;
    routes_.emplace(cluster);
    acceptor_ = std::thread([this] { accept_until_stopped(); });
  }

 private:
  struct OpenConnection {
    Instant began = std::chrono::steady_clock::now();
    Interrupt ended;
    std::atomic<bool> is_known = false;
    std::future<void> thread;  ///< Destroying it joins the thread.

    ~OpenConnection() { ended.raise(); }
  };

  void accept_until_stopped() {
    std::list<OpenConnection> connections;
    while (true) {
      connections.remove_if([](const OpenConnection& each) {
        return each.thread.wait_for(0s) == std::future_status::ready;
      });
      if (connections.size() >= max_admin_connections) make_room(connections);
      const bool accepted = connections.size() < max_admin_connections && accept_into(connections);
      if (stop_.wait(accepted ? 0ms : accept_pause)) return;
    }
  }

  static void make_room(std::list<OpenConnection>& connections) {
    const auto stranger =
        std::ranges::find_if(connections, [](const OpenConnection& it) { return !it.is_known; });
    if (stranger == connections.end()) return;
    if (std::chrono::steady_clock::now() - stranger->began > min_connection_age)
      connections.erase(stranger);
  }

  bool accept_into(std::list<OpenConnection>& connections) {
    Result<Socket> socket = listener_.accept({.interrupt = &stop_});
    if (!socket) return false;
    OpenConnection& connection = connections.emplace_back();
    try {
      connection.thread = std::async(
          std::launch::async,
          [this, &connection](Socket owned) { serve_connection(owned, connection); },
          *std::move(socket));
      return true;
    } catch (const std::system_error& error) {
      log_sparingly(fmt::format("dropped a connection to the admin API: {}", error.what()));
      connections.pop_back();
      return false;
    }
  }

  void serve_connection(Socket& socket, OpenConnection& connection) {
    const Endpoint peer = socket.peer();
    if (tls_ != nullptr) {
      const Status secured = socket.secure(tls_->accept(certificates_),
                                           Deadline::of(http_head_time, &connection.ended));
      if (!secured) {
        return log_sparingly(
            fmt::format("closing the connection from {} to the admin API, which "
                        "takes HTTPS: {}",
                        peer.host, secured.error().message));
      }
    }
    ApiCaller caller;
    std::size_t held = 0;
    const auto screen = [&](const HttpRequest& request, std::size_t body_bytes) {
      auto refusal = guard_.screen(request, peer, socket.certified_name(), *cluster_, caller);
      if (refusal) return refusal;
      held = body_bytes;
      if (bodies_bytes_.fetch_add(held) + held > max_bodies_bytes && held > mebibyte) {
        return std::optional(error_response(
            {ErrorCode::unreachable, "other large requests are in flight; try again"}));
      }
      // Without logins, a client stays evictable until its whole body has arrived.
      connection.is_known = body_bytes == 0 || guard_.knows_users();
      return refusal;
    };
    const auto answer = [&](const HttpRequest& request) {
      connection.is_known = true;
      return routes_->answer(request, caller);
    };
    serve_http(
        socket,
        {screen, answer, [](int status, const Error& why) { return error_response(why, status); }},
        connection.ended);
    bodies_bytes_ -= held;
  }

  Socket listener_;
  ApiGuard guard_;
  const TlsContext* tls_;
  ClientCertificates certificates_;
  std::atomic<std::size_t> bodies_bytes_ = 0;
  Interrupt stop_;
  ServedCluster* cluster_ = nullptr;
  std::optional<Routes> routes_;
  std::thread acceptor_;
};

}  // namespace

Result<std::unique_ptr<AdminServer>> AdminServer::listen(const ApiOptions& options,
                                                         const Accounts& accounts,
                                                         const TlsContext* tls) {
  Result<Socket> listener = Socket::listen(options.listener);
  if (!listener) {
    return fail(listener.error().code,
                "the admin API cannot listen on {}: {}; choose its address with {}",
                to_string(options.listener), listener.error().message, options.listener_setting);
  }
  return std::unique_ptr<AdminServer>(
      std::make_unique<ThreadedAdminServer>(*std::move(listener), options, accounts, tls));
}

}  // namespace regent
