#pragma once

#include "cluster/base/fields.h"
#include "cluster/model/metadata.h"
#include "cluster/security/scram.h"

namespace regent {

/// An application produces and consumes. A reader sees the cluster's state and changes nothing.
REGENT_ENUM(Role, application, reader, admin, broker)

inline bool is_super_user(Role role) { return role == Role::admin || role == Role::broker; }

using StoredCredentials = std::map<CredentialId, CredentialRecord>;

/// Who may connect to a broker by its files, and as what. It never changes, so any thread may use
/// it.
class Accounts {
 public:
  struct Verifier {
    Bytes salt;
    Bytes stored_key;
    Bytes server_key;
    int iterations = scram::iterations;
  };

  /// With no users at all: everyone may do anything.
  Accounts() = default;
  /// `own_subject` is that of the broker's certificate. This stretches every password.
  Accounts(const BrokerSecurity& security, const std::string& own_subject);

  bool has_users() const { return has_users_; }
  const std::vector<Mechanism>& mechanisms() const { return mechanisms_; }
  /// `user` is none for a client that was allowed to connect without a certificate.
  Role role_of(const std::optional<std::string>& user) const;

  bool knows(const std::string& user) const { return password_hashes_.contains(user); }
  bool has_password(const std::string& user, ByteView password) const;
  /// Makes up a verifier for an unknown user, so that the reply does not reveal who exists.
  Verifier verifier_for(Mechanism mechanism, const std::string& user,
                        const StoredCredentials& stored) const;
  /// Whether a credential from the metadata logs its user in. It does not for a name that the JAAS
  /// configuration has, nor for a broker, nor for a super user unless a super user set it.
  bool accepts(const CredentialRecord& record) const;

 private:
  Bytes salt_for(const std::string& user) const;

  bool has_users_ = false;
  std::vector<Mechanism> mechanisms_;
  std::map<std::string, Role> roles_;
  Bytes secret_;
  std::map<std::string, Bytes> password_hashes_;
  std::map<std::pair<Mechanism, std::string>, Verifier> verifiers_;
};

}  // namespace regent
