#pragma once

#include "cluster/wire/schema.h"

namespace regent::wire {

/// The size limit on frames before a login completes. Real ones take a few hundred bytes.
inline constexpr std::size_t login_frame_limit = 16 * kibibyte;

/// With version 0 the login's messages follow as bare frames. librdkafka needs it advertised.
inline constexpr Api sasl_handshake_api{.key = ApiKey::sasl_handshake,
                                        .name = "SaslHandshake",
                                        .min_version = 0,
                                        .max_version = 1,
                                        .first_flexible = 2};

inline constexpr Api sasl_authenticate_api{.key = ApiKey::sasl_authenticate,
                                           .name = "SaslAuthenticate",
                                           .min_version = 0,
                                           .max_version = 2,
                                           .first_flexible = 2};

struct SaslHandshakeResponse {
  static constexpr Api api = sasl_handshake_api;
  KafkaError error = KafkaError::none;
  std::vector<std::string> mechanisms;
  static void fields(auto& self, auto& io) { io(self.error, self.mechanisms); }
};

struct SaslHandshakeRequest {
  static constexpr Api api = sasl_handshake_api;
  using Response = SaslHandshakeResponse;
  std::string mechanism;
  static void fields(auto& self, auto& io) { io(self.mechanism); }
};

struct SaslAuthenticateResponse {
  static constexpr Api api = sasl_authenticate_api;
  KafkaError error = KafkaError::none;
  std::optional<std::string> error_message;
  ByteView message;
  std::int64_t session_lifetime_ms = 0;  ///< Zero: it never has to log in again.
  static void fields(auto& self, auto& io) {
    io(self.error, self.error_message, self.message);
    io.since(1, self.session_lifetime_ms);
  }
};

struct SaslAuthenticateRequest {
  static constexpr Api api = sasl_authenticate_api;
  using Response = SaslAuthenticateResponse;
  ByteView message;
  static void fields(auto& self, auto& io) { io(self.message); }
};

}  // namespace regent::wire
