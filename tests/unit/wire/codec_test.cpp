// The protocol's corners and bad input, on frames worked out by hand.

#include "cluster/wire/codec.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <numeric>

#include "cluster/wire/api_versions.h"
#include "cluster/wire/fetch.h"
#include "cluster/wire/find_coordinator.h"
#include "cluster/wire/metadata.h"
#include "cluster/wire/produce.h"
#include "cluster/wire/served_apis.h"
#include "tests/unit/wire/hex.h"

namespace regent::wire {
namespace {

// Correlation id 7, no client id.
Bytes metadata_frame(Version version, const std::string& body) {
  const char* tags = metadata_api.is_flexible(version) ? "00" : "";
  return from_hex(fmt::format("0003 {:04x} 00000007 ffff {} {}", version, tags, body));
}

std::string metadata_problem(const Bytes& frame) {
  const auto request = decode_request<MetadataRequest>(frame);
  return request ? "none" : request.error().message;
}

TEST_CASE("a header is read whatever its key and version") {
  const auto header = decode_request_header(from_hex("0063 0020 00000007 0002 6869"));
  CHECK_EQ(raw(header->key), 99);
  CHECK_EQ(header->version, 32);
  CHECK_EQ(header->correlation_id, 7);
  CHECK(header->client_id == "hi");
  CHECK_FALSE(decode_request_header(from_hex("0063 0020 0000")).ok());
  CHECK_EQ(*decode_correlation_id(from_hex("00000102 ff")), 258);
  CHECK_FALSE(decode_correlation_id(from_hex("000001")).ok());
}

TEST_CASE("an empty topic list means all topics in Metadata 0 only") {
  CHECK_FALSE(decode_request<MetadataRequest>(metadata_frame(0, "00000000"))->topics.has_value());
  CHECK(decode_request<MetadataRequest>(metadata_frame(1, "00000000"))->topics.has_value());
  CHECK_FALSE(decode_request<MetadataRequest>(metadata_frame(1, "ffffffff"))->topics.has_value());
  CHECK_EQ(encode_request(MetadataRequest{}, 0, 7), metadata_frame(0, "00000000"));
  CHECK_EQ(encode_request(MetadataRequest{}, 1, 7), metadata_frame(1, "ffffffff"));
}

TEST_CASE("unknown tags and trailing bytes are passed over") {
  const Bytes frame =
      from_hex("0003 000c 00000007 ffff 01 05 02 abcd  00 01 00  01 09 01 ff  eeee");
  CHECK(decode_request<MetadataRequest>(frame)->allow_auto_topic_creation);
}

TEST_CASE("records point into the frame, and long ones have a length of several bytes") {
  const Bytes batch(300, 'x');
  const Bytes frame = encode_request(ProduceRequest{.topics = {{"t", {{0, batch}}}}}, 9, 7);
  const std::size_t start = frame.find(batch);
  CHECK_EQ(to_hex(frame.substr(start - 2, 2)), "ad02");
  const ByteView records = decode_request<ProduceRequest>(frame)->topics[0].partitions[0].records;
  CHECK_EQ(records.data() - frame.data(), start);
  CHECK_EQ(records.size(), batch.size());
}

TEST_CASE("a response in pieces equals the whole one, and its records are not copied") {
  for (Version version = fetch_api.min_version; version <= fetch_api.max_version; ++version) {
    std::vector<Bytes> records{Bytes(20'000, 'a'), {}, "b"};
    const void* const address = records[0].data();
    FetchResponse response{.topics = {{"orders"}}};
    for (const Bytes& each : records) response.topics[0].partitions.emplace_back().records = each;
    const Bytes whole = encode_response(response, version, 7);
    const std::vector<Bytes> pieces = encode_response(response, version, 7, std::move(records));
    CHECK_EQ(std::accumulate(pieces.begin(), pieces.end(), Bytes()), whole);
    CHECK_EQ(static_cast<const void*>(pieces.at(1).data()), address);
  }
}

TEST_CASE("malformed requests are refused with the cause") {
  const auto check = [](const Bytes& frame, std::string_view cause) {
    const std::string problem = metadata_problem(frame);
    CHECK_MESSAGE(problem.ends_with(cause), problem);
  };
  check(metadata_frame(1, "7fffffff"), "a length runs past its end");
  check(metadata_frame(9, "ffffffff0f"), "a length runs past its end");
  check(metadata_frame(9, "ffffffffff01"), "a varint does not fit in 32 bits");
  check(metadata_frame(9, "00 01 00 00 ffffffff0f"), "it ends in the middle of a field");
  check(metadata_frame(9, "02 818002") + Bytes(32'768, 'x'), "longer than 32767 bytes");
  check(metadata_frame(1, "0003d090") + Bytes(mebibyte, 0), "none");
  check(metadata_frame(1, "0003d091") + Bytes(mebibyte, 0), "hold more than 250000 entries");
  check(metadata_frame(13, "00"), "Metadata version 13 is not supported; 0 to 12 are");
  check(encode_request(ApiVersionsRequest{}, 0, 7), "it has another API's key");
  CHECK_FALSE(
      decode_request<FindCoordinatorRequest>(from_hex("000a 0000 00000007 ffff ffff")).ok());
}

TEST_CASE("a request's entries count together, and a topic's name once for each partition") {
  const auto problem = [](std::size_t topics, std::size_t name_bytes, std::size_t partitions) {
    ProduceRequest request;
    request.topics.resize(topics, {Bytes(name_bytes, 't')});
    for (auto& topic : request.topics) topic.partitions.resize(partitions);
    const auto decoded = decode_request<ProduceRequest>(encode_request(request, 9, 7));
    return decoded ? "none" : decoded.error().message;
  };
  CHECK_EQ(problem(1, 249, 100'000), "none");
  CHECK(problem(3, 1, 100'000).ends_with("its arrays hold more than 250000 entries"));
  CHECK(problem(1, 30'000, 5000).ends_with("its arrays would take more than 128 MiB"));
}

TEST_CASE("a response's arrays are limited by the memory that they would take") {
  const Bytes frame = from_hex("00000007 00400000") + Bytes(8 * mebibyte, 0);
  CHECK(decode_response<MetadataResponse>(frame, 1).error().message.ends_with("than 128 MiB"));
}

TEST_CASE("an overlong string is cut so that the frame stays readable") {
  const Bytes frame = encode_request(FindCoordinatorRequest{.key = Bytes(40'000, 'x')}, 0, 7);
  CHECK_EQ(decode_request<FindCoordinatorRequest>(frame)->key.size(), string_limit);
}

TEST_CASE("ApiVersions that is too new is refused in version 0, with the whole list") {
  const Bytes refusal =
      answer_api_versions({ApiKey::api_versions, 5, 7}, {produce_api, api_versions_api});
  CHECK_EQ(to_hex(refusal.substr(0, 10)),
           "00000007"
           "0023"
           "00000002");
  const auto response = decode_response<ApiVersionsResponse>(refusal, 4);
  CHECK(response->error == KafkaError::unsupported_version);
  CHECK_EQ(response->apis.size(), 2);
}

TEST_CASE("Produce is advertised from version 0 but served from 3") {
  const auto response = decode_response<ApiVersionsResponse>(
      answer_api_versions({ApiKey::api_versions, 3, 7}, {produce_api}), 3);
  const auto produce =
      std::ranges::find(response->apis, ApiKey::produce, &ApiVersionsResponse::Range::key);
  CHECK_EQ(produce->min_version, 0);
  CHECK_EQ(produce->max_version, 11);
  const auto old = decode_request<ProduceRequest>(from_hex("0000 0002 00000007 ffff 0001"));
  CHECK(old.error().code == ErrorCode::unsupported);
}

}  // namespace
}  // namespace regent::wire
