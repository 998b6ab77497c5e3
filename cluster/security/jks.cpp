#include "cluster/security/jks.h"

#include <openssl/x509.h>
#include <utf8.h>

#include <memory>

#include "cluster/security/crypto.h"

// A store is big-endian throughout:
//   magic, version (1 or 2), number of entries            4 bytes each
//   each entry: tag (4 bytes), alias (text), time (8 bytes), and then
//     tag 1: protected key (block), number of certificates (4 bytes), the certificates
//     tag 2: one certificate
//   SHA-1 of the password, a fixed phrase and all the above
// A text has a length of 2 bytes, and a block one of 4. A certificate is a block, which in version
// 2 follows a text with its type.

namespace regent {
namespace {

constexpr std::size_t sha_1_bytes = 20;
constexpr std::uint32_t jks_key_tag = 1;
constexpr std::uint32_t jks_certificate_tag = 2;

/// After reading past the end it gives only zeros and empty views.
class JksReader {
 public:
  explicit JksReader(ByteView bytes) : rest_(bytes) {}

  bool is_cut_short() const { return is_cut_short_; }
  std::size_t left() const { return rest_.size(); }

  ByteView take(std::size_t count) {
    is_cut_short_ = is_cut_short_ || count > rest_.size();
    if (is_cut_short_) return {};
    const ByteView taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }
  template <class T = std::uint32_t>
  T number() {
    const ByteView bytes = take(sizeof(T));
    return bytes.empty() ? T{0} : load_big_endian<T>(bytes.data());
  }
  ByteView text() { return take(number<std::uint16_t>()); }
  ByteView block() { return take(number()); }

 private:
  ByteView rest_;
  bool is_cut_short_ = false;
};

Bytes as_java_chars(std::string_view password) {
  Bytes bytes;
  for (const char16_t unit : utf8::utf8to16(utf8::replace_invalid(password))) {
    append_big_endian(bytes, static_cast<std::uint16_t>(unit));
  }
  return bytes;
}

/// The content of an EncryptedPrivateKeyInfo, or nothing if it is not one.
Bytes encrypted_data_in(ByteView der) {
  const auto* at = reinterpret_cast<const unsigned char*>(der.data());
  const std::unique_ptr<X509_SIG, decltype(&X509_SIG_free)> info(
      d2i_X509_SIG(nullptr, &at, std::ssize(der)), X509_SIG_free);
  if (!info) return {};
  const ASN1_OCTET_STRING* data = nullptr;
  X509_SIG_get0(info.get(), nullptr, &data);
  const unsigned char* first = ASN1_STRING_get0_data(data);
  return Bytes(first, first + ASN1_STRING_length(data));
}

}  // namespace

Result<JksStore> parse_jks(ByteView store) {
  const Error damaged{ErrorCode::invalid_config, "is a JKS store that is damaged or cut short"};
  JksReader reader(store);
  if (reader.take(jks_magic.size()) != jks_magic) return damaged;
  const std::uint32_t version = reader.number();
  if (version != 1 && version != 2) return damaged;
  std::vector<JksEntry> entries;
  for (std::uint32_t count = reader.number(); count > 0; --count) {
    const std::uint32_t tag = reader.number();
    if (tag != jks_key_tag && tag != jks_certificate_tag) return damaged;
    reader.text();
    reader.number<std::uint64_t>();
    JksEntry& entry = entries.emplace_back();
    if (tag == jks_key_tag) entry.protected_key = reader.block();
    for (std::uint32_t chain = tag == jks_key_tag ? reader.number() : 1; chain > 0; --chain) {
      if (version == 2) reader.text();
      entry.certificates.push_back(reader.block());
      if (entry.certificates.back().empty()) return damaged;
    }
  }
  reader.take(sha_1_bytes);
  if (reader.is_cut_short()) return damaged;
  return JksStore{std::move(entries), store.substr(0, store.size() - reader.left())};
}

bool jks_digest_matches(ByteView store, std::string_view password) {
  if (store.size() < sha_1_bytes) return false;
  const std::size_t end = store.size() - sha_1_bytes;
  const Bytes covered = as_java_chars(password) + "Mighty Aphrodite" + Bytes(store.substr(0, end));
  return same_secret(digest_of(Digest::sha_1, covered), store.substr(end));
}

std::optional<Bytes> recover_jks_key(ByteView protected_key, std::string_view password) {
  // A salt, the key under a stream of chained digests, and a digest to check the result by.
  const Bytes data = encrypted_data_in(protected_key);
  if (data.size() <= 2 * sha_1_bytes) return std::nullopt;
  const Bytes secret = as_java_chars(password);
  Bytes stream = data.substr(0, sha_1_bytes);
  Bytes key = data.substr(sha_1_bytes, data.size() - 2 * sha_1_bytes);
  for (std::size_t at = 0; at < key.size(); ++at) {
    if (at % sha_1_bytes == 0) stream = digest_of(Digest::sha_1, secret + stream);
    key[at] = static_cast<char>(key[at] ^ stream[at % sha_1_bytes]);
  }
  const ByteView check = ByteView(data).substr(data.size() - sha_1_bytes);
  if (!same_secret(digest_of(Digest::sha_1, secret + key), check)) return std::nullopt;
  return key;
}

}  // namespace regent
