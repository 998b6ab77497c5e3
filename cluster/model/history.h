#pragma once

#include <optional>
#include <string>

#include "cluster/base/ids.h"
#include "cluster/base/time.h"
#include "cluster/model/reason.h"

namespace regent {

// clang-format off
REGENT_ENUM(EventKind,
  leader, isr, replicas, broker, controller, config, topic, job, records_set_aside)
// clang-format on

/// One line of the cluster's history, committed with the change that it tells of.
struct HistoryEvent {
  WallTime time;
  EventKind kind = EventKind::leader;
  Reason reason = Reason::none;
  std::optional<std::string> topic;
  std::optional<PartitionIndex> partition;
  std::optional<BrokerId> broker;  ///< The broker that the event concerns, or that caused it.
  /// For leader and controller, one broker or none; for isr and replicas, the lists.
  BrokerList from;
  BrokerList to;
  bool possible_loss = false;
  std::optional<std::int64_t> records;  ///< Set aside: the exact count. Elections: a lower bound.
  std::string detail;                   ///< What the other fields cannot say, in words.
  std::string requested_by;             ///< Empty when the cluster acted by itself.
  bool operator==(const HistoryEvent&) const = default;
  REGENT_FIELDS(time, kind, reason, topic, partition, broker, from, to, possible_loss, records,
                detail, requested_by)
};

/// History keeps about this many of the latest events.
inline constexpr std::size_t history_limit = 20'000;

struct HistoryFilter {
  std::optional<std::string> topic;
  std::optional<PartitionIndex> partition;
  std::optional<BrokerId> broker;
  std::optional<WallTime> since;

  bool matches(const HistoryEvent& event) const;
  REGENT_FIELDS(topic, partition, broker, since)
};

}  // namespace regent
