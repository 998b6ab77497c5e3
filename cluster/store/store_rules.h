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

}  // namespace regent
