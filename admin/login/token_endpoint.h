#pragma once

// OAuth's client credentials grant (RFC 6749, 4.4), asked as Kafka's clients ask it.

#include <optional>
#include <string>

#include "admin/login/bearer_token.h"
#include "cluster/base/ids.h"
#include "cluster/security/tls.h"

namespace regent {

struct TokenUrl {
  Endpoint server;
  bool secure = false;
  std::string authority;  ///< The host and port as they were written.
  std::string target;     ///< The path and query.

  /// Without the query, which may hold a key.
  std::string shown() const;
};

/// None unless it is an http or https URL without a user and password.
std::optional<TokenUrl> parse_token_url(std::string_view text);

struct TokenEndpoint {
  TokenUrl url;
  std::optional<TlsContext> tls;  ///< For an https URL.
  std::string client_id;
  std::string client_secret;
  std::string scope;
  bool encodes_header = false;  ///< sasl.oauthbearer.header.urlencode
  Duration timeout = 10s;       ///< For all attempts together.
};

/// Speaks to that server alone: it follows no redirect and uses no proxy. A refusal is
/// not_authorized. Other failures are retried briefly, and are then `unreachable`.
Result<BearerToken> request_token(const TokenEndpoint& endpoint);

}  // namespace regent
