#pragma once

#include "cluster/quorum/raft_messages.h"

namespace regent::quorum {

/// Whether a working member could have sent this to one that is in `own_term`. The library asserts
/// as much, and some of it only once the message is stored. It does not show the message to be
/// true.
bool is_well_formed(const RaftMessage& message, Term own_term);

}  // namespace regent::quorum
