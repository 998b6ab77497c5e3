#include "admin/server/admin_server.h"

#include <future>
#include <list>
#include <thread>

#include "admin/server/routes.h"
#include "admin/snapshot/capabilities.h"
#include "cluster/base/logging.h"

namespace regent {
namespace {

/// Each has a thread while it lasts. Further ones wait in the listen backlog.
constexpr std::size_t max_admin_connections = 64;
/// Before trying again when out of threads or descriptors.
constexpr Duration accept_pause = 10ms;

/// One thread accepts, and is the only one while nobody is asking.
class ThreadedAdminServer final : public AdminServer {
 public:
  ThreadedAdminServer(Socket listener, const BrokerConfig& config)
      : listener_(std::move(listener)),
        self_(config.id),
        capabilities_(offered_capabilities(config.file)) {}

  ~ThreadedAdminServer() override {
    if (!acceptor_.joinable()) return;
    link_->close();
    stop_.raise();
    acceptor_.join();
  }

  void serve(EventLoop& loop, AdminPort& broker, RecentLog recent_log) override {
    link_.emplace(loop, broker);
    routes_.emplace(self_, capabilities_, *link_, std::move(recent_log));
    acceptor_ = std::thread([this] { accept_until_stopped(); });
  }

 private:
  void accept_until_stopped() {
    std::list<std::future<void>> connections;  // Destroying one joins its thread.
    while (true) {
      connections.remove_if(
          [](const auto& each) { return each.wait_for(0s) == std::future_status::ready; });
      const bool accepted = connections.size() < max_admin_connections && accept_into(connections);
      if (stop_.wait(accepted ? 0ms : accept_pause)) return;
    }
  }

  bool accept_into(std::list<std::future<void>>& connections) {
    Result<Socket> socket = listener_.accept({.interrupt = &stop_});
    if (!socket) return false;
    try {
      connections.push_back(std::async(
          std::launch::async, [this](Socket owned) { serve_connection(owned); },
          *std::move(socket)));
      return true;
    } catch (const std::system_error& error) {
      log_warning("Dropped a connection to the admin API: {}", error.what());
      return false;
    }
  }

  void serve_connection(const Socket& socket) const {
    const Endpoint peer = socket.peer();
    const HttpService service{
        .answer = [&](const HttpRequest& request) { return routes_->answer(request, peer); },
        .refuse = [](int status, const Error& error) { return error_response(error, status); }};
    serve_http(socket, service, stop_);
  }

  Socket listener_;
  BrokerId self_;
  std::set<Capability> capabilities_;
  Interrupt stop_;
  std::optional<BrokerLink> link_;
  std::optional<Routes> routes_;
  std::thread acceptor_;
};

}  // namespace

Result<std::unique_ptr<AdminServer>> AdminServer::listen(const BrokerConfig& config) {
  Result<Socket> listener = Socket::listen(config.admin_listener);
  if (!listener) {
    return fail(
        listener.error().code,
        "the admin API cannot listen on {}: {}; choose its address with regent.admin.listener",
        to_string(config.admin_listener), listener.error().message);
  }
  return std::unique_ptr<AdminServer>(
      std::make_unique<ThreadedAdminServer>(*std::move(listener), config));
}

}  // namespace regent
