#pragma once

// Users who log in with SCRAM. A password is salted by whoever sets it, and never travels or is
// stored; cluster/security/scram_credentials.h does the hashing. Binary values are in base64.

#include <cstdint>
#include <string>

#include "cluster/base/result.h"

namespace regent {

/// In the order of Kafka's codes.
REGENT_ENUM(ScramMechanism, scram_sha_256, scram_sha_512)

/// Kafka's bounds. The least is also its default.
inline constexpr std::int32_t least_scram_iterations = 4096;
inline constexpr std::int32_t most_scram_iterations = 16'384;

/// A user has at most one credential for each mechanism.
struct CredentialId {
  std::string user;  ///< Without "User:".
  ScramMechanism mechanism = ScramMechanism::scram_sha_512;
  auto operator<=>(const CredentialId&) const = default;
  REGENT_FIELDS(user, mechanism)
};

/// All that a cluster tells of a credential.
struct CredentialInfo {
  std::string user;
  ScramMechanism mechanism = ScramMechanism::scram_sha_512;
  std::int32_t iterations = least_scram_iterations;
  CredentialId id() const { return {user, mechanism}; }
  auto operator<=>(const CredentialInfo&) const = default;
  REGENT_FIELDS(user, mechanism, iterations)
};

/// A new password on its way to a cluster. It is enough to log in with, so it belongs in no reply,
/// log, history or store.
struct SaltedCredential {
  std::string user;
  ScramMechanism mechanism = ScramMechanism::scram_sha_512;
  std::int32_t iterations = least_scram_iterations;
  std::string salt;
  std::string salted_password;
  CredentialId id() const { return {user, mechanism}; }
  REGENT_FIELDS(user, mechanism, iterations, salt, salted_password)
};

/// What a broker stores to check logins. Passwords can be guessed against it, so it belongs in no
/// snapshot, log or history.
struct StoredCredential {
  std::string user;
  ScramMechanism mechanism = ScramMechanism::scram_sha_512;
  std::int32_t iterations = least_scram_iterations;
  std::string salt;
  std::string stored_key;
  std::string server_key;
  CredentialId id() const { return {user, mechanism}; }
  CredentialInfo info() const { return {user, mechanism, iterations}; }
  bool operator==(const StoredCredential&) const = default;
  REGENT_FIELDS(user, mechanism, iterations, salt, stored_key, server_key)
};

/// As in "SCRAM-SHA-512".
std::string_view scram_name(ScramMechanism mechanism);
/// Takes "SCRAM-SHA-512", "scram-sha-512" and "scram_sha_512" alike.
std::optional<ScramMechanism> scram_mechanism_named(std::string_view name);

/// Refuses, as invalid_input, an empty or overlong name and iterations outside Kafka's bounds.
Status check_credential(const CredentialInfo& credential);

}  // namespace regent
