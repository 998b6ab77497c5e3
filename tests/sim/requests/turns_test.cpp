// Requests and changes too large for one turn of the loop.

#include <algorithm>

#include "cluster/broker/kafka/hold.h"
#include "cluster/records/record_batch.h"
#include "tests/fuzz/all_requests.h"
#include "tests/sim/requests/lone_broker.h"

namespace regent::sim {
namespace {

constexpr PartitionIndex wide = 1500;
/// More than a Turn takes on a clock that stands still.
constexpr int many = 25'000;

wire::ProduceRequest write_to_all(std::int16_t acks, ByteView batch) {
  wire::ProduceRequest request{.acks = acks, .timeout_ms = 1000, .topics = {{"wide"}}};
  for (PartitionIndex index = 0; index < wide; ++index) {
    request.topics[0].partitions.push_back({index, batch});
  }
  return request;
}

wire::ListOffsetsRequest ends_of(PartitionIndex count) {
  wire::ListOffsetsRequest request{.topics = {{"wide"}}};
  for (PartitionIndex index = 0; index < count; ++index) {
    request.topics[0].partitions.push_back({.index = index, .timestamp = wire::latest_timestamp});
  }
  return request;
}

std::ptrdiff_t count_ending_at(LoneBroker& broker, Offset end, PartitionIndex asked = wide) {
  const auto ends = broker.ask(ends_of(asked)).topics.at(0).partitions;
  CHECK_EQ(ends.size(), asked);
  return std::ranges::count(ends, end, &wire::ListOffsetsResponse::Partition::offset);
}

TEST_CASE("every partition of a wide topic is served as soon as its creation is answered") {
  LoneBroker broker;
  broker.create_topic("wide", wide);
  CHECK_EQ(count_ending_at(broker, 0, many), wide);
}

TEST_CASE("a wide write with acks=0 is appended whole, though its producer hangs up at once") {
  LoneBroker broker;
  broker.create_topic("wide", wide);
  const Bytes batch = BatchBuilder().add("x").build();
  broker.ask(wire::MetadataRequest{});
  broker.send(write_to_all(0, batch));
  CHECK_FALSE(broker.await_reply(0ms));
  broker.scheduler.run_for(1s);
  CHECK_EQ(count_ending_at(broker, 1), wide);
}

TEST_CASE("a wide topic that is deleted and made again at once starts empty") {
  LoneBroker broker;
  broker.create_topic("wide", wide);
  const Bytes batch = BatchBuilder().add("x").build();
  broker.ask(write_to_all(1, batch));
  broker.send(wire::DeleteTopicsRequest{{{"wide"}}});
  broker.send(wire::CreateTopicsRequest{.topics = {{"wide", wide}}});
  CHECK_EQ(broker.answer<wire::DeleteTopicsRequest>().topics.at(0).error, KafkaError::none);
  CHECK_EQ(broker.answer<wire::CreateTopicsRequest>().topics.at(0).error, KafkaError::none);
  CHECK_EQ(count_ending_at(broker, 0), wide);
}

TEST_CASE("a request that takes several turns is answered whole and before the next") {
  LoneBroker broker;
  wire::DescribeGroupsRequest groups;
  wire::DeleteRecordsRequest deletion{{{"orders"}}, 1000};
  for (int number = 0; number < many; ++number) {
    groups.groups.push_back(std::to_string(number));
    deletion.topics[0].partitions.push_back({many - 1 - number, 0});
  }
  broker.send(groups);
  broker.send(deletion);
  const auto described = broker.answer<wire::DescribeGroupsRequest>().groups;
  CHECK_EQ(described.size(), many);
  CHECK_EQ(described.back().name, groups.groups.back());
  const auto deleted = broker.answer<wire::DeleteRecordsRequest>().topics.at(0).partitions;
  CHECK_EQ(deleted.size(), many);
  CHECK_EQ(deleted.front().error, KafkaError::unknown_topic_or_partition);
  CHECK_EQ(deleted.back().error, KafkaError::none);
}

TEST_CASE("a request that takes several turns counts its answers against the memory for requests") {
  LoneBroker broker({}, {.memory_bytes = 8 * mebibyte});
  broker.send(wire::FindCoordinatorRequest{.keys = std::vector<std::string>(100'000)});
  CHECK_FALSE(broker.await_reply(1s));
  CHECK(broker.has_logged("queued.max.request.bytes"));
}

TEST_CASE("one request creates a thousand topics") {
  LoneBroker broker;
  wire::CreateTopicsRequest request;
  for (int number = 0; number < 1000; ++number)
    request.topics.push_back({std::to_string(number), 1});
  CHECK_EQ(std::ranges::count(broker.ask(request).topics, KafkaError::none,
                              &wire::CreateTopicsResponse::Topic::error),
           1000);
}

TEST_CASE("a held request is looked at often at first, and then more and more rarely") {
  Scheduler scheduler(1);
  SimLoop loop(scheduler);
  Hold hold;
  int looks = 0;
  std::function<void()> wait = [&] {
    hold.look_again(loop, [&] {
      ++looks;
      wait();
    });
  };
  wait();
  scheduler.run_for(10ms);
  CHECK_GE(looks, 5);
  scheduler.run_for(1s);
  CHECK_LE(looks, 60);
}

}  // namespace
}  // namespace regent::sim
