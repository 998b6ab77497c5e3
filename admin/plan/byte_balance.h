#pragma once

#include "admin/plan/problem.h"

namespace regent {

/// How far from its fair share of bytes a broker may be left, unless the goal has a band.
inline constexpr double default_byte_band = 0.02;

/// A placement with every broker within `band` of its fair share, as far as partition sizes
/// allow. The fair share is the mean, unless the rack rule forces more or less on a broker's rack.
/// An exact answer would be bin packing, so this is a greedy pass and a local search.
Placement balance_bytes(const Problem& problem, double band);

}  // namespace regent
