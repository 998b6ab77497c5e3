#include "cluster/store/store_rules.h"

#include <algorithm>

#include "cluster/base/text.h"

namespace regent {
namespace {

bool lies_under(std::string_view key, std::string_view root) {
  return key.size() > root.size() && key.starts_with(root) && key[root.size()] == '/';
}

bool is_valid_key(std::string_view key) {
  const auto holds_key = [&](std::string_view root) { return lies_under(key, root); };
  return std::ranges::any_of(key_roots, holds_key) && !is_reserved_key(key) &&
         std::ranges::all_of(split(key.substr(1), '/'), is_path_step);
}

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

bool is_reserved_key(std::string_view key) {
  return key == presence_root || key == bookkeeping_root || lies_under(key, presence_root) ||
         lies_under(key, bookkeeping_root);
}

Status check_writes(const std::vector<StoreWrite>& writes) {
  std::size_t size = 0;
  for (const auto& [key, value] : writes) {
    if (!is_valid_key(key)) {
      return fail(ErrorCode::invalid_input, "\"{}\" cannot be a metadata key", printable(key));
    }
    if (value && value->empty()) {
      return fail(ErrorCode::invalid_input, "the value of metadata key {} is empty", key);
    }
    size += key.size() + (value ? value->size() : 0) + store_write_overhead;
  }
  if (size > max_commit_bytes) {
    return fail(ErrorCode::invalid_input, "a metadata commit of {} bytes is over the limit of {}",
                size, max_commit_bytes);
  }
  return {};
}

}  // namespace regent
