#pragma once

#include <cstdint>

namespace regent {

/// What brokers may store and send. A cluster's level is the lowest among its brokers, those that
/// are down included, and it never falls. docs/installing.md says what each level brings.
using FeatureLevel = std::int32_t;

/// The level assumed for a broker or a store that states none.
inline constexpr FeatureLevel first_level = 1;
/// Revisions, deleted topics, lost copies, topic defaults and lossless handovers.
inline constexpr FeatureLevel safeguards_level = 2;
inline constexpr FeatureLevel newest_level = safeguards_level;

}  // namespace regent
