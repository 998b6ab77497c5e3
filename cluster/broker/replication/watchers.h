#pragma once

#include <list>
#include <memory>
#include <unordered_map>

#include "cluster/base/ids.h"
#include "cluster/base/result.h"

namespace regent {

struct PartitionHash {
  /// A topic's partitions tend to be looked up in turn, so they get neighbouring buckets.
  std::size_t operator()(const PartitionKey& key) const noexcept {
    return (key.topic.high ^ key.topic.low) + key.index;
  }
};

/// A hash map, because with many thousands of partitions every level of a tree is a cache miss.
template <class Value>
using ByPartition = std::unordered_map<PartitionKey, Value, PartitionHash>;

/// Wakes whoever waits on a partition when its log, high watermark or role changes, or it goes.
class Watchers {
  using Tasks = ByPartition<std::list<Task>>;

 public:
  /// Destroying it ends the watch. It must not outlive the Watchers.
  class Subscription {
   public:
    Subscription(Tasks& tasks, const PartitionKey& partition, Task wake)
        : tasks_(tasks),
          partition_(partition),
          list_(tasks[partition]),
          entry_(list_.insert(list_.end(), std::move(wake))) {}
    Subscription(const Subscription&) = delete;
    Subscription& operator=(const Subscription&) = delete;
    ~Subscription() {
      list_.erase(entry_);
      if (list_.empty()) tasks_.erase(partition_);
    }

   private:
    Tasks& tasks_;
    PartitionKey partition_;
    std::list<Task>& list_;
    std::list<Task>::iterator entry_;
  };

  /// `wake` runs in the middle of the change, so it may only schedule work.
  std::unique_ptr<Subscription> watch(const PartitionKey& partition, Task wake) {
    return std::make_unique<Subscription>(tasks_, partition, std::move(wake));
  }

  void notify(const PartitionKey& partition) const {
    const auto found = tasks_.find(partition);
    if (found == tasks_.end()) return;
    for (const Task& wake : found->second) wake();
  }

 private:
  Tasks tasks_;
};

using Watch = std::unique_ptr<Watchers::Subscription>;

}  // namespace regent
