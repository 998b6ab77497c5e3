#include "cluster/base/bytes.h"

#include <isa-l/crc.h>

#include <algorithm>
#include <climits>

namespace regent {

std::uint32_t crc32c(ByteView bytes) {
  std::uint32_t crc = ~0U;
  while (!bytes.empty()) {
    const std::size_t size = std::min<std::size_t>(bytes.size(), INT_MAX);
    // ISA-L only reads the buffer, but does not declare it const.
    auto* data = reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data()));
    crc = crc32_iscsi(data, static_cast<int>(size), crc);
    bytes.remove_prefix(size);
  }
  return ~crc;
}

}  // namespace regent
