#include "cluster/security/sasl_server.h"

#include "cluster/base/text.h"

namespace regent {

Result<Bytes> SaslServer::answer(ByteView message) {
  const std::optional<Bytes> reply = mechanism_ == Mechanism::plain ? answer_plain(message)
                                     : nonce_.empty()               ? answer_first(message)
                                                                    : answer_proof(message);
  if (reply) return *reply;
  return fail(ErrorCode::not_authorized, "Authentication failed: wrong username or password for {}",
              sasl_name(mechanism_));
}

std::optional<Bytes> SaslServer::answer_plain(ByteView message) {
  const std::vector<std::string_view> parts = split(message, '\0');
  if (parts.size() != 3) return std::nullopt;
  user_ = parts[1];
  // Nobody may act as someone else.
  done_ = accounts_.has_password(user_, parts[2]) && (parts[0].empty() || parts[0] == user_);
  return done_ ? std::optional(Bytes()) : std::nullopt;
}

std::optional<Bytes> SaslServer::answer_first(ByteView message) {
  const std::size_t header_end = message.find(',', 2);
  // Refuse "p", which asks for channel binding.
  if (header_end == ByteView::npos || !(message.starts_with("n,") || message.starts_with("y,"))) {
    return std::nullopt;
  }
  header_ = message.substr(0, header_end + 1);
  const ByteView bare = message.substr(header_.size());
  const auto name = scram::attribute(bare, 'n');
  const auto nonce = scram::attribute(bare, 'r');
  if (!bare.starts_with("n=") || !nonce || scram::attribute(header_, 'a').value_or(*name) != name) {
    return std::nullopt;
  }
  user_ = scram::unescape_name(*name);
  verifier_ = accounts_.verifier_for(mechanism_, user_, stored_);
  nonce_ = std::string(*nonce) + scram::make_nonce();
  Bytes reply =
      fmt::format("r={},s={},i={}", nonce_, to_base64(verifier_.salt), verifier_.iterations);
  conversation_ = fmt::format("{},{},", bare, reply);
  return reply;
}

std::optional<Bytes> SaslServer::answer_proof(ByteView message) {
  const std::size_t proof_at = message.rfind(",p=");
  if (proof_at == ByteView::npos) return std::nullopt;
  const std::optional<Bytes> proof = from_base64(message.substr(proof_at + 3));
  // Before version 2.6.1, librdkafka puts its own nonce in front a second time.
  if (!proof || scram::attribute(message, 'c') != to_base64(header_) ||
      !scram::attribute(message, 'r').value_or("").ends_with(nonce_)) {
    return std::nullopt;
  }
  conversation_ += message.substr(0, proof_at);
  const Digest digest = scram::digest_for(mechanism_);
  const Bytes client_key = scram::mask(digest, verifier_.stored_key, conversation_, *proof);
  done_ = same_secret(digest_of(digest, client_key), verifier_.stored_key);
  if (!done_) return std::nullopt;
  return "v=" + to_base64(hmac(digest, verifier_.server_key, conversation_));
}

}  // namespace regent
