#pragma once

// What every store allows, whatever it keeps its data in.

#include <string_view>
#include <vector>

#include "cluster/store/metadata_store.h"

namespace regent {

/// Fenced unless somebody holds the seat in `epoch`.
Status check_held(const Seat& seat, ControllerEpoch epoch);

// The seat after each of MetadataStore's calls, or why the call is fenced.
Result<Seat> after_claim(const Seat& seat, ControllerEpoch seen, const SeatHolder& claimant);
Result<Seat> after_resignation(Seat seat, ControllerEpoch epoch);
Result<Seat> after_challenge(Seat seat, ControllerEpoch epoch);
Result<Seat> after_answer(Seat seat, ControllerEpoch epoch, std::int64_t number);

/// Every key lies under one of these, so a store that shares its space knows what to load.
inline constexpr std::string_view key_roots[] = {"/brokers", "/cluster", "/regent"};
/// Kept for a store's own use, with everything under them.
inline constexpr std::string_view presence_root = "/brokers/ids";
inline constexpr std::string_view bookkeeping_root = "/regent/store";

bool is_reserved_key(std::string_view key);
/// Refuses, as invalid_input, what some store could not hold: bad keys, empty values, too much.
Status check_writes(const std::vector<StoreWrite>& writes);

}  // namespace regent
