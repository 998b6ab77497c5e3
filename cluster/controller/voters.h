#pragma once

// Checks on which voters the metadata quorum can lose. They all read Metadata::quorum.

#include "cluster/base/result.h"
#include "cluster/model/admin_requests.h"

namespace regent {

/// Checks a voter change, which the store then carries out. A change that has already been made
/// fails with already_exists or not_found.
Result<Done> check_voter_change(const Metadata& metadata, const AddVoter& request);
Result<Done> check_voter_change(const Metadata& metadata, const RemoveVoter& request);

/// None if the quorum keeps its majority without `lost`, or is no worse off.
std::optional<QuorumLoss> quorum_loss(const Metadata& metadata, const BrokerList& lost);

/// Refuses to let a voter leave the cluster for good.
Status check_not_voter(const Metadata& metadata, BrokerId broker);

}  // namespace regent
