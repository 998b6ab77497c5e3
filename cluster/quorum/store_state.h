#pragma once

// What the quorum replicates. Only append fields and values (see wire/packed.h).

#include "cluster/quorum/journal.h"
#include "cluster/store/metadata_store.h"

namespace regent::quorum {

/// MetadataStore's calls. A load goes through the log so that it sees everything committed.
REGENT_ENUM(Operation, load, claim, resign, challenge, answer, commit)

struct Command {
  int format = quorum_format;
  Operation operation = Operation::load;
  ControllerEpoch epoch{};
  SeatHolder claimant;
  std::int64_t challenge = 0;
  std::vector<StoreWrite> writes;
  REGENT_FIELDS(format, operation, epoch, claimant, challenge, writes)
};

struct StoreState {
  int format = quorum_format;
  UuidBits quorum;  ///< Drawn when it is founded.
  Seat seat;
  StoreContents contents;

  /// Fails with `fenced` if the command's epoch is stale. Every member decides that the same way.
  Status apply(Command command);
  REGENT_FIELDS(format, quorum, seat, contents)
};

Bytes encode(const Command& command);
Bytes encode(const StoreState& state);
/// Errors are corrupt or newer_format.
Result<Command> decode_command(ByteView bytes);
Result<StoreState> decode_state(ByteView bytes);

}  // namespace regent::quorum
