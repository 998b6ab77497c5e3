#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

#include "cluster/base/result.h"
#include "cluster/base/time.h"

namespace regent {

/// Lends connections that are each for one thread to the threads of a server. It makes them when
/// they are first needed, and must outlive every lease.
template <class Connection>
class Pool {
 public:
  using Make = std::function<Result<std::unique_ptr<Connection>>()>;
  /// Goes back to the pool with its last copy.
  using Lease = std::shared_ptr<Connection>;

  Pool(std::size_t most, Make make) : most_(most), make_(std::move(make)) {}

  /// Fails as `unreachable` if all stay in use for some seconds, or with the error of making one.
  Result<Lease> lease() {
    std::unique_lock lock(mutex_);
    if (!wait_for_turn(lock)) {
      return fail(ErrorCode::unreachable, "the server is busy with other requests; try again");
    }
    if (closed_) return fail(ErrorCode::unreachable, "this server is stopping");
    ++lent_;
    if (!idle_.empty()) {
      std::unique_ptr<Connection> latest = std::move(idle_.back());
      idle_.pop_back();
      lock.unlock();
      return lend(std::move(latest));
    }
    lock.unlock();
    Result<std::unique_ptr<Connection>> made = make_();
    if (made) return lend(*std::move(made));
    take_back(nullptr);
    return made.error();
  }

  /// Refuses those who wait, and all who ask later.
  void close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    returned_.notify_all();
  }

 private:
  static constexpr Duration longest_wait = 10s;
  static constexpr Duration stuck_after = 1s;

  bool wait_for_turn(std::unique_lock<std::mutex>& lock) {
    const Instant give_up = std::chrono::steady_clock::now() + longest_wait;
    const auto is_free = [this] { return closed_ || lent_ < most_; };
    ++waiting_;
    // While a frozen cluster holds every connection, most of those who wait are sent away early.
    // They would take all the server's threads, and leave none for the metrics.
    for (std::size_t before = returns_; !returned_.wait_for(lock, stuck_after, is_free);
         before = returns_) {
      if (std::chrono::steady_clock::now() >= give_up) break;
      if (returns_ == before && waiting_ > most_) break;
    }
    --waiting_;
    return is_free();
  }

  Lease lend(std::unique_ptr<Connection> connection) {
    return Lease(connection.release(), [this](Connection* lent) { take_back(lent); });
  }

  void take_back(Connection* connection) {
    const std::lock_guard lock(mutex_);
    if (connection != nullptr) idle_.emplace_back(connection);
    --lent_;
    ++returns_;
    returned_.notify_one();
  }

  const std::size_t most_;
  const Make make_;
  std::mutex mutex_;
  std::condition_variable returned_;
  std::vector<std::unique_ptr<Connection>> idle_;
  std::size_t lent_ = 0;
  std::size_t waiting_ = 0;
  std::size_t returns_ = 0;
  bool closed_ = false;
};

}  // namespace regent
