#pragma once

// The sorted sums that `regent top` prints and /v1/load replies with.

#include <cmath>
#include <nlohmann/json_fwd.hpp>

#include "admin/monitor/usage.h"

namespace regent {

REGENT_ENUM(UsageOrder, in, out, size, lag, idle, name, replicas, leaders)

struct UsageQuery {
  UsageKind kind = UsageKind::topics;
  std::optional<UsageOrder> order;  ///< By default groups go by lag, and all else by bytes in.
  std::size_t limit = 0;            ///< 0 is all.
  bool of_one_topic = false;        ///< The snapshot has only one, so only its readers are listed.
};

struct UsageReport {
  UsageKind kind = UsageKind::topics;
  UsageOrder order = UsageOrder::in;
  std::vector<Usage> rows;
  std::size_t total = 0;  ///< The number of rows before the limit.
};

UsageReport usage_report(const Snapshot& snapshot, const UsageQuery& query);

/// The document of schemas/top.schema.json.
nlohmann::ordered_json usage_report_json(const UsageReport& report, const Snapshot& snapshot);

inline std::int64_t whole_number(double value) { return std::llround(std::min(value, 9e18)); }

}  // namespace regent
