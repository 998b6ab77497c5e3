// The limits of docs/limits.md inside requests about topics and records.

#include <algorithm>

#include "cluster/base/text.h"
#include "cluster/records/record_batch.h"
#include "tests/fuzz/all_requests.h"
#include "tests/sim/requests/lone_broker.h"

namespace regent::sim {
namespace {

template <class T>
std::vector<T> times(std::size_t count, const T& item) {
  return std::vector<T>(count, item);
}

template <class Answer>
std::ptrdiff_t count_errors(const std::vector<Answer>& answers, KafkaError error) {
  return std::ranges::count(answers, error, &Answer::error);
}

TEST_CASE("a request with a million entries closes its connection, and the log says why") {
  LoneBroker broker;
  broker.send(wire::OffsetFetchRequest{"g", {{{"orders", times<PartitionIndex>(1'000'000, 0)}}}});
  CHECK_FALSE(broker.await_reply(1s));
  CHECK(broker.has_logged("OffsetFetch message of version 7: its arrays hold more than 250000"));
  CHECK_EQ(broker.ask(wire::MetadataRequest{}).topics.size(), 2);
}

TEST_CASE("what is named many times is described once") {
  LoneBroker broker;
  const TopicId id = broker.metadata().topic("orders")->id;
  auto topics = times<wire::MetadataRequest::Topic>(1000, {.name = "orders"});
  topics.resize(2000, {.id = id});
  for (std::uint64_t junk = 1; junk < 100; ++junk) topics.push_back({{{junk, junk}}, "orders"});
  CHECK_EQ(broker.ask(wire::MetadataRequest{topics}).topics.size(), 2);

  auto resources =
      times<wire::DescribeConfigsRequest::Resource>(1000, {wire::ResourceType::topic, "orders"});
  for (std::string one = "1"; one.size() < 100; one.insert(0, "0")) {
    resources.push_back({wire::ResourceType::broker, one});
  }
  CHECK_EQ(broker.ask(wire::DescribeConfigsRequest{resources}).resources.size(), 2);

  const auto groups = times<std::string>(1000, "g");
  CHECK_EQ(broker.ask(wire::DescribeGroupsRequest{groups}).groups.size(), 1);
  CHECK_EQ(broker.ask(wire::DeleteGroupsRequest{groups}).groups.size(), 1);

  const auto partitions = times<wire::ByTopic<PartitionIndex>>(500, {"orders", {0, 1, 0}});
  const auto offsets = broker.ask(wire::OffsetFetchRequest{"g", partitions});
  CHECK_EQ(offsets.topics.size(), 1);
  CHECK_EQ(offsets.topics.at(0).partitions.size(), 2);
  CHECK_EQ(
      broker.ask(wire::ElectLeadersRequest{.topics = partitions}).topics.at(0).partitions.size(),
      2);

  const wire::FetchRequest fetch{
      .topics = {{"", times<wire::FetchRequest::Partition>(1000, {}), id}}};
  CHECK_EQ(broker.ask(fetch).topics.at(0).partitions.size(), 1);
}

TEST_CASE("a request to many partitions is appended in turns, and the next waits for it") {
  constexpr PartitionIndex count = 500;
  LoneBroker broker;
  broker.create_topic("wide", count);
  const Bytes batch = BatchBuilder().add("x").build();
  wire::ProduceRequest wide{.acks = wire::acks_all, .timeout_ms = 1000, .topics = {{"wide"}}};
  for (PartitionIndex index = 0; index < count; ++index) {
    wide.topics[0].partitions.push_back({index, batch});
  }
  broker.send(wide);
  broker.send(wire::ProduceRequest{.acks = 1, .topics = {{"wide", {{count - 1, batch}}}}});
  const auto first = broker.answer<wire::ProduceRequest>().topics.at(0).partitions;
  CHECK_EQ(count_errors(first, KafkaError::none), count);
  CHECK_EQ(first.back().base_offset, 0);
  CHECK_EQ(broker.answer<wire::ProduceRequest>().topics.at(0).partitions.at(0).base_offset, 1);
}

TEST_CASE("a request that is appended in turns counts against the memory for requests") {
  LoneBroker broker({}, {.memory_bytes = 8 * mebibyte});
  wire::ProduceRequest wide{.acks = 1, .topics = {{"none"}}};
  for (PartitionIndex index = 0; index < 100'000; ++index) {
    wide.topics[0].partitions.push_back({index});
  }
  broker.send(wide);
  CHECK_FALSE(broker.await_reply(1s));
  CHECK(broker.has_logged("queued.max.request.bytes"));
}

TEST_CASE("what is named many times is acted on once") {
  LoneBroker broker;
  const Bytes batch = BatchBuilder().add("x").build();
  const auto produced = broker.ask(wire::ProduceRequest{
      .topics = {{"orders", times<wire::ProduceRequest::Partition>(100, {0, batch})}}});
  CHECK_EQ(produced.topics[0].partitions[0].error, KafkaError::none);
  CHECK_EQ(count_errors(produced.topics[0].partitions, KafkaError::invalid_record), 99);

  const auto listed = broker.ask(wire::ListOffsetsRequest{
      .topics = {{"orders", times<wire::ListOffsetsRequest::Partition>(100, {})}}});
  CHECK_EQ(listed.topics[0].partitions[0].offset, 1);
  CHECK_EQ(count_errors(listed.topics[0].partitions, KafkaError::invalid_request), 99);

  const auto deleted = broker.ask(wire::DeleteRecordsRequest{
      {{"orders", times<wire::DeleteRecordsRequest::Partition>(100, {})}}, 1000});
  CHECK_EQ(count_errors(deleted.topics[0].partitions, KafkaError::invalid_request), 99);

  using Alter = wire::IncrementalAlterConfigsRequest;
  Alter::Resource resource{wire::ResourceType::topic, "orders", {{"retention.ms", {}, "5"}}};
  CHECK_EQ(
      count_errors(broker.ask(Alter{times(100, resource)}).resources, KafkaError::invalid_request),
      99);
  resource.configs.push_back(resource.configs[0]);
  CHECK(broker.ask(Alter{{resource}}).resources[0].error_message == "retention.ms is given twice.");
}

TEST_CASE("one connection cannot keep the loop decompressing, and its retries succeed") {
  LoneBroker broker;
  const Bytes bomb = BatchBuilder(Codec::zstd).add(Bytes(33 * mebibyte, 'x')).build();
  Bytes broken = bomb;
  store_big_endian<std::int32_t>(&broken[batch_layout::record_count], 2);
  store_big_endian<std::int32_t>(&broken[batch_layout::last_offset_delta], 1);
  seal_batch(broken);
  const auto first =
      broker.ask(wire::ProduceRequest{.topics = {{"orders", {{0, bomb}, {1, broken}, {2, bomb}}}}});
  const auto& answers = first.topics[0].partitions;
  CHECK_EQ(answers[0].error, KafkaError::none);
  CHECK_EQ(answers[1].error, KafkaError::invalid_record);
  CHECK_EQ(answers[2].error, KafkaError::request_timed_out);

  broker.scheduler.run_for(100ms);
  const auto retry = broker.ask(wire::ProduceRequest{.topics = {{"orders", {{2, bomb}}}}});
  CHECK_EQ(retry.topics[0].partitions[0].base_offset, 0);
}

TEST_CASE("a record may have 100,000 headers") {
  LoneBroker broker;
  const auto with_headers = [&](std::size_t count) {
    const Bytes batch = BatchBuilder().add({.headers = times<RecordHeader>(count, {})}).build();
    return broker.ask(wire::ProduceRequest{.topics = {{"orders", {{0, batch}}}}})
        .topics[0]
        .partitions[0];
  };
  CHECK_EQ(with_headers(100'000).error, KafkaError::none);
  CHECK(with_headers(100'001).error_message ==
        "record 1 of the batch has more than 100000 headers");
}

TEST_CASE("a fetch that waits for more than it can get does not read it all at each append") {
  LoneBroker broker;
  const Bytes large = BatchBuilder().add(Bytes(1'000'000, 'x')).build();
  for (int count = 0; count < 8; ++count) broker.produce_aside("orders", large);
  broker.scheduler.run_for(1s);
  const std::int64_t read_before = broker.disk.counters().bytes_read;
  broker.send(wire::FetchRequest{
      .max_wait_ms = 20'000,
      .min_bytes = 9'000'000,
      .topics = {{"", {{.max_bytes = INT32_MAX}}, broker.metadata().topic("orders")->id}}});
  for (int count = 0; count < 100; ++count) {
    broker.produce_aside("orders", count == 99 ? large : BatchBuilder().add("x").build());
    broker.scheduler.run_for(1ms);
  }
  // The append that completes it is not missed, though it comes during a rest.
  REQUIRE(broker.await_reply(100ms));
  CHECK_GT(broker.reply.size(), 9'000'000);
  CHECK_LT(broker.disk.counters().bytes_read - read_before, 60'000'000);
}

TEST_CASE("topics and requests for them have a size") {
  LoneBroker broker;
  using Create = wire::CreateTopicsRequest;
  CHECK(broker.ask(Create{.topics = {{"wide", 100'001}}}).topics[0].error_message ==
        "Topic 'wide' would have 100001 partitions; the limit for one topic is 100000.");
  CHECK_EQ(broker.ask(wire::CreatePartitionsRequest{{{"orders", INT32_MAX}}}).topics[0].error,
           KafkaError::invalid_partitions);
  CHECK(broker.ask(Create{.topics = {{"a", 60'000}, {"b", 60'000}}}).topics[1].error_message ==
        "The request's topics would have 120000 partitions; send at most 100000 at a time.");
  wire::DeleteTopicsRequest deletion{{{"orders"}}};
  for (int number = 0; number < 10'000; ++number)
    deletion.topics.push_back({std::to_string(number)});
  const auto deleted = broker.ask(deletion);
  CHECK_EQ(count_errors(deleted.topics, KafkaError::policy_violation), 10'001);
  CHECK_EQ(broker.metadata().topics.size(), 2);

  wire::MetadataRequest many{.topics = std::vector<wire::MetadataRequest::Topic>()};
  for (int number = 0; number < 120; ++number) many.topics->push_back({{}, std::to_string(number)});
  CHECK_EQ(count_errors(broker.ask(many).topics, KafkaError::unknown_topic_or_partition), 20);
  CHECK_EQ(count_errors(broker.ask(many).topics, KafkaError::none), 120);
}

TEST_CASE("no topic's name reaches outside its folder") {
  LoneBroker broker;
  const std::vector<std::string> files = broker.disk.files();
  const Bytes batch = BatchBuilder().add("x").build();
  for (const std::string& name : {Bytes(".."), Bytes("."), Bytes("../up"), Bytes("/top"),
                                  Bytes("a/b"), Bytes("a\0b", 3), Bytes(250, 'n'), Bytes()}) {
    INFO(printable(name));
    CHECK_EQ(broker.ask(wire::CreateTopicsRequest{.topics = {{name, 1}}}).topics[0].error,
             KafkaError::invalid_topic_exception);
    CHECK_EQ(broker.ask(wire::MetadataRequest{{{{{}, name}}}}).topics[0].error,
             KafkaError::invalid_topic_exception);
    const auto produced = broker.ask(wire::ProduceRequest{.topics = {{name, {{0, batch}}}}});
    CHECK_EQ(produced.topics[0].partitions[0].error, KafkaError::unknown_topic_or_partition);
  }
  CHECK(broker.disk.files() == files);
}

}  // namespace
}  // namespace regent::sim
