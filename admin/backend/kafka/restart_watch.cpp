// Kafka gives a broker's runs no number that a client can read. A closed connection proves nothing,
// since a proxy or an expired login closes one too. Nor does being missed by the cluster, which
// happens to a frozen broker too. So a run has ended only when both its process and the cluster
// show it.

#include "admin/backend/kafka/session.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

class KafkaRunWatch final : public RunWatch {
 public:
  KafkaRunWatch(KafkaClient& client, const Snapshot& snapshot, BrokerId broker,
                KafkaConnection connection)
      : client_(client),
        broker_(broker),
        is_alone_(snapshot.metadata.live_brokers().size() == 1),
        connection_(std::move(connection)) {
    snapshot.metadata.for_each_partition(
        [&](const Topic& topic, PartitionIndex index, const PartitionState& state) {
          if (state.leader == broker) led_[{topic.name, index}] = state.leader_epoch;
        });
  }

  bool has_ended() override { return has_stopped_listening() && (is_alone_ || was_missed()); }

 private:
  /// Its connection closed, and then no new one could be made.
  bool has_stopped_listening() {
    if (!connection_) return true;
    if (!connection_->is_closed(Deadline::of(50ms))) return false;
    Result<KafkaConnection> again = client_.open(connection_->endpoint());
    if (again) {
      connection_.emplace(*std::move(again));
    } else if (again.error().code == ErrorCode::unreachable) {
      connection_.reset();
    }
    return !connection_;
  }

  /// The others do not list it, or, if it is back already, had to replace it wherever it led.
  bool was_missed() {
    if (!client_.metadata(std::vector<std::string>())) return false;
    if (!client_.brokers().contains(broker_)) return true;
    const auto listed = led_.empty() ? Error() : client_.metadata();
    if (!listed) return false;
    std::size_t replaced = 0;
    for (const auto& topic : listed->topics) {
      for (const auto& partition : topic.partitions) {
        const auto before = led_.find({topic.name.value_or(""), partition.index});
        if (before != led_.end() && partition.leader_epoch > before->second) ++replaced;
      }
    }
    return replaced == led_.size();
  }

  KafkaClient& client_;
  BrokerId broker_;
  bool is_alone_;
  std::optional<KafkaConnection> connection_;
  std::map<TopicPartition, LeaderEpoch> led_;
};

}  // namespace

Result<std::unique_ptr<RunWatch>> watch_kafka_run(KafkaClient& client, const Snapshot& snapshot,
                                                  BrokerId broker) {
  const Endpoint& endpoint = snapshot.metadata.broker(broker)->endpoint;
  Result<KafkaConnection> connection = client.open(endpoint);
  if (!connection) {
    return fail(ErrorCode::broker_down,
                "broker {} does not answer at {} ({}), so its restart could not be followed",
                broker, printable(to_string(endpoint)), connection.error().message);
  }
  return std::unique_ptr<RunWatch>(
      std::make_unique<KafkaRunWatch>(client, snapshot, broker, *std::move(connection)));
}

}  // namespace regent
