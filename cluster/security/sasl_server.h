#pragma once

#include "cluster/base/result.h"
#include "cluster/security/accounts.h"

namespace regent {

/// The broker's side of one login.
class SaslServer {
 public:
  SaslServer(const Accounts& accounts, const StoredCredentials& stored, Mechanism mechanism)
      : accounts_(accounts), stored_(stored), mechanism_(mechanism) {}

  /// An error is not_authorized, is fit to send, and ends the conversation.
  Result<Bytes> answer(ByteView message);
  Mechanism mechanism() const { return mechanism_; }
  bool is_done() const { return done_; }
  /// Who the client says that it is; proven once is_done().
  const std::string& user() const { return user_; }

 private:
  std::optional<Bytes> answer_plain(ByteView message);
  std::optional<Bytes> answer_first(ByteView message);
  std::optional<Bytes> answer_proof(ByteView message);

  const Accounts& accounts_;
  const StoredCredentials& stored_;
  Mechanism mechanism_;
  std::string user_;
  bool done_ = false;

  std::string header_;
  std::string nonce_;
  std::string conversation_;
  Accounts::Verifier verifier_;
};

}  // namespace regent
