#pragma once

// The metrics that brokers and `regent serve` both report.

#include "admin/monitor/exposition.h"
#include "cluster/model/measurements.h"

namespace regent {

/// Unless the tally is current, only its counts of trouble above zero are written: an alert that
/// fires goes on firing, and nothing claims that all is well.
void write_cluster_metrics(Exposition& out, const ClusterTally& cluster, bool is_current);
void write_move_metrics(Exposition& out, const ClusterTally& cluster);

/// Whether they were made here, or only seen, in which case the reason may be unknown.
enum class Decisions { made, seen };

void write_decision_metrics(Exposition& out, const DecisionCounters& decided,
                            std::optional<WallTime> last_possible_loss, Decisions source);

}  // namespace regent
