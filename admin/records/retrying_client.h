#pragma once

// Asking brokers about many things at once, when the answer for each may fail by itself.

#include <set>
#include <thread>
#include <utility>

#include "admin/kafka/client.h"

namespace regent {

class RecordsBackend;

/// A cluster's Kafka ports, and how long to keep trying while leaders and coordinators move.
struct RetryingClient {
  KafkaClient& client;
  /// Enough for a failover on Regent, and short enough that an outage is reported promptly.
  Duration retry_time = 3s;
  BrokerList silent = {};  ///< Known not to answer, so that listing groups need not wait for them.
};

/// Paces the rounds of a retry loop, up to a deadline.
class Rounds {
 public:
  explicit Rounds(Duration retry_time) : deadline_(std::chrono::steady_clock::now() + retry_time) {}

  /// Pauses before every round but the first. False once time is up.
  bool next() {
    if (!std::exchange(begun_, true)) return true;
    if (std::chrono::steady_clock::now() >= deadline_) return false;
    std::this_thread::sleep_for(100ms);
    return true;
  }

 private:
  Instant deadline_;
  bool begun_ = false;
};

/// Has an entry for every key that was asked about.
template <class Key, class Value>
using Answers = std::map<Key, Result<Value>>;

/// Keeps the answers of a query that takes several rounds:
///
///   Tally<Key, Value> tally(keys, retry_time);
///   while (tally.next_round()) { ...ask about tally.open(), and note each outcome... }
///   return tally.take();
template <class Key, class Value>
class Tally {
 public:
  Tally(std::set<Key> keys, Duration retry_time) : open_(std::move(keys)), rounds_(retry_time) {
    for (const Key& key : open_)
      postpone(key, {ErrorCode::failed, "a broker left it out of its answer"});
  }

  bool next_round() { return !open_.empty() && rounds_.next(); }
  /// A copy, so that keys can be settled while going through it.
  std::set<Key> open() const { return open_; }

  void settle(const Key& key, Result<Value> answer) {
    if (open_.erase(key) > 0) answers_.insert_or_assign(key, std::move(answer));
  }
  /// Keeps the key open for a retry. The error is its answer if no later round settles it.
  void postpone(const Key& key, const Error& error) {
    if (open_.contains(key)) answers_.insert_or_assign(key, error);
  }
  /// Records a failed call. broker_down is retried, since another broker may take over.
  void failed(const Key& key, const Error& error) {
    error.code == ErrorCode::broker_down ? postpone(key, error) : settle(key, error);
  }
  /// Settles with `value` unless the broker answered with an error. `action` is kafka_failure()'s.
  void answered(const Key& key, wire::KafkaError error, std::string_view action, Value value) {
    if (error == wire::KafkaError::none) return settle(key, std::move(value));
    const Error failure = kafka_failure(error, action);
    is_retriable(error) ? postpone(key, failure) : settle(key, failure);
  }

  Answers<Key, Value> take() { return std::move(answers_); }

 private:
  std::set<Key> open_;
  Answers<Key, Value> answers_;
  Rounds rounds_;
};

template <class Key, class Value>
std::set<Key> keys_in(const std::map<Key, Value>& map) {
  std::set<Key> keys;
  for (const auto& [key, value] : map) keys.insert(keys.end(), key);
  return keys;
}

/// Calls `visit(TopicPartition, answer)` for each partition of a response.
template <class Topics, class Visit>
void for_each_partition(const Topics& topics, const Visit& visit) {
  for (const auto& topic : topics) {
    for (const auto& answer : topic.partitions)
      visit(TopicPartition{topic.name, answer.index}, answer);
  }
}

}  // namespace regent
