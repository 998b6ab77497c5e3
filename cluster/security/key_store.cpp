#include "cluster/security/key_store.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/pkcs12.h>
#include <openssl/provider.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "cluster/base/bytes.h"
#include "cluster/base/readable.h"
#include "cluster/base/text.h"
#include "cluster/security/jks.h"

namespace regent {
namespace {

/// Ten times a bundle of every public authority.
constexpr std::size_t max_store_bytes = 4 * mebibyte;
constexpr std::string_view pem_rule = "-----";
constexpr ByteView jceks_magic = "\xce\xce\xce\xce";

struct KeyStoreContents {
  std::vector<std::shared_ptr<EVP_PKEY>> keys;
  Certificates certificates;
  bool has_locked_key = false;  ///< It has a key that the passwords did not open.
};

/// What a store is opened with.
struct StoreAccess {
  std::string_view kind;  ///< "keystore" or "truststore".
  std::string password;
  std::string key_password;

  bool wants_keys() const { return kind == "keystore"; }
};

auto reader_of(ByteView bytes) {
  return std::unique_ptr<BIO, decltype(&BIO_free)>(
      BIO_new_mem_buf(bytes.data(), static_cast<int>(bytes.size())), BIO_free);
}

Error store_problem(std::string problem) { return {ErrorCode::invalid_config, std::move(problem)}; }

Result<Bytes> read_store_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  Bytes bytes;
  for (std::array<char, 4096> piece{}; file && bytes.size() <= max_store_bytes;) {
    file.read(piece.data(), piece.size());
    bytes.append(piece.data(), file.gcount());
  }
  if (file.eof()) return bytes;
  if (file) return store_problem("is too large for a store");
  return store_problem("cannot be read: " + lower_case(std::generic_category().message(errno)));
}

/// Restores the line ends that PEM text loses in a .properties value.
std::string with_line_ends(std::string_view text) {
  constexpr std::size_t line_length = 64;
  std::string pem;
  for (bool is_label = false; !text.empty(); is_label = !is_label) {
    std::string part(text.substr(0, text.find(pem_rule)));
    text.remove_prefix(std::min(text.size(), part.size() + pem_rule.size()));
    if (is_label) {
      pem += fmt::format("{0}{1}{0}\n", pem_rule, part);
      continue;
    }
    std::erase_if(part, [](char letter) { return static_cast<unsigned char>(letter) <= ' '; });
    for (std::size_t at = 0; at < part.size(); at += line_length) {
      pem += part.substr(at, line_length) + '\n';
    }
  }
  return pem;
}

Result<KeyStoreContents> read_pem(ByteView text, const StoreAccess& access) {
  std::string password = access.key_password;
  KeyStoreContents contents;
  const auto certificates = reader_of(text);
  // Given a password, even an empty one, OpenSSL does not prompt.
  while (X509* next =
             PEM_read_bio_X509_AUX(certificates.get(), nullptr, nullptr, password.data())) {
    contents.certificates.emplace_back(next, X509_free);
  }
  if (ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE) {
    return store_problem("has a damaged certificate: " + take_openssl_error());
  }
  if (!access.wants_keys()) return contents;
  if (text.find("PRIVATE KEY-----") == ByteView::npos) {
    return store_problem("holds no private key; put the key and its certificates in one store");
  }
  if (EVP_PKEY* key =
          PEM_read_bio_PrivateKey(reader_of(text).get(), nullptr, nullptr, password.data())) {
    contents.keys.emplace_back(key, EVP_PKEY_free);
  } else if (text.find("ENCRYPTED") != ByteView::npos) {
    contents.has_locked_key = true;
  } else {
    return store_problem("has a damaged key");
  }
  return contents;
}

/// Null stands for a key that could not be opened.
void add_private_key(const PKCS8_PRIV_KEY_INFO* info, KeyStoreContents& contents) {
  if (EVP_PKEY* key = info != nullptr ? EVP_PKCS82PKEY(info) : nullptr) {
    contents.keys.emplace_back(key, EVP_PKEY_free);
  } else {
    contents.has_locked_key = true;
  }
}

using Pkcs8Key = std::unique_ptr<PKCS8_PRIV_KEY_INFO, decltype(&PKCS8_PRIV_KEY_INFO_free)>;

Result<KeyStoreContents> read_jks(ByteView bytes, const StoreAccess& access) {
  REGENT_ASSIGN(store, parse_jks(bytes));
  // As in Java, a store that is given no password is read unchecked.
  if (!access.password.empty() && !jks_digest_matches(store.bytes, access.password)) {
    return store_problem(
        fmt::format("does not open with ssl.{}.password, or has been altered", access.kind));
  }
  KeyStoreContents contents;
  for (JksEntry& entry : store.entries) {
    // Java trusts a key's own certificate but not its issuers, and shows only a key's own chain.
    if (!access.wants_keys() && entry.certificates.size() > 1) entry.certificates.resize(1);
    if (access.wants_keys() && !entry.protected_key) continue;
    for (const ByteView der : entry.certificates) {
      X509* certificate = d2i_X509_bio(reader_of(der).get(), nullptr);
      if (certificate == nullptr) return store_problem("has a damaged certificate");
      contents.certificates.emplace_back(certificate, X509_free);
    }
    if (!access.wants_keys()) continue;
    const std::optional<Bytes> der = recover_jks_key(
        *entry.protected_key, access.key_password.empty() ? access.password : access.key_password);
    const Pkcs8Key info(der ? d2i_PKCS8_PRIV_KEY_INFO_bio(reader_of(*der).get(), nullptr) : nullptr,
                        PKCS8_PRIV_KEY_INFO_free);
    add_private_key(info.get(), contents);
  }
  return contents;
}

void read_pkcs12_bag(const PKCS12_SAFEBAG* bag, const char* password, const StoreAccess& access,
                     KeyStoreContents& contents) {
  const int type = PKCS12_SAFEBAG_get_nid(bag);
  if (X509* certificate = PKCS12_SAFEBAG_get1_cert(bag)) {
    contents.certificates.emplace_back(certificate, X509_free);
  } else if (type == NID_keyBag && access.wants_keys()) {
    add_private_key(PKCS12_SAFEBAG_get0_p8inf(bag), contents);
  } else if (type == NID_pkcs8ShroudedKeyBag && access.wants_keys()) {
    Pkcs8Key info(PKCS12_decrypt_skey(bag, password, -1), PKCS8_PRIV_KEY_INFO_free);
    if (!info) info.reset(PKCS12_decrypt_skey(bag, access.key_password.c_str(), -1));
    add_private_key(info.get(), contents);
  }
}

/// Walks the bags itself, because PKCS12_parse() gives only one key. None if a part stays shut.
std::optional<KeyStoreContents> open_pkcs12(PKCS12* store, const StoreAccess& access) {
  const char* password = access.password.c_str();
  if (PKCS12_mac_present(store) == 1 && PKCS12_verify_mac(store, password, -1) != 1) {
    // The format has two spellings of an empty password.
    if (*password != '\0' || PKCS12_verify_mac(store, nullptr, 0) != 1) return std::nullopt;
    password = nullptr;
  }
  STACK_OF(PKCS7)* parts = PKCS12_unpack_authsafes(store);
  KeyStoreContents contents;
  bool is_open = parts != nullptr;
  for (int at = 0; is_open && at < sk_PKCS7_num(parts); ++at) {
    PKCS7* part = sk_PKCS7_value(parts, at);
    STACK_OF(PKCS12_SAFEBAG)* bags = PKCS7_type_is_encrypted(part)
                                         ? PKCS12_unpack_p7encdata(part, password, -1)
                                         : PKCS12_unpack_p7data(part);
    is_open = bags != nullptr;
    for (int index = 0; index < sk_PKCS12_SAFEBAG_num(bags); ++index) {
      read_pkcs12_bag(sk_PKCS12_SAFEBAG_value(bags, index), password, access, contents);
    }
    sk_PKCS12_SAFEBAG_pop_free(bags, PKCS12_SAFEBAG_free);
  }
  sk_PKCS7_pop_free(parts, PKCS7_free);
  return is_open ? std::optional(std::move(contents)) : std::nullopt;
}

Result<KeyStoreContents> read_pkcs12(ByteView bytes, const StoreAccess& access) {
  const std::unique_ptr<PKCS12, decltype(&PKCS12_free)> parsed(
      d2i_PKCS12_bio(reader_of(bytes).get(), nullptr), PKCS12_free);
  if (!parsed) return store_problem("is not PEM, PKCS#12 or JKS");
  std::optional<KeyStoreContents> contents = open_pkcs12(parsed.get(), access);
  // Java before 11.0.12 wrote ciphers that are only in OpenSSL's legacy provider.
  if ((!contents || contents->has_locked_key) &&
      OSSL_PROVIDER_try_load(nullptr, "legacy", 1) != nullptr) {
    contents = open_pkcs12(parsed.get(), access);
  }
  if (contents) return *std::move(contents);
  return store_problem(fmt::format("does not open with ssl.{}.password", access.kind));
}

Result<KeyStoreContents> read_any_store(const KeyStore& store, const StoreAccess& access) {
  if (store.path.empty()) return read_pem(with_line_ends(store.text), access);
  REGENT_ASSIGN(bytes, read_store_file(store.path));
  if (bytes.starts_with(jks_magic)) return read_jks(bytes, access);
  if (bytes.starts_with(jceks_magic)) {
    return store_problem(fmt::format(
        "is in Java's JCEKS format, and Regent reads JKS, PKCS#12 and PEM. Convert it, and point "
        "ssl.{}.location at the result:\n  keytool -importkeystore -srckeystore {} -srcstoretype "
        "JCEKS -destkeystore {} -deststoretype PKCS12",
        access.kind, shell_word(printable(store.path)),
        shell_word(printable(store.path) + ".p12")));
  }
  const std::size_t pem = bytes.find("-----BEGIN ");
  if (pem == Bytes::npos) return read_pkcs12(bytes, access);
  return read_pem(ByteView(bytes).substr(pem), access);
}

Error blame_store(const KeyStore& store, std::string_view kind, std::string_view problem) {
  return fail(ErrorCode::invalid_config, "the {} {} {}", kind,
              store.path.empty() ? "that is given as text" : printable(store.path), problem);
}

Result<KeyStoreContents> read_store(const KeyStore& store, const StoreAccess& access) {
  ERR_clear_error();
  Result<KeyStoreContents> contents = read_any_store(store, access);
  ERR_clear_error();
  if (contents) return contents;
  return blame_store(store, access.kind, contents.error().message);
}

/// `own`, and then whichever of `others` lead from it towards a root.
Certificates chain_from(const std::shared_ptr<X509>& own, const Certificates& others) {
  Certificates chain{own};
  for (std::size_t at = 0; at < chain.size(); ++at) {
    for (const auto& other : others) {
      const auto is_same = [&](const auto& held) { return X509_cmp(held.get(), other.get()) == 0; };
      if (X509_check_issued(other.get(), chain[at].get()) == X509_V_OK &&
          std::ranges::none_of(chain, is_same)) {
        chain.push_back(other);
      }
    }
  }
  return chain;
}

}  // namespace

