// The part of Socket that carries a TlsSession's bytes.

#include <array>

#include "cluster/security/tls.h"
#include "cluster/sys/socket.h"

namespace regent {

Result<bool> Socket::feed_tls(const Deadline& patience) const {
  std::array<char, 32 * kibibyte> received;
  REGENT_ASSIGN(count, receive(received.data(), received.size(), patience));
  if (count > 0) tls_->feed({received.data(), count});
  return count > 0;
}

Status Socket::secure(TlsSession session, const Deadline& patience) {
  tls_ = std::make_shared<TlsSession>(std::move(session));
  while (true) {
    const Result<bool> shaken = tls_->shake_hands();
    const Status sent = send(tls_->take_output(), patience);
    REGENT_TRY(shaken);
    REGENT_TRY(sent);
    if (*shaken) return {};
    REGENT_ASSIGN(more, feed_tls(patience));
    if (!more) {
      return Error{ErrorCode::unreachable,
                   "it hung up on the TLS handshake, so it may not use TLS"};
    }
  }
}

std::optional<std::string> Socket::certified_name() const {
  return tls_ ? tls_->peer_subject() : std::nullopt;
}

Result<std::size_t> Socket::read_some(char* into, std::size_t most,
                                      const Deadline& patience) const {
  if (!tls_) return receive(into, most, patience);
  while (true) {
    REGENT_ASSIGN(count, tls_->read({into, most}));
    if (count) return *count;
    REGENT_ASSIGN(more, feed_tls(patience));
    if (!more) return std::size_t{0};
  }
}

Status Socket::write_all(ByteView bytes, const Deadline& patience) const {
  constexpr std::size_t piece_bytes = 64 * kibibyte;
  if (!tls_) return send(bytes, patience);
  for (std::size_t at = 0; at < bytes.size(); at += piece_bytes) {
    REGENT_TRY(tls_->write(bytes.substr(at, piece_bytes)));
    REGENT_TRY(send(tls_->take_output(), patience));
  }
  return {};
}

void Socket::finish(const Deadline& patience) const {
  if (tls_) {
    tls_->say_goodbye();
    std::ignore = send(tls_->take_output(), patience);
  }
  drain(patience);
}

}  // namespace regent
