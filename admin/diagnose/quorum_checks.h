#pragma once

// The metadata quorum's part in findings and impact reports. Not for use outside this folder.

#include "admin/diagnose/examination.h"

namespace regent {

/// For a store whose quorum lacks a majority. It names the voters that must return.
Finding lost_quorum(const Examination& exam, const StoreHealth& store);
/// A quorum that works, but without some of its voters.
void check_quorum(Examination& exam);

/// Whole lines, or nothing if there is no loss. The quorum is Regent's own, or else KRaft's.
std::string describe_quorum_loss(const std::optional<QuorumLoss>& loss, bool own);

}  // namespace regent
