#pragma once

#include <condition_variable>
#include <map>
#include <mutex>

#include "admin/server/served_cluster.h"

namespace regent {

struct SharedReadLimits {
  std::size_t most_running = 0;
  std::size_t most_callers = 0;  ///< Running or waiting. Each holds one of the server's threads.
  Duration longest_wait{};       ///< For another caller's read.
};

/// What must be in the key of a shared answer, so that no caller sees what only another may.
inline std::string audience_of(const ApiCaller& caller) {
  return caller.sees_everything ? "" : caller.user.value_or("") + '@' + caller.host;
}

/// Lets callers who ask the same share one costly read, and bounds how many reads run at once. A
/// read runs on the thread of the caller who starts it. Any thread may call this.
template <class Value>
class SharedReads {
 public:
  using Shared = std::shared_ptr<const Value>;

  explicit SharedReads(SharedReadLimits limits) : limits_(limits) {}

  /// Gives the answer of a read that began at most `max_age` before this call. So with 0 a caller
  /// sees every change made before it asked. Past a limit it fails as `unreachable`.
  Result<Shared> get(const std::string& key, Duration max_age,
                     const std::function<Result<Value>()>& read) {
    const Instant asked = std::chrono::steady_clock::now();
    std::unique_lock lock(mutex_);
    if (callers_ >= limits_.most_callers) return busy();
    Entry& entry = entries_[key];
    const auto is_answered = [&] {
      return entry.answer && entry.began >= (entry.answer->ok() ? asked - max_age : asked);
    };
    ++callers_;
    ++entry.callers;
    const bool has_turn = changed_.wait_for(lock, limits_.longest_wait, [&] {
      return is_answered() || (!entry.is_running && running_ < limits_.most_running);
    });
    if (has_turn && !is_answered()) run(lock, entry, read);
    Result<Shared> answer = has_turn ? *entry.answer : busy();
    entry.wanted_until = std::max(entry.wanted_until, entry.began + max_age);
    --callers_;
    --entry.callers;
    forget_unwanted();
    return answer;
  }

 private:
  /// Answers can be large, so only this many are kept for callers yet to come.
  static constexpr std::size_t most_kept = 2;

  struct Entry {
    std::size_t callers = 0;
    bool is_running = false;
    std::optional<Result<Shared>> answer;
    Instant began;  ///< Of the read that gave `answer`.
    Instant wanted_until;
  };

  static Error busy() {
    return {ErrorCode::unreachable, "the server is busy with other costly reads; try again"};
  }

  void run(std::unique_lock<std::mutex>& lock, Entry& entry,
           const std::function<Result<Value>()>& read) {
    entry.is_running = true;
    ++running_;
    const Instant began = std::chrono::steady_clock::now();
    lock.unlock();
    Result<Value> value = read();
    lock.lock();
    entry.answer =
        value ? Result<Shared>(std::make_shared<const Value>(*std::move(value))) : value.error();
    entry.began = began;
    entry.is_running = false;
    --running_;
    changed_.notify_all();
  }

  void forget_unwanted() {
    const Instant now = std::chrono::steady_clock::now();
    std::multimap<Instant, std::string, std::greater<>> idle;
    for (const auto& [key, entry] : entries_) {
      if (entry.callers == 0) idle.emplace(entry.began, key);
    }
    std::size_t kept = 0;
    for (const auto& [began, key] : idle) {
      if (entries_.at(key).wanted_until <= now || ++kept > most_kept) entries_.erase(key);
    }
  }

  const SharedReadLimits limits_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<std::string, Entry> entries_;
  std::size_t callers_ = 0;
  std::size_t running_ = 0;
};

}  // namespace regent
