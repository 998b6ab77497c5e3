#include "cluster/records/record_batch.h"
#include "cluster/wire/client_quotas.h"
#include "cluster/wire/fetch.h"
#include "cluster/wire/produce.h"
#include "tests/sim/requests/lone_broker.h"

namespace regent::sim {
namespace {

constexpr int quota_rate = 100'000;

void limit_every_user(LoneBroker& broker, const char* key, bool remove = false) {
  const auto altered = broker.ask(wire::AlterClientQuotasRequest{
      .entries = {{.entity = {{"user", std::nullopt}}, .edits = {{key, quota_rate, remove}}}}});
  REQUIRE_EQ(altered.results.at(0).error, KafkaError::none);
}

Bytes batch_of_size(std::size_t bytes) {
  return BatchBuilder().add(std::string(bytes, 'x')).build();
}

wire::ProduceRequest produce_of(const Bytes& batch) {
  return {.topics = {{"orders", {{0, batch}}}}};
}

TEST_CASE("a producer that ignores throttle times is held to its quota, even if it reconnects") {
  LoneBroker broker;
  limit_every_user(broker, "producer_byte_rate");
  const Bytes batch = batch_of_size(quota_rate / 2);
  bool reconnects = false;
  SUBCASE("on one connection") {}
  SUBCASE("on a new one each time") { reconnects = true; }
  const auto start = broker.scheduler.now();
  wire::ProduceResponse last;
  for (int sent = 0; sent < 43; ++sent) {
    last = broker.ask(produce_of(batch));
    REQUIRE_EQ(last.topics[0].partitions[0].base_offset, sent);
    if (reconnects) REQUIRE_FALSE(broker.await_reply(1ms));
  }
  // The first second's worth and the last batch are not waited for.
  CHECK(broker.scheduler.now() - start >= 20s);
  CHECK(broker.scheduler.now() - start < 21s);
  CHECK(last.throttle_time_ms == doctest::Approx(500).epsilon(0.02));
}

TEST_CASE("a consumer gets its quota in small responses, and the producer is not slowed") {
  LoneBroker broker;
  limit_every_user(broker, "consumer_byte_rate");
  const Bytes batch = batch_of_size(quota_rate / 4 - 100);
  for (int sent = 0; sent < 48; ++sent) CHECK(broker.ask(produce_of(batch)).throttle_time_ms == 0);
  const auto start = broker.scheduler.now();
  wire::FetchRequest fetch{.min_bytes = 5 * quota_rate, .max_bytes = 50 * quota_rate};
  fetch.topics.push_back({.partitions = {{.index = 0, .max_bytes = 50 * quota_rate}},
                          .id = broker.metadata().topic("orders")->id});
  for (Offset& offset = fetch.topics[0].partitions[0].fetch_offset; offset < 48; offset += 4) {
    REQUIRE_EQ(broker.ask(fetch).topics[0].partitions[0].records.size(), 4 * batch.size());
  }
  CHECK(broker.scheduler.now() - start >= 9900ms);
  CHECK(broker.scheduler.now() - start < 11s);
}

TEST_CASE("a consumer under a quota does not wait for more bytes than it may be sent") {
  LoneBroker broker;
  limit_every_user(broker, "consumer_byte_rate");
  const Bytes batch = batch_of_size(quota_rate / 3);
  for (int sent = 0; sent < 9; ++sent) broker.ask(produce_of(batch));
  wire::FetchRequest fetch{
      .max_wait_ms = 30'000, .min_bytes = 2 * quota_rate, .max_bytes = 50 * quota_rate};
  fetch.topics.push_back({.partitions = {{.index = 0, .max_bytes = 50 * quota_rate}},
                          .id = broker.metadata().topic("orders")->id});
  broker.send(fetch);
  CHECK(broker.await_reply(1s));
}

TEST_CASE("a removed quota no longer holds its client") {
  LoneBroker broker;
  limit_every_user(broker, "producer_byte_rate");
  const Bytes batch = batch_of_size(9 * quota_rate);
  CHECK(broker.ask(produce_of(batch)).throttle_time_ms > 7000);
  broker.produce_aside("orders", batch);
  limit_every_user(broker, "producer_byte_rate", true);
  broker.scheduler.run_for(1100ms);
  const auto produced = broker.ask(produce_of(batch));
  CHECK(produced.topics[0].partitions[0].base_offset == 2);
  CHECK(produced.throttle_time_ms == 0);
}

}  // namespace
}  // namespace regent::sim
