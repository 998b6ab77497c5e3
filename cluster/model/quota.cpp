#include "cluster/model/quota.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "cluster/base/text.h"
#include "cluster/model/ip_address.h"

namespace regent {
namespace {

Status check_quota_entity(const QuotaEntity& entity) {
  // The Kafka protocol cannot carry a longer string, and would cut it to another name.
  constexpr std::size_t longest = 32'767;
  if (entity.has_ip() == (entity.has_user() || entity.has_client_id())) {
    return Error{ErrorCode::invalid_input,
                 "a quota is for a user, a client id or both, or else for an address alone"};
  }
  if ((entity.user && entity.default_user) || (entity.client_id && entity.default_client_id) ||
      (entity.ip && entity.default_ip)) {
    return Error{ErrorCode::invalid_input, "a quota is for a name or for the default, not both"};
  }
  for (const auto* name : {&entity.user, &entity.client_id}) {
    if (*name && ((*name)->empty() || (*name)->size() > longest)) {
      return fail(ErrorCode::invalid_input, "a quota's user or client id must have 1 to {} bytes",
                  longest);
    }
  }
  return {};
}

Status check_quota_key(const QuotaEntity& entity, const std::string& key) {
  const std::vector<std::string> keys = quota_keys_of(entity);
  if (std::ranges::count(keys, key) > 0) return {};
  const auto meant = nearest(key, keys);
  return fail(ErrorCode::invalid_input, "{} has no quota '{}'; {}", describe_entity(entity),
              printable(key),
              meant ? fmt::format("did you mean {}?", *meant) : "it can have " + join(keys, ", "));
}

Status check_quota_value(std::string_view key, double value) {
  if (!std::isfinite(value) || value <= 0) {
    return fail(ErrorCode::invalid_input, "{} must be more than 0; to lift a quota, remove it",
                key);
  }
  if (key == request_percentage_key || key == mutation_rate_key) return {};
  const std::int64_t most = key == connection_rate_key ? std::numeric_limits<std::int32_t>::max()
                                                       : std::numeric_limits<std::int64_t>::max();
  if (value > static_cast<double>(most) || value != std::floor(value)) {
    return fail(ErrorCode::invalid_input, "{} must be a whole number up to {}", key, most);
  }
  return {};
}

}  // namespace

std::vector<std::string> quota_keys_of(const QuotaEntity& entity) {
  if (entity.has_ip()) return {std::string(connection_rate_key)};
  return {std::string(producer_rate_key), std::string(consumer_rate_key),
          std::string(request_percentage_key), std::string(mutation_rate_key)};
}

Status check_quota_change(const QuotaChange& change) {
  const QuotaEntity& entity = change.entity;
  REGENT_TRY(check_quota_entity(entity));
  // Kafka also takes a host name, so a quota that was set for one can still be removed.
  if (entity.ip && !change.set.empty() && !parse_ip_address(*entity.ip)) {
    return fail(ErrorCode::invalid_input, "'{}' is not an IP address", printable(*entity.ip));
  }
  for (const auto& [key, value] : change.set) {
    REGENT_TRY(check_quota_key(entity, key));
    REGENT_TRY(check_quota_value(key, value));
  }
  for (const std::string& key : change.remove) {
    REGENT_TRY(check_quota_key(entity, key));
    if (change.set.contains(key) || std::ranges::count(change.remove, key) > 1) {
      return fail(ErrorCode::invalid_input, "{} is changed twice for {}", key,
                  describe_entity(entity));
    }
  }
  return {};
}

QuotaValues values_after(QuotaValues values, const QuotaChange& change) {
  for (const auto& [key, value] : change.set) values[key] = value;
  for (const std::string& key : change.remove) values.erase(key);
  return values;
}

QuotaMap as_quota_map(const std::vector<Quota>& quotas) {
  QuotaMap map;
  for (const Quota& quota : quotas) {
    if (!quota.values.empty()) map[quota.entity] = quota.values;
  }
  return map;
}

std::vector<QuotaEntity> quota_precedence(std::string_view user, std::string_view client_id) {
  std::vector<QuotaEntity> order;
  for (const QuotaEntity& owner :
       {QuotaEntity{.user = std::string(user)}, QuotaEntity{.default_user = true}, QuotaEntity{}}) {
    if (owner.has_user() && user.empty()) continue;
    if (!client_id.empty()) {
      order.emplace_back(owner).client_id = client_id;
      order.emplace_back(owner).default_client_id = true;
    }
    if (owner.has_user()) order.push_back(owner);
  }
  return order;
}

std::optional<AppliedQuota> quota_for(const QuotaMap& quotas, std::string_view key,
                                      std::string_view user, std::string_view client_id) {
  if (quotas.empty()) return std::nullopt;
  for (QuotaEntity& entity : quota_precedence(user, client_id)) {
    const auto values = quotas.find(entity);
    if (values == quotas.end()) continue;
    const auto limit = values->second.find(std::string(key));
    if (limit != values->second.end()) return AppliedQuota{std::move(entity), limit->second};
  }
  return std::nullopt;
}

std::string describe_entity(const QuotaEntity& entity) {
  std::vector<std::string> parts;
  const auto add = [&](std::string_view noun, const std::optional<std::string>& name) {
    parts.push_back(name ? fmt::format("{} {}", noun, printable(*name))
                         : fmt::format("the default {}", noun));
  };
  if (entity.has_user()) add("user", entity.user);
  if (entity.has_client_id()) add("client id", entity.client_id);
  if (entity.has_ip()) add("address", entity.ip);
  return join(parts, " with ");
}

}  // namespace regent
