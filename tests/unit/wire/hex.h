#pragma once

#include <fmt/core.h>

#include <string>

#include "cluster/base/bytes.h"

namespace regent::wire {

/// Spaces may stand between bytes.
inline Bytes from_hex(std::string digits) {
  std::erase(digits, ' ');
  Bytes bytes;
  for (std::size_t at = 0; at < digits.size(); at += 2) {
    bytes.push_back(static_cast<char>(std::stoi(digits.substr(at, 2), nullptr, 16)));
  }
  return bytes;
}

inline std::string to_hex(ByteView bytes) {
  std::string digits;
  for (const char byte : bytes) digits += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return digits;
}

}  // namespace regent::wire
