#include <openssl/err.h>
#include <openssl/ssl.h>

#include <ctime>

#include "cluster/security/key_store.h"
#include "cluster/security/tls.h"

namespace regent {

TlsSession::TlsSession(ssl_st* session) : session_(session, SSL_free) {
  BIO* input = BIO_new(BIO_s_mem());
  BIO* output = BIO_new(BIO_s_mem());
  REGENT_CHECK(input != nullptr && output != nullptr);
  SSL_set_bio(session, input, output);
}

void TlsSession::feed(ByteView received) {
  std::size_t taken = 0;
  BIO_write_ex(SSL_get_rbio(session_.get()), received.data(), received.size(), &taken);
  REGENT_CHECK(taken == received.size());
}

Bytes TlsSession::take_output() {
  BIO* output = SSL_get_wbio(session_.get());
  Bytes bytes(BIO_ctrl_pending(output), '\0');
  if (!bytes.empty()) BIO_read(output, bytes.data(), static_cast<int>(bytes.size()));
  return bytes;
}

Result<bool> TlsSession::shake_hands() {
  ERR_clear_error();
  const int result = SSL_do_handshake(session_.get());
  if (result == 1) return true;
  if (SSL_get_error(session_.get(), result) == SSL_ERROR_WANT_READ) return false;
  return failure();
}

Result<std::optional<std::size_t>> TlsSession::read(std::span<char> into) {
  ERR_clear_error();
  std::size_t total = 0;
  for (std::size_t count = 0; total < into.size(); total += count) {
    if (SSL_read_ex(session_.get(), &into[total], into.size() - total, &count) != 1) break;
  }
  // Return what was read; the next call will hit the same error or end again.
  if (total > 0) return {total};
  const int error = SSL_get_error(session_.get(), 0);
  if (error == SSL_ERROR_WANT_READ) return {std::nullopt};
  if (error == SSL_ERROR_ZERO_RETURN) return {total};
  return failure();
}

Status TlsSession::write(ByteView plain) {
  ERR_clear_error();
  std::size_t count = 0;
  if (plain.empty() || SSL_write_ex(session_.get(), plain.data(), plain.size(), &count) == 1) {
    return {};
  }
  return failure();
}

void TlsSession::send_close_notify() {
  if (SSL_is_init_finished(session_.get()) == 1) SSL_shutdown(session_.get());
  ERR_clear_error();
}

std::size_t TlsSession::unread_bytes() const {
  return SSL_pending(session_.get()) + BIO_ctrl_pending(SSL_get_rbio(session_.get()));
}

std::optional<std::string> TlsSession::peer_subject() const {
  const X509* certificate = SSL_get0_peer_certificate(session_.get());
  if (certificate == nullptr || SSL_get_verify_result(session_.get()) != X509_V_OK) return {};
  return subject_of(*certificate);
}

std::vector<CertificateValidity> TlsSession::peer_chain() const {
  const auto wall_time = [](const ASN1_TIME* time) {
    std::tm parts{};
    ASN1_TIME_to_tm(time, &parts);
    return WallTime(std::chrono::seconds(::timegm(&parts)));
  };
  std::vector<CertificateValidity> chain;
  const auto* verified = SSL_get0_verified_chain(session_.get());
  for (int at = 0; at < sk_X509_num(verified); ++at) {
    const X509* certificate = sk_X509_value(verified, at);
    chain.push_back({subject_of(*certificate), wall_time(X509_get0_notBefore(certificate)),
                     wall_time(X509_get0_notAfter(certificate))});
  }
  return chain;
}

Error TlsSession::failure() const {
  const std::string reason = take_openssl_error();
  const bool is_server = SSL_is_server(session_.get()) == 1;
  const long verdict = SSL_get_verify_result(session_.get());
  if (verdict == X509_V_ERR_HOSTNAME_MISMATCH || verdict == X509_V_ERR_IP_ADDRESS_MISMATCH) {
    return {ErrorCode::not_authorized,
            "its TLS certificate is for another host; connect by a name that it lists"};
  }
  if (verdict != X509_V_OK) {
    return fail(ErrorCode::not_authorized,
                "its TLS certificate is not trusted ({}); check ssl.truststore.location",
                X509_verify_cert_error_string(verdict));
  }
  const bool is_alert = reason.find("alert") != std::string::npos;
  if (is_alert && (reason.find("certificate") != std::string::npos || reason.ends_with(" ca"))) {
    return fail(ErrorCode::not_authorized, "it refuses our TLS certificate{} ({})",
                is_server ? "" : ", or the lack of one; check ssl.keystore.location", reason);
  }
  return fail(ErrorCode::unreachable, "TLS failed: {}{}", reason,
              reason == "wrong version number" ? "; the other side may not be using TLS" : "");
}

}  // namespace regent
