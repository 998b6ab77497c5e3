#include "cluster/quorum/store_state.h"

#include "cluster/store/store_rules.h"
#include "cluster/wire/packed.h"

namespace regent::quorum {
namespace {

Result<Seat> seat_after(const Seat& seat, const Command& command) {
  switch (command.operation) {
    case Operation::claim:
      return after_claim(seat, command.epoch, command.claimant);
    case Operation::resign:
      return after_resignation(seat, command.epoch);
    case Operation::challenge:
      return after_challenge(seat, command.epoch);
    case Operation::answer:
      return after_answer(seat, command.epoch, command.challenge);
    case Operation::commit:
      REGENT_TRY(check_held(seat, command.epoch));
      return seat;
    default:
      return seat;
  }
}

template <class T>
Result<T> decode_versioned(ByteView bytes, std::string_view what) {
  T value;
  const bool whole = wire::unpack(bytes, value);
  if (value.format > quorum_format) {
    return fail(ErrorCode::newer_format,
                "{} of the metadata quorum has format version {}, and this Regent reads up to "
                "version {}; run the newer Regent that wrote it",
                what, value.format, quorum_format);
  }
  if (!whole) return fail(ErrorCode::corrupt, "{} of the metadata quorum is damaged", what);
  return value;
}

}  // namespace

Status StoreState::apply(Command command) {
  REGENT_ASSIGN(next_seat, seat_after(seat, command));
  seat = std::move(next_seat);
  apply_writes(contents, std::move(command.writes));
  return {};
}

Bytes encode(const Command& command) { return wire::packed(command); }
Bytes encode(const StoreState& state) { return wire::packed(state); }

Result<Command> decode_command(ByteView bytes) {
  return decode_versioned<Command>(bytes, "a log entry");
}

Result<StoreState> decode_state(ByteView bytes) {
  return decode_versioned<StoreState>(bytes, "the snapshot");
}

}  // namespace regent::quorum
