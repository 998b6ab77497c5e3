// A JKS key store. The first byte says whether its digest is repaired first.

#include "cluster/security/crypto.h"
#include "cluster/security/jks.h"
#include "tests/fuzz/targets.h"

namespace regent::fuzz {
namespace {

constexpr ByteView jks_password = "pw";
constexpr ByteView jks_password_as_chars{"\0p\0w", 4};
constexpr ByteView jks_key = "thirty bytes in place of a key";
constexpr std::size_t jks_digest_bytes = 20;

Bytes with_jks_digest(ByteView contents) {
  return Bytes(contents) + digest_of(Digest::sha_1, Bytes(jks_password_as_chars) +
                                                        "Mighty Aphrodite" + Bytes(contents));
}

bool run_jks(ByteView input) {
  const bool repairs = take_choice(input) % 2 == 1 && input.size() >= jks_digest_bytes;
  const Bytes store =
      repairs ? with_jks_digest(input.substr(0, input.size() - jks_digest_bytes)) : Bytes(input);
  const bool is_intact = jks_digest_matches(store, jks_password);
  REGENT_CHECK((is_intact || !repairs) && !jks_digest_matches(store, "other"));
  const auto parsed = parse_jks(store);
  if (!succeeded(parsed)) return false;
  std::size_t held = 0;
  for (const JksEntry& entry : parsed->entries) {
    for (const ByteView certificate : entry.certificates) held += certificate.size();
    REGENT_CHECK(entry.protected_key || entry.certificates.size() == 1);
    if (!entry.protected_key) continue;
    held += entry.protected_key->size();
    REGENT_CHECK(recover_jks_key(*entry.protected_key, jks_password).value_or(Bytes(jks_key)) ==
                 jks_key);
    REGENT_CHECK(!recover_jks_key(*entry.protected_key, "other"));
  }
  REGENT_CHECK(held < parsed->bytes.size() && store.starts_with(parsed->bytes));
  return is_intact;
}

Bytes protected_jks_key() {
  const Bytes password(jks_password_as_chars);
  const Bytes salt(jks_digest_bytes, 's');
  Bytes stream = digest_of(Digest::sha_1, password + salt);
  stream += digest_of(Digest::sha_1, password + stream);
  Bytes data = salt;
  for (std::size_t at = 0; at < jks_key.size(); ++at) {
    data += static_cast<char>(jks_key[at] ^ stream[at]);
  }
  data += digest_of(Digest::sha_1, password + Bytes(jks_key));
  const auto der = [](char tag, const Bytes& value) {
    return Bytes{tag, static_cast<char>(value.size())} + value;
  };
  const Bytes algorithm = der(0x30, der(0x06, "\x2b\x06\x01\x04\x01\x2a\x02\x11\x01\x01"));
  return der(0x30, algorithm + der(0x04, data));
}

Bytes jks_seed(std::uint32_t version) {
  Bytes store(jks_magic);
  const auto number = [&](std::size_t value) {
    append_big_endian(store, static_cast<std::uint32_t>(value));
  };
  const auto text = [&](ByteView value) {
    append_big_endian(store, static_cast<std::uint16_t>(value.size()));
    store += value;
  };
  const auto block = [&](ByteView value) {
    number(value.size());
    store += value;
  };
  number(version);
  number(2);
  for (const std::size_t tag : {1, 2}) {
    number(tag);
    text("alias");
    append_big_endian(store, std::int64_t{1'700'000'000'000});
    const std::size_t certificates = tag == 1 ? 2 : 1;
    if (tag == 1) {
      block(protected_jks_key());
      number(certificates);
    }
    for (std::size_t count = 0; count < certificates; ++count) {
      if (version == 2) text("X.509");
      block("a certificate");
    }
  }
  return with_jks_digest(store);
}

std::vector<Bytes> jks_seeds() {
  REGENT_CHECK(recover_jks_key(protected_jks_key(), jks_password) == jks_key);
  return {with_choice(0, jks_seed(2)), with_choice(1, jks_seed(2)), with_choice(1, jks_seed(1))};
}

}  // namespace

const Target jks_target{run_jks, jks_seeds};

}  // namespace regent::fuzz
