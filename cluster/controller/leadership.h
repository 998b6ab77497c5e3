#pragma once

// The rules for one partition's leader, ISR and ELR. They edit a copy of its state; Draft then
// settles epochs and records why.

#include <map>

#include "cluster/model/metadata.h"
#include "cluster/model/status.h"

namespace regent {

using Brokers = std::map<BrokerId, BrokerRecord>;

/// Below min ISR the high watermark is frozen, so those who leave still hold everything committed
/// and enter the ELR. At or above it, they fall behind and the ELR is emptied.
void set_isr(PartitionState& partition, const BrokerList& isr);

/// Takes a replica that may have lost records out of the leadership, the ISR and the ELR.
void disqualify(PartitionState& partition, BrokerId broker);

/// The elections that lose nothing. Drops ISR members that cannot follow, and replaces a leader
/// that is down, stopping, out of space or drained: by the first ISR member in assignment order,
/// or else by an eligible replica. With neither, a leader that is still up stays.
void elect_cleanly(PartitionState& partition, const Brokers& brokers);

/// Why the preferred replica cannot take over now, or nothing if it can.
std::optional<std::string> obstacle_to_preferred(const PartitionState& partition,
                                                 const Brokers& brokers);

struct LossyWinner {
  BrokerId broker{};
  Reason reason = Reason::none;
};

/// The elections that may lose records, for a partition that elect_cleanly left leaderless.
/// `logs` holds what the replicas that are up have reported so far.
///  - With no eligible replica left and every last-known one back: the best of their logs,
///    or a log that extends it.
///  - Otherwise, if `unclean_allowed` and every replica that is up has reported: the best log.
std::optional<LossyWinner> choose_lossy_winner(const PartitionState& partition,
                                               const Brokers& brokers,
                                               const std::map<BrokerId, LogEnd>& logs,
                                               bool unclean_allowed);

/// Makes the winner the leader and the only ISR member, so the others truncate to its log.
void install_lossy_winner(PartitionState& partition, LossyWinner winner);

/// The replicas that an election may choose: up, and not on their way down.
BrokerList electable_replicas(const PartitionState& partition, const Brokers& brokers);

}  // namespace regent
