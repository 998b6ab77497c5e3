#pragma once

// GET /v1/dashboard: the sums of `regent top` that the status page shows.

#include "admin/snapshot/snapshot.h"

namespace regent {

struct DashboardAmount {
  std::int64_t value = 0;
  bool at_least = false;  ///< Some of its terms are unknown.
  REGENT_FIELDS(value, at_least)
};

struct DashboardBroker {
  BrokerId id{};
  std::optional<DashboardAmount> size_bytes;
  std::optional<DashboardAmount> bytes_in_per_second;  ///< With replication, as is the next.
  std::optional<DashboardAmount> bytes_out_per_second;
  REGENT_FIELDS(id, size_bytes, bytes_in_per_second, bytes_out_per_second)
};

struct DashboardTopic {
  std::string name;
  std::optional<DashboardAmount> size_bytes;  ///< Of one copy.
  std::optional<DashboardAmount> bytes_in_per_second;
  std::optional<DashboardAmount> bytes_out_per_second;
  REGENT_FIELDS(name, size_bytes, bytes_in_per_second, bytes_out_per_second)
};

struct DashboardGroup {
  std::string name;
  std::optional<std::string> state;
  std::optional<std::int32_t> members;
  std::vector<std::string> topics;
  std::optional<DashboardAmount> lag;
  std::optional<DashboardAmount> lag_ms;
  std::optional<bool> advancing;
  REGENT_FIELDS(name, state, members, topics, lag, lag_ms, advancing)
};

struct Dashboard {
  std::optional<WallTime> measured_at;  ///< None if nothing has been measured yet.
  bool stale = false;                   ///< A newer measurement is overdue.
  std::optional<Duration> window_ms;
  std::vector<DashboardBroker> brokers;
  std::vector<DashboardTopic> topics;
  std::optional<std::vector<DashboardGroup>> groups;
  std::vector<std::string> group_gaps;  ///< The first few.
  REGENT_FIELDS(measured_at, stale, window_ms, brokers, topics, groups, group_gaps)
};

Dashboard dashboard_of(const Snapshot& snapshot);

}  // namespace regent
