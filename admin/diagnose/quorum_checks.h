#pragma once

// The metadata quorum's part in findings and impact reports. Not for use outside this folder.

#include "admin/diagnose/examination.h"

namespace regent {

/// The finding for a quorum that has lost its majority. It names the voters that must return.
Finding lost_quorum(const Examination& exam, const StoreHealth& store);
/// Reports a quorum that has a majority but is missing voters.
void check_quorum(Examination& exam);

/// Lines that describe the loss, or "" if none. `own` means Regent's quorum rather than KRaft's.
std::string describe_quorum_loss(const std::optional<QuorumLoss>& loss, bool own);

}  // namespace regent
