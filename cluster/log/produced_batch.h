#pragma once

#include <span>

#include "cluster/log/log.h"
#include "cluster/records/record_batch.h"

namespace regent {

/// Checks that `bytes` are exactly one well-formed batch that a client may write, and makes its
/// header's timestamp true: `now` under LogAppendTime, or else the greatest in its records.
/// The records are never touched. Errors: corrupt, invalid_record, invalid_timestamp,
/// record_too_large.
Result<BatchView> accept_produced_batch(std::span<char> bytes, const LogOptions& options,
                                        WallTime now);

}  // namespace regent
