#include "cluster/security/crypto.h"

#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>

#include "cluster/base/check.h"

namespace regent {
namespace {

const EVP_MD* algorithm_of(Digest digest) {
  if (digest == Digest::sha_1) return EVP_sha1();
  return digest == Digest::sha_256 ? EVP_sha256() : EVP_sha512();
}

Bytes room_for(Digest digest) {
  Bytes room(EVP_MD_get_size(algorithm_of(digest)), '\0');
  return room;
}

const unsigned char* octets(ByteView bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}
unsigned char* octets(Bytes* bytes) { return reinterpret_cast<unsigned char*>(bytes->data()); }
int length_of(ByteView bytes) { return static_cast<int>(bytes.size()); }

}  // namespace

Bytes digest_of(Digest digest, ByteView bytes) {
  Bytes out = room_for(digest);
  const int made =
      EVP_Digest(bytes.data(), bytes.size(), octets(&out), nullptr, algorithm_of(digest), nullptr);
  REGENT_CHECK(made == 1);
  return out;
}

Bytes hmac(Digest digest, ByteView key, ByteView bytes) {
  Bytes out = room_for(digest);
  const unsigned char* made = HMAC(algorithm_of(digest), key.data(), length_of(key), octets(bytes),
                                   bytes.size(), octets(&out), nullptr);
  REGENT_CHECK(made != nullptr);
  return out;
}

Bytes stretch_password(Digest digest, ByteView password, ByteView salt, int iterations) {
  Bytes out = room_for(digest);
  const int made =
      PKCS5_PBKDF2_HMAC(password.data(), length_of(password), octets(salt), length_of(salt),
                        iterations, algorithm_of(digest), length_of(out), octets(&out));
  REGENT_CHECK(made == 1);
  return out;
}

Bytes secure_random(std::size_t count) {
  Bytes out(count, '\0');
  const int made = RAND_bytes(octets(&out), length_of(out));
  REGENT_CHECK(made == 1);
  return out;
}

bool same_secret(ByteView one, ByteView other) {
  return one.size() == other.size() && CRYPTO_memcmp(one.data(), other.data(), one.size()) == 0;
}

std::string to_base64(ByteView bytes) {
  std::string text(4 * (bytes.size() / 3 + 1) + 1, '\0');
  text.resize(EVP_EncodeBlock(octets(&text), octets(bytes), length_of(bytes)));
  return text;
}

std::optional<Bytes> from_base64(std::string_view text) {
  Bytes bytes(text.size(), '\0');
  const int size = EVP_DecodeBlock(octets(&bytes), octets(text), length_of(text));
  // EVP_DecodeBlock decodes the padding as zero bytes, which must be dropped.
  const int padding = text.ends_with("==") ? 2 : text.ends_with('=');
  if (size < padding) return std::nullopt;
  bytes.resize(size - padding);
  return bytes;
}

}  // namespace regent
