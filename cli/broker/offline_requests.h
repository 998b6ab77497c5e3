#pragma once

// regent-broker's side of admin/transfer/offline_store.h. Calls block.

#include "admin/transfer/offline_store.h"

namespace regent {

Result<StoreReading> carry_out(const ReadSharedStore& request);
Result<StoreReading> carry_out(const ReadQuorumFolders& request);
Result<bool> carry_out(const FillStore& request);
Result<DiskCheck> carry_out(const CheckDisks& request);
Result<std::string> carry_out(const StageRehearsal& request);

/// Answers the request on stdin, from a regent of this version.
void answer_offline_request(std::string_view version);

}  // namespace regent
