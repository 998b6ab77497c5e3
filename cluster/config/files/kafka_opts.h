#pragma once

// The Java system properties in $KAFKA_OPTS, which Kafka's scripts hand to the JVM.

#include <string>
#include <string_view>
#include <vector>

#include "cluster/config/files/config_environment.h"
#include "cluster/config/files/jaas.h"
#include "cluster/config/files/security.h"

namespace regent {

/// The value of the last -Dname=value.
std::optional<std::string> java_property(const ConfigEnvironment& environment,
                                         std::string_view name);
/// For a property that lists what is allowed: whether it lists `item`, or is not set.
bool java_property_allows(const ConfigEnvironment& environment, std::string_view name,
                          std::string_view item);

/// The store that -Djavax.net.ssl.trustStore names, which Kafka's clients use when their file names
/// none. They do not use javax.net.ssl.keyStore.
KeyStore java_truststore(const ConfigEnvironment& environment);

/// The login modules in the file that -Djava.security.auth.login.config names, from the first of
/// `sections` that it has. Empty if no file is named. Errors are invalid_config, and a file with
/// none of the sections is one.
Result<std::vector<JaasEntry>> read_jaas_file(const ConfigEnvironment& environment,
                                              const std::vector<std::string>& sections);

}  // namespace regent
