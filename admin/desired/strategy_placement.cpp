#include "admin/desired/strategy_placement.h"

#include <algorithm>
#include <tuple>

#include "admin/rules/rules.h"
#include "cluster/base/bytes.h"
#include "cluster/base/scramble.h"
#include "cluster/base/text.h"

namespace regent {

/// One topic's lists in the making. Each vector has an entry for every partition.
struct StrategyPlacer::Lists {
  const DesiredPlacement& wanted;
  std::size_t factor = 0;
  std::uint32_t seed = 0;
  std::vector<BrokerList> before;
  std::vector<BrokerList> in_sync;
  std::vector<BrokerList> lists;
  /// The rack of all its replicas or, for balanced leaders, of its first.
  std::vector<std::optional<std::string>> racks;
  std::map<BrokerId, std::int64_t> held;
  std::map<BrokerId, std::int64_t> led;
  std::map<std::string, std::int64_t> led_in_rack;
};

StrategyPlacer::StrategyPlacer(const Snapshot& snapshot) : snapshot_(snapshot) {
  for (const auto& [id, broker] : snapshot.metadata.brokers) {
    if (broker.can_follow() && !closed_to_new_replicas(snapshot, id)) open_.push_back(id);
    if (broker.is_up() || broker.rack) racks_.insert(rack_of(id));
  }
  snapshot.metadata.for_each_partition(
      [&](const Topic&, PartitionIndex, const PartitionState& state) {
        for (const BrokerId id : eventual_replicas(state)) ++replicas_[id];
      });
}

const std::string& StrategyPlacer::rack_of(BrokerId broker) const {
  static const std::string none;
  const BrokerRecord* record = snapshot_.metadata.broker(broker);
  return record != nullptr && record->rack ? *record->rack : none;
}

/// Among the racks that are large enough, the one that holds the most of the partition already.
std::string StrategyPlacer::rack_for(const Lists& draft, std::size_t partition) const {
  const BrokerList& before = draft.before[partition];
  const BrokerList usable = united(open_, before);
  return std::ranges::max(racks_, {}, [&](const std::string& rack) {
    const auto is_there = [&](BrokerId id) { return rack_of(id) == rack; };
    const auto led = draft.led_in_rack.find(rack);
    return std::tuple(std::ranges::count_if(usable, is_there) >= std::int64_t(draft.factor),
                      std::ranges::count_if(before, is_there),
                      !before.empty() && is_there(before.front()),
                      led == draft.led_in_rack.end() ? 0 : -led->second);
  });
}

/// Leaders stay while their rack has room, then followers take over, and only then is a copy made.
Status StrategyPlacer::keep_balanced_leaders(Lists& draft) const {
  const std::size_t count = draft.lists.size();
  if (count % racks_.size() != 0) {
    return fail(ErrorCode::invalid_assignment,
                "balanced-leaders needs a multiple of {} partitions, one share for each rack",
                racks_.size());
  }
  std::map<std::string, std::size_t> room;
  for (const std::string& rack : racks_) room[rack] = count / racks_.size();
  for (const bool followers_too : {false, true}) {
    for (std::size_t at = 0; at < count; ++at) {
      if (draft.racks[at] || draft.before[at].empty()) continue;
      const BrokerId best = followers_too
                                ? std::ranges::max(draft.before[at], {},
                                                   [&](BrokerId id) { return room[rack_of(id)]; })
                                : draft.before[at].front();
      if (room[rack_of(best)] == 0) continue;
      --room[rack_of(best)];
      draft.racks[at] = rack_of(best);
      draft.lists[at] = {best};
    }
  }
  for (std::optional<std::string>& rack : draft.racks) {
    if (rack) continue;
    const auto emptiest =
        std::ranges::max_element(room, {}, [](const auto& entry) { return entry.second; });
    --emptiest->second;
    rack = emptiest->first;
  }
  return {};
}

bool StrategyPlacer::fits(const Lists& draft, std::size_t partition, BrokerId broker) const {
  const BrokerList& list = draft.lists[partition];
  if (contains(list, broker)) return false;
  if (draft.wanted.strategy == PlacementStrategy::cross_rack) {
    return std::ranges::none_of(list, [&](BrokerId id) { return rack_of(id) == rack_of(broker); });
  }
  if (draft.wanted.strategy == PlacementStrategy::balanced_leaders && !list.empty()) return true;
  return rack_of(broker) == draft.racks[partition];
}

Status StrategyPlacer::fill(Lists& draft, std::size_t partition, std::size_t size) {
  BrokerList& list = draft.lists[partition];
  const auto rank = [&](BrokerId id) {
    std::int64_t tie = scramble(draft.seed + partition, raw(id));
    if (draft.wanted.picker == BrokerPicker::cluster_use) tie = replicas_[id];
    if (draft.wanted.picker == BrokerPicker::lowest_index) tie = raw(id);
    const auto rack_mates =
        std::ranges::count_if(list, [&](BrokerId other) { return rack_of(other) == rack_of(id); });
    const std::int64_t leads = list.empty() ? 1 : 0;
    return std::tuple(rack_mates, leads * draft.led_in_rack[rack_of(id)], leads * draft.led[id],
                      draft.held[id], tie);
  };
  while (list.size() < size) {
    BrokerList candidates = open_;
    std::erase_if(candidates, [&](BrokerId id) { return !fits(draft, partition, id); });
    if (candidates.empty()) {
      const std::optional<std::string>& rack = draft.racks[partition];
      return fail(ErrorCode::invalid_assignment,
                  "partition {} needs {} {}, and too few can take a replica; lower the factor, "
                  "or choose another strategy",
                  partition, counted(std::int64_t(draft.factor), "broker"),
                  !rack ? "in different racks"
                  : draft.wanted.strategy == PlacementStrategy::balanced_leaders
                      ? fmt::format("with the first in rack '{}'", printable(*rack))
                      : fmt::format("in rack '{}'", printable(*rack)));
    }
    const BrokerId chosen = std::ranges::min(candidates, {}, rank);
    if (list.empty()) {
      ++draft.led[chosen];
      ++draft.led_in_rack[rack_of(chosen)];
    }
    ++draft.held[chosen];
    ++replicas_[chosen];
    list.push_back(chosen);
  }
  return {};
}

Result<std::vector<BrokerList>> StrategyPlacer::place(const std::string& name,
                                                      const DesiredTopic& desired) {
  const DesiredPlacement& wanted = desired.placement;
  if (wanted.strategy == PlacementStrategy::fixed) return wanted.assignments;
  if (racks_.empty()) return Error{ErrorCode::broker_down, "no broker is up"};
  const auto count = static_cast<std::size_t>(desired.partitions->value);
  const std::vector<BrokerList> empty(count);
  Lists draft{wanted, static_cast<std::size_t>(desired.replicas->value), crc32c(name), empty, empty,
              empty,  std::vector<std::optional<std::string>>(count)};
  const Topic* topic = snapshot_.metadata.topic(name);
  for (std::size_t at = 0; topic != nullptr && at < topic->partitions.size(); ++at) {
    draft.before[at] = eventual_replicas(topic->partitions[at]);
    draft.in_sync[at] = among(draft.before[at], topic->partitions[at].isr);
  }
  const bool balances = wanted.strategy == PlacementStrategy::balanced_leaders;
  if (balances) REGENT_TRY(keep_balanced_leaders(draft));
  for (std::size_t at = 0; at < count; ++at) {
    BrokerList& list = draft.lists[at];
    if (wanted.strategy == PlacementStrategy::fixed_racks) draft.racks[at] = wanted.racks[at];
    if (wanted.strategy == PlacementStrategy::in_rack) draft.racks[at] = rack_for(draft, at);
    if (balances) REGENT_TRY(fill(draft, at, 1));
    const BrokerList leader = list;
    for (const BrokerId id : united(draft.in_sync[at], draft.before[at])) {
      if (list.size() < draft.factor && fits(draft, at, id)) list.push_back(id);
    }
    list = united(leader, among(draft.before[at], list));
    for (const BrokerId id : among(list, draft.before[at])) ++draft.held[id];
    if (list.empty()) {
      REGENT_TRY(fill(draft, at, 1));
    } else if (contains(draft.before[at], list.front())) {
      ++draft.led[list.front()];
      ++draft.led_in_rack[rack_of(list.front())];
    }
  }
  for (std::size_t at = 0; at < count; ++at) REGENT_TRY(fill(draft, at, draft.factor));
  return std::move(draft.lists);
}

}  // namespace regent
