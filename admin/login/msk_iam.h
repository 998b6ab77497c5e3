#pragma once

// Amazon MSK's IAM login: a request for kafka-cluster:Connect, presigned with Signature Version 4.

#include <memory>

#include "admin/http/credentials.h"
#include "cluster/config/files/config_environment.h"
#include "cluster/config/files/jaas.h"

namespace regent {

/// The SASL mechanism that carries the signed request.
enum class MskMechanism { aws_msk_iam, oauthbearer };

/// No keys are looked for yet. Errors are invalid_config.
Result<std::shared_ptr<TokenSource>> read_msk_login(const ConfigEnvironment& environment,
                                                    const JaasEntry& module,
                                                    MskMechanism mechanism);

}  // namespace regent
