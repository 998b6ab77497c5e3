#pragma once

#include "cluster/log/segment/epoch_history.h"
#include "cluster/log/segment/producer_table.h"
#include "cluster/log/segment/segment.h"

namespace regent {

/// A snapshot of a log's state up to some batch, so that recovery need not read that far.
struct Checkpoint {
  Segment segment{0};  ///< The segment that holds that batch, up to that batch.
  EpochHistory epochs;
  ProducerTable producers;
};

/// The segment's indexes must have been stored.
Bytes encode_checkpoint(const Segment& segment, const EpochHistory& epochs,
                        const ProducerTable& producers);
/// Errors: corrupt, newer_format.
Result<Checkpoint> decode_checkpoint(ByteView bytes, const std::string& path);
/// Reads the checkpoint at `offset` in a log's folder; none if it is missing or damaged.
Result<std::optional<Checkpoint>> read_checkpoint(Disk& disk, const std::string& folder,
                                                  Offset offset);

}  // namespace regent
