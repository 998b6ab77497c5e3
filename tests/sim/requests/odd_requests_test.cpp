#include <algorithm>
#include <cstdlib>

#include "cluster/base/text.h"
#include "cluster/broker/kafka/dispatch.h"
#include "cluster/records/record_batch.h"
#include "tests/fuzz/all_requests.h"
#include "tests/fuzz/filler.h"
#include "tests/sim/requests/lone_broker.h"

namespace regent::sim {
namespace {

// REGENT_SIM_SEED gives other requests.
TEST_CASE("well-formed requests with odd values get well-formed answers, and do no harm") {
  const char* chosen = std::getenv("REGENT_SIM_SEED");
  Random random(parse_integer(chosen != nullptr ? chosen : "").value_or(1));
  LoneBroker broker(ConfigMap{{"group.min.session.timeout.ms", "0"},
                              {"group.max.session.timeout.ms", "2147483647"}});
  const std::vector<wire::Api> served = served_apis();
  int sent = 0;
  int answered = 0;
  for (int round = 0; round < 60; ++round) {
    fuzz::Filler filler(random.next());
    filler.texts = {"",  "orders",       "orders",         "orders",  "__consumer_offsets",
                    "1", "retention.ms", "cleanup.policy", "compact", "\x1b[2J\xff"};
    filler.records = {"", "junk", BatchBuilder().add({.key = "k"}).build(),
                      BatchBuilder(Codec::lz4, {1, 0, 0}).add("v", INT64_MAX).build()};
    for (const auto& [name, topic] : broker.metadata().topics) filler.uuids.push_back(topic.id);
    fuzz::for_each_request([&]<class Request>(Request request) {
      filler(request);
      const wire::Version version =
          random.between(Request::api.min_version, Request::api.max_version);
      INFO(Request::api.name, " in round ", round);
      broker.send(request, version);
      // The others are requests that only the tools send, to Apache Kafka.
      if (std::ranges::count(served, Request::api.key, &wire::Api::key) > 0) ++sent;
      if (!broker.await_reply(300ms)) return;
      ++answered;
      CHECK(wire::decode_response<typename Request::Response>(broker.reply, version).ok());
    });
  }
  CHECK_GT(answered, sent * 9 / 10);
  CHECK_FALSE(broker.has_logged("\x1b"));
  broker.create_topic("afterwards", 1);
  const Bytes batch = BatchBuilder().add("x").build();
  const auto produced = broker.ask(wire::ProduceRequest{.topics = {{"afterwards", {{0, batch}}}}});
  CHECK_EQ(produced.topics[0].partitions[0].base_offset, 0);
}

}  // namespace
}  // namespace regent::sim
