#pragma once

// --throttle RATE|auto, for the commands that run moves.

#include "admin/operations/pacer.h"
#include "cli/framework/context.h"

namespace regent {

constexpr RateFlag paced_throttle{
    "--throttle", "RATE|auto",
    "Copy at most this fast into, and out of, a broker; auto adjusts it, -1 lifts it"};

bool throttle_is_auto(const Arguments& args);
/// The rate that --throttle names. For auto, the one that it starts from.
std::optional<std::int64_t> first_throttle(const Arguments& args);
/// Whether the command stays until its moves end: with --wait, and to adjust the throttle.
bool follows_moves(const Arguments& args);

/// Says on stderr what the throttle is now, and why.
void note_throttle_change(Context& context, const ThrottleChange& change);

}  // namespace regent
