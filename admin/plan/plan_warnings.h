#pragma once

#include "admin/snapshot/snapshot.h"

namespace regent {

/// What anyone about to run these moves should know, whoever planned them: racks that the cluster
/// could no longer lose, and moves that cannot finish as things stand.
std::vector<std::string> warnings_about(const Snapshot& snapshot,
                                        const std::vector<Assignment>& plan);

/// The partitions of `plan` whose moves would wait for a replica that is down or on a failed disk,
/// by that replica's broker.
std::map<BrokerId, std::vector<TopicPartition>> moves_that_cannot_finish(
    const Snapshot& snapshot, const std::vector<Assignment>& plan);

}  // namespace regent
