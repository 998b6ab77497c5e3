#include "cluster/replica/client_quotas.h"

#include <doctest/doctest.h>

namespace regent {
namespace {

TEST_CASE("a client waits for what it used beyond a second of its quota") {
  QuotaAccounts accounts;
  const ByteQuota quota{1, 1000};
  const Instant start{};
  CHECK(accounts.charge(quota, 1000, start) == 0ms);
  CHECK(accounts.charge(quota, 2500, start) == 2500ms);
  CHECK(accounts.wait_for(quota, start + 2s) == 500ms);
  CHECK(accounts.wait_for({1, 1e6}, start + 2s) == 0ms);
  // An hour of silence earns no more than the burst.
  CHECK(accounts.charge(quota, 3000, start + 1h) == 2s);
  accounts.forget_idle(start + 1h + 2s);
  CHECK(accounts.size() == 1);
  accounts.forget_idle(start + 1h + 3s);
  CHECK(accounts.size() == 0);
}

TEST_CASE("clients share an account by the parts that their quota's entity has") {
  const auto account = [](const QuotaEntity& entity, const char* user, const char* client) {
    const QuotaMap quotas{{entity, {{std::string(producer_rate_key), 5}}}};
    CHECK_FALSE(byte_quota_for(quotas, consumer_rate_key, user, client));
    return byte_quota_for(quotas, producer_rate_key, user, client).value().account;
  };
  const QuotaEntity each_user{.default_user = true};
  CHECK(account(each_user, "a", "x") == account(each_user, "a", "y"));
  CHECK(account(each_user, "a", "x") != account(each_user, "b", "x"));
  const QuotaEntity each_client{.default_client_id = true};
  CHECK(account(each_client, "a", "x") == account(each_client, "b", "x"));
  const QuotaEntity each_pair{.default_user = true, .default_client_id = true};
  CHECK(account(each_pair, "ab", "c") != account(each_pair, "a", "bc"));
}

TEST_CASE("client ids without end take bounded memory, and are still limited") {
  QuotaAccounts accounts;
  Duration wait{};
  for (std::size_t id = 1; id <= QuotaAccounts::most_accounts + 10; ++id) {
    wait = accounts.charge({id, 1}, 1, {});
  }
  CHECK(accounts.size() == QuotaAccounts::most_accounts + 1);
  CHECK(wait == 9s);
}

}  // namespace
}  // namespace regent
