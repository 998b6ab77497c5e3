#pragma once

#include "admin/monitor/trend.h"
#include "cluster/model/history.h"

namespace regent {

/// The counts of brokers and partitions in trouble from `since` until the snapshot, replayed from a
/// controller's history, so that a broker need sample nothing. Only the topics that still exist
/// count, and nothing is known of the time before the history's first event.
std::vector<TrendSample> replay_trend(const Snapshot& snapshot,
                                      const std::vector<HistoryEvent>& history, WallTime since);

}  // namespace regent
