#pragma once

#include <cstdint>

namespace regent {

/// A fixed number that looks random, for breaking ties without a pattern yet repeatably.
constexpr std::uint32_t scramble(std::uint64_t first, std::uint64_t second = 0) {
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  std::uint64_t bits = (first + 1) * golden_ratio;
  bits = (bits ^ (bits >> 29) ^ second) * golden_ratio;
  return static_cast<std::uint32_t>(((bits ^ (bits >> 32)) * golden_ratio) >> 32);
}

}  // namespace regent
