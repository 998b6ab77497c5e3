#pragma once

#include <openssl/types.h>

#include "cluster/base/result.h"
#include "cluster/config/files/security.h"

#include <memory>

namespace regent {

using Certificates = std::vector<std::shared_ptr<X509>>;

/// A private key, its certificate, and then the certificates of its issuers.
struct TlsIdentity {
  std::shared_ptr<EVP_PKEY> key;
  Certificates chain;
};

// Both read PEM, PKCS#12 or JKS, whatever the file is called. Errors are invalid_config.

/// Every key that the passwords open. As in Java, a JKS or PKCS#12 store may have no key at all.
Result<std::vector<TlsIdentity>> read_keystore(const KeyStore& store,
                                               const std::string& key_password);
Result<Certificates> read_truststore(const KeyStore& store);

/// As in "CN=alice,O=Example".
std::string subject_of(const X509& certificate);
/// The reason for OpenSSL's latest failure on this thread. It clears the queue.
std::string take_openssl_error();

}  // namespace regent
