#include "cluster/model/authorizer.h"

#include <doctest/doctest.h>

#include "admin/rules/access_check.h"
#include "cluster/model/ip_address.h"
#include "tests/unit/access/small_world.h"

namespace regent {
namespace {

using namespace small_world;

AccessRule rule_by_scanning(const AclSet& acls, const Requester& who, AclOperation operation,
                            const std::string& name) {
  AccessRule rule = AccessRule::no_acls;
  for (const Acl& acl : acls) {
    if (acl.resource_type != topic || !acl.covers(name)) continue;
    if (rule == AccessRule::no_acls) rule = AccessRule::no_matching_acl;
    if ((acl.principal != who.principal && acl.principal != every_user) ||
        !concerns_host(acl, who.host) || !concerns_operation(acl, operation)) {
      continue;
    }
    if (acl.permission == AclPermission::deny) return AccessRule::deny_acl;
    rule = AccessRule::allow_acl;
  }
  return rule;
}

TEST_CASE("the index finds the rule that a scan of all ACLs does") {
  const AuthorizerSettings settings;
  std::map<AccessRule, int> seen;
  for (std::uint64_t seed = 1; seed <= 150; ++seed) {
    sim::Random random(seed);
    const AclSet acls = random_acls(random, 12);
    int wrong = 0;
    for_each_question([&](const Requester& who, AclOperation operation, const std::string& name) {
      const AccessRule rule =
          Authorizer(acls, settings).authorize(who, operation, topic, name).rule;
      ++seen[rule];
      if (rule != rule_by_scanning(acls, who, operation, name)) ++wrong;
    });
    CHECK_MESSAGE(wrong == 0, seed);
  }
  CHECK(seen.size() == 4);
}

TEST_CASE("a grant implies Describe, a denial implies nothing, and a super user beats both") {
  const AclSet acls{
      allow("User:x", write, topic, "t"), as_denial(allow("User:x", read, topic, "t")),
      allow("User:y", alter_configs, topic, "t"), as_denial(allow("User:root", all, topic, "*"))};
  const AuthorizerSettings settings{.super_users = {"User:root"}, .allow_everyone = true};
  const Authorizer authorizer(acls, settings);
  CHECK(authorizer.authorized_operations({"User:x", "h"}, topic, "t") == (1 << 4 | 1 << 8));
  CHECK(authorizer.authorized_operations({"User:y", "h"}, topic, "t") == (1 << 10 | 1 << 11));
  CHECK(authorizer.authorize({"User:root", "h"}, read, topic, "t").rule == AccessRule::super_user);
  // Another user's wildcard ACL closes every topic, but no group.
  CHECK(!authorizer.authorize({"User:x", "h"}, read, topic, "other").allowed);
  CHECK(authorizer.authorize({"User:x", "h"}, read, ResourceKind::group, "g").allowed);
}

TEST_CASE("some topic is writable unless a denial covers every grant") {
  const auto prefixed = [](Acl acl) {
    acl.pattern_type = PatternType::prefixed;
    return acl;
  };
  const auto may_write = [](const AclSet& acls) {
    const AuthorizerSettings settings;
    return Authorizer(acls, settings).allows_on_some({"User:x", "h"}, write, topic);
  };
  const Acl grant = allow("User:x", write, topic, "ab");
  CHECK(may_write({grant}));
  CHECK(!may_write({allow("User:x", read, topic, "ab")}));
  CHECK(!may_write({grant, as_denial(grant)}));
  CHECK(may_write({prefixed(grant), as_denial(grant)}));
  CHECK(!may_write({prefixed(grant), as_denial(prefixed(allow("User:*", all, topic, "a")))}));
  CHECK(!may_write({grant, as_denial(allow("User:x", write, topic, "*"))}));
}

TEST_CASE("addresses are written as Java writes them, and ranges hold what they should") {
  CHECK(canonical_host("::1") == "0:0:0:0:0:0:0:1");
  CHECK(canonical_host("2001:DB8::00ff") == "2001:db8:0:0:0:0:0:ff");
  CHECK(canonical_host("::ffff:10.0.0.7") == "10.0.0.7");
  for (const char* text : {"", "host", "1.2.3", "1.2.3.256", "1.2.3.4.", ":::", "1::2::3", "1:2"}) {
    CHECK_MESSAGE(!parse_ip_address(text), text);
  }
  const auto holds = [](std::string range, std::string_view address) {
    return concerns_host({.host = std::move(range)}, address);
  };
  CHECK(holds("10.0.0.128/25", "10.0.0.255"));
  CHECK(!holds("10.0.0.128/25", "10.0.0.127"));
  CHECK(holds("10.0.0.7/32", "10.0.0.7"));
  CHECK(holds("0.0.0.0/0", "192.0.2.1"));
  CHECK(!holds("0.0.0.0/0", "0:0:0:0:0:0:0:1"));
  CHECK(holds("2001:db8::/32", "2001:db8:0:0:0:0:0:ff"));
  CHECK(!check_acl({.name = "t", .principal = "User:x", .host = "10.0.0.0/33"}).ok());
}

TEST_CASE("a verdict given without the settings or the host holds for all of them") {
  const AuthorizerFacts facts{
      .class_name = "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
      .super_users = std::vector<std::string>()};
  std::map<AccessVerdict, int> seen;
  for (std::uint64_t seed = 1; seed <= 60; ++seed) {
    sim::Random random(seed);
    const AclSet acls = random_acls(random, 8);
    int wrong = 0;
    for_each_question([&](const Requester& who, AclOperation operation, const std::string& name) {
      const AccessVerdict verdict =
          check_access(acls, facts, {who.principal, std::nullopt, operation, topic, name}).verdict;
      ++seen[verdict];
      for (const bool open : {false, true}) {
        const AuthorizerSettings settings{.allow_everyone = open};
        const bool allowed =
            Authorizer(acls, settings).authorize(who, operation, topic, name).allowed;
        if (verdict == (allowed ? AccessVerdict::denied : AccessVerdict::allowed)) ++wrong;
      }
    });
    CHECK_MESSAGE(wrong == 0, seed);
  }
  CHECK(seen.size() == 3);
}

TEST_CASE("another authorizer, hidden super users and ignored ranges are allowed for") {
  Acl grant = allow("User:x", read, topic, "t");
  grant.host = "10.0.0.0/8";
  const AccessQuestion question{"User:x", "10.0.0.1", read, topic, "t"};
  const auto answer = [&](const AuthorizerFacts& facts) {
    return check_access(acls_in_force({grant}, facts), facts, question);
  };
  AuthorizerFacts facts{.class_name = "kafka.security.authorizer.AclAuthorizer"};
  CHECK(answer(facts).verdict == AccessVerdict::allowed);
  facts.ignores_host_ranges = true;
  CHECK(answer(facts).doubts == std::vector{AccessDoubt::super_users});
  facts.super_users.emplace();
  CHECK(answer(facts).verdict == AccessVerdict::denied);
  facts.class_name = "example.OpaAuthorizer";
  CHECK(answer(facts).doubts == std::vector{AccessDoubt::authorizer});
}

}  // namespace
}  // namespace regent
