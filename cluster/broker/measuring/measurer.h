#pragma once

#include "cluster/broker/measuring/tallies.h"
#include "cluster/log/log_store.h"

namespace regent {

/// Gathers the broker's Measurements. All but the groups' lag come from what it already knows, so
/// they need no controller, store or other broker.
class Measurer {
 public:
  Measurer(BrokerContext& context, const PartitionTable& table, const ControllerLink& link,
           LogStore& logs, GroupCoordinator& groups)
      : context_(context), table_(table), link_(link), logs_(logs), groups_(groups) {}

  /// Call with the events of every metadata update, including events already seen.
  void note(const std::vector<HistoryEvent>& events);
  /// `active` is whether the broker is registered and not stopping.
  void measure(bool active, Callback<Measurements> done);

 private:
  Measurements measure_now(bool active, const KnownWatermarks& watermarks);

  BrokerContext& context_;
  const PartitionTable& table_;
  const ControllerLink& link_;
  LogStore& logs_;
  GroupCoordinator& groups_;
  std::optional<WallTime> last_possible_loss_;
  std::map<std::int64_t, WatermarkPoll> polls_;
  std::int64_t last_poll_ = 0;
};

}  // namespace regent
