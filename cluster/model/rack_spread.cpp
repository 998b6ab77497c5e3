#include "cluster/model/rack_spread.h"

#include <algorithm>

#include "cluster/base/check.h"

namespace regent {

RackLayout::RackLayout(const Metadata& metadata, BrokerList brokers, bool rack_aware) {
  std::ranges::sort(brokers);
  std::map<std::optional<std::string>, BrokerList> by_rack;
  for (const BrokerId id : brokers) {
    const BrokerRecord* record = metadata.broker(id);
    by_rack[rack_aware && record != nullptr ? record->rack : std::nullopt].push_back(id);
  }
  starts_.push_back(0);
  for (const auto& [name, members] : by_rack) {
    for (const BrokerId id : members) {
      numbers_[id] = broker_count();
      brokers_.push_back(id);
      racks_.push_back(rack_count());
    }
    starts_.push_back(broker_count());
  }
}

std::optional<int> RackLayout::number_of(BrokerId id) const {
  const auto found = numbers_.find(id);
  return found == numbers_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<RackShare> RackLayout::shares(std::int32_t factor) const {
  REGENT_CHECK(factor <= broker_count());
  const auto filled_to = [&](int level) {
    int replicas = 0;
    for (int rack = 0; rack < rack_count(); ++rack) replicas += std::min(size_of(rack), level);
    return replicas;
  };
  int level = 0;
  while (level < factor && filled_to(level + 1) <= factor) ++level;
  const int top = filled_to(level) == factor ? level : level + 1;

  std::vector<RackShare> shares(rack_count());
  for (int rack = 0; rack < rack_count(); ++rack) {
    shares[rack] = {std::min(size_of(rack), level), std::min(size_of(rack), top)};
  }
  return shares;
}

}  // namespace regent
