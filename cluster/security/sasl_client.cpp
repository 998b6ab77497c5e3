#include "cluster/security/sasl_client.h"

#include "cluster/base/text.h"
#include "cluster/config/files/security_keys.h"
#include "cluster/security/scram.h"
#include "cluster/wire/codec.h"
#include "cluster/wire/sasl.h"

namespace regent {
namespace {

// Kafka has served both since 2.2, and every Regent broker does. Version 1 of SaslAuthenticate
// tells the session's lifetime.
constexpr wire::Version handshake_version = 1;
constexpr wire::Version authenticate_version = 1;
/// Kafka allows 16,384. Without a bound, a server could have us hash for hours.
constexpr std::int64_t most_iterations = 65'536;

Error login_error(std::string_view why) {
  return fail(ErrorCode::not_authorized, "the login failed: {}", printable(why));
}

Bytes authenticate_request(ByteView message) {
  return wire::encode_request(wire::SaslAuthenticateRequest{message}, authenticate_version, 0,
                              "regent");
}

}  // namespace

std::string SaslClient::mechanism_name() const {
  return token_ ? token_->mechanism : std::string(sasl_name(login_.mechanism));
}

Error SaslClient::refusal(std::string_view reason) const {
  std::string shown = printable(reason);
  if (!token_) {
    return fail(ErrorCode::not_authorized, "the login as {} was refused: {}",
                printable(login_.user), shown);
  }
  for (const std::string& secret : token_->secrets) shown = conceal(std::move(shown), secret);
  return fail(ErrorCode::not_authorized, "the login with {} was refused: {}", token_->description,
              shown);
}

Bytes SaslClient::first_request() const {
  return wire::encode_request(wire::SaslHandshakeRequest{mechanism_name()}, handshake_version, 0,
                              "regent");
}

Result<std::optional<Bytes>> SaslClient::take_response(ByteView frame) {
  if (stage_ == Stage::handshake) {
    REGENT_ASSIGN(message, begin(frame));
    return {authenticate_request(message)};
  }
  const auto response =
      wire::decode_response<wire::SaslAuthenticateResponse>(frame, authenticate_version);
  if (!response) return login_error(response.error().message);
  if (token_refusal_) return refusal(*token_refusal_);
  if (response->error != wire::KafkaError::none) {
    return refusal(response->error_message.value_or("no reason was given"));
  }
  // OAUTHBEARER refuses with a challenge, which the client must acknowledge (RFC 7628, 3.2.3).
  if (mechanism_name() == "OAUTHBEARER" && !response->message.empty()) {
    token_refusal_ = std::string(response->message);
    return {authenticate_request("\x01")};
  }
  if (stage_ == Stage::challenge) {
    REGENT_ASSIGN(message, prove(response->message));
    return {authenticate_request(message)};
  }
  if (response->session_lifetime_ms > 0) {
    session_lifetime_ = Duration(response->session_lifetime_ms);
  }
  const bool server_is_genuine =
      token_ || login_.mechanism == Mechanism::plain ||
      same_secret(scram::attribute(response->message, 'v').value_or(""), expected_verdict_);
  if (server_is_genuine) return {std::nullopt};
  return login_error("the server could not prove that it knows the password");
}

Result<Bytes> SaslClient::begin(ByteView frame) {
  const auto response =
      wire::decode_response<wire::SaslHandshakeResponse>(frame, handshake_version);
  if (!response) return login_error(response.error().message);
  if (response->error == wire::KafkaError::unsupported_sasl_mechanism) {
    return login_error(fmt::format("sasl.mechanism is {}, but the server offers {}",
                                   mechanism_name(), join_some(response->mechanisms)));
  }
  if (response->error != wire::KafkaError::none) {
    return login_error("this listener does not use SASL; check security.protocol");
  }
  stage_ = Stage::verdict;
  if (token_) return token_->message;
  if (login_.mechanism == Mechanism::plain) return '\0' + login_.user + '\0' + login_.password;
  stage_ = Stage::challenge;
  nonce_ = scram::make_nonce();
  conversation_ = fmt::format("n={},r={}", scram::escape_name(login_.user), nonce_);
  if (is_delegation_token_) conversation_ += ",tokenauth=true";
  return "n,," + conversation_;
}

Result<Bytes> SaslClient::prove(ByteView challenge) {
  const std::string_view nonce = scram::attribute(challenge, 'r').value_or("");
  const std::optional<Bytes> salt = from_base64(scram::attribute(challenge, 's').value_or(""));
  const std::int64_t rounds =
      parse_integer(scram::attribute(challenge, 'i').value_or("")).value_or(0);
  if (!nonce.starts_with(nonce_) || !salt || rounds < scram::iterations ||
      rounds > most_iterations) {
    return login_error("the server's SCRAM challenge is malformed, too weak or too costly");
  }
  const Digest digest = scram::digest_for(login_.mechanism);
  const scram::Keys keys =
      scram::derive_keys(digest, login_.password, *salt, static_cast<int>(rounds));
  const std::string unproven = fmt::format("c={},r={}", to_base64("n,,"), nonce);
  conversation_ += fmt::format(",{},{}", challenge, unproven);
  expected_verdict_ = to_base64(hmac(digest, keys.server, conversation_));
  stage_ = Stage::verdict;
  return unproven + ",p=" + to_base64(scram::mask(digest, keys.stored, conversation_, keys.client));
}

}  // namespace regent
