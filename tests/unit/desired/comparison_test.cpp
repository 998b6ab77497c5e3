#include <doctest/doctest.h>

#include <algorithm>
#include <random>

#include "admin/desired_files/writing.h"
#include "admin/rules/rules.h"
#include "tests/unit/desired/model.h"

namespace regent {
namespace {

const std::vector<std::string> six_in_three_racks{"a", "b", "c", "a", "b", "c"};
const std::vector<std::string> everything{".*", "config:.*", "user:[a-z].*", "acl:.*", "quota:.*"};

std::string topic_file(int partitions, int replicas, int min_isr, const std::string& strategy) {
  return fmt::format(
      "meta: {{name: t}}\nspec:\n  partitions: {}\n  replicationFactor: {}\n"
      "  settings: {{min.insync.replicas: {}}}\n  placement: {{strategy: {}}}\n",
      partitions, replicas, min_isr, strategy);
}

std::string user_file(const std::string& name, const std::string& spec) {
  return fmt::format(
      "---\napiVersion: kafka.strimzi.io/v1\nkind: KafkaUser\nmetadata: {{name: {}}}\nspec: "
      "{{{}}}\n",
      name, spec);
}

void play_all(PresentState& present, const Comparison& comparison) {
  REQUIRE(faults_in(comparison) == "");
  for (const ApplyStep& step : comparison.steps) play_request(present, step.request);
}

/// Takes only the first step of each comparison, as if every run were killed after that.
void converge_step_by_step(PresentState& present, const DesiredState& desired, int least_min_isr) {
  for (int run = 0; run < 6; ++run) {
    const Comparison comparison = compare(desired, present, {});
    REQUIRE(faults_in(comparison) == "");
    if (comparison.steps.empty()) return;
    const AdminRequest& request = comparison.steps.front().request;
    const Result<AdminReply> taken = rules_of(present.snapshot)->answer(request);
    REQUIRE_MESSAGE(taken.ok(), taken.error().message);
    play_request(present, request);
    for (const PartitionState& state : present.snapshot.metadata.topic("t")->partitions) {
      REQUIRE(state.min_isr >= least_min_isr);
    }
  }
  FAIL("it does not converge");
}

TEST_CASE("any factor and min ISR are reached from any other, whenever a run is interrupted") {
  for (int round = 0; round < 2 * 3 * 3 * 3 * 3; ++round) {
    const int from = round % 3 + 1;
    const int from_isr = round / 3 % 3 + 1;
    const int to = round / 9 % 3 + 1;
    const int to_isr = round / 27 % 3 + 1;
    if (to_isr > to) continue;
    CAPTURE(round);
    PresentState present = empty_cluster(static_cast<ClusterKind>(round / 81), six_in_three_racks);
    BrokerList list{BrokerId{1}, BrokerId{2}, BrokerId{3}};
    list.resize(from);
    put_topic(present, "t", {list, list}, {{"min.insync.replicas", std::to_string(from_isr)}});
    const DesiredState desired = desired_from(topic_file(3, to, to_isr, "any"));
    converge_step_by_step(present, desired, std::min({from, from_isr, to_isr}));
    const Topic& topic = *present.snapshot.metadata.topic("t");
    CHECK(topic.partitions.size() == 3);
    for (const PartitionState& state : topic.partitions) {
      CHECK(std::ssize(state.replicas) == to);
      CHECK(state.min_isr == to_isr);
    }
  }
}

TEST_CASE("a strategy is met from any placement, and then nothing more moves") {
  std::mt19937 random(1);
  for (int round = 0; round < 120; ++round) {
    CAPTURE(round);
    const std::string strategy =
        std::vector{"cross-rack", "in-rack", "balanced-leaders"}[round % 3];
    PresentState present = empty_cluster(ClusterKind::regent, six_in_three_racks);
    const Metadata& metadata = present.snapshot.metadata;
    std::vector<BrokerList> lists(random() % 7, metadata.live_brokers());
    const std::size_t factor = 1 + random() % 3;
    for (BrokerList& list : lists) {
      std::ranges::shuffle(list, random);
      list.resize(factor);
    }
    if (!lists.empty()) put_topic(present, "t", lists);
    const DesiredState desired = desired_from(topic_file(6, 2, 1, strategy));
    play_all(present, compare(desired, present, {}));
    CHECK(compare(desired, present, {}).differences.empty());
    std::map<std::string, int> led;
    for (const PartitionState& state : metadata.topic("t")->partitions) {
      REQUIRE(state.replicas.size() == 2);
      const std::string rack = *metadata.broker(state.replicas[0])->rack;
      ++led[rack];
      const bool shares_rack = rack == metadata.broker(state.replicas[1])->rack;
      if (strategy != "balanced-leaders") CHECK(shares_rack == (strategy == "in-rack"));
    }
    if (strategy == "balanced-leaders" || lists.empty()) {
      CHECK(led == std::map<std::string, int>{{"a", 2}, {"b", 2}, {"c", 2}});
    }
  }
}

TEST_CASE("grants and denials come first, and a denial outlasts the grant that it narrows") {
  PresentState present = empty_cluster(ClusterKind::regent, {"a"});
  const Acl old_grant{.name = "old", .principal = "User:app"};
  const Acl old_denial{.name = "x", .principal = "User:app", .permission = AclPermission::deny};
  present.acls->acls = {old_grant, old_denial};
  present.users->credentials = {{"gone"}};
  const DesiredState desired = desired_from(
      user_file("app",
                "authentication: {type: scram-sha-512}, authorization: {type: simple, acls: ["
                "{resource: {type: topic, name: a, patternType: prefix}, operation: Read},"
                "{resource: {type: topic, name: az}, operations: [Read], type: deny}]}"));
  CompareOptions options = pruning_of({"acl:app", "user:gone"});
  CHECK(
      faults_in(compare(desired, present, options)).starts_with("access would be removed before"));
  options.known_passwords = {{"app"}};
  const std::vector<ApplyStep> steps = compare(desired, present, options).steps;
  REQUIRE(steps.size() == 5);
  CHECK(std::get<AlterAcls>(steps[0].request).add.at(0).permission == AclPermission::deny);
  CHECK(std::get<AlterAcls>(steps[0].request).add.at(1).pattern_type == PatternType::prefixed);
  CHECK(std::get<AlterUsers>(steps[1].request).set.size() == 1);
  CHECK(std::get<AlterUsers>(steps[2].request).remove.size() == 1);
  CHECK(std::get<AlterAcls>(steps[3].request).remove == std::vector{old_grant});
  CHECK(std::get<AlterAcls>(steps[4].request).remove == std::vector{old_denial});
}

TEST_CASE("a wide pattern spares the client's own login, and any that may be a broker's") {
  PresentState present = empty_cluster(ClusterKind::apache_kafka, {"a"});
  present.users->credentials = {{"app"}, {"broker"}, {"ops"}, {"super"}};
  present.acls->acls = {{.name = "t", .principal = "User:app"},
                        {ResourceKind::cluster, PatternType::literal, "kafka-cluster",
                         "User:broker", "*", AclOperation::cluster_action}};
  const auto removed_by = [&](const std::string& value) {
    std::string users;
    for (const Difference& each : compare({}, present, pruning_of({value})).differences) {
      if (each.kind == DifferenceKind::password) users += each.name;
    }
    return users;
  };
  CHECK(removed_by("user:.*") == "User:app");
  CHECK(removed_by("user:(.*)") == "User:app");
  present.acls->acls.push_back(
      {.name = "t", .principal = "User:broker", .permission = AclPermission::deny});
  for (const Difference& each : compare({}, present, pruning_of({"user:.*"})).differences) {
    CHECK(each.name == "User:app");
  }
  CHECK(removed_by("user:b.*|s.*|o.*") == "User:super");
  CHECK(removed_by("user:User:broker") == "User:broker");
  CHECK(removed_by("user:ops") == "");
  CHECK(faults_in(compare({}, present, pruning_of({"user:.*"}))).ends_with("name the users"));
  present.acls->authorizer.caller.reset();
  CHECK(faults_in(compare({}, present, pruning_of({"user:app"}))).ends_with("User:NAME"));
}

TEST_CASE("a topic's first ACL does not shut the client out of it") {
  PresentState present = empty_cluster(ClusterKind::apache_kafka, {"a"});
  put_topic(present, "t", {{BrokerId{1}}});
  present.acls->authorizer.caller_is_super_user = false;
  const std::string rule =
      "authorization: {type: simple, acls: [{resource: {type: topic, name: t}, operation: All}]}";
  const std::string app = user_file("app", rule);
  CHECK(
      faults_in(compare(desired_from(app), present, {})).starts_with("the first ACLs on topic t"));
  CHECK(faults_in(compare(desired_from(app + user_file("ops", rule)), present, {})) == "");
}

TEST_CASE("access that cannot be read is never taken for none") {
  PresentState present = empty_cluster(ClusterKind::apache_kafka, {"a"});
  present.acls = Error{ErrorCode::not_authorized, "hidden"};
  CHECK(compare(desired_from(user_file("app", "")), present, {}).gaps.size() == 1);
  CHECK(faults_in(compare({}, present, pruning_of({"acl:app"}))) == "hidden");
  CHECK(exported_state(present).gaps.size() == 1);
}

TEST_CASE("a timed setting is neither exported nor undone") {
  PresentState present = empty_cluster(ClusterKind::regent, {"a"});
  put_topic(present, "t", {{BrokerId{1}}}, {{"flush.ms", "1"}, {"retention.ms", "2"}});
  present.snapshot.metadata.topics.at("t").overrides.expiries = {{"flush.ms", {}},
                                                                 {"retention.ms", {{}, "9"}}};
  const DesiredState exported = exported_state(present).state;
  CHECK(exported.topics.at("t").configs.size() == 1);
  CHECK(exported.topics.at("t").configs.at("retention.ms").value == "9");
  CHECK(compare(exported, present, pruning_of(everything)).differences.empty());
}

TEST_CASE("whatever access a cluster has, its export says exactly that") {
  const std::vector<std::string> names{"app",
                                       "CN=app",
                                       "CN=web",
                                       "*",
                                       "no",
                                       "null",
                                       "1e3",
                                       "a: b #",
                                       " é\t\"'",
                                       "\\u\n\x7f",
                                       "<<",
                                       "<default>",
                                       "😀\u0085\u00a0\u2028",
                                       "${X}",
                                       "“a”"};
  std::mt19937 random(2);
  const auto any_name = [&] { return names[random() % names.size()]; };
  for (int round = 0; round < 60; ++round) {
    PresentState present = empty_cluster(ClusterKind::regent, {"a"});
    AclSet acls;
    std::set<CredentialInfo> credentials;
    QuotaMap quotas;
    for (int count = 0; count < 8; ++count) {
      Acl acl{static_cast<ResourceKind>(random() % 6),
              static_cast<PatternType>(random() % 2),
              any_name(),
              (random() % 5 > 0 ? "User:" : "Group:") + any_name(),
              random() % 2 > 0 ? "*" : "::1",
              static_cast<AclOperation>(random() % 14),
              static_cast<AclPermission>(random() % 2)};
      if (acl.resource_type == ResourceKind::cluster) acl.name = cluster_resource;
      acls.insert(acl);
      credentials.insert({any_name(), static_cast<ScramMechanism>(random() % 2)});
      const QuotaEntity entity =
          std::vector<QuotaEntity>{{.user = any_name()},
                                   {.user = any_name(), .default_client_id = true},
                                   {.default_user = true, .client_id = any_name()},
                                   {.ip = "10.0.0.1"}}[random() % 4];
      const std::vector<std::string> keys = quota_keys_of(entity);
      quotas[entity][keys[random() % keys.size()]] =
          std::vector{1.0, 1.125, 5e9, 1e18}[random() % 4];
    }
    present.acls->acls.assign(acls.begin(), acls.end());
    present.users->credentials.assign(credentials.begin(), credentials.end());
    for (const auto& [entity, values] : quotas) present.quotas->quotas.push_back({entity, values});
    std::string text;
    for (const auto& file : desired_texts(exported_state(present).state, {}, "c")) {
      text += "---\n" + file.second;
    }
    CAPTURE(text);
    const Comparison comparison = compare(desired_from(text), present, pruning_of(everything));
    CHECK(comparison.differences.empty());
    CHECK(comparison.other_principals.empty());
  }
}

}  // namespace
}  // namespace regent
