#include "tests/sim/cluster/kafka_client.h"

namespace regent::sim {

KafkaClient::KafkaClient(Cluster& cluster, const std::string& host)
    : loop_(cluster.scheduler, host), network_(cluster.network.attach(host, loop_)) {}

void KafkaClient::send(BrokerId broker, Bytes frame, Callback<const Bytes*> done) {
  Line& line = lines_[broker];
  if (!line.connection) {
    line.connection = network_->connect(endpoint_of(broker));
    line.connection->start(
        {.on_frame = [this, broker](const Bytes& reply) { receive(broker, reply); },
         .on_close = [this, broker](CloseReason) { hang_up(broker); }});
  }
  line.connection->send(std::move(frame));
  line.pending.push_back({last_correlation_id_, std::move(done),
                          loop_.after(request_timeout, [this, broker] { hang_up(broker); })});
}

void KafkaClient::receive(BrokerId broker, const Bytes& frame) {
  std::deque<Pending>& pending = lines_.at(broker).pending;
  REGENT_CHECK(!pending.empty() &&
               pending.front().correlation_id == *wire::decode_correlation_id(frame));
  const Pending answered = std::move(pending.front());
  pending.pop_front();
  answered.done(&frame);
}

void KafkaClient::hang_up(BrokerId broker) {
  const Line line = std::move(lines_.extract(broker).mapped());
  for (const Pending& pending : line.pending) pending.done(nullptr);
}

}  // namespace regent::sim
