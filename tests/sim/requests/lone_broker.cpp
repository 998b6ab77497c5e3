#include "tests/sim/requests/lone_broker.h"

#include "cluster/base/logging.h"
#include "cluster/wire/create_topics.h"
#include "cluster/wire/find_coordinator.h"
#include "cluster/wire/produce.h"

namespace regent::sim {
namespace {

Endpoint lone_endpoint() { return {"broker", 9092}; }

}  // namespace

LoneBroker::LoneBroker(ConfigMap settings, ConnectionLimits limits) {
  set_log_sink([this](LogLevel, std::string_view line) { log_ += std::string(line) + "\n"; });
  settings.insert({{"offsets.topic.num.partitions", "1"},
                   {"offsets.topic.replication.factor", "1"},
                   {"group.initial.rebalance.delay.ms", "0"}});
  BrokerConfig config{.id = BrokerId{1},
                      .listener = lone_endpoint(),
                      .advertised = lone_endpoint(),
                      .log_dirs = {"/data"},
                      .file = std::move(settings)};
  config.limits = limits;
  loop_.interrupt([&] {
    broker_ = *Broker::start(
        config, {loop_, *broker_network_, disk, *session_, heartbeats_},
        {.on_ready = [] {}, .on_stopped = [](const Status&) { FAIL("the broker stopped"); }});
  });
  REQUIRE(scheduler.run_until([&] { return broker_->ready(); }, 30s));
  ask(wire::FindCoordinatorRequest{.keys = {"any"}});
  create_topic("orders", 3);
  scheduler.run_for(1s);
}

LoneBroker::~LoneBroker() { set_log_sink(nullptr); }

void LoneBroker::send_frame(Bytes frame) {
  if (!connection_) {
    connection_ = client_network_->connect(lone_endpoint());
    connection_->start({.on_frame = [this](Bytes got) { replies_.push_back(std::move(got)); },
                        .on_close = [this](CloseReason) { connection_.reset(); }});
  }
  connection_->send(std::move(frame));
}

bool LoneBroker::await_reply(Duration patience) {
  scheduler.run_until([&] { return !replies_.empty() || !connection_; }, patience);
  if (replies_.empty()) {
    connection_.reset();
    return false;
  }
  reply = std::move(replies_.front());
  replies_.pop_front();
  return true;
}

void LoneBroker::create_topic(const std::string& name, std::int32_t partitions) {
  const auto created = ask(wire::CreateTopicsRequest{.topics = {{name, partitions}}});
  REQUIRE_EQ(created.topics.at(0).error, KafkaError::none);
}

void LoneBroker::produce_aside(const std::string& topic, ByteView batch) {
  if (!aside_) {
    aside_ = client_network_->connect(lone_endpoint());
    aside_->start({.on_frame = [](const Bytes&) {}, .on_close = [](CloseReason) {}});
  }
  aside_->send(wire::encode_request(
      wire::ProduceRequest{.acks = 0, .topics = {{topic, {{0, batch}}}}}, 9, 7));
}

bool LoneBroker::has_logged(std::string_view text) const {
  return log_.find(text) != std::string::npos;
}

}  // namespace regent::sim
