#include "cluster/config/files/security.h"

#include <array>

#include "cluster/base/text.h"

namespace regent {
namespace {

constexpr std::array<std::string_view, 3> sasl_names{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"};

}  // namespace

std::string_view sasl_name(Mechanism mechanism) {
  return sasl_names.at(static_cast<std::size_t>(mechanism));
}

std::optional<Mechanism> mechanism_named(std::string_view name) {
  for (std::size_t index = 0; index < sasl_names.size(); ++index) {
    if (lower_case(sasl_names[index]) == lower_case(name)) return static_cast<Mechanism>(index);
  }
  return std::nullopt;
}

bool is_loopback_host(std::string_view host) {
  const bool numeric = host.find_first_not_of("0123456789.") == std::string_view::npos;
  return (numeric && host.starts_with("127.")) || host == "::1" || lower_case(host) == "localhost";
}

}  // namespace regent
