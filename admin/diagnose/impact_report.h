#pragma once

// The answer of `whatif` and of the check before a shutdown, as JSON and as text.

#include <string>

#include "admin/diagnose/command_writer.h"
#include "admin/rules/verdict.h"

namespace regent {

/// How many partitions a broker leads now, and would lead afterwards.
struct LeaderLoad {
  BrokerId broker{};
  std::int64_t before = 0;
  std::int64_t after = 0;
  REGENT_FIELDS(broker, before, after)
};

struct ImpactReport {
  bool safe = true;    ///< Also false when safety is unknown.
  BrokerList brokers;  ///< Those that would be lost.
  bool waiting_helps = false;
  std::vector<AffectedPartition> offline;
  std::vector<AffectedPartition> under_min_isr;
  std::vector<LeaderMove> leader_moves;
  std::vector<LeaderLoad> leaders;  ///< Of every broker that is up now.
  std::optional<QuorumLoss> quorum_lost;
  std::vector<std::string> doubts;
  REGENT_FIELDS(safe, brokers, waiting_helps, offline, under_min_isr, leader_moves, leaders,
                quorum_lost, doubts)
};

ImpactReport report_impact(const Metadata& metadata, const BrokerList& lost, LossVerdict verdict);

/// Whole lines: the verdict; the partitions that would go offline or refuse writes, grouped by
/// obstacle, each group saying whether waiting helps or else giving the fix; where leadership
/// lands.
std::string describe_impact(const ImpactReport& report, const Snapshot& snapshot,
                            const CommandWriter& commands);

}  // namespace regent
