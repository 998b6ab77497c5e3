#pragma once

#include <memory>
#include <span>

#include "cluster/base/bytes.h"
#include "cluster/base/result.h"
#include "cluster/base/time.h"
#include "cluster/config/files/security.h"

struct ssl_ctx_st;
struct ssl_st;

namespace regent {

struct CertificateValidity {
  std::string subject;
  WallTime not_before;
  WallTime not_after;
};

/// One end of a TLS connection, with no I/O of its own: the event loop's streams and the blocking
/// sockets both carry its bytes. A certificate that either side refuses is not_authorized, and any
/// other error is `unreachable`.
class TlsSession {
 public:
  explicit TlsSession(ssl_st* session);

  /// Passes in bytes received from the network.
  void feed(ByteView received);
  /// Takes the bytes to send. Any call but read() may produce some, even a call that fails.
  Bytes take_output();

  /// Advances the handshake. False until enough input has been fed to finish it.
  Result<bool> shake_hands();
  /// Returns the bytes decrypted: zero at the end of the stream, none if more input is needed.
  Result<std::optional<std::size_t>> read(std::span<char> into);
  Status write(ByteView plain);
  void send_close_notify();

  std::size_t unread_bytes() const;
  /// The subject of the other side's verified certificate, as Kafka writes it (RFC 2253).
  std::optional<std::string> peer_subject() const;
  /// The other side's verified chain, from its own certificate to the trusted one.
  std::vector<CertificateValidity> peer_chain() const;

 private:
  Error failure() const;

  std::shared_ptr<ssl_st> session_;
};

/// Keys and trusted certificates, read once. Copies share them, and any thread may use one.
class TlsContext {
 public:
  /// Errors are invalid_config.
  static Result<TlsContext> load(const TlsConfig& config);

  TlsSession connect_to(const std::string& host) const;
  TlsSession accept(ClientCertificates certificates) const;

  /// Empty if it has no certificate.
  std::string own_subject() const;
  /// Why those who connect to `host` will refuse this side's certificate, as far as it can tell.
  std::optional<std::string> own_defect(const std::string& host) const;

 private:
  std::shared_ptr<ssl_ctx_st> context_;
  bool checks_host_name_ = true;
};

}  // namespace regent
