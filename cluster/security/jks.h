#pragma once

// Java's JKS key stores, as keytool wrote them by default before Java 9.

#include <optional>
#include <string>
#include <vector>

#include "cluster/base/bytes.h"
#include "cluster/base/result.h"

namespace regent {

inline constexpr ByteView jks_magic = "\xfe\xed\xfe\xed";

/// Its views point into the store's bytes.
struct JksEntry {
  std::optional<ByteView> protected_key;  ///< None for a trusted certificate.
  std::vector<ByteView> certificates;     ///< DER. A key's own comes first.
};

struct JksStore {
  std::vector<JksEntry> entries;
  ByteView bytes;  ///< To the end of its digest. Java ignores what follows, such as a newline.
};

/// Reads the entries, without checking the store's digest. An error's message is worded to follow
/// the store's name.
Result<JksStore> parse_jks(ByteView store);
/// Whether the digest at the store's end is that of its contents and this password.
bool jks_digest_matches(ByteView store, std::string_view password);
/// The key as PKCS#8. None if the password is wrong, or the key is damaged.
std::optional<Bytes> recover_jks_key(ByteView protected_key, std::string_view password);

}  // namespace regent
