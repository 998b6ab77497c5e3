// Every served version of every message, against the bytes of Kafka's own encoder.

#include <doctest/doctest.h>

#include <fstream>

#include "cluster/wire/api_versions.h"
#include "cluster/wire/codec.h"
#include "cluster/wire/delete_records.h"
#include "cluster/wire/describe_configs.h"
#include "cluster/wire/fetch.h"
#include "cluster/wire/find_coordinator.h"
#include "cluster/wire/init_producer_id.h"
#include "cluster/wire/list_offsets.h"
#include "cluster/wire/metadata.h"
#include "cluster/wire/offset_for_leader_epoch.h"
#include "cluster/wire/produce.h"
#include "tests/unit/wire/hex.h"

namespace regent::wire {
namespace {

constexpr TopicId topic_id{{0x0102030405060708, 0x090a0b0c0d0e0f10}};
constexpr CurrentLeader leader_hint{BrokerId{2}, LeaderEpoch{6}};

Node node() { return {BrokerId{2}, "h", 9093, "r"}; }

std::string java_frame(const std::string& message, Version version) {
  const std::string prefix = fmt::format("{} {} ", message, version);
  std::ifstream file("tests/unit/wire/java_frames.txt");
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(prefix)) return line.substr(prefix.size());
  }
  return "no such frame";
}

void check_frame(const std::string& expected, const auto& message, auto encode, auto decode) {
  REQUIRE_EQ(to_hex(encode(message)), expected);
  const Bytes frame = from_hex(expected);
  const auto decoded = decode(frame);
  REQUIRE(decoded.ok());
  CHECK_EQ(to_hex(encode(*decoded)), expected);
  for (std::size_t size = 0; size < frame.size(); ++size) {
    CHECK_FALSE(decode(ByteView(frame).substr(0, size)).ok());
  }
}

template <class Request>
void check_layouts(const Request& request, const typename Request::Response& response) {
  using Response = Request::Response;
  const std::string name(Request::api.name);
  for (Version version = Request::api.min_version; Request::api.serves(version); ++version) {
    CAPTURE(version);
    check_frame(
        java_frame(name + "Request", version), request,
        [&](const Request& message) { return encode_request(message, version, 7, "cli"); },
        decode_request<Request>);
    check_frame(
        java_frame(name + "Response", version), response,
        [&](const Response& message) { return encode_response(message, version, 7); },
        [&](ByteView frame) { return decode_response<Response>(frame, version); });
  }
}

TEST_CASE("ApiVersions has Kafka's layout") {
  check_layouts(
      ApiVersionsRequest{.client_software_name = "java", .client_software_version = "3.9"},
      {.apis = {{ApiKey::fetch, 4, 12}}, .throttle_time_ms = 9});
}

TEST_CASE("Metadata has Kafka's layout") {
  const MetadataResponse::Partition partition{.error = KafkaError::leader_not_available,
                                              .index = 4,
                                              .leader = std::nullopt,
                                              .leader_epoch = LeaderEpoch{6},
                                              .replicas = {BrokerId{1}, BrokerId{2}},
                                              .isr = {BrokerId{2}},
                                              .offline_replicas = {BrokerId{1}}};
  const MetadataResponse::Topic topic{.error = KafkaError::unknown_topic_or_partition,
                                      .name = "t",
                                      .id = topic_id,
                                      .is_internal = true,
                                      .partitions = {partition}};
  check_layouts(MetadataRequest{.topics = std::vector<MetadataRequest::Topic>{{topic_id, "t"}},
                                .allow_auto_topic_creation = false,
                                .include_topic_authorized_operations = true},
                {.throttle_time_ms = 9,
                 .brokers = {node()},
                 .cluster_id = "c",
                 .controller = BrokerId{2},
                 .topics = {topic}});
}

TEST_CASE("Produce has Kafka's layout") {
  const ProduceResponse::Partition partition{.index = 4,
                                             .error = KafkaError::not_leader_or_follower,
                                             .base_offset = 10,
                                             .log_append_time_ms = 11,
                                             .log_start_offset = 12,
                                             .record_errors = {{1, "b"}},
                                             .error_message = "m",
                                             .current_leader = leader_hint};
  check_layouts(
      ProduceRequest{.acks = acks_all, .timeout_ms = 1500, .topics = {{"t", {{4, "batch"}}}}},
      {.topics = {{"t", {partition}}}, .throttle_time_ms = 9, .node_endpoints = {node()}});
}

