#pragma once

// What the two sides of SCRAM (RFC 5802) share. As in Kafka, names and passwords are taken as
// UTF-8 without normalising.

#include "cluster/config/files/security.h"
#include "cluster/security/crypto.h"

namespace regent::scram {

/// The least that Kafka and the RFC allow. Each login costs the client this many hashes.
inline constexpr int iterations = 4096;

inline Digest digest_for(Mechanism mechanism) {
  return mechanism == Mechanism::scram_sha_512 ? Digest::sha_512 : Digest::sha_256;
}

struct Keys {
  Bytes client;
  Bytes stored;
  Bytes server;
};

Keys keys_of_salted(Digest digest, ByteView salted_password);
Keys derive_keys(Digest digest, ByteView password, ByteView salt, int rounds);
/// Turns a client key into the proof, and the proof back into the key.
Bytes mask(Digest digest, ByteView stored_key, ByteView conversation, Bytes key_or_proof);
std::string make_nonce();

/// The value of the first "x=..." in a message.
std::optional<std::string_view> attribute(std::string_view message, char name);
std::string escape_name(std::string_view user);
std::string unescape_name(std::string_view name);

}  // namespace regent::scram
