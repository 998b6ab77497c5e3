#pragma once

// Finding AWS keys and a region on this machine, in the order of Amazon's library for Kafka.
// Nothing here uses the network: a source that would need it is refused by name.

#include <optional>
#include <string>

#include "cluster/base/time.h"
#include "cluster/config/files/config_environment.h"

namespace regent {

struct AwsKeys {
  std::string id;
  std::string secret;
  std::string session_token;
  std::optional<WallTime> expires_at;
  std::string source;  ///< For errors, as in "the profile default".
};

/// The keys of `profile` if one is named. Otherwise those in the environment, in $KAFKA_OPTS, or in
/// the profile $AWS_PROFILE or "default". It may run a profile's credential_process.
Result<AwsKeys> find_aws_keys(const ConfigEnvironment& environment, const std::string& profile);

/// The region in the name of one of Amazon's hosts.
std::optional<std::string> aws_region_of(std::string_view host);
/// The region that the environment or the profile gives, or empty.
Result<std::string> configured_aws_region(const ConfigEnvironment& environment,
                                          const std::string& profile);

/// How to log in by a source that Regent does not have. It ends an error's message.
inline constexpr std::string_view aws_export_advice =
    "Let the AWS CLI get the keys: name a profile that has only credential_process = aws configure "
    "export-credentials --profile OTHER";

}  // namespace regent
