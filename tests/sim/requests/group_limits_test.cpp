// The limits of docs/limits.md on consumer groups.

#include "tests/fuzz/all_requests.h"
#include "tests/sim/requests/lone_broker.h"

namespace regent::sim {
namespace {

/// A static member needs no second request to join.
wire::JoinGroupRequest joining(const std::string& group, ByteView metadata = {}) {
  return {group, 60'000, 60'000, "", "static", "consumer", {{"range", metadata}}};
}

KafkaError commit(LoneBroker& broker, const std::string& group, const std::string& topic,
                  PartitionIndex from, PartitionIndex to, const std::string& note = "") {
  wire::OffsetCommitRequest request{.group = group, .topics = {{topic}}};
  for (; from < to; ++from) request.topics[0].partitions.push_back({from, 5, {}, note});
  return broker.ask(request).topics[0].partitions.back().error;
}

TEST_CASE("a group's id has at most 1,024 bytes") {
  LoneBroker broker;
  const std::string longest(1024, 'g');
  CHECK_EQ(broker.ask(joining(longest)).error, KafkaError::none);
  CHECK_EQ(broker.ask(joining(longest + "g")).error, KafkaError::invalid_group_id);
  CHECK_EQ(commit(broker, longest + "g", "orders", 0, 1), KafkaError::invalid_group_id);
  const auto found = broker.ask(wire::FindCoordinatorRequest{.keys = {longest + "g"}});
  CHECK(found.coordinators[0].error_message == "A group id has at most 1024 bytes.");
}

TEST_CASE("group.max.size counts the ids that were promised, and lets members return") {
  LoneBroker broker(ConfigMap{{"group.max.size", "3"}});
  CHECK_EQ(broker.ask(joining("g")).error, KafkaError::none);
  wire::JoinGroupRequest newcomer = joining("g");
  newcomer.instance_id.reset();
  newcomer.session_timeout_ms = 6000;
  CHECK_EQ(broker.ask(newcomer).error, KafkaError::member_id_required);
  CHECK_EQ(broker.ask(newcomer).error, KafkaError::member_id_required);
  CHECK_EQ(broker.ask(newcomer).error, KafkaError::group_max_size_reached);
  CHECK_EQ(broker.ask(joining("g")).error, KafkaError::none);
  CHECK_EQ(broker.ask(newcomer).error,
           KafkaError::member_id_required);  // The promises have lapsed.
}

TEST_CASE("one group's protocols, metadata and assignments are bounded") {
  LoneBroker broker;
  wire::JoinGroupRequest versatile = joining("g");
  versatile.protocols.resize(17, {"range"});
  CHECK_EQ(broker.ask(versatile).error, KafkaError::inconsistent_group_protocol);
  const Bytes huge(32 * mebibyte, 'm');
  CHECK_EQ(broker.ask(joining("g", huge)).error, KafkaError::group_max_size_reached);
  const auto joined = broker.ask(joining("g"));
  wire::SyncGroupRequest sync{"g", joined.generation, joined.member_id, "static"};
  sync.assignments = {{joined.member_id, huge}};
  CHECK_EQ(broker.ask(sync).error, KafkaError::group_max_size_reached);
  sync.assignments = {{joined.member_id, "small"}};
  CHECK_EQ(broker.ask(sync).assignment, "small");

  wire::LeaveGroupRequest exodus{"g"};
  exodus.members.resize(10'001);
  CHECK_EQ(broker.ask(exodus).error, KafkaError::invalid_request);
}

TEST_CASE("when groups fill their memory, those that exist go on, and deleting one makes room") {
  LoneBroker broker(ConfigMap{{"regent.groups.memory.bytes", "100000"}});
  const Bytes metadata(10'000, 'm');
  CHECK_EQ(broker.ask(joining("early", metadata)).error, KafkaError::none);
  int groups = 0;
  while (groups < 100 &&
         commit(broker, std::to_string(groups), "orders", 0, 1) == KafkaError::none) {
    ++groups;
  }
  CHECK_GT(groups, 30);
  CHECK_LT(groups, 50);
  broker.scheduler.run_for(2s);
  CHECK(broker.has_logged("of the 100000 bytes of regent.groups.memory.bytes"));
  CHECK_EQ(commit(broker, "late", "orders", 0, 1), KafkaError::invalid_commit_offset_size);
  CHECK_EQ(commit(broker, "0", "orders", 0, 1, Bytes(4000, 'n')),
           KafkaError::invalid_commit_offset_size);
  CHECK_EQ(broker.ask(joining("late")).error, KafkaError::group_max_size_reached);

  CHECK_EQ(commit(broker, "0", "orders", 0, 1), KafkaError::none);
  CHECK_EQ(broker.ask(joining("early", metadata)).error, KafkaError::none);
  broker.ask(wire::DeleteGroupsRequest{{"0"}});
  broker.scheduler.run_for(2s);
  CHECK_EQ(commit(broker, "0", "orders", 0, 1), KafkaError::none);
}

TEST_CASE("a commit must fit in a batch, but a group of any size can be deleted") {
  LoneBroker broker;
  broker.create_topic("wide", 1200);
  const std::string group(1024, 'g');
  CHECK_EQ(commit(broker, group, "wide", 0, 1200), KafkaError::invalid_commit_offset_size);
  CHECK(broker.ask(wire::OffsetFetchRequest{group}).topics.empty());
  CHECK_EQ(commit(broker, group, "wide", 0, 600), KafkaError::none);
  CHECK_EQ(commit(broker, group, "wide", 600, 1200), KafkaError::none);
  CHECK_EQ(broker.ask(wire::DeleteGroupsRequest{{group}}).groups[0].error, KafkaError::none);
  CHECK(broker.ask(wire::OffsetFetchRequest{group}).topics.empty());
}

}  // namespace
}  // namespace regent::sim
