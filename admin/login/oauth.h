#pragma once

#include <memory>

#include "admin/http/credentials.h"
#include "cluster/config/files/security_keys.h"

namespace regent {

/// A shell command that prints a token. Kafka's tools ignore this key.
inline constexpr const char* token_command_key = "regent.oauthbearer.token.command";

/// The OAUTHBEARER login that a client's keys and its login module ask for. Nothing is fetched
/// yet. Errors are invalid_config.
Result<std::shared_ptr<TokenSource>> read_oauth_login(SecurityKeys& keys, const JaasEntry& module);

}  // namespace regent
