#include "cluster/controller/overrides.h"

#include "cluster/config/config_keys.h"

namespace regent {
namespace {

/// Overrides are stored as one value, and each must fit in a string of the Kafka protocol.
constexpr std::size_t most_override_bytes = 32'000;

}  // namespace

Status set_overrides(Overrides& overrides, ConfigScope scope, const ConfigMap& values,
                     const BrokerSettings& settings, std::vector<std::string>& warnings) {
  for (const auto& [key, value] : values) {
    const Result<std::string> canonical = check_override(scope, key, value);
    if (!canonical && !settings.rehearses_kafka) return canonical.error();
    overrides.values[key] = canonical ? *canonical : value;
    overrides.expiries.erase(key);
    if (!has_effect(key)) warnings.push_back(fmt::format("{} is stored but has no effect.", key));
  }
  std::size_t bytes = 0;
  for (const auto& [key, value] : overrides.values) bytes += key.size() + value.size();
  if (bytes > most_override_bytes) {
    return fail(ErrorCode::invalid_config, "The configs would take {} bytes; the limit is {}.",
                bytes, most_override_bytes);
  }
  return {};
}

}  // namespace regent
