#include "cluster/security/scram.h"

#include "cluster/base/text.h"

namespace regent::scram {

Keys keys_of_salted(Digest digest, ByteView salted_password) {
  const Bytes client = hmac(digest, salted_password, "Client Key");
  return {client, digest_of(digest, client), hmac(digest, salted_password, "Server Key")};
}

Keys derive_keys(Digest digest, ByteView password, ByteView salt, int rounds) {
  return keys_of_salted(digest, stretch_password(digest, password, salt, rounds));
}

Bytes mask(Digest digest, ByteView stored_key, ByteView conversation, Bytes key_or_proof) {
  const Bytes signature = hmac(digest, stored_key, conversation);
  key_or_proof.resize(signature.size());
  for (std::size_t at = 0; at < signature.size(); ++at) {
    key_or_proof[at] = static_cast<char>(key_or_proof[at] ^ signature[at]);
  }
  return key_or_proof;
}

std::string make_nonce() {
  constexpr std::size_t nonce_bytes = 24;
  return to_base64(secure_random(nonce_bytes));
}

std::optional<std::string_view> attribute(std::string_view message, char name) {
  for (const std::string_view part : split(message, ',')) {
    if (part.size() >= 2 && part[0] == name && part[1] == '=') return part.substr(2);
  }
  return std::nullopt;
}

std::string escape_name(std::string_view user) {
  std::string name;
  for (const char letter : user) {
    name += letter == ',' ? "=2C" : letter == '=' ? "=3D" : std::string(1, letter);
  }
  return name;
}

std::string unescape_name(std::string_view name) {
  std::string user;
  while (!name.empty()) {
    const bool escaped = name.starts_with("=2C") || name.starts_with("=3D");
    user += name.starts_with("=2C") ? ',' : name.front();
    name.remove_prefix(escaped ? 3 : 1);
  }
  return user;
}

}  // namespace regent::scram
