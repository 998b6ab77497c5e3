#include "tests/sim/cluster/producer.h"

#include "cluster/wire/init_producer_id.h"
#include "tests/sim/checks/violation.h"

namespace regent::sim {

void Producer::send(std::vector<std::string> values) {
  queue_.push_back({.values = std::move(values)});
  pump();
}

void Producer::pump() {
  if (waiting_ || queue_.empty() || (failed_ && in_flight_ > 0)) return;
  if (in_flight_ == 0) {
    sent_ = 0;
    sending_to_ = client_.route().leader;
    if (sending_to_)
      sending_in_ = client_.cluster().checker.epoch_seen_by(*sending_to_, client_.partition());
  }
  if (std::exchange(failed_, false) || !sending_to_) {
    waiting_ = true;
    return client_.refresh_route([this] {
      waiting_ = false;
      pump();
    });
  }
  if (!next_stamp_) return obtain_id();

  for (; sent_ < std::min(queue_.size(), most_in_flight); ++sent_) {
    Write& write = queue_[sent_];
    if (write.producer.id < 0) {
      write.producer = *next_stamp_;
      next_stamp_->base_sequence += static_cast<std::int32_t>(write.values.size());
    }
    ++in_flight_;
    ledgers_written_.insert(
        client_.cluster().checker.ledger_seen_by(*sending_to_, client_.partition()));
    client_.produce(*sending_to_, write,
                    [this, broker = *sending_to_, sequence = write.producer.base_sequence](
                        const auto* answer) { on_answer(broker, sequence, answer); });
  }
}

void Producer::obtain_id() {
  waiting_ = true;
  client_.kafka().call(*sending_to_, wire::InitProducerIdRequest{}, [this](const auto* response) {
    waiting_ = false;
    failed_ = response == nullptr || response->error != wire::KafkaError::none;
    if (!failed_) next_stamp_ = ProducerStamp{response->producer_id, response->producer_epoch, 0};
    pump();
  });
}

void Producer::on_answer(BrokerId broker, std::int32_t sequence,
                         const PartitionClient::Produced* answer) {
  --in_flight_;
  ledgers_written_.insert(client_.cluster().checker.ledger_seen_by(broker, client_.partition()));
  const bool oldest = !failed_ && queue_.front().producer.base_sequence == sequence;
  if (oldest && answer != nullptr && answer->error == wire::KafkaError::none) {
    acknowledged_[queue_.front().values.front()] = answer->base_offset;
    queue_.pop_front();
    --sent_;
    return pump();
  }
  if (oldest && answer != nullptr &&
      (answer->error == wire::KafkaError::out_of_order_sequence_number ||
       answer->error == wire::KafkaError::unknown_producer_id)) {
    on_sequence_lost(broker);
  }
  failed_ = true;
  pump();
}

// All before this batch were acknowledged, so only a loss or a re-created topic can excuse a gap.
void Producer::on_sequence_lost(BrokerId broker) {
  // A deposed leader knows nothing of what its successor acknowledged.
  const PartitionState* stored = client_.cluster().stored().partition(client_.partition());
  if (stored == nullptr || stored->leader_epoch != sending_in_) return;
  ledgers_written_.erase(nullptr);
  if (ledgers_written_.size() == 1) {
    violate(Invariant::stored_once_in_order,
            "broker {} refused sequence {} of producer {} on {}, which is the next after those "
            "acknowledged",
            broker, queue_.front().producer.base_sequence, next_stamp_->id,
            to_string(client_.partition()));
  }
  std::erase_if(queue_, [](const Write& write) { return write.producer.id >= 0; });
  next_stamp_.reset();
  ledgers_written_.clear();
}

}  // namespace regent::sim
