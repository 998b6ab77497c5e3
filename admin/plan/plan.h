#pragma once

#include "admin/plan/load_report.h"
#include "admin/plan/summary.h"
#include "admin/snapshot/snapshot.h"
#include "cluster/base/result.h"
#include "cluster/model/metadata.h"

namespace regent {

// clang-format off
REGENT_ENUM(Balance,
  replicas,  // each topic even, then broker totals even, then the fewest copies, then small ones
  bytes,     // brokers near the mean size, copying little more than must move
  none,      // the fewest copies, then topics even, then totals even; exact
  leaders,   // preferred leaders even, by reordering the lists; it copies nothing
  load,      // disk, traffic, replicas and leaders within the band, copying little
  disks)     // each broker's own log directories; for plan_disks() (disk_balance.h), not plan()
// clang-format on

struct Goal {
  std::optional<std::vector<std::string>> topics;  ///< None means all.
  /// Moves only this broker's replicas, each to the target whose rack holds the fewest of the
  /// partition's other replicas. Those never move, even from non-targets. Needs Balance::none.
  std::optional<BrokerId> only_on;
  /// Where the replicas may be afterwards. Each must be live. One that is cordoned or has a failed
  /// log directory gets no new replicas, and its sound ones stay unless their partitions must
  /// change.
  BrokerList brokers;
  Balance balance = Balance::replicas;
  std::optional<std::int32_t> replication_factor;  ///< None keeps each partition's own.
  bool allow_decrease = false;
  bool rack_aware = true;
  std::optional<std::int64_t> throttle;  ///< Only for the summary's estimate.
  /// How far from its share a broker may be left, as a fraction. None takes the balance's default.
  std::optional<double> band;
  /// The most to copy. Balance::load does the best it can with that; the others fail beyond it.
  std::optional<std::int64_t> max_bytes;
};

struct Plan {
  /// Both list every partition that the goal covers, changed or not, by topic and partition.
  /// One that is moving counts as being at its target.
  std::vector<Assignment> current;
  std::vector<Assignment> proposed;
  PlanSummary summary;
  std::vector<std::string> warnings;
  std::optional<LoadReport> load;  ///< Only for Balance::load.

  /// The lines of `proposed` that differ from `current`.
  std::vector<Assignment> changes() const;
};

/// The same snapshot and goal always give the same plan. Fails as unknown_topic, unknown_broker,
/// broker_down, invalid_replication_factor (too few brokers), `unsafe` (a lower factor that was not
/// allowed, or copies beyond max_bytes or the disks) or invalid_input (sizes needed and unknown).
Result<Plan> plan(const Snapshot& snapshot, const Goal& goal);

/// A plan as Kafka's tool writes it: one line, without its newline, in the order given.
std::string plan_to_json(const std::vector<Assignment>& plan);

/// What anyone about to run these moves should know, whoever planned them: racks that the cluster
/// could no longer lose, and moves that cannot finish as things stand.
std::vector<std::string> warnings_about(const Snapshot& snapshot,
                                        const std::vector<Assignment>& plan);

/// The partitions of `plan` whose moves would wait for a replica that is down or on a failed disk,
/// by that replica's broker.
std::map<BrokerId, std::vector<TopicPartition>> moves_that_cannot_finish(
    const Snapshot& snapshot, const std::vector<Assignment>& plan);

}  // namespace regent
