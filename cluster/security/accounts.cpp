#include "cluster/security/accounts.h"

#include <algorithm>

namespace regent {

Accounts::Accounts(const BrokerSecurity& security, const std::string& own_subject)
    : has_users_(security.has_users() || security.has_anonymous_role),
      mechanisms_(security.mechanisms) {
  constexpr std::size_t secret_bytes = 32;
  if (!has_users_) return;
  secret_ = secure_random(secret_bytes);
  for (const std::string& user : security.readers) roles_[user] = Role::reader;
  for (const std::string& user : security.admins) roles_[user] = Role::admin;
  for (const std::string& user : security.brokers) roles_[user] = Role::broker;
  roles_[security.own.login ? security.own.login->user : own_subject] = Role::broker;

  for (const auto& [user, password] : security.passwords) {
    password_hashes_[user] = hmac(Digest::sha_256, secret_, password);
    for (const Mechanism mechanism : mechanisms_) {
      if (mechanism == Mechanism::plain) continue;
      const Bytes salt = salt_for(user);
      const scram::Keys keys =
          scram::derive_keys(scram::digest_for(mechanism), password, salt, scram::iterations);
      verifiers_[{mechanism, user}] = {salt, keys.stored, keys.server};
    }
  }
}

Role Accounts::role_of(const std::optional<std::string>& user) const {
  if (!has_users_) return Role::broker;
  // A certificate may have an empty subject, and so may a broker's own.
  const auto found =
      user && user->empty() ? roles_.end() : roles_.find(user.value_or(anonymous_name));
  return found == roles_.end() ? Role::application : found->second;
}

bool Accounts::has_password(const std::string& user, ByteView password) const {
  const Bytes given = hmac(Digest::sha_256, secret_, password);
  const auto found = password_hashes_.find(user);
  return found != password_hashes_.end() && same_secret(found->second, given);
}

Accounts::Verifier Accounts::verifier_for(Mechanism mechanism, const std::string& user,
                                          const StoredCredentials& stored) const {
  const bool is_512 = mechanism == Mechanism::scram_sha_512;
  const auto record =
      stored.find({user, is_512 ? ScramMechanism::scram_sha_512 : ScramMechanism::scram_sha_256});
  if (record != stored.end() && accepts(record->second)) {
    const StoredCredential& credential = record->second.credential;
    const auto bytes = [](const std::string& text) { return from_base64(text).value_or(""); };
    return {bytes(credential.salt), bytes(credential.stored_key), bytes(credential.server_key),
            credential.iterations};
  }
  const Verifier made_up{salt_for(user), secret_, secret_};
  const auto found = verifiers_.find({mechanism, user});
  return found == verifiers_.end() ? made_up : found->second;
}

bool Accounts::accepts(const CredentialRecord& record) const {
  const StoredCredential& credential = record.credential;
  const auto is_its_mechanism = [&](Mechanism offered) {
    return sasl_name(offered) == scram_name(credential.mechanism);
  };
  if (knows(credential.user) || std::ranges::none_of(mechanisms_, is_its_mechanism)) return false;
  const Role role = role_of(credential.user);
  return role != Role::broker && (role != Role::admin || record.set_by_super_user);
}

Bytes Accounts::salt_for(const std::string& user) const {
  return hmac(Digest::sha_512, secret_, user).substr(0, secret_.size());
}

}  // namespace regent
