#pragma once

#include "admin/http/exchange.h"
#include "cluster/config/files/security.h"

namespace regent {

class SaslClient;
class TlsContext;

/// A login by something other than a password. One serves all of a tool's connections, from any
/// thread.
class TokenSource {
 public:
  virtual ~TokenSource() = default;

  /// Gets a new token or keys if they are due, which may take seconds. An error is `unreachable`
  /// if trying again may help.
  virtual Status refresh() = 0;
  /// The login for the broker at `host`. It refreshes first.
  virtual Result<SaslClient> begin_login(const std::string& host) = 0;
};

/// A tool's --command-config, ready for use on Kafka ports and admin APIs alike. By default there
/// is no TLS and no login. Copies share the keys, and any thread may use one.
class Credentials {
 public:
  /// Loads the key and trust stores that `security` names. Errors are invalid_config.
  static Result<Credentials> load(ClientSecurity security,
                                  std::shared_ptr<TokenSource> tokens = nullptr);

  /// A copy for a server, whose errors reach its clients. Why a login failed goes only to the log,
  /// since it may name the user, files, or what a token's source printed.
  Credentials hiding_login() const;
  /// A copy whose connections to Kafka ports send `frame` after the login, and expect no answer.
  Credentials with_preamble(Bytes frame) const;
  const Bytes& preamble() const { return preamble_; }
  /// The error to report for a login that failed.
  Error login_failure(Error error) const;

  bool uses_sasl() const { return security_.login || tokens_; }
  bool has_password_of(std::string_view user) const {
    return security_.login && security_.login->user == user;
  }
  bool uses_tls() const { return security_.uses_tls; }
  /// The user of a password login, or without SASL the subject of the client's certificate, which
  /// is empty if it has none. None for a token, whose owner only the server knows.
  std::optional<std::string> user_name() const;

  /// Call this before setting a deadline for a broker, so that a slow source of tokens does not
  /// make the broker look silent.
  Status refresh_token() const;
  /// Only if uses_sasl().
  Result<SaslClient> begin_login(const std::string& host) const;

  /// Connects, with TLS if security.protocol asks for it. The caller must do the SASL login.
  Result<Socket> dial_kafka_port(const Endpoint& endpoint, const Deadline& deadline) const;
  /// Refuses, as not_authorized, a URL that is less protected than the Kafka port.
  Result<Socket> dial_admin_api(const HttpUrl& url, const Deadline& deadline) const;
  /// Adds a password to a request, but never a token, which is for Kafka ports alone. Use it only
  /// on a socket from dial_admin_api().
  void sign(HttpRequest& request) const;

 private:
  Result<Socket> dial(const Endpoint& endpoint, bool tls, const Deadline& deadline) const;

  ClientSecurity security_;
  std::shared_ptr<const TlsContext> tls_;
  std::shared_ptr<TokenSource> tokens_;
  bool hides_login_ = false;
  Bytes preamble_;
};

}  // namespace regent
