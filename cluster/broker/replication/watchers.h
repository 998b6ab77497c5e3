#pragma once

#include <list>
#include <memory>

#include "cluster/base/result.h"
#include "cluster/broker/replication/by_partition.h"

namespace regent {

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
