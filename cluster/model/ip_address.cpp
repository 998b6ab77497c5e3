#include "cluster/model/ip_address.h"

#include <fmt/core.h>

#include <charconv>

#include "cluster/base/text.h"

namespace regent {
namespace {

constexpr std::size_t ipv4_bytes = 4;
constexpr std::size_t ipv6_bytes = 16;

template <class Number>
std::optional<Number> whole_number(std::string_view text, int base) {
  Number number = 0;
  const char* const end = text.data() + text.size();
  const std::from_chars_result read = std::from_chars(text.data(), end, number, base);
  return read.ec == std::errc() && read.ptr == end ? std::optional(number) : std::nullopt;
}

std::optional<Bytes> parse_ipv4(std::string_view text) {
  Bytes bytes;
  for (const std::string_view part : split(text, '.')) {
    const auto number = whole_number<std::uint8_t>(part, 10);
    if (!number) return std::nullopt;
    append_big_endian(bytes, *number);
  }
  return bytes.size() == ipv4_bytes ? std::optional(bytes) : std::nullopt;
}

/// The groups on one side of an IPv6 address's "::".
std::optional<Bytes> parse_ipv6_groups(std::string_view text) {
  Bytes bytes;
  for (const std::string_view part : split(text, ':')) {
    if (const auto number = whole_number<std::uint16_t>(part, 16)) {
      append_big_endian(bytes, *number);
    } else if (const auto embedded = parse_ipv4(part); embedded && text.ends_with(part)) {
      bytes += *embedded;
    } else {
      return std::nullopt;
    }
  }
  return bytes;
}

}  // namespace

std::optional<Bytes> parse_ip_address(std::string_view text) {
  if (text.find(':') == std::string_view::npos) return parse_ipv4(text);
  const std::size_t gap = text.find("::");
  const bool has_gap = gap != std::string_view::npos;
  const auto front = parse_ipv6_groups(text.substr(0, gap));
  const auto back = parse_ipv6_groups(has_gap ? text.substr(gap + 2) : "");
  if (!front || !back) return std::nullopt;
  const std::size_t given = front->size() + back->size();
  if (has_gap ? given >= ipv6_bytes : given != ipv6_bytes) return std::nullopt;
  const Bytes bytes = *front + Bytes(ipv6_bytes - given, '\0') + *back;
  const Bytes mapped = Bytes(10, '\0') + "\xff\xff";
  return bytes.starts_with(mapped) ? bytes.substr(mapped.size()) : bytes;
}

std::string canonical_host(std::string_view address) {
  const auto bytes = parse_ip_address(address);
  if (!bytes) return std::string(address);
  const bool is_ipv4 = bytes->size() == ipv4_bytes;
  std::vector<std::string> parts;
  for (std::size_t at = 0; at < bytes->size(); at += is_ipv4 ? 1 : 2) {
    const char* const part = bytes->data() + at;
    parts.push_back(is_ipv4 ? std::to_string(load_big_endian<std::uint8_t>(part))
                            : fmt::format("{:x}", load_big_endian<std::uint16_t>(part)));
  }
  return join(parts, is_ipv4 ? "." : ":");
}

bool IpRange::contains(ByteView other) const {
  const std::size_t whole = prefix_bits / 8;
  if (other.size() != address.size() || !other.starts_with(ByteView(address).substr(0, whole))) {
    return false;
  }
  const std::size_t rest = prefix_bits % 8;
  return rest == 0 || static_cast<std::uint8_t>(other[whole] ^ address[whole]) >> (8 - rest) == 0;
}

std::optional<IpRange> parse_ip_range(std::string_view text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos) return std::nullopt;
  const auto address = parse_ip_address(text.substr(0, slash));
  const auto bits = whole_number<std::size_t>(text.substr(slash + 1), 10);
  if (!address || !bits || *bits > address->size() * 8) return std::nullopt;
  return IpRange{*address, *bits};
}

}  // namespace regent
