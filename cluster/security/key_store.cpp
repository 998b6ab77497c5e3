#include "cluster/security/key_store.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/pkcs12.h>
#include <openssl/provider.h>

#include <array>
#include <fstream>

#include "cluster/base/bytes.h"
#include "cluster/base/readable.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

/// Ten times a bundle of every public authority.
constexpr std::size_t max_store_bytes = 4 * mebibyte;
constexpr std::string_view pem_rule = "-----";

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

Result<KeyStoreContents> read_pem(ByteView text, std::string password, bool wants_key) {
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
  if (!wants_key || text.find("PRIVATE KEY-----") == ByteView::npos) return contents;
  contents.key.reset(
      PEM_read_bio_PrivateKey(reader_of(text).get(), nullptr, nullptr, password.data()),
      EVP_PKEY_free);
  if (contents.key) return contents;
  return store_problem(text.find("ENCRYPTED") != ByteView::npos
                           ? "has an encrypted key, and ssl.key.password does not open it"
                           : "has a damaged key");
}

Result<KeyStoreContents> read_pkcs12(ByteView bytes, const KeyStore& store, std::string_view kind) {
  const std::unique_ptr<PKCS12, decltype(&PKCS12_free)> parsed(
      d2i_PKCS12_bio(reader_of(bytes).get(), nullptr), PKCS12_free);
  if (!parsed) return store_problem("is neither PEM nor PKCS#12");
  EVP_PKEY* key = nullptr;
  X509* own = nullptr;
  STACK_OF(X509)* others = nullptr;
  const auto open = [&] {
    return PKCS12_parse(parsed.get(), store.password.c_str(), &key, &own, &others) == 1;
  };
  // Java before 11.0.12 wrote ciphers that are only in OpenSSL's legacy provider.
  if (!open() && (OSSL_PROVIDER_try_load(nullptr, "legacy", 1) == nullptr || !open())) {
    return store_problem(fmt::format("does not open with ssl.{}.password", kind));
  }
  KeyStoreContents contents{{key, EVP_PKEY_free}};
  if (own != nullptr) contents.certificates.emplace_back(own, X509_free);
  while (X509* next = sk_X509_shift(others)) contents.certificates.emplace_back(next, X509_free);
  sk_X509_free(others);
  return contents;
}

Result<KeyStoreContents> read_any_store(const KeyStore& store, std::string_view kind,
                                        const std::string& key_password) {
  const bool wants_key = kind == "keystore";
  if (store.path.empty()) return read_pem(with_line_ends(store.text), key_password, wants_key);
  REGENT_ASSIGN(bytes, read_store_file(store.path));
  if (bytes.starts_with("\xfe\xed\xfe\xed") || bytes.starts_with("\xce\xce\xce\xce")) {
    return store_problem(fmt::format(
        "is in Java's JKS format. Convert it, and point ssl.{}.location at the result:\n  keytool "
        "-importkeystore -srckeystore {} -destkeystore {} -deststoretype PKCS12",
        kind, shell_word(printable(store.path)), shell_word(printable(store.path) + ".p12")));
  }
  const std::size_t pem = bytes.find("-----BEGIN ");
  if (pem == Bytes::npos) return read_pkcs12(bytes, store, kind);
  return read_pem(ByteView(bytes).substr(pem), key_password, wants_key);
}

}  // namespace

Result<KeyStoreContents> read_key_store(const KeyStore& store, std::string_view kind,
                                        const std::string& key_password) {
  ERR_clear_error();
  Result<KeyStoreContents> contents = read_any_store(store, kind, key_password);
  ERR_clear_error();
  if (contents && contents->certificates.empty()) contents = store_problem("holds no certificate");
  if (contents && kind == "keystore" && !contents->key) {
    contents = store_problem("holds no private key; put the key and its certificates in one store");
  }
  if (contents) return contents;
  return fail(ErrorCode::invalid_config, "the {} {} {}", kind,
              store.path.empty() ? "that is given as text" : printable(store.path),
              contents.error().message);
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
