#pragma once

#include "cluster/base/bytes.h"
#include "cluster/base/result.h"
#include "cluster/base/time.h"
#include "cluster/config/files/security.h"

namespace regent {

/// A login at a Kafka port, as frames to send and to receive. Brokers and tools both use it.
class SaslClient {
 public:
  explicit SaslClient(Login login) : login_(std::move(login)) {}

  Bytes first_request() const;
  /// The next request, or none once logged in. Errors are not_authorized.
  Result<std::optional<Bytes>> take_response(ByteView frame);
  /// Once logged in: how long the server honours the login (KIP-368). None if it has no limit.
  std::optional<Duration> session_lifetime() const { return session_lifetime_; }

 private:
  enum class Stage { handshake, challenge, verdict };

  Result<Bytes> begin(ByteView frame);
  Result<Bytes> prove(ByteView challenge);

  Login login_;
  Stage stage_ = Stage::handshake;
  std::string nonce_;
  std::string conversation_;
  std::string expected_verdict_;
  std::optional<Duration> session_lifetime_;
};

}  // namespace regent
