#pragma once

// Numeric addresses, as ACLs and quotas name them. No name is ever resolved.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "cluster/base/bytes.h"

namespace regent {

/// The 4 or 16 bytes of an address. An IPv4 address that is mapped into IPv6 gives 4.
std::optional<Bytes> parse_ip_address(std::string_view text);

/// An address as Java writes it, which is the text that Kafka compares an ACL's host with:
/// "::1" becomes "0:0:0:0:0:0:0:1". Other text is returned as it is.
std::string canonical_host(std::string_view address);

struct IpRange {
  Bytes address;
  std::size_t prefix_bits = 0;
  bool contains(ByteView other) const;
};

/// Reads "10.0.0.0/8" or "2001:db8::/32".
std::optional<IpRange> parse_ip_range(std::string_view text);

}  // namespace regent
