#include "cluster/net/asio_runtime.h"

#include <atomic>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <list>
#include <map>
#include <random>
#include <utility>

#include "cluster/net/framed_connection.h"
#include "cluster/net/offload_pool.h"
#include "cluster/net/tcp_stream.h"
#include "cluster/net/tls_stream.h"

namespace regent {
namespace {

using boost::asio::io_context;

/// How long an exiting process waits for a peer to take its last frames.
constexpr Duration last_delivery = 200ms;
constexpr Duration condition_interval = 5ms;

class AsioTimer final : public PendingTimer {
 public:
  AsioTimer(io_context& context, Duration delay, Task task)
      : timer_(context), task_(std::make_shared<Task>(std::move(task))) {
    // A longer delay would overflow the clock's nanoseconds.
    timer_.expires_after(std::min<Duration>(delay, std::chrono::years(100)));
    // Asio cannot recall a timer that is already due, so the task's lifetime is what cancels it.
    timer_.async_wait([pending = std::weak_ptr(task_)](const boost::system::error_code&) {
      if (const auto due = pending.lock()) std::exchange(*due, nullptr)();
    });
  }

 private:
  boost::asio::steady_timer timer_;
  std::shared_ptr<Task> task_;
};

std::mt19937_64 seeded_generator() {
  std::random_device device;
  std::seed_seq seed{device(), device(), device(), device(), device(), device()};
  return std::mt19937_64(seed);
}

}  // namespace

class SignalWatch {
 public:
  SignalWatch(io_context& context, const std::vector<int>& signals, Callback<int> handler)
      : signals_(context), handler_(std::move(handler)) {
    for (const int signal : signals) signals_.add(signal);
    wait();
  }

 private:
  void wait() {
    signals_.async_wait([this](const boost::system::error_code& error, int signal) {
      if (error) return;
      wait();
      handler_(signal);
    });
  }

  boost::asio::signal_set signals_;
  Callback<int> handler_;
};

struct AsioRuntime::Parts final : EventLoop, Network {
  Instant now() override { return std::chrono::steady_clock::now(); }
  WallTime wall_time() override {
    return std::chrono::floor<Duration>(std::chrono::system_clock::now());
  }
  std::uint64_t random() override { return generator(); }

  void post(Task task) override {
    boost::asio::post(context, [this, task = std::move(task)] {
      if (!closing) task();
    });
  }
  Timer after(Duration delay, Task task) override {
    return std::make_unique<AsioTimer>(context, delay, std::move(task));
  }
  void offload(Task work, Task done) override { run_in(pool, std::move(work), std::move(done)); }
  void compute(Task work, Task done) override {
    run_in(computing, std::move(work), std::move(done));
  }
  void run_in(OffloadPool& threads, Task work, Task done) {
    threads.submit([this, work = std::move(work), done = std::move(done)]() mutable {
      std::exchange(work, nullptr)();
      if (done) post(std::exchange(done, nullptr));
    });
  }

  Result<std::unique_ptr<Listener>> listen(
      const Endpoint& endpoint, Callback<std::unique_ptr<Connection>> on_accept) override {
    const auto accept = [this, endpoint, on_accept](std::unique_ptr<Stream> stream) {
      if (const auto secured = tls_ports.find(endpoint); secured != tls_ports.end()) {
        const auto& [keys, certificates] = secured->second;
        stream = over_tls(*this, std::move(stream), keys.accept(certificates));
      }
      on_accept(connections.over(std::move(stream)));
    };
    return listen_tcp(context, endpoint, accept);
  }
  std::unique_ptr<Connection> connect(const Endpoint& endpoint) override {
    std::unique_ptr<Stream> stream = dial_tcp(context, resolver, endpoint);
    if (tls) stream = over_tls(*this, std::move(stream), tls->connect_to(endpoint.host));
    return connections.over(std::move(stream));
  }

  std::optional<TlsContext> tls;
  std::map<Endpoint, std::pair<TlsContext, ClientCertificates>> tls_ports;
  // Order matters: the context's pending tasks use the factory, and the pools post to the context.
  ConnectionFactory connections{*this};
  io_context context;
  boost::asio::executor_work_guard<io_context::executor_type> busy{context.get_executor()};
  std::list<SignalWatch> signal_watches;
  std::mt19937_64 generator = seeded_generator();
  std::atomic<bool> stop_requested = false;
  bool closing = false;  ///< Only sockets are served: the owners of tasks are gone.
  OffloadPool pool;
  OffloadPool computing;
  OffloadPool resolver;  ///< A separate pool, so that slow DNS cannot hold up syncs.
};

AsioRuntime::AsioRuntime() : parts_(std::make_unique<Parts>()) {}

AsioRuntime::~AsioRuntime() {
  parts_->closing = true;
  parts_->stop_requested = false;
  run_until([this] { return !parts_->connections.delivering(); }, last_delivery);
}

EventLoop& AsioRuntime::loop() { return *parts_; }
Network& AsioRuntime::network() { return *parts_; }

void AsioRuntime::dial_with_tls(const TlsContext& context) { parts_->tls = context; }

void AsioRuntime::accept_with_tls(const Endpoint& port, const TlsContext& context,
                                  ClientCertificates certificates) {
  parts_->tls_ports[port] = {context, certificates};
}

void AsioRuntime::on_signals(const std::vector<int>& signals, Callback<int> handler) {
  parts_->signal_watches.emplace_back(parts_->context, signals,
                                      [this, handler = std::move(handler)](int signal) {
                                        if (!parts_->closing) handler(signal);
                                      });
}

void AsioRuntime::run() {
  while (!parts_->stop_requested.exchange(false)) {
    parts_->context.run();
    parts_->context.restart();
  }
}

bool AsioRuntime::run_until(const std::function<bool()>& condition, Duration limit) {
  const Instant deadline = parts_->now() + limit;
  while (!condition()) {
    if (parts_->stop_requested.exchange(false) || parts_->now() >= deadline) return false;
    parts_->context.restart();
    parts_->context.run_one_for(condition_interval);
  }
  return true;
}

void AsioRuntime::stop() {
  parts_->stop_requested = true;
  parts_->context.stop();
}

}  // namespace regent
