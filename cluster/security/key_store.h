#pragma once

#include <openssl/types.h>

#include "cluster/base/result.h"
#include "cluster/config/files/security.h"

#include <memory>

namespace regent {

struct KeyStoreContents {
  std::shared_ptr<EVP_PKEY> key;  ///< Null if it has none.
  std::vector<std::shared_ptr<X509>> certificates;
};

/// Reads PEM or PKCS#12, whatever the file is called. `kind` is "keystore" or "truststore", for
/// errors, which are invalid_config.
Result<KeyStoreContents> read_key_store(const KeyStore& store, std::string_view kind,
                                        const std::string& key_password);

/// As in "CN=alice,O=Example".
std::string subject_of(const X509& certificate);
/// The reason for OpenSSL's latest failure on this thread. It clears the queue.
std::string take_openssl_error();

}  // namespace regent
