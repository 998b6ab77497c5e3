#pragma once

#include <doctest/doctest.h>

#include <deque>

#include "cluster/broker/broker.h"
#include "cluster/broker/control/process_heartbeats.h"
#include "cluster/wire/codec.h"
#include "tests/sim/world/sim_disk.h"
#include "tests/sim/world/sim_network.h"
#include "tests/sim/world/sim_store.h"

namespace regent::sim {

using wire::KafkaError;

/// One shipped broker and one client. No checker watches, so the client may ask for anything. It
/// begins with the offsets topic and "orders", which has three partitions.
class LoneBroker {
 public:
  explicit LoneBroker(ConfigMap settings = {}, ConnectionLimits limits = {});
  ~LoneBroker();

  /// In the latest version. Record data in the response lasts until the next request.
  template <class Request>
  Request::Response ask(const Request& request) {
    send(request);
    return answer<Request>();
  }
  template <class Request>
  void send(const Request& request, wire::Version version = Request::api.max_version) {
    send_frame(wire::encode_request(request, version, 7));
  }
  template <class Request>
  Request::Response answer() {
    REQUIRE(await_reply(60s));
    return *wire::decode_response<typename Request::Response>(reply, Request::api.max_version);
  }

  /// Connects, if the last connection has ended.
  void send_frame(Bytes frame);
  /// Sets `reply`. False if the broker hangs up or says nothing, which ends the connection.
  bool await_reply(Duration patience);
  void create_topic(const std::string& name, std::int32_t partitions);
  /// From a second connection, with acks=0.
  void produce_aside(const std::string& topic, ByteView batch);
  bool has_logged(std::string_view text) const;
  const Metadata& metadata() const { return broker_->metadata(); }

  Scheduler scheduler{1};
  SimDisk disk{1};
  Bytes reply;

 private:
  SimNetwork network_{scheduler};
  SimStore store_{scheduler};
  SimLoop loop_{scheduler};
  std::unique_ptr<Network> broker_network_ = network_.attach("broker", loop_);
  std::unique_ptr<Network> client_network_ = network_.attach("client", loop_);
  std::unique_ptr<MetadataStore> session_ = store_.attach(BrokerId{1}, loop_);
  ProcessHeartbeats heartbeats_{loop_, *broker_network_};
  std::unique_ptr<Broker> broker_;
  std::unique_ptr<Connection> connection_;
  std::unique_ptr<Connection> aside_;
  std::deque<Bytes> replies_;
  std::string log_;
};

}  // namespace regent::sim
