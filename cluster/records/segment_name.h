#pragma once

#include "cluster/base/ids.h"
#include "cluster/base/text.h"

namespace regent {

/// A bound that no real log reaches, low enough that offsets cannot overflow 64 bits.
inline constexpr Offset greatest_named_offset = INT64_MAX / 4;

/// The offset that a name such as "00000000000000000042.log" starts with.
inline std::optional<Offset> offset_in_name(std::string_view name, std::string_view extension) {
  constexpr std::size_t digits = 20;
  if (name.find_first_not_of("0123456789") != digits || name.substr(digits) != extension) return {};
  const std::optional<Offset> offset = parse_integer(name.substr(0, digits));
  return offset <= greatest_named_offset ? offset : std::nullopt;
}

}  // namespace regent
