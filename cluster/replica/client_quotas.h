#pragma once

#include <map>

#include "cluster/base/time.h"
#include "cluster/model/quota.h"

namespace regent {

/// One client's byte rate in one direction, and the account that it shares with others.
struct ByteQuota {
  std::size_t account = 0;
  double bytes_per_second = 0;
};

/// None if the client is not limited. `key` is producer_rate_key or consumer_rate_key.
std::optional<ByteQuota> byte_quota_for(const QuotaMap& quotas, std::string_view key,
                                        std::string_view user, std::string_view client_id);

/// What clients have sent or been sent beyond their quotas on this broker.
class QuotaAccounts {
 public:
  /// A client that has been idle may use this much of its quota at once.
  static constexpr Duration burst = 1s;
  /// Clients choose their own ids, so those beyond this many share one account.
  static constexpr std::size_t most_accounts = 100'000;

  /// Adds `bytes`, and returns how long it now takes until the account is within its quota.
  Duration charge(const ByteQuota& quota, std::int64_t bytes, Instant now);
  Duration wait_for(const ByteQuota& quota, Instant now) { return charge(quota, 0, now); }
  void forget_idle(Instant now);
  std::size_t size() const { return accounts_.size(); }

 private:
  struct Account {
    double used = 0;
    double bytes_per_second = 0;
    Instant at;
    double used_at(Instant now) const;
  };

  std::map<std::size_t, Account> accounts_;
};

}  // namespace regent
