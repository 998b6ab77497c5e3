#pragma once

// Clusters to plan for, and the measures of a plan, worked out without the planner's code.

#include <algorithm>
#include <array>
#include <random>

#include "admin/plan/plan.h"

namespace regent::plan_test {

BrokerList ids(std::initializer_list<int> numbers);

/// Brokers 1, 2, ... with a letter of `racks` each; '-' is no rack.
Snapshot cluster_of(std::string_view racks);
/// Appends a healthy partition to a topic, which it creates if need be.
PartitionState& add_partition(Snapshot& snapshot, const std::string& topic, BrokerList replicas,
                              std::optional<std::int64_t> bytes = {});
Goal goal_for(BrokerList brokers, Balance balance = Balance::replicas);

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}
  int roll(int least, int most) { return least + static_cast<int>(engine_() % (most - least + 1)); }
  BrokerList pick(BrokerList from, int count);
  std::string racks(int brokers, int most_racks);

 private:
  std::mt19937 engine_;
};

/// No rack holds two more than another that still has a broker to spare.
bool is_spread(const Metadata& metadata, const BrokerList& targets, const BrokerList& replicas);

struct Score {
  std::int64_t topic_squares = 0;
  std::int64_t broker_squares = 0;
  std::int64_t copies = 0;
  std::int64_t leader_squares = 0;

  /// What `balance` minimises, most important first.
  std::array<std::int64_t, 3> ranked(Balance balance) const;
};

/// Of the whole cluster, over the target brokers, once `proposed` has been carried out.
Score score_of(const Metadata& metadata, const BrokerList& targets,
               const std::vector<Assignment>& proposed);

}  // namespace regent::plan_test
