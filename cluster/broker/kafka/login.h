#pragma once

#include "cluster/security/sasl_server.h"

namespace regent {

struct BrokerContext;

/// A client's frames on a SASL listener, up to the end of its login.
class KafkaLogin {
 public:
  struct Step {
    std::optional<Bytes> reply;
    std::optional<std::string> refusal;  ///< For the log. The connection closes after the reply.
  };

  KafkaLogin(const BrokerContext& context, const Accounts& accounts)
      : context_(context), accounts_(accounts) {}

  Step take(ByteView frame);
  /// The user's name, once authentication has succeeded.
  std::optional<std::string> user() const;

 private:
  Step choose_mechanism(ByteView frame, std::int16_t version, std::int32_t correlation_id);
  Step authenticate(ByteView frame, std::int16_t version, std::int32_t correlation_id);
  /// Then the connection is closed without a verdict, and clients try again. They give up for good
  /// when told that a password is wrong.
  bool cannot_judge() const;
  std::string failure() const;

  const BrokerContext& context_;
  const Accounts& accounts_;
  std::optional<SaslServer> server_;
  bool sends_bare_messages_ = false;
  int frames_ = 0;
};

}  // namespace regent