Result<std::vector<TlsIdentity>> read_keystore(const KeyStore& store,
                                               const std::string& key_password) {
  const StoreAccess access{"keystore", store.password, key_password};
  REGENT_ASSIGN(contents, read_store(store, access));
  std::vector<TlsIdentity> identities;
  for (const auto& key : contents.keys) {
    const auto own = std::ranges::find_if(contents.certificates, [&](const auto& certificate) {
      const EVP_PKEY* certified = X509_get0_pubkey(certificate.get());
      return certified != nullptr && EVP_PKEY_eq(certified, key.get()) == 1;
    });
    if (own == contents.certificates.end()) continue;
    identities.push_back({key, chain_from(*own, contents.certificates)});
  }
  ERR_clear_error();
  if (!identities.empty() || (contents.keys.empty() && !contents.has_locked_key)) return identities;
  return blame_store(store, access.kind,
                     contents.keys.empty()
                         ? "has an encrypted key, and ssl.key.password does not open it"
                         : "holds no certificate that belongs to its key");
}

Result<Certificates> read_truststore(const KeyStore& store) {
  const StoreAccess access{"truststore", store.password};
  REGENT_ASSIGN(contents, read_store(store, access));
  if (contents.certificates.empty()) return blame_store(store, access.kind, "holds no certificate");
  return std::move(contents.certificates);
}

std::string subject_of(const X509& certificate) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> out(BIO_new(BIO_s_mem()), BIO_free);
  X509_NAME_print_ex(out.get(), X509_get_subject_name(&certificate), 0,
                     XN_FLAG_RFC2253 & ~ASN1_STRFLGS_ESC_MSB);
  std::string subject(BIO_ctrl_pending(out.get()), '\0');
  BIO_read(out.get(), subject.data(), static_cast<int>(subject.size()));
  return subject;
}

std::string take_openssl_error() {
  const char* reason = ERR_reason_error_string(ERR_peek_error());
  ERR_clear_error();
  return reason != nullptr ? reason : "no reason is known";
}

}  // namespace regent
