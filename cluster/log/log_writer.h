#pragma once

// How a log grows: its folder, its segments and its checkpoints.

#include "cluster/log/log_state.h"

namespace regent {

/// Appends checked batches that start at the log's end and reach `end_offset`, in one write. An
/// error, disk_full or io_error, leaves the log's records as they were.
Status write_batches(LogState& log, ByteView batches, Offset end_offset);

/// Drops the whole log, and begins it anew at `offset` with what is known of the batches before.
/// After disk_full it is empty, at offset 0.
Status restart_log(LogState& log, Offset offset, EpochHistory epochs, ProducerTable producers);

/// Closes the last segment, which must not be empty, and begins the next. Nothing is synced.
Status roll_segment(LogState& log);

/// Takes note of a batch that now lies at the end of the log's last segment.
void note_stored_batch(LogState& log, const BatchView& batch, WallTime now);

/// Stores the last segment's indexes and a checkpoint of the log's end. Both are optional, so lack
/// of space is no error. Nothing is synced.
Status write_checkpoint(LogState& log);

/// Stores the checkpoint at the end of `segment`, whose indexes must have been stored.
Status store_checkpoint(LogState& log, const Segment& segment, const EpochHistory& epochs,
                        const ProducerTable& producers);

/// For optional writes: turns disk_full into success and passes any other error on.
Status unless_full(const Status& written);

}  // namespace regent
