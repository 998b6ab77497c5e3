#pragma once

#include "admin/desired/desired_state.h"
#include "admin/snapshot/snapshot.h"

namespace regent {

/// Places topics by topicctl's strategies. Replicas that fit a strategy stay where they are, so a
/// topic that meets it gets its own lists back.
class StrategyPlacer {
 public:
  /// `snapshot` must outlive it.
  explicit StrategyPlacer(const Snapshot& snapshot);

  /// The replicas of every partition that `desired` asks for, which are no fewer than the topic
  /// has. The strategy must not be `any`. Fails as invalid_assignment.
  Result<std::vector<BrokerList>> place(const std::string& name, const DesiredTopic& desired);

 private:
  struct Lists;

  const std::string& rack_of(BrokerId broker) const;
  std::string rack_for(const Lists& draft, std::size_t partition) const;
  Status keep_balanced_leaders(Lists& draft) const;
  bool fits(const Lists& draft, std::size_t partition, BrokerId broker) const;
  Status fill(Lists& draft, std::size_t partition, std::size_t size);

  const Snapshot& snapshot_;
  BrokerList open_;  ///< The brokers that may be given replicas.
  std::set<std::string> racks_;
  std::map<BrokerId, std::int64_t> replicas_;  ///< Of all topics, with those placed so far.
};

}  // namespace regent
