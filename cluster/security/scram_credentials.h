#pragma once

// From a password to what travels, and from that to what a broker stores.

#include "cluster/base/bytes.h"
#include "cluster/model/scram_user.h"

namespace regent {

/// Uses a new random salt. Fails as invalid_input, also for an empty password.
Result<SaltedCredential> salt_password(const CredentialInfo& credential, ByteView password);

/// Fails as invalid_input unless the salt and the salted password are base64 of a right length.
Result<StoredCredential> stored_credential(const SaltedCredential& credential);

/// Takes as long as salting the password does.
bool is_password_of(const StoredCredential& credential, ByteView password);

}  // namespace regent
