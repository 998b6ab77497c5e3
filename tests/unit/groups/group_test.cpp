#include "cluster/groups/group.h"

#include <doctest/doctest.h>

using namespace regent;
using wire::KafkaError;

namespace {

/// A group whose clients are named by their member ids, with sessions of 10 s.
struct GroupRig {
  struct Joined {
    KafkaError error{};
    std::int32_t generation = 0;
    std::string leader;
    std::string protocol;
    std::size_t members = 0;
    bool skip_assignment = false;
  };
  struct Options {
    std::optional<std::string> instance;
    std::vector<std::string> protocols{"range"};
    wire::Version version = 3;
    Duration delay{};
  };

  void join(const std::string& name, bool known, const Options& options) {
    wire::JoinGroupRequest request{"g",       10'000, 60'000, known ? name : "", options.instance,
                                   "consumer"};
    for (const std::string& protocol : options.protocols)
      request.protocols.push_back({protocol, "m"});
    joined.erase(name);
    group.join(request, {options.version, name, "client", "/host", options.delay}, now,
               [this, name](const wire::JoinGroupResponse& it) {
                 joined[name] = {it.error,          it.generation,
                                 it.leader,         it.protocol.value_or(""),
                                 it.members.size(), it.skip_assignment};
               });
  }
  void enter(const std::string& name) { join(name, false, {}); }
  void rejoin(const std::string& name) { join(name, true, {}); }

  /// The leader gives each member its own name.
  void sync(const std::string& name) {
    wire::SyncGroupRequest request{"g", joined.at(name).generation, name};
    for (const auto& entry : joined) request.assignments.push_back({entry.first, entry.first});
    group.sync(request, now, [this, name](const wire::SyncGroupResponse& it) {
      synced[name] = it.error == KafkaError::none ? Bytes(it.assignment) : "error";
    });
  }
  void store(KafkaError error = KafkaError::none) {
    const std::optional<StoredGroup> stored = group.take_unstored();
    REQUIRE(stored);
    record = encode_entry(GroupEntry{"g", stored});
    group.on_stored(stored->generation, error, now);
  }
  /// "a" leads and is static, "b" follows, in generation 2.
  void settle() {
    join("a", false, {.instance = "static"});
    enter("b");
    rejoin("a");
    sync("b");
    sync("a");
    store();
  }
  KafkaError heartbeat(const std::string& name) {
    return group.heartbeat({name, std::nullopt, joined.at(name).generation}, now);
  }
  void wait(Duration time) { group.tick(now += time); }

  Group group;
  Group::Time now{};
  std::map<std::string, Joined> joined;
  std::map<std::string, Bytes> synced;
  EncodedEntry record;
};

}  // namespace

TEST_CASE_FIXTURE(GroupRig, "an assignment is handed out only once it is stored") {
  enter("a");
  enter("b");
  CHECK(heartbeat("a") == KafkaError::rebalance_in_progress);
  rejoin("a");
  CHECK(joined["a"].members == 2);
  CHECK(joined["b"].members == 0);
  sync("b");
  sync("a");
  CHECK(synced.empty());
  CHECK(group.check_commit({"a", {}, 2}, now) == KafkaError::rebalance_in_progress);
  SUBCASE("stored") {
    store();
    CHECK(synced == std::map<std::string, Bytes>{{"a", "a"}, {"b", "b"}});
  }
  SUBCASE("not stored") {
    store(KafkaError::coordinator_not_available);
    CHECK(synced["b"] == "error");
    CHECK(group.state() == Group::State::preparing_rebalance);
  }
}

TEST_CASE_FIXTURE(GroupRig, "commits are fenced by membership and generation") {
  CHECK(group.check_commit({}, now) == KafkaError::none);
  settle();
  CHECK(group.check_commit({"b", {}, 2}, now) == KafkaError::none);
  CHECK(group.check_commit({"b", {}, 1}, now) == KafkaError::illegal_generation);
  CHECK(group.check_commit({}, now) == KafkaError::unknown_member_id);
}

TEST_CASE_FIXTURE(GroupRig, "a silent member is dropped, and the last one leaves an empty group") {
  settle();
  wait(9s);
  CHECK(heartbeat("b") == KafkaError::none);
  wait(2s);
  CHECK(heartbeat("a") == KafkaError::unknown_member_id);
  rejoin("b");
  CHECK(joined["b"].leader == "b");
  CHECK(group.leave({"b"}, now) == KafkaError::none);
  CHECK(group.is_idle());
  CHECK(group.take_unstored()->generation == 4);
}

TEST_CASE_FIXTURE(GroupRig, "a restarted static member keeps its place and fences the old one") {
  settle();
  join("a2", false, {.instance = "static", .version = 9});
  CHECK_FALSE(joined.contains("a2"));
  store();
  CHECK(joined["a2"].generation == 2);
  CHECK(joined["a2"].skip_assignment);
  sync("a2");
  CHECK(synced["a2"] == "a");
  CHECK(heartbeat("b") == KafkaError::none);
  CHECK(group.heartbeat({"a", "static", 2}, now) == KafkaError::fenced_instance_id);
}

TEST_CASE_FIXTURE(GroupRig, "a new coordinator carries on without a rebalance") {
  settle();
  group = {};
  group.restore(*std::get<GroupEntry>(*decode_entry(record.key, record.value)).value, now);
  CHECK(heartbeat("b") == KafkaError::none);
  synced.clear();
  sync("b");
  CHECK(synced["b"] == "b");
}

TEST_CASE_FIXTURE(GroupRig, "an empty group gathers members before its first generation") {
  join("a", false, {.version = 4});
  CHECK(joined["a"].error == KafkaError::member_id_required);
  join("a", true, {.protocols = {"sticky", "range"}, .delay = 3s});
  wait(2s);
  join("b", false, {.delay = 3s});
  join("c", false, {.protocols = {"sticky"}});
  CHECK(joined["c"].error == KafkaError::inconsistent_group_protocol);
  wait(2s);
  CHECK_FALSE(joined.contains("a"));
  wait(1s);
  CHECK(joined["a"].generation == 1);
  CHECK(joined["a"].protocol == "range");
  CHECK(joined["a"].members == 2);
}

TEST_CASE_FIXTURE(GroupRig, "a member that heartbeats but never rejoins is dropped in the end") {
  enter("a");
  enter("b");
  for (int second = 0; second < 60; ++second) {
    CHECK(heartbeat("a") == KafkaError::rebalance_in_progress);
    wait(1s);
  }
  CHECK(joined["b"].leader == "b");
  CHECK(joined["b"].members == 1);
}
