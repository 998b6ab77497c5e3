#pragma once

// A snapshot's sizes, rates and lags, summed by topic, broker, partition or group.

#include <algorithm>
#include <cmath>

#include "admin/snapshot/snapshot.h"

namespace regent {

REGENT_ENUM(UsageKind, topics, brokers, partitions, groups)

/// A sum, some of whose terms may be unknown.
struct PartialSum {
  double known = 0;
  bool is_whole = true;

  template <class Number>
  void add(const std::optional<Number>& term) {
    known += static_cast<double>(term.value_or(0));
    is_whole = is_whole && term;
  }
  template <class Number>
  void raise_to(const std::optional<Number>& term) {
    known = std::max(known, static_cast<double>(term.value_or(0)));
    is_whole = is_whole && term;
  }
  /// A lower bound unless `is_whole`. None rather than a zero that may hide something.
  std::optional<double> value() const {
    return is_whole || known > 0 ? std::optional(known) : std::nullopt;
  }
  std::optional<std::int64_t> rounded() const {
    return value() ? std::optional<std::int64_t>(std::llround(known)) : std::nullopt;
  }
};

/// One topic, broker, partition or group. What does not apply to its kind keeps its default.
struct Usage {
  std::string name;         ///< Of the topic or group.
  std::int32_t number = 0;  ///< Of the partition or broker.
  std::optional<std::string> rack;
  std::optional<std::string> state;
  std::optional<BrokerId> leader;
  std::optional<std::int32_t> members;
  std::int64_t replicas = 0;
  std::int64_t leaders = 0;
  std::int64_t partitions = 0;
  PartialSum size;    ///< Of one copy; for a broker, of all that it holds.
  PartialSum stored;  ///< Of all copies.
  PartialSum free_space;
  PartialSum bytes_in;   ///< For a broker, with what it copies from leaders.
  PartialSum bytes_out;  ///< For a broker, with what followers copy from it.
  PartialSum leader_bytes_in;
  PartialSum records_in;
  PartialSum lag;     ///< For a topic or partition, of the group that lags most.
  PartialSum lag_ms;  ///< The greatest.
  std::optional<WallTime> last_write;
  bool holds_nothing = true;  ///< It is known to have no records, so none has a time.
  std::optional<bool> advancing;
  /// The groups with offsets in a topic or partition, or a group's topics. None if unknown.
  std::optional<std::set<std::string>> related;
};

std::vector<Usage> usage_by(UsageKind kind, const Snapshot& snapshot);

}  // namespace regent
