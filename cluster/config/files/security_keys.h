#pragma once

// Reading Kafka's ssl.* and sasl.* keys, which a client's file and a broker's share.

#include "cluster/config/files/config_environment.h"
#include "cluster/config/files/jaas.h"
#include "cluster/config/files/security.h"

namespace regent {

/// Security keys are kept apart because a broker's other keys go to the controller and are listed.
bool is_security_key(std::string_view name);
bool is_secret_key(std::string_view name);
/// Refuses a secret that every user of the machine could read in the arguments of `flag`.
Status check_not_secret(std::string_view flag, std::string_view name, std::string_view value);
/// `message` with `shown` wherever it repeats `secret`.
std::string conceal(std::string message, std::string_view secret,
                    std::string_view shown = "[hidden]");

/// The security keys of one file. No error quotes a secret.
class SecurityKeys {
 public:
  /// `place` is "FILE:LINE".
  void add(const std::string& name, std::string value, std::string place);

  /// From now on "listener.name.NAME.key" beats "key".
  void prefer_listener(std::string_view name);
  const std::string& prefix() const { return prefix_; }

  std::optional<std::string> find(const std::string& key);
  std::optional<std::string> find_exactly(const std::string& name);
  Result<std::optional<JaasEntry>> jaas(const std::string& key);
  /// The keys that were set but never looked up.
  std::vector<std::string> unused() const;

  /// Makes an invalid_config error of the file, line and key, followed by `problem`.
  Error blame(const std::string& key, std::string_view problem) const;

  std::string file_name;
  ConfigEnvironment environment;

 private:
  struct Entry {
    std::string value;
    std::string place;
    bool used = false;
  };

  std::string written_name(const std::string& key) const;
  std::string source_of(const std::string& key) const;

  std::map<std::string, Entry> entries_;
  std::string prefix_;
};

struct SecurityProtocol {
  bool tls = false;
  bool sasl = false;
  bool operator==(const SecurityProtocol&) const = default;
};

/// PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL, in any case.
std::optional<SecurityProtocol> protocol_named(std::string_view name);

Result<TlsConfig> read_tls_keys(SecurityKeys& keys);
/// The username and password of `entry`.
Result<Login> login_in(const JaasEntry& entry, Mechanism mechanism);
/// Of a JAAS section's modules, the one that is made for `mechanism`, or else the first.
const JaasEntry& module_for(const std::vector<JaasEntry>& modules, std::string_view mechanism);

}  // namespace regent
