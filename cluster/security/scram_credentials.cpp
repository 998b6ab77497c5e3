#include "cluster/security/scram_credentials.h"

#include "cluster/base/text.h"
#include "cluster/security/scram.h"

namespace regent {
namespace {

Digest digest_of_scram(ScramMechanism mechanism) {
  return mechanism == ScramMechanism::scram_sha_512 ? Digest::sha_512 : Digest::sha_256;
}

}  // namespace

Result<SaltedCredential> salt_password(const CredentialInfo& credential, ByteView password) {
  constexpr std::size_t salt_bytes = 24;
  REGENT_TRY(check_credential(credential));
  if (password.empty()) {
    return fail(ErrorCode::invalid_input, "the password of {} is empty",
                printable(credential.user));
  }
  const Bytes salt = secure_random(salt_bytes);
  const Bytes salted = stretch_password(digest_of_scram(credential.mechanism), password, salt,
                                        credential.iterations);
  return SaltedCredential{credential.user, credential.mechanism, credential.iterations,
                          to_base64(salt), to_base64(salted)};
}

Result<StoredCredential> stored_credential(const SaltedCredential& credential) {
  constexpr std::size_t most_salt_bytes = 1024;
  const Digest digest = digest_of_scram(credential.mechanism);
  const std::size_t digest_bytes = digest_of(digest, "").size();
  const Bytes salt = from_base64(credential.salt).value_or("");
  const Bytes salted = from_base64(credential.salted_password).value_or("");
  if (salt.empty() || salt.size() > most_salt_bytes || salted.size() != digest_bytes) {
    return fail(ErrorCode::invalid_input,
                "the credential of {} needs a salt of 1 to {} bytes and a salted password of {}, "
                "both in base64",
                printable(credential.user), most_salt_bytes, digest_bytes);
  }
  const scram::Keys keys = scram::keys_of_salted(digest, salted);
  return StoredCredential{credential.user, credential.mechanism,   credential.iterations,
                          to_base64(salt), to_base64(keys.stored), to_base64(keys.server)};
}

bool is_password_of(const StoredCredential& credential, ByteView password) {
  const scram::Keys keys =
      scram::derive_keys(digest_of_scram(credential.mechanism), password,
                         from_base64(credential.salt).value_or(""), credential.iterations);
  return same_secret(to_base64(keys.stored), credential.stored_key);
}

}  // namespace regent
