#pragma once

#include <optional>
#include <string>

#include "cluster/base/ids.h"
#include "cluster/base/time.h"
#include "cluster/model/reason.h"

namespace regent {

// clang-format off
REGENT_ENUM(EventKind,
  leader, isr, replicas, broker, controller, config, topic, job, records_set_aside, access,
  // Only `regent serve` records these: a change asked of it, and a time of which it knows nothing.
  request, gap)
// clang-format on

/// One line of the cluster's history. Regent's controller commits it with the change that it tells
/// of. On Apache Kafka, `regent serve` finds it by comparing one reading with the next.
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
  /// If set, it happened at some moment between this and `time`. A gap spans all of that.
  std::optional<WallTime> after;
  bool inferred = false;    ///< The cluster did not tell the reason; it was deduced.
  std::int32_t missed = 0;  ///< Leader epochs that began and ended unseen before this change.
  static constexpr std::string_view omitted_if_unset = "after, inferred, missed";
  bool operator==(const HistoryEvent&) const = default;
  REGENT_FIELDS(time, kind, reason, topic, partition, broker, from, to, possible_loss, records,
                detail, requested_by, after, inferred, missed)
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
