#pragma once

// The few primitives that logins and key stores need, from OpenSSL.

#include <optional>

#include "cluster/base/bytes.h"

namespace regent {

/// SHA-1 is only for reading JKS stores.
enum class Digest { sha_256, sha_512, sha_1 };

Bytes digest_of(Digest digest, ByteView bytes);
Bytes hmac(Digest digest, ByteView key, ByteView bytes);
/// PBKDF2, with an output as long as the digest.
Bytes stretch_password(Digest digest, ByteView password, ByteView salt, int iterations);
Bytes secure_random(std::size_t count);
/// Compares in constant time.
bool same_secret(ByteView one, ByteView other);

std::string to_base64(ByteView bytes);
std::optional<Bytes> from_base64(std::string_view text);

}  // namespace regent
