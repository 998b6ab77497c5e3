#pragma once

#include <map>
#include <optional>
#include <string>

#include "cluster/base/bytes.h"
#include "cluster/base/result.h"
#include "cluster/base/time.h"

namespace regent {

struct BearerToken {
  std::string text;
  std::optional<WallTime> expires_at;
};

/// Reads a token that stands alone, or a token endpoint's JSON. Its expiry is the earlier of
/// "expires_in" and a JWT's "exp". An error's message is worded to follow the name of the token's
/// source, and quotes nothing.
Result<BearerToken> parse_bearer_token(std::string_view text, WallTime now);

/// The client's message in an OAUTHBEARER login (RFC 7628).
Bytes oauthbearer_message(const std::string& token,
                          const std::map<std::string, std::string>& extensions);

/// Base64 for URLs, without padding.
std::string to_base64url(ByteView bytes);
/// Escapes all but RFC 3986's unreserved characters.
std::string percent_encode(std::string_view text);

}  // namespace regent
