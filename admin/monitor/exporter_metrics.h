#pragma once

// The metrics of kafka_exporter, with its names, labels and meanings, for the dashboards and alerts
// that were written for it.

#include <span>

#include "admin/monitor/exposition.h"
#include "admin/monitor/usage.h"
#include "admin/snapshot/activity.h"

namespace regent {

/// One group in one topic. It points into the groups that it was made from.
struct GroupReading {
  std::string group;
  std::span<const GroupProgress> partitions;
  PartialSum lag;
  PartialSum lag_ms;  ///< The greatest.

  const std::string& topic() const { return partitions.front().topic; }
};

/// Groups go by their labels, which are printable and differ from each other.
struct GroupReadings {
  std::map<std::string, std::optional<std::int32_t>> members;
  std::vector<GroupReading> by_topic;
};

GroupReadings group_readings(const std::vector<GroupActivity>& groups);

/// Somewhat more than the size of all the metrics.
std::size_t exporter_bytes(const Snapshot& snapshot);

/// Unless the snapshot is current, it writes only what exists and what was wrong.
void write_exporter_cluster(Exposition& out, const Snapshot& snapshot, bool is_current);
void write_exporter_offsets(Exposition& out, const Snapshot& snapshot);
void write_exporter_groups(Exposition& out, const GroupReadings& groups);

}  // namespace regent
