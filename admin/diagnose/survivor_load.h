#pragma once

// What each broker would carry once some others were lost.

#include "admin/diagnose/impact_report.h"
#include "admin/plan/summary.h"

namespace regent {

/// It counts the leaders that there are, not the preferred ones, and sends only to live followers.
struct SurvivorLoad {
  BrokerId broker{};
  BrokerLoad before;
  BrokerLoad after;
  REGENT_FIELDS(broker, before, after)
};

/// `measured` gives the sizes and rates, and may be a later snapshot than `metadata` is from.
std::vector<SurvivorLoad> survivor_loads(const Metadata& metadata, const Snapshot& measured,
                                         const ImpactReport& report);

/// A heading and a table; empty if no survivor's traffic is known.
std::string describe_survivor_loads(const std::vector<SurvivorLoad>& loads);

}  // namespace regent
