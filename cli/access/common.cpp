#include "cli/access/common.h"

#include <cstdlib>

#include "cli/framework/checks.h"
#include "cli/framework/units.h"

namespace regent {
namespace {

/// As Java's Double.toString(): "1024.0", but "1.048576E7" and "1.0E-4".
std::string java_double(double value) {
  const auto with_point = [](const std::string& digits) {
    return digits.find('.') == std::string::npos ? digits + ".0" : digits;
  };
  if (value >= 1e-3 && value < 1e7) return with_point(fmt::format("{}", value));
  std::string text;
  for (int decimals = 0; decimals <= 16; ++decimals) {
    text = fmt::format("{:.{}e}", value, decimals);
    if (std::strtod(text.c_str(), nullptr) == value) break;
  }
  const std::size_t mark = text.find('e');
  if (mark == std::string::npos) return text;
  return fmt::format("{}E{}", with_point(text.substr(0, mark)), std::stoi(text.substr(mark + 1)));
}

}  // namespace

Result<Price> agree_to_access_price(Context& context, const AdminRequest& request) {
  REGENT_ASSIGN(backend, context.backend());
  Snapshot named;
  named.metadata.cluster.id = backend->identity().cluster_id;
  return agree_to_price(context, named, {request});
}

Status check_user_flag(const Arguments& args) {
  const std::string name = args[access_flags::user].value_or("");
  if (!name.starts_with("User:")) return {};
  return usage_error("--user takes the name that a client logs in with: {}, without User:",
                     printable(name.substr(name.find(':') + 1)));
}

bool has_parts_of(const QuotaEntity& entity, const QuotaEntity& wanted) {
  return (!wanted.has_user() || (entity.has_user() && entity.user == wanted.user)) &&
         (!wanted.has_client_id() ||
          (entity.has_client_id() && entity.client_id == wanted.client_id)) &&
         (!wanted.has_ip() || (entity.has_ip() && entity.ip == wanted.ip));
}

std::string kafka_user_lines(const std::vector<CredentialInfo>& credentials) {
  std::map<std::string, std::vector<std::string>> users;
  for (const CredentialInfo& each : credentials) {
    users[each.user].push_back(
        fmt::format("{}=iterations={}", scram_name(each.mechanism), each.iterations));
  }
  std::string text;
  for (const auto& [user, entries] : users) {
    text += fmt::format("SCRAM credential configs for user-principal '{}' are {}\n",
                        printable(user), join(entries, ", "));
  }
  return text;
}

std::string kafka_quota_lines(const std::vector<Quota>& quotas) {
  std::string text;
  for (const Quota& quota : quotas) {
    std::vector<std::string> parts;
    const auto add_part = [&](std::string_view type, const std::optional<std::string>& name) {
      parts.push_back(name ? fmt::format("{} '{}'", type, printable(*name))
                           : fmt::format("the default {}", type));
    };
    if (quota.entity.has_user()) add_part("user-principal", quota.entity.user);
    if (quota.entity.has_client_id()) add_part("client-id", quota.entity.client_id);
    if (quota.entity.has_ip()) add_part("ip", quota.entity.ip);
    const auto values = texts_of(quota.values, [](const auto& entry) {
      return fmt::format("{}={}", printable(entry.first), java_double(entry.second));
    });
    text += fmt::format("Quota configs for {} are {}\n", join(parts, ", "), join(values, ", "));
  }
  return text;
}

Result<double> parse_quota_value(std::string_view key, std::string_view text) {
  const std::string digits(trim(text));
  char* end = nullptr;
  const double number = std::strtod(digits.c_str(), &end);
  if (!digits.empty() && *end == '\0') return number;
  if (key != producer_rate_key && key != consumer_rate_key) {
    return usage_error("{}: '{}' is not a number", printable(key), printable(text));
  }
  const Result<std::int64_t> rate = parse_rate(digits);
  if (!rate) {
    return usage_error("{}: '{}' is not a rate such as 1048576, 50MB or 10MiB", key,
                       printable(text));
  }
  return static_cast<double>(*rate);
}

}  // namespace regent
