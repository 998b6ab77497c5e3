#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <tuple>

#include "cluster/security/key_store.h"
#include "cluster/security/tls.h"

namespace regent {
namespace {

/// A certificate that is trusted directly counts as its own authority.
bool is_issued_by(const TlsIdentity& identity, const X509_NAME* authority) {
  return std::ranges::any_of(identity.chain, [&](const auto& certificate) {
    return X509_NAME_cmp(X509_get_issuer_name(certificate.get()), authority) == 0 ||
           X509_NAME_cmp(X509_get_subject_name(certificate.get()), authority) == 0;
  });
}

/// A keystore may hold several keys. Those most likely to be accepted go first: not expired, from
/// an authority that this side trusts too, and not an authority's own.
void sort_by_preference(std::vector<TlsIdentity>& identities, const Certificates& trusted) {
  std::ranges::stable_sort(identities, {}, [&](const TlsIdentity& identity) {
    X509* own = identity.chain.front().get();
    const auto issued_it = [&](const auto& authority) {
      return is_issued_by(identity, X509_get_subject_name(authority.get()));
    };
    return std::tuple(X509_cmp_current_time(X509_get0_notAfter(own)) < 0,
                      std::ranges::none_of(trusted, issued_it), X509_check_ca(own) != 0);
  });
}

/// Called during a handshake. As Java does, a client shows the first key from an authority that the
/// server names, or none if it has no such key. If the server names none, the default stays.
int choose_identity(SSL* session, void* identities) {
  if (SSL_is_server(session) == 1) return 1;
  const STACK_OF(X509_NAME)* authorities = SSL_get0_peer_CA_list(session);
  if (sk_X509_NAME_num(authorities) > 0) SSL_certs_clear(session);
  for (const TlsIdentity& identity : *static_cast<const std::vector<TlsIdentity>*>(identities)) {
    for (int at = 0; at < sk_X509_NAME_num(authorities); ++at) {
      if (!is_issued_by(identity, sk_X509_NAME_value(authorities, at))) continue;
      bool adopted = SSL_use_certificate(session, identity.chain.front().get()) == 1 &&
                     SSL_use_PrivateKey(session, identity.key.get()) == 1;
      for (const auto& issuer : std::span(identity.chain).subspan(1)) {
        adopted = adopted && SSL_add1_chain_cert(session, issuer.get()) == 1;
      }
      return adopted ? 1 : 0;
    }
  }
  return 1;
}

Status adopt_identity(SSL_CTX* context, const TlsIdentity& identity) {
  bool adopted = SSL_CTX_use_certificate(context, identity.chain.front().get()) == 1 &&
                 SSL_CTX_use_PrivateKey(context, identity.key.get()) == 1;
  for (const auto& issuer : std::span(identity.chain).subspan(1)) {
    adopted = adopted && SSL_CTX_add1_chain_cert(context, issuer.get()) == 1;
  }
  if (adopted) return {};
  return fail(ErrorCode::invalid_config, "the keystore cannot be used: {}", take_openssl_error());
}

/// Hands the identities to the context, which sessions keep alive, for choose_identity().
void offer_identities(SSL_CTX* context, std::vector<TlsIdentity> identities) {
  static const int slot = SSL_CTX_get_ex_new_index(
      0, nullptr, nullptr, nullptr, [](void*, void* held, CRYPTO_EX_DATA*, int, long, void*) {
        delete static_cast<std::vector<TlsIdentity>*>(held);
      });
  auto* held = new std::vector<TlsIdentity>(std::move(identities));
  const int stored = SSL_CTX_set_ex_data(context, slot, held);
  REGENT_CHECK(stored == 1);
  SSL_CTX_set_cert_cb(context, choose_identity, held);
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

void adopt_trust(SSL_CTX* context, const Certificates& trusted) {
  if (trusted.empty()) return trust_the_system(context);
  X509_STORE* anchors = SSL_CTX_get_cert_store(context);
  for (const auto& certificate : trusted) X509_STORE_add_cert(anchors, certificate.get());
  // As in Java, any certificate in the store is trusted, a root or not.
  X509_STORE_set_flags(anchors, X509_V_FLAG_PARTIAL_CHAIN);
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
  REGENT_ASSIGN(trusted,
                config.trusted.is_set() ? read_truststore(config.trusted) : Result(Certificates()));
  adopt_trust(context, trusted);
  if (!config.own.is_set()) return loaded;
  REGENT_ASSIGN(identities, read_keystore(config.own, config.key_password));
  if (identities.empty()) return loaded;
  sort_by_preference(identities, trusted);
  REGENT_TRY(adopt_identity(context, identities.front()));
  offer_identities(context, std::move(identities));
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
