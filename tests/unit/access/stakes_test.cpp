#include <doctest/doctest.h>

#include "admin/rules/access_stakes.h"
#include "tests/unit/access/small_world.h"

namespace regent {
namespace {

using namespace small_world;
using Sentences = std::vector<std::string>;

const Acl admin_alters = allow("User:me", alter, ResourceKind::cluster, "kafka-cluster");

AuthorizerFacts known(bool allow_everyone) {
  return {.super_users = Sentences(), .allow_everyone = allow_everyone, .caller = "User:me"};
}

Sentences said(const std::vector<AccessStake>& stakes) {
  Sentences sentences;
  sentences.reserve(stakes.size());
  for (const AccessStake& stake : stakes) {
    sentences.push_back(fmt::format("{}: {}", name_of(stake.kind), stake.summary));
  }
  return sentences;
}

TEST_CASE("no change that takes any access away is free, whatever is hidden") {
  int free = 0;
  int losing = 0;
  for (std::uint64_t seed = 1; seed <= 600; ++seed) {
    sim::Random random(seed);
    AccessChange change{.before = random_acls(random, 6)};
    change.after = random_acls(random, 1);
    for (const Acl& acl : change.before) {
      if (random.percent(85)) change.after.insert(acl);
    }
    const AuthorizerSettings settings{.allow_everyone = random.percent(50)};
    if (random.percent(70)) change.facts = known(settings.allow_everyone);
    bool loses = false;
    for_each_question([&](const Requester& who, AclOperation operation, const std::string& name) {
      loses =
          loses || (Authorizer(change.before, settings).authorize(who, operation, topic, name) &&
                    !Authorizer(change.after, settings).authorize(who, operation, topic, name));
    });
    const bool is_free = access_stakes(change).empty();
    CHECK_MESSAGE(!(loses && is_free), seed);
    free += is_free ? 1 : 0;
    losing += loses ? 1 : 0;
  }
  CHECK(free > 100);
  CHECK(losing > 100);
}

TEST_CASE("removing an ACL that another stands in for is free") {
  const Acl one = allow("User:x", read, topic, "t");
  const Acl every = allow("User:*", read, topic, "*");
  CHECK(access_stakes({known(false), {one, every}, {every}}).empty());
  CHECK(said(access_stakes({known(false), {one}, {}})) ==
        Sentences{"access_lost: User:x loses Read and Describe on topic t."});
}

TEST_CASE("a resource's first ACL closes it, and its last opens it, only under allow.everyone") {
  const Acl grant = allow("User:x", read, topic, "t");
  CHECK(access_stakes({known(false), {}, {grant}}).empty());
  CHECK(said(access_stakes({known(true), {}, {grant}})) ==
        Sentences{"resource_closed: The first ACL on topic t shuts out all that no ACL allows."});
  CHECK(said(access_stakes({known(true), {grant}, {}})) ==
        Sentences{"resource_opened: With no ACL left on topic t, everyone may do anything there."});
  CHECK(access_stakes({{}, {}, {grant}}).at(0).summary.ends_with("(it is hidden)."));
}

TEST_CASE("each way of locking oneself out is seen") {
  const auto locks_out = [](const AccessChange& change) {
    return std::ranges::count(access_stakes(change), StakeKind::own_access_lost,
                              &AccessStake::kind) > 0;
  };
  Acl others = admin_alters;
  others.principal = "User:x";
  Acl everyone = admin_alters;
  everyone.principal = every_user;
  CHECK(locks_out({known(false), {admin_alters}, {}}));
  CHECK(locks_out({known(false), {everyone}, {}}));
  CHECK(locks_out({known(false), {admin_alters}, {admin_alters, as_denial(everyone)}}));
  CHECK(locks_out({known(true), {}, {others}}));
  CHECK(!locks_out({known(true), {}, {others, admin_alters}}));
  CHECK(!locks_out({known(false), {others, admin_alters}, {admin_alters}}));
  CHECK(locks_out({.facts = known(false), .removed = {{"me"}}}));
  // A token does not say whose it is.
  CHECK(locks_out({{.allow_everyone = false}, {others}, {}}));
  CHECK(!locks_out({{.caller = "User:me", .caller_is_super_user = true}, {admin_alters}, {}}));
}

TEST_CASE("a group is cut off only by what its members could be using") {
  const Acl joins = allow("User:x", read, ResourceKind::group, "g");
  const Acl reads = allow("User:x", read, topic, "t");
  const Acl other_reads = allow("User:y", read, topic, "t");
  Acl denied_elsewhere = as_denial(reads);
  denied_elsewhere.host = "10.0.0.2";
  const std::vector<ActiveGroup> groups{{"g", {{"10.0.0.1", "t"}}}};
  const auto stopped = [&](const AclSet& after) {
    return said(groups_cut_off({known(false), {joins, reads, other_reads}, after}, groups));
  };
  CHECK(stopped({joins, other_reads}) ==
        Sentences{"group_cut_off: Group g is reading t now, and stops if it logs in as User:x."});
  CHECK(stopped({joins, reads}).empty());
  CHECK(stopped({joins, reads, denied_elsewhere}).empty());
}

}  // namespace
}  // namespace regent
