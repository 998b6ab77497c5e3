#pragma once

// How even a cluster's load is before and after a plan.

#include <optional>
#include <string>
#include <vector>

#include "cluster/base/ids.h"

namespace regent {

// clang-format off
/// The first three go with every replica, and the last three with the preferred leader.
REGENT_ENUM(LoadMeasure,
  disk,
  bytes_in,         // from producers or from the leader
  replicas,
  bytes_out,        // to consumers and to followers
  leader_bytes_in,  // from producers
  leaders)
// clang-format on

inline constexpr double default_load_band = 0.09;

/// "disk", "traffic in", "leaders".
std::string_view measure_in_words(LoadMeasure measure);
/// "1.5 GiB", "10.0 MiB/s" or "12", as the measure requires.
std::string amount_in_words(LoadMeasure measure, std::int64_t amount);

/// A broker's load beside its fair share.
struct Deviation {
  BrokerId broker{};
  std::int64_t load = 0;
  std::int64_t share = 0;
  double distance = 0;  ///< As a fraction of the share; negative below it.
  REGENT_FIELDS(broker, load, share, distance)
};

struct MeasureReport {
  LoadMeasure measure = LoadMeasure::disk;
  Deviation before;  ///< Of the broker that is furthest from its share.
  Deviation after;
  /// Afterwards. A broker that is off by under one replica, or by a trivial amount, is within it.
  bool within_band = false;
  REGENT_FIELDS(measure, before, after, within_band)
};

/// A partition that alone puts any broker above the band.
struct HotPartition {
  std::string topic;
  PartitionIndex partition = 0;
  LoadMeasure measure = LoadMeasure::disk;
  std::int64_t load = 0;
  std::int64_t share = 0;  ///< The largest that any broker has.
  REGENT_FIELDS(topic, partition, measure, load, share)
};

struct LoadReport {
  double band = default_load_band;
  bool within_band = false;  ///< Afterwards, on every measure that is known.
  bool by_capacity = false;  ///< Shares are in proportion to the brokers' disks.
  /// No plan that brings every disk within the band copies less.
  std::int64_t lower_bound_bytes = 0;
  std::vector<MeasureReport> measures;  ///< Without those that are unknown.
  std::vector<HotPartition> too_hot;
  REGENT_FIELDS(band, within_band, by_capacity, lower_bound_bytes, measures, too_hot)
};

}  // namespace regent
