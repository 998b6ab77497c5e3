#include "cluster/config/group_settings.h"

#include <algorithm>
#include <bit>

namespace regent {

PartitionIndex offsets_partition_of(std::string_view group, std::size_t partition_count) {
  // Java's String.hashCode, which runs over UTF-16 code units.
  std::uint32_t hash = 0;
  const auto add = [&](std::uint32_t unit) { hash = 31 * hash + unit; };
  while (!group.empty()) {
    const auto first = static_cast<unsigned char>(group[0]);
    const std::size_t length =
        std::clamp<std::size_t>(std::countl_one(first), 1, std::min<std::size_t>(group.size(), 4));
    std::uint32_t point = length == 1 ? first : first & (0x7fU >> length);
    for (std::size_t at = 1; at < length; ++at) point = point << 6 | (group[at] & 0x3f);
    group.remove_prefix(length);
    if (point >= 0x10000) add(0xd800 + ((point - 0x10000) >> 10));
    add(point >= 0x10000 ? 0xdc00 + (point & 0x3ff) : point);
  }
  const std::int64_t magnitude = std::abs(std::int64_t{static_cast<std::int32_t>(hash)});
  return static_cast<PartitionIndex>((magnitude & 0x7fffffff) % partition_count);
}

}  // namespace regent
