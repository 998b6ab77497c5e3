#include "cluster/replica/client_quotas.h"

#include <algorithm>
#include <cmath>

namespace regent {

std::optional<ByteQuota> byte_quota_for(const QuotaMap& quotas, std::string_view key,
                                        std::string_view user, std::string_view client_id) {
  const auto applied = quotas.empty() ? std::nullopt : quota_for(quotas, key, user, client_id);
  if (!applied) return std::nullopt;
  if (!applied->entity.has_user()) user = {};
  if (!applied->entity.has_client_id()) client_id = {};
  // A hash, because a client id may be 32 KB long.
  const std::string name = fmt::format("{} {} {}{}", key, user.size(), user, client_id);
  return ByteQuota{std::hash<std::string>()(name), applied->limit};
}

double QuotaAccounts::Account::used_at(Instant now) const {
  return std::max(used - bytes_per_second * std::chrono::duration<double>(now - at).count(), 0.0);
}

Duration QuotaAccounts::charge(const ByteQuota& quota, std::int64_t bytes, Instant now) {
  constexpr std::size_t shared_account = 0;
  constexpr double longest_wait_ms = 1e9;  // It must fit a response's 32 bits.
  const bool has_room = accounts_.size() < most_accounts || accounts_.contains(quota.account);
  Account& account = accounts_[has_room ? quota.account : shared_account];
  account = {account.used_at(now) + static_cast<double>(bytes), quota.bytes_per_second, now};
  const double ms = std::min(1000 * account.used / quota.bytes_per_second, longest_wait_ms);
  return std::max(Duration(std::llround(ms)) - burst, 0ms);
}

void QuotaAccounts::forget_idle(Instant now) {
  std::erase_if(accounts_, [&](const auto& entry) { return entry.second.used_at(now) == 0; });
}

}  // namespace regent
