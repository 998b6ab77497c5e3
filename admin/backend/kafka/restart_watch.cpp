// Kafka shows clients no broker epoch. A closed connection does not prove a restart, since a proxy
// or an expired login also closes it. Nor does leaving the cluster, which a frozen broker also
// does. So a run has ended only when the port has closed and the cluster has noticed.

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
  /// Whether the connection closed and a new one could not be made.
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

  /// Whether the cluster noticed: the broker is unlisted, or all it led has a new leader epoch.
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
