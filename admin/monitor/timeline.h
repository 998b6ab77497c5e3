#pragma once

#include "cluster/model/history.h"

namespace regent {

/// Events that went together: the elections that one cause led to, or one event of a broker or the
/// controller, a request, or a gap.
struct TimelineEntry {
  static constexpr std::size_t most_named = 3;

  WallTime time;  ///< The time of the first event.
  EventKind kind = EventKind::leader;
  Reason reason = Reason::none;
  std::optional<BrokerId> broker;
  BrokerList from;
  BrokerList to;  ///< Empty for partitions that were left without a leader.
  std::int64_t count = 0;
  std::vector<TopicPartition> partitions;  ///< The first few.
  bool possible_loss = false;
  std::string detail;
  std::string requested_by;
  std::optional<WallTime> after;  ///< It happened between this and `time`. A gap spans all of that.
  bool inferred = false;          ///< The reason was deduced.
  REGENT_FIELDS(time, kind, reason, broker, from, to, count, partitions, possible_loss, detail,
                requested_by, after, inferred)
};

/// The latest entries, newest first, of a history that is oldest first.
std::vector<TimelineEntry> timeline_of(const std::vector<HistoryEvent>& history);

}  // namespace regent
