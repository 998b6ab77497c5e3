#pragma once

#include <deque>
#include <map>

#include "cluster/wire/codec.h"
#include "tests/sim/cluster/cluster.h"

namespace regent::sim {

/// A client process on a machine of its own, speaking the highest version of each API.
class KafkaClient {
 public:
  static constexpr Duration request_timeout = 4s;

  KafkaClient(Cluster& cluster, const std::string& host);

  SimLoop& loop() { return loop_; }

  /// Requests to one broker are pipelined. `done` gets null if the connection fails or the request
  /// times out; record data in the response lasts only for the call.
  template <class Request>
  void call(BrokerId broker, const Request& request,
            Callback<const typename Request::Response*> done) {
    constexpr wire::Version version = Request::api.max_version;
    send(broker, wire::encode_request(request, version, ++last_correlation_id_),
         [done = std::move(done)](const Bytes* frame) {
           if (frame == nullptr) return done(nullptr);
           const auto response = wire::decode_response<typename Request::Response>(*frame, version);
           done(&*response);
         });
  }

 private:
  struct Pending {
    std::int32_t correlation_id = 0;
    Callback<const Bytes*> done;
    Timer deadline;
  };
  struct Line {
    std::unique_ptr<Connection> connection;
    std::deque<Pending> pending;
  };

  void send(BrokerId broker, Bytes frame, Callback<const Bytes*> done);
  void receive(BrokerId broker, const Bytes& frame);
  void hang_up(BrokerId broker);

  SimLoop loop_;
  std::unique_ptr<Network> network_;
  std::map<BrokerId, Line> lines_;
  std::int32_t last_correlation_id_ = 0;
};

}  // namespace regent::sim
