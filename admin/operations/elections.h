#pragma once

#include "admin/backend/backend.h"

namespace regent {

/// Whether the partition was left without the leader that was asked for.
bool has_failed(const ElectionOutcome& outcome);

/// Repeats a preferred election until every preferred replica leads, or for `timeout`. Partitions
/// that an earlier round elected stay `elected` in the answer.
Result<Elections> elect_preferred_when_ready(Backend& backend, ElectLeaders request,
                                             Duration timeout);

/// The same, for a few seconds: brokers hear of a new order or ISR a moment after the controller.
/// Rides out a controller change.
Result<Elections> elect_preferred_soon(Backend& backend,
                                       const std::vector<TopicPartition>& partitions);

/// Adds the copy's progress to each outcome whose preferred leader is still being copied to.
void explain_copies_under_way(Backend& backend, Elections& elections);

/// The dry run of an unclean election. Replicas report their logs a moment after a partition
/// loses its leader, and this waits for them.
Result<Elections> price_unclean_election(Backend& backend, ElectLeaders request);

/// Elects the partitions that `priced` says can be, and no other that has gone offline since.
/// Gives `priced` with their outcomes replaced.
Result<Elections> elect_as_priced(Backend& backend, ElectLeaders request, Elections priced);

/// Waits until each elected partition has a leader that answers.
Status wait_for_leaders(Backend& backend, const Elections& elections, Duration timeout);

}  // namespace regent
