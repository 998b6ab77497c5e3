#pragma once

// The one rule for racks, shared by new topics and by reassignment plans.

#include <vector>

#include "cluster/model/metadata.h"

namespace regent {

/// The fewest and most replicas of one partition that a rack holds.
struct RackShare {
  std::int32_t least = 0;
  std::int32_t most = 0;
};

/// Some brokers grouped by rack. They are numbered from 0 so that each rack is a run of numbers.
/// Brokers that have no rack count as one rack.
class RackLayout {
 public:
  RackLayout(const Metadata& metadata, BrokerList brokers, bool rack_aware = true);

  int broker_count() const { return static_cast<int>(brokers_.size()); }
  int rack_count() const { return static_cast<int>(starts_.size()) - 1; }
  BrokerId id_of(int broker) const { return brokers_[broker]; }
  std::optional<int> number_of(BrokerId id) const;
  int rack_of(int broker) const { return racks_[broker]; }
  /// A rack's brokers are first_of(rack) up to, but not including, first_of(rack + 1).
  int first_of(int rack) const { return starts_[rack]; }
  int size_of(int rack) const { return starts_[rack + 1] - starts_[rack]; }

  /// For each rack, its share of `factor` replicas spread as evenly as the racks' sizes allow.
  /// Needs factor <= broker_count().
  std::vector<RackShare> shares(std::int32_t factor) const;

 private:
  BrokerList brokers_;
  std::vector<int> racks_;
  std::vector<int> starts_;
  std::map<BrokerId, int> numbers_;
};

}  // namespace regent
