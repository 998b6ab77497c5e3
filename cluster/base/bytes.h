#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace regent {

using Bytes = std::string;
using ByteView = std::string_view;

inline constexpr std::int64_t kibibyte = 1024;
inline constexpr std::int64_t mebibyte = 1024 * kibibyte;

template <std::integral T>
constexpr T swap_to_big_endian(T value) {
  if constexpr (std::endian::native == std::endian::big || sizeof(T) == 1) {
    return value;
  } else if constexpr (sizeof(T) == 2) {
    return static_cast<T>(__builtin_bswap16(static_cast<std::uint16_t>(value)));
  } else if constexpr (sizeof(T) == 4) {
    return static_cast<T>(__builtin_bswap32(static_cast<std::uint32_t>(value)));
  } else {
    return static_cast<T>(__builtin_bswap64(static_cast<std::uint64_t>(value)));
  }
}

template <std::integral T>
T load_big_endian(const char* at) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return swap_to_big_endian(value);
}

template <std::integral T>
void store_big_endian(char* at, T value) {
  value = swap_to_big_endian(value);
  std::memcpy(at, &value, sizeof value);
}

template <std::integral T>
void append_big_endian(Bytes& out, T value) {
  char bytes[sizeof value];
  store_big_endian(bytes, value);
  out.append(bytes, sizeof value);
}

/// Resizes without clearing the new bytes, for a buffer that a read is about to fill.
void grow_for_overwrite(Bytes& bytes, std::size_t size);

/// CRC-32C, by the processor's instruction where it has one.
std::uint32_t crc32c(ByteView bytes);

}  // namespace regent
