#pragma once

// What a broker or a tool is told about TLS and logins. These hold secrets: they are never printed,
// stored or sent.

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace regent {

/// Keys and certificates: in a PEM, PKCS#12 or JKS file, or as PEM text.
struct KeyStore {
  std::string path;
  std::string text;
  std::string password;
  bool is_set() const { return !path.empty() || !text.empty(); }
};

struct TlsConfig {
  KeyStore own;
  std::string key_password;
  KeyStore trusted;  ///< If unset, the system's certificate authorities are trusted.
  bool checks_host_name = true;
  bool needs_version_1_3 = false;
};

enum class Mechanism { plain, scram_sha_256, scram_sha_512 };

/// As in "SCRAM-SHA-256".
std::string_view sasl_name(Mechanism mechanism);
std::optional<Mechanism> mechanism_named(std::string_view name);

struct Login {
  Mechanism mechanism = Mechanism::plain;
  std::string user;
  std::string password;
};

/// How to reach a Kafka port.
struct ClientSecurity {
  bool uses_tls = false;
  TlsConfig tls;
  std::optional<Login> login;
};

/// The user that Kafka makes of a caller who did not log in.
inline constexpr const char* anonymous_name = "ANONYMOUS";

enum class ClientCertificates { none, requested, required };

struct BrokerSecurity {
  /// The listener's protocol and keys. Only the inter-broker listener has a login, for dialling.
  ClientSecurity own;
  ClientCertificates client_certificates = ClientCertificates::none;
  std::vector<Mechanism> mechanisms;  ///< None unless it uses SASL.
  std::map<std::string, std::string> passwords;

  // SASL users or certificates' subjects, without "User:".
  std::set<std::string> admins;
  std::set<std::string> readers;
  std::set<std::string> brokers;

  std::vector<std::string> admin_hosts;  ///< Further names under which the admin API is reached.
  std::string zookeeper_digest;          ///< "user:password", or empty.
  /// For a client listener without logins beside one that has them: its callers are User:ANONYMOUS.
  bool has_anonymous_role = false;

  /// Whether callers are authenticated. If not, everyone may do anything.
  bool has_users() const {
    return !mechanisms.empty() || client_certificates != ClientCertificates::none;
  }
  bool turns_strangers_away() const {
    return !mechanisms.empty() || client_certificates == ClientCertificates::required;
  }
  bool admin_uses_tls() const {
    return own.tls.own.is_set() && (own.uses_tls || !mechanisms.empty());
  }
};

/// For names and addresses that can only mean this machine.
bool is_loopback_host(std::string_view host);

}  // namespace regent
