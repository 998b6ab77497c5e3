#pragma once

#include <optional>
#include <span>

#include "cluster/log/log.h"
#include "cluster/log/record_batch.h"

namespace regent {

/// Checks that `bytes` are exactly one well-formed batch that a client may write, and makes its
/// header's timestamp true: `append_time` if there is one, or else the greatest in its records.
/// The records are never touched. Errors: corrupt, invalid_record, record_too_large.
Result<BatchView> accept_produced_batch(std::span<char> bytes, const LogOptions& options,
                                        std::optional<WallTime> append_time);

}  // namespace regent
