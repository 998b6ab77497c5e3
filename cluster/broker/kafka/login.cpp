#include "cluster/broker/kafka/login.h"

#include <algorithm>

#include "cluster/broker/kafka/dispatch.h"
#include "cluster/broker/kafka/handlers.h"

namespace regent {
namespace {

/// Two tries at ApiVersions, the handshake and SCRAM's two messages, with some to spare.
constexpr int most_login_frames = 10;
constexpr std::size_t longest_logged_name = 100;
constexpr std::string_view lacks_users =
    "its user may be in the metadata, of which this broker has no current copy";

}  // namespace

std::optional<std::string> KafkaLogin::user() const {
  return server_ && server_->is_done() ? std::optional(server_->user()) : std::nullopt;
}

KafkaLogin::Step KafkaLogin::take(ByteView frame) {
  if (sends_bare_messages_) {
    Result<Bytes> reply = server_->answer(frame);
    if (cannot_judge()) return {.refusal = std::string(lacks_users)};
    return reply ? Step{*std::move(reply)} : Step{.refusal = failure()};
  }
  const Result<wire::RequestHeader> header = wire::decode_request_header(frame);
  if (header && ++frames_ <= most_login_frames) {
    if (header->key == wire::ApiKey::api_versions) return {list_served_apis(context_, *header)};
    if (header->key == wire::ApiKey::sasl_handshake && !server_) {
      return choose_mechanism(frame, header->version, header->correlation_id);
    }
    if (header->key == wire::ApiKey::sasl_authenticate && server_) {
      return authenticate(frame, header->version, header->correlation_id);
    }
  }
  return {.refusal = "it has not logged in; check its security.protocol"};
}

KafkaLogin::Step KafkaLogin::choose_mechanism(ByteView frame, wire::Version version,
                                              std::int32_t correlation_id) {
  const auto request = wire::decode_request<wire::SaslHandshakeRequest>(frame);
  if (!request) return {.refusal = request.error().message};
  wire::SaslHandshakeResponse response;
  for (const Mechanism offered : accounts_.mechanisms()) {
    response.mechanisms.emplace_back(sasl_name(offered));
    if (sasl_name(offered) == request->mechanism)
      server_.emplace(accounts_, context_.metadata.credentials, offered);
  }
  Step step;
  if (!server_) {
    response.error = wire::KafkaError::unsupported_sasl_mechanism;
    step.refusal = fmt::format("it asks for {}, which is not in sasl.enabled.mechanisms",
                               request->mechanism.substr(0, longest_logged_name));
  }
  sends_bare_messages_ = server_ && version == 0;
  step.reply = wire::encode_response(response, version, correlation_id);
  return step;
}

KafkaLogin::Step KafkaLogin::authenticate(ByteView frame, wire::Version version,
                                          std::int32_t correlation_id) {
  const auto request = wire::decode_request<wire::SaslAuthenticateRequest>(frame);
  if (!request) return {.refusal = request.error().message};
  const Result<Bytes> reply = server_->answer(request->message);
  if (cannot_judge()) return {.refusal = std::string(lacks_users)};
  if (reply) {
    return {wire::encode_response(wire::SaslAuthenticateResponse{.message = *reply}, version,
                                  correlation_id)};
  }
  const wire::SaslAuthenticateResponse refused{wire::KafkaError::sasl_authentication_failed,
                                               reply.error().message};
  return {wire::encode_response(refused, version, correlation_id), failure()};
}

bool KafkaLogin::cannot_judge() const {
  return !context_.has_current_metadata && server_->mechanism() != Mechanism::plain &&
         !accounts_.knows(server_->user());
}

std::string KafkaLogin::failure() const {
  const std::string& name = server_->user();
  const auto stored = context_.metadata.credentials.lower_bound({name, ScramMechanism{}});
  const bool is_stored =
      stored != context_.metadata.credentials.end() && stored->first.user == name;
  // What was typed as an unknown name may well be a password.
  if (!is_stored && !accounts_.knows(name)) return "its login names no known user";
  if (!accounts_.knows(name) && accounts_.role_of(name) == Role::admin &&
      !stored->second.set_by_super_user) {
    return fmt::format("{} is in super.users, so a super user must set its password", name);
  }
  return fmt::format("wrong password for {}", name);
}

void handle(KafkaServices& /*services*/, Exchange& exchange, const wire::SaslHandshakeRequest&) {
  exchange.respond(wire::SaslHandshakeResponse{wire::KafkaError::illegal_sasl_state});
}

void handle(KafkaServices& /*services*/, Exchange& exchange, const wire::SaslAuthenticateRequest&) {
  exchange.respond(wire::SaslAuthenticateResponse{
      wire::KafkaError::illegal_sasl_state, "This listener has no SASL, or the login is over."});
}

}  // namespace regent
