#include "cluster/model/scram_user.h"

#include <algorithm>

#include "cluster/base/text.h"

namespace regent {

std::string_view scram_name(ScramMechanism mechanism) {
  return mechanism == ScramMechanism::scram_sha_512 ? "SCRAM-SHA-512" : "SCRAM-SHA-256";
}

std::optional<ScramMechanism> scram_mechanism_named(std::string_view name) {
  std::string plain = lower_case(name);
  std::ranges::replace(plain, '-', '_');
  return enum_named<ScramMechanism>(plain);
}

Status check_credential(const CredentialInfo& credential) {
  // The Kafka protocol cannot carry a longer string, and would cut it to another name.
  constexpr std::size_t longest = 32'767;
  if (credential.user.empty() || credential.user.size() > longest) {
    return fail(ErrorCode::invalid_input, "a user's name must have 1 to {} bytes", longest);
  }
  if (credential.iterations < least_scram_iterations ||
      credential.iterations > most_scram_iterations) {
    return fail(ErrorCode::invalid_input, "the iterations for {} must be from {} to {}, not {}",
                printable(credential.user), least_scram_iterations, most_scram_iterations,
                credential.iterations);
  }
  return {};
}

}  // namespace regent
