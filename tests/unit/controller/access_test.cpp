#include "cluster/controller/access.h"

#include "cluster/controller/stored_metadata.h"
#include "tests/unit/controller/controller_rig.h"

using namespace regent;

namespace {

void set_authorizer(ControllerRig& rig, int broker, const char* allow_everyone) {
  rig.state.metadata.cluster.feature_level = safeguards_level;
  rig.state.metadata.brokers.at(BrokerId{broker}).file_configs = {
      {"authorizer.class.name", "StandardAuthorizer"},
      {"allow.everyone.if.no.acl.found", allow_everyone}};
}

Acl acl_on_topic(std::string name, AclPermission permission = AclPermission::allow) {
  return {.name = std::move(name), .principal = "User:alice", .permission = permission};
}

Result<UserList> alter_users(ControllerRig& rig, const AlterUsers& request) {
  const auto hash = [](const SaltedCredential& it) -> Result<StoredCredential> {
    return StoredCredential{it.user, it.mechanism, it.iterations, it.salt, "STORED", "SERVER"};
  };
  Result<UserList> reply = Error{};
  rig.run([&](Draft& draft) { reply = decide(draft, request, {"tester"}, hash); });
  return reply;
}

}  // namespace

TEST_CASE("ACLs, users and quotas with any names are stored, read back and removed") {
  ControllerRig rig(1);
  set_authorizer(rig, 1, "false");
  for (const std::string name : {"a", "a/b", "a%2Fb", "a,b", "..", "default", "Zürich *"}) {
    REQUIRE(rig.ask(AlterAcls{{acl_on_topic(name)}}).ok());
    REQUIRE(alter_users(rig, {{{.user = name, .salt = "SALT"}}}).ok());
    REQUIRE(rig.ask(AlterQuotas{{{{.user = name}, {{"request_percentage", 0.1}}}}}).ok());
  }
  REQUIRE(rig.ask(AlterQuotas{{{{.default_user = true}, {{"producer_byte_rate", 1e15}}}}}).ok());
  const StoreContents contents = encode_metadata(rig.metadata(), {});
  for (const auto& [key, value] : contents) CHECK(check_writes({{key, value}}).ok());
  CHECK(decode_metadata(contents)->metadata == rig.metadata());
  CHECK(rig.metadata().quotas.size() == 8);

  rig.steps.clear();
  REQUIRE(rig.ask(AlterAcls{.remove_matching = {AclFilter{}}}).ok());
  for (const CredentialInfo& each : listing(rig.metadata(), ListUsers{}).credentials) {
    REQUIRE(alter_users(rig, {.remove = {each.id()}}).ok());
  }
  for (const Quota& each : listing(rig.metadata(), ListQuotas{}).quotas) {
    REQUIRE(rig.ask(AlterQuotas{{{each.entity, {}, {each.values.begin()->first}}}}).ok());
  }
  StoreContents after = contents;
  for (Commit& commit : CommitWriter({}, max_commit_bytes).write(rig.steps)) {
    apply_writes(after, std::move(commit));
  }
  const Metadata left = decode_metadata(after)->metadata;
  CHECK((left.acls.empty() && left.credentials.empty() && left.quotas.empty()));
}

TEST_CASE("no part of a change of ACLs allows what neither its start nor its end does") {
  ControllerRig rig(1);
  set_authorizer(rig, 1, "false");
  const std::vector old{acl_on_topic("*"), acl_on_topic("secret", AclPermission::deny)};
  REQUIRE(rig.ask(AlterAcls{old}).ok());
  Metadata metadata = rig.metadata();
  rig.steps.clear();
  Acl prefixed = acl_on_topic("s");
  prefixed.pattern_type = PatternType::prefixed;
  Acl denial = acl_on_topic("sec", AclPermission::deny);
  denial.pattern_type = PatternType::prefixed;
  REQUIRE(rig.ask(AlterAcls{{prefixed, denial}, old}).ok());
  const AuthorizerSettings settings;
  for (const Step& step : rig.steps) {
    if (step.change) regent::apply(metadata, *step.change);
    const Authorizer authorizer(metadata.acls, settings);
    const Requester alice{"User:alice", "10.0.0.7"};
    CHECK(!authorizer.authorize(alice, AclOperation::read, ResourceKind::topic, "secret").allowed);
    CHECK(authorizer.authorize(alice, AclOperation::read, ResourceKind::topic, "sales").allowed);
  }
}

TEST_CASE("the strictest broker's authorizer settings hold for all") {
  ControllerRig rig(3);
  CHECK(rig.ask(AlterAcls{{acl_on_topic("t")}}).error().code == ErrorCode::unsupported);
  set_authorizer(rig, 2, "true");
  CHECK(authorizer_of(rig.metadata())->allow_everyone);
  set_authorizer(rig, 3, "false");
  rig.crash({3});
  CHECK(!authorizer_of(rig.metadata())->allow_everyone);
}

TEST_CASE("below the feature level, no access request is sent or stored") {
  ControllerRig rig(1);
  set_authorizer(rig, 1, "false");
  const AlterAcls change{{acl_on_topic("t")}};
  CHECK(!answer_below_level(rig.metadata(), change));
  rig.state.metadata.cluster.feature_level = first_level;
  for (const AdminRequest& request : {AdminRequest(change), {AlterUsers{}}, {AlterQuotas{}}}) {
    CHECK(answer_below_level(rig.metadata(), request)->error().code == ErrorCode::unsupported);
  }
  CHECK(answer_below_level(rig.metadata(), ListUsers{})->ok());
  CHECK(!answer_below_level(rig.metadata(), CreateTopic{}));
  CHECK(!rig.ask(change).ok());
}

TEST_CASE("a change of ACLs past a limit is refused whole, and a large one spares the history") {
  ControllerRig rig(1);
  set_authorizer(rig, 1, "false");
  for (const std::string& name :
       {std::string(513, 'x'), std::string("a\nb"), std::string("\xff")}) {
    const auto reply = rig.ask(AlterAcls{{acl_on_topic("fine"), acl_on_topic(name)}});
    CHECK(reply.error().code == ErrorCode::invalid_input);
  }
  AlterAcls many;
  for (int number = 0; number <= 50'000; ++number)
    many.add.push_back(acl_on_topic(std::to_string(number)));
  CHECK(rig.ask(many).error().code == ErrorCode::unsafe);
  CHECK(rig.metadata().acls.empty());

  many.add.resize(300);
  REQUIRE(rig.ask(many).ok());
  CHECK(rig.last_event(EventKind::access).detail == "and 200 more");
}
