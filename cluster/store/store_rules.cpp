#include "cluster/store/store_rules.h"

#include <algorithm>

namespace regent {
namespace {

Error superseded(const Seat& seat, ControllerEpoch epoch) {
  return fail(ErrorCode::fenced, "the controller epoch is {}, not {}", seat.epoch, epoch);
}

}  // namespace

Status check_held(const Seat& seat, ControllerEpoch epoch) {
  if (seat.epoch != epoch) return superseded(seat, epoch);
  if (!seat.holder) return fail(ErrorCode::fenced, "controller epoch {} has ended", epoch);
  return {};
}

Result<Seat> after_claim(const Seat& seat, ControllerEpoch seen, const SeatHolder& claimant) {
  if (seat.epoch != seen) return superseded(seat, seen);
  return Seat{.epoch = next(seen), .holder = claimant};
}

Result<Seat> after_resignation(Seat seat, ControllerEpoch epoch) {
  REGENT_TRY(check_held(seat, epoch));
  seat.holder.reset();
  return seat;
}

Result<Seat> after_challenge(Seat seat, ControllerEpoch epoch) {
  REGENT_TRY(check_held(seat, epoch));
  ++seat.challenged;
  return seat;
}

Result<Seat> after_answer(Seat seat, ControllerEpoch epoch, std::int64_t number) {
  REGENT_TRY(check_held(seat, epoch));
  seat.answered = std::max(seat.answered, std::min(number, seat.challenged));
  return seat;
}

}  // namespace regent
