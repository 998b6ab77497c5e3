#pragma once

#include "cluster/base/bytes.h"
#include "cluster/base/result.h"
#include "cluster/base/time.h"
#include "cluster/config/files/security.h"

namespace regent {

/// A login of one message, which bears a token or a signature.
struct TokenLogin {
  std::string mechanism;
  Bytes message;
  std::string description;           ///< For errors, as in "the token from /run/token".
  std::vector<std::string> secrets;  ///< Concealed if the server's refusal repeats them.
};

/// A login at a Kafka port, as frames to send and to receive. Brokers and tools both use it.
class SaslClient {
 public:
  /// With `is_delegation_token`, a SCRAM login's user and password are a token's id and HMAC.
  explicit SaslClient(Login login, bool is_delegation_token = false)
      : login_(std::move(login)), is_delegation_token_(is_delegation_token) {}
  explicit SaslClient(TokenLogin token) : token_(std::move(token)) {}

  Bytes first_request() const;
  /// The next request, or none once logged in. Errors are not_authorized.
  Result<std::optional<Bytes>> take_response(ByteView frame);
  /// Once logged in: how long the server honours the login (KIP-368). None if it has no limit.
  std::optional<Duration> session_lifetime() const { return session_lifetime_; }

 private:
  enum class Stage { handshake, challenge, verdict };

  std::string mechanism_name() const;
  Error refusal(std::string_view reason) const;
  Result<Bytes> begin(ByteView frame);
  Result<Bytes> prove(ByteView challenge);

  Login login_;
  bool is_delegation_token_ = false;
  std::optional<TokenLogin> token_;  ///< Used in place of `login_`.
  std::optional<std::string> token_refusal_;
  Stage stage_ = Stage::handshake;
  std::string nonce_;
  std::string conversation_;
  std::string expected_verdict_;
  std::optional<Duration> session_lifetime_;
};

}  // namespace regent
