#include <doctest/doctest.h>

#include "cluster/security/scram_credentials.h"
#include "cluster/wire/access_terms.h"
#include "tests/unit/access/small_world.h"

namespace regent {
namespace {

using namespace small_world;

TEST_CASE("quotas apply in Kafka's order, each key by itself") {
  const std::vector<QuotaEntity> order{{.user = "u", .client_id = "c"},
                                       {.user = "u", .default_client_id = true},
                                       {.user = "u"},
                                       {.default_user = true, .client_id = "c"},
                                       {.default_user = true, .default_client_id = true},
                                       {.default_user = true},
                                       {.client_id = "c"},
                                       {.default_client_id = true}};
  QuotaMap quotas;
  for (const QuotaEntity& entity : order) quotas[entity] = {{"producer_byte_rate", 1}};
  quotas[order.back()]["consumer_byte_rate"] = 2;
  CHECK(quota_for(quotas, consumer_rate_key, "u", "c")->entity == order.back());
  CHECK(quota_for(quotas, producer_rate_key, "u", "")->entity == order[2]);
  CHECK(!quota_for(quotas, consumer_rate_key, "u", ""));
  for (const QuotaEntity& entity : order) {
    CHECK(quota_for(quotas, producer_rate_key, "u", "c")->entity == entity);
    quotas.erase(entity);
  }
  CHECK(!quota_for(quotas, producer_rate_key, "u", "c"));
}

TEST_CASE("a filter removes what it matches, whether or not it can use the index") {
  for (std::uint64_t seed = 1; seed <= 300; ++seed) {
    sim::Random random(seed);
    const AclSet acls = random_acls(random, 40);
    AclFilter filter = filter_for(random_acl(random));
    filter.host.reset();
    filter.operation.reset();
    if (random.percent(50)) filter.principal.reset();
    if (random.percent(30)) filter.pattern_type = PatternFilter::match;
    std::vector<Acl> expected(acls.begin(), acls.end());
    std::erase_if(expected, [&](const Acl& acl) { return !filter.matches(acl); });
    CHECK(outcome_of(AlterAcls{.remove_matching = {filter}}, acls)->removed == expected);
    CHECK(*wire::from_wire(wire::to_wire(filter)) == filter);
  }
}

TEST_CASE("a code that is unknown or out of place is refused") {
  wire::AclBinding binding =
      wire::to_wire(allow("User:x", AclOperation::read, ResourceKind::topic, "t"));
  REQUIRE(wire::from_wire(binding).ok());
  for (const int code : {-128, 0, 1, 16, 127}) {
    binding.operation = static_cast<std::int8_t>(code);
    CHECK(!wire::from_wire(binding).ok());
  }
}

TEST_CASE("a stored credential knows its password, and no two salts are alike") {
  const CredentialInfo info{"u", ScramMechanism::scram_sha_256};
  SaltedCredential salted = *salt_password(info, "pencil");
  CHECK(salted.salt != salt_password(info, "pencil")->salt);
  CHECK(is_password_of(*stored_credential(salted), "pencil"));
  CHECK(!is_password_of(*stored_credential(salted), "pen"));
  salted.mechanism = ScramMechanism::scram_sha_512;
  CHECK(!stored_credential(salted).ok());
  CHECK(!salt_password(info, "").ok());
}

}  // namespace
}  // namespace regent
