#pragma once

#include <map>
#include <memory>

#include "cluster/base/ids.h"
#include "cluster/base/result.h"

namespace regent {

/// Wakes whoever waits on a partition when its log, high watermark or role changes, or it goes.
class Watchers {
  using Tasks = std::multimap<PartitionKey, Task>;

 public:
  /// Destroying it ends the watch. It must not outlive the Watchers.
  class Subscription {
   public:
    Subscription(Tasks& tasks, Tasks::iterator entry) : tasks_(tasks), entry_(entry) {}
    Subscription(const Subscription&) = delete;
    Subscription& operator=(const Subscription&) = delete;
    ~Subscription() { tasks_.erase(entry_); }

   private:
    Tasks& tasks_;
    Tasks::iterator entry_;
  };

  /// `wake` runs in the middle of the change, so it may only schedule work.
  std::unique_ptr<Subscription> watch(const PartitionKey& partition, Task wake) {
    return std::make_unique<Subscription>(tasks_, tasks_.emplace(partition, std::move(wake)));
  }

  void notify(const PartitionKey& partition) const {
    const auto [first, last] = tasks_.equal_range(partition);
    for (auto entry = first; entry != last; ++entry) entry->second();
  }

 private:
  Tasks tasks_;
};

using Watch = std::unique_ptr<Watchers::Subscription>;

}  // namespace regent
