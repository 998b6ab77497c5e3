#include "admin/http/credentials.h"

#include "cluster/base/logging.h"
#include "cluster/security/crypto.h"
#include "cluster/security/sasl_client.h"
#include "cluster/security/tls.h"

namespace regent {

Result<Credentials> Credentials::load(ClientSecurity security,
                                      std::shared_ptr<TokenSource> tokens) {
  Credentials credentials;
  credentials.tokens_ = std::move(tokens);
  // Loading the system's CA certificates is slower than most commands, so do it only for TLS.
  if (security.uses_tls) {
    REGENT_ASSIGN(context, TlsContext::load(security.tls));
    credentials.tls_ = std::make_shared<const TlsContext>(std::move(context));
  }
  credentials.security_ = std::move(security);
  return credentials;
}

Credentials Credentials::hiding_login() const {
  Credentials copy = *this;
  copy.hides_login_ = true;
  return copy;
}

Credentials Credentials::with_preamble(Bytes frame) const {
  Credentials copy = *this;
  copy.preamble_ = std::move(frame);
  return copy;
}

Error Credentials::login_failure(Error error) const {
  if (!hides_login_) return error;
  log_sparingly("cannot log in to the cluster: " + error.message);
  return {error.code, "the server cannot log in to the cluster, and its log says why"};
}

Status Credentials::refresh_token() const {
  const Status refreshed = tokens_ ? tokens_->refresh() : Status();
  return refreshed ? refreshed : login_failure(refreshed.error());
}

std::optional<std::string> Credentials::user_name() const {
  if (tokens_) return std::nullopt;
  if (security_.login) return security_.login->user;
  return tls_ ? tls_->own_subject() : "";
}

Result<SaslClient> Credentials::begin_login(const std::string& host) const {
  if (!tokens_) return SaslClient(*security_.login);
  Result<SaslClient> client = tokens_->begin_login(host);
  if (!client) return login_failure(client.error());
  return client;
}

Result<Socket> Credentials::dial(const Endpoint& endpoint, bool tls,
                                 const Deadline& deadline) const {
  REGENT_ASSIGN(socket, Socket::connect(endpoint, deadline));
  if (!tls) return std::move(socket);
  REGENT_ASSIGN(context, tls_ ? Result(*tls_) : TlsContext::load(security_.tls));
  REGENT_TRY(socket.secure(context.connect_to(endpoint.host), deadline));
  return std::move(socket);
}

Result<Socket> Credentials::dial_kafka_port(const Endpoint& endpoint,
                                            const Deadline& deadline) const {
  return dial(endpoint, security_.uses_tls, deadline);
}

Result<Socket> Credentials::dial_admin_api(const HttpUrl& url, const Deadline& deadline) const {
  if (!url.secure && security_.uses_tls) {
    return fail(ErrorCode::not_authorized,
                "it is plain HTTP, and security.protocol asks for TLS; nothing was sent to it");
  }
  // SCRAM never sends the password, but HTTP Basic authentication does.
  if (!url.secure && security_.login && security_.login->mechanism != Mechanism::plain &&
      !is_loopback_host(url.endpoint.host)) {
    return fail(ErrorCode::not_authorized,
                "it is plain HTTP, which would show the password; nothing was sent to it");
  }
  return dial(url.endpoint, url.secure, deadline);
}

void Credentials::sign(HttpRequest& request) const {
  const std::optional<Login>& login = security_.login;
  if (!login) return;
  request.headers["authorization"] = "Basic " + to_base64(login->user + ':' + login->password);
}

}  // namespace regent
