#include "tests/sim/cluster/consumer.h"

#include "tests/sim/checks/violation.h"

namespace regent::sim {

Consumer::Consumer(Cluster& cluster, const std::string& host, TopicPartition partition)
    : client_(cluster, host, std::move(partition)) {
  poll();
}

void Consumer::poll() {
  const PartitionClient::Route& route = client_.route();
  if (!route.leader) return retry();
  if (std::exchange(topic_, route.topic) != route.topic) {
    start_over(0);
    validated_epoch_.reset();
  }
  ledgers_read_.insert(
      client_.cluster().checker.ledger_seen_by(*route.leader, client_.partition()));
  if (last_read_epoch_ && validated_epoch_ != route.epoch) return validate();
  validated_epoch_ = route.epoch;
  if (client_.cluster().random().percent(85)) return fetch();
  client_.latest_offset(*route.leader, route.epoch, [this](const auto* answer) {
    answer != nullptr && answer->error == wire::KafkaError::none ? poll() : retry();
  });
}

void Consumer::retry() {
  client_.refresh_route([this] { poll(); });
}

void Consumer::validate() {
  const PartitionClient::Route route = client_.route();
  client_.end_of_epoch(*route.leader, *last_read_epoch_, route.epoch,
                       [this, route](const auto* answer) {
                         if (answer == nullptr || answer->error != wire::KafkaError::none)
                           return retry();
                         // The leader may lack our last epoch altogether, and then the one before
                         // needs checking too.
                         const Offset agreed = std::max<Offset>(answer->end_offset, 0);
                         const bool same_epoch = answer->leader_epoch == last_read_epoch_;
                         if (agreed < position_ || !same_epoch)
                           rewind(*route.leader, std::min(agreed, position_ - 1));
                         if (same_epoch) validated_epoch_ = route.epoch;
                         poll();
                       });
}

void Consumer::fetch() {
  const PartitionClient::Route route = client_.route();
  client_.fetch(*route.leader, position_, route.epoch, [this, route](const auto* answer) {
    if (answer != nullptr && answer->error == wire::KafkaError::offset_out_of_range) {
      position_ < answer->log_start_offset ? start_over(answer->log_start_offset)
                                           : rewind(*route.leader, 0);
    }
    if (answer == nullptr || answer->error != wire::KafkaError::none) return retry();
    ledgers_read_.insert(
        client_.cluster().checker.ledger_seen_by(*route.leader, client_.partition()));
    ByteView records = answer->records;
    while (const std::optional<BatchView> batch = take_batch(records)) {
      batches_ += batch->bytes();
      position_ = batch->end_offset();
      last_read_epoch_ = batch->epoch();
    }
    poll();
  });
}

void Consumer::start_over(Offset start) {
  start_ = position_ = start;
  batches_.clear();
  last_read_epoch_.reset();
}

void Consumer::rewind(BrokerId leader, Offset offset) {
  ledgers_read_.insert(client_.cluster().checker.ledger_seen_by(leader, client_.partition()));
  ledgers_read_.erase(nullptr);
  if (ledgers_read_.size() == 1) {
    violate(Invariant::records_keep_their_offsets,
            "broker {} sent a reader of {} back from offset {} to {}", leader,
            to_string(client_.partition()), position_, offset);
  }
  position_ = 0;
  last_read_epoch_.reset();
  std::size_t kept_bytes = 0;
  ByteView rest = batches_;
  for (auto batch = take_batch(rest); batch && batch->end_offset() <= offset;
       batch = take_batch(rest)) {
    kept_bytes += batch->size();
    position_ = batch->end_offset();
    last_read_epoch_ = batch->epoch();
  }
  batches_.resize(kept_bytes);
  if (kept_bytes == 0) start_ = 0;
  truncated_at_ = position_;
}

}  // namespace regent::sim