TEST_CASE("Fetch has Kafka's layout") {
  const FetchRequest::Partition wanted{.index = 4,
                                       .current_leader_epoch = LeaderEpoch{6},
                                       .fetch_offset = 10,
                                       .last_fetched_epoch = LeaderEpoch{5},
                                       .log_start_offset = 12,
                                       .max_bytes = 1000};
  const FetchResponse::Partition found{
      .index = 4,
      .error = KafkaError::fenced_leader_epoch,
      .high_watermark = 10,
      .last_stable_offset = 11,
      .log_start_offset = 12,
      .aborted_transactions = std::vector<FetchResponse::AbortedTransaction>{{13, 14}},
      .preferred_read_replica = BrokerId{3},
      .records = "batch",
      .diverging_epoch = {{LeaderEpoch{5}, 15}},
      .current_leader = leader_hint};
  check_layouts(FetchRequest{.max_wait_ms = 500,
                             .min_bytes = 1,
                             .max_bytes = 2000,
                             .isolation_level = IsolationLevel::read_committed,
                             .session_id = 3,
                             .session_epoch = 8,
                             .topics = {{"t", {wanted}, topic_id}},
                             .forgotten_topics = {{"f", {1}, topic_id}},
                             .rack_id = "r"},
                {.throttle_time_ms = 9,
                 .error = KafkaError::fetch_session_id_not_found,
                 .session_id = 3,
                 .topics = {{"t", {found}, topic_id}},
                 .node_endpoints = {node()}});
}

TEST_CASE("DeleteRecords has Kafka's layout") {
  check_layouts(
      DeleteRecordsRequest{.topics = {{"t", {{4, 10}}}}, .timeout_ms = 500},
      {.throttle_time_ms = 9, .topics = {{"t", {{4, 10, KafkaError::policy_violation}}}}});
}

TEST_CASE("ListOffsets has Kafka's layout") {
  const ListOffsetsResponse::Partition found{.index = 4,
                                             .error = KafkaError::offset_not_available,
                                             .timestamp = 11,
                                             .offset = 10,
                                             .leader_epoch = LeaderEpoch{6}};
  check_layouts(ListOffsetsRequest{.isolation_level = IsolationLevel::read_committed,
                                   .topics = {{"t", {{4, LeaderEpoch{6}, earliest_timestamp}}}}},
                {.throttle_time_ms = 9, .topics = {{"t", {found}}}});
}

TEST_CASE("InitProducerId has Kafka's layout") {
  check_layouts(
      InitProducerIdRequest{.transaction_timeout_ms = 1500, .producer_id = 13, .producer_epoch = 2},
      {.throttle_time_ms = 9,
       .error = KafkaError::coordinator_load_in_progress,
       .producer_id = 13,
       .producer_epoch = 3});
}

TEST_CASE("OffsetForLeaderEpoch has Kafka's layout") {
  const OffsetForLeaderEpochRequest::Partition asked{
      .index = 4, .current_leader_epoch = LeaderEpoch{6}, .leader_epoch = LeaderEpoch{5}};
  const OffsetForLeaderEpochResponse::Partition found{.error = KafkaError::unknown_leader_epoch,
                                                      .index = 4,
                                                      .leader_epoch = LeaderEpoch{5},
                                                      .end_offset = 10};
  check_layouts(
      OffsetForLeaderEpochRequest{.replica_id = consumer_replica_id, .topics = {{"t", {asked}}}},
      {.throttle_time_ms = 9, .topics = {{"t", {found}}}});
}

TEST_CASE("DescribeConfigs has Kafka's layout") {
  const DescribeConfigsResponse::Config config{.name = "k",
                                               .value = "v",
                                               .read_only = true,
                                               .source = 4,
                                               .synonyms = {{"s", std::nullopt, 5}},
                                               .type = 3,
                                               .documentation = "d"};
  check_layouts(
      DescribeConfigsRequest{
          .resources = {{ResourceType::topic, "t", std::vector<std::string>{"k"}},
                        {ResourceType::broker, "", std::nullopt}},
          .include_synonyms = true},
      {.throttle_time_ms = 9,
       .resources = {{KafkaError::invalid_request, "m", ResourceType::topic, "t", {config}}}});
}

TEST_CASE("FindCoordinator has Kafka's layout") {
  const FindCoordinatorResponse::Coordinator found{.key = "g",
                                                   .broker = BrokerId{2},
                                                   .host = "h",
                                                   .port = 9093,
                                                   .error = KafkaError::coordinator_not_available,
                                                   .error_message = "m"};
  check_layouts(
      FindCoordinatorRequest{.key = "g", .type = CoordinatorType::transaction, .keys = {"g"}},
      {.throttle_time_ms = 9, .coordinator = found, .coordinators = {found}});
}

}  // namespace
}  // namespace regent::wire
