#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <algorithm>

#include "cluster/security/key_store.h"
#include "cluster/security/tls.h"

namespace regent {
namespace {

Status adopt_identity(SSL_CTX* context, const TlsConfig& config) {
  REGENT_ASSIGN(own, read_key_store(config.own, "keystore", config.key_password));
  EVP_PKEY* key = own.key.get();
  const auto leaf = std::ranges::find_if(own.certificates, [key](const auto& certificate) {
    return EVP_PKEY_eq(X509_get0_pubkey(certificate.get()), key) == 1;
  });
  if (leaf == own.certificates.end()) {
    return fail(ErrorCode::invalid_config, "no certificate in the keystore belongs to its key");
  }
  bool adopted = SSL_CTX_use_certificate(context, leaf->get()) == 1 &&
                 SSL_CTX_use_PrivateKey(context, key) == 1;
  for (const auto& issuer : own.certificates) {
    if (issuer != *leaf) adopted = adopted && SSL_CTX_add1_chain_cert(context, issuer.get()) == 1;
  }
  if (adopted) return {};
  return fail(ErrorCode::invalid_config, "the keystore cannot be used: {}", take_openssl_error());
}

/// OpenSSL looks only where the distribution that built it keeps its authorities, and the portable
/// program runs on the others too.
void trust_the_system(SSL_CTX* context) {
  SSL_CTX_set_default_verify_paths(context);
  if (std::getenv("SSL_CERT_FILE") != nullptr || std::getenv("SSL_CERT_DIR") != nullptr) return;
  // Red Hat's and SUSE's. Debian, Ubuntu, Alpine and Arch use OpenSSL's own places under /etc/ssl.
  for (const char* bundle : {"/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem"}) {
    if (SSL_CTX_load_verify_file(context, bundle) == 1) break;
  }
  ERR_clear_error();
}

Status adopt_trust(SSL_CTX* context, const KeyStore& store) {
  if (!store.is_set()) {
    trust_the_system(context);
    return {};
  }
  REGENT_ASSIGN(trusted, read_key_store(store, "truststore", ""));
  X509_STORE* anchors = SSL_CTX_get_cert_store(context);
  for (const auto& certificate : trusted.certificates)
    X509_STORE_add_cert(anchors, certificate.get());
  // As in Java, any certificate in the store is trusted, a root or not.
  X509_STORE_set_flags(anchors, X509_V_FLAG_PARTIAL_CHAIN);
  return {};
}

bool is_numeric_host(const std::string& host) {
  return host.find(':') != std::string::npos ||
         host.find_first_not_of("0123456789.") == std::string::npos;
}

}  // namespace

Result<TlsContext> TlsContext::load(const TlsConfig& config) {
  TlsContext loaded;
  loaded.context_.reset(SSL_CTX_new(TLS_method()), SSL_CTX_free);
  loaded.checks_host_name_ = config.checks_host_name;
  SSL_CTX* context = loaded.context_.get();
  REGENT_CHECK(context != nullptr);
  SSL_CTX_set_min_proto_version(context,
                                config.needs_version_1_3 ? TLS1_3_VERSION : TLS1_2_VERSION);
  // Without tickets and renegotiation, reading never calls for a write.
  SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
  SSL_CTX_set_num_tickets(context, 0);
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
  if (config.own.is_set()) REGENT_TRY(adopt_identity(context, config));
  REGENT_TRY(adopt_trust(context, config.trusted));
  return loaded;
}

TlsSession TlsContext::connect_to(const std::string& host) const {
  SSL* session = SSL_new(context_.get());
  REGENT_CHECK(session != nullptr);
  SSL_set_connect_state(session);
  SSL_set_verify(session, SSL_VERIFY_PEER, nullptr);
  std::string name = host.empty() ? "localhost" : host;
  // A name that cannot be set must match nothing, rather than go unchecked.
  if (checks_host_name_ && SSL_set1_host(session, name.c_str()) != 1) {
    SSL_set1_host(session, "invalid.");
  }
  if (!is_numeric_host(name)) {
    SSL_ctrl(session, SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name, name.data());
  }
  return TlsSession(session);
}

TlsSession TlsContext::accept(ClientCertificates certificates) const {
  SSL* session = SSL_new(context_.get());
  REGENT_CHECK(session != nullptr);
  SSL_set_accept_state(session);
  const int insistence =
      certificates == ClientCertificates::required ? SSL_VERIFY_FAIL_IF_NO_PEER_CERT : 0;
  if (certificates != ClientCertificates::none) {
    SSL_set_verify(session, SSL_VERIFY_PEER | insistence, nullptr);
  }
  return TlsSession(session);
}

std::string TlsContext::own_subject() const {
  const X509* own = SSL_CTX_get0_certificate(context_.get());
  return own != nullptr ? subject_of(*own) : "";
}

std::optional<std::string> TlsContext::own_defect(const std::string& host) const {
  X509* own = SSL_CTX_get0_certificate(context_.get());
  if (own == nullptr) return std::nullopt;
  if (X509_cmp_current_time(X509_get0_notAfter(own)) < 0) return "has expired";
  const int matches = is_numeric_host(host) ? X509_check_ip_asc(own, host.c_str(), 0)
                                            : X509_check_host(own, host.c_str(), 0, 0, nullptr);
  if (matches == 1 || !checks_host_name_) return std::nullopt;
  return "does not name " + host;
}

}  // namespace regent
