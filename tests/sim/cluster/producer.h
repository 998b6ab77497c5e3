#pragma once

#include <deque>

#include "tests/sim/cluster/partition_client.h"

namespace regent::sim {

/// An idempotent acks=all producer for one partition. Like Kafka's, it keeps up to five batches in
/// flight and retries each until it is acknowledged.
class Producer {
 public:
  Producer(Cluster& cluster, const std::string& host, TopicPartition partition)
      : client_(cluster, host, std::move(partition)) {}

  /// Queues one batch. Values must be unique in the run.
  void send(std::vector<std::string> values);

  std::size_t unfinished() const { return queue_.size(); }
  /// The first offset of each acknowledged batch, by its first value.
  const std::map<std::string, Offset>& acknowledged() const { return acknowledged_; }

 private:
  static constexpr std::size_t most_in_flight = 5;

  void pump();
  void obtain_id();
  void on_answer(BrokerId broker, std::int32_t sequence, const PartitionClient::Produced* answer);
  void on_sequence_lost(BrokerId broker);

  PartitionClient client_;
  std::deque<Write> queue_;
  std::optional<ProducerStamp> next_stamp_;
  std::size_t sent_ = 0;  ///< Of the queue, in this attempt.
  std::size_t in_flight_ = 0;
  std::optional<BrokerId> sending_to_;
  std::optional<LeaderEpoch> sending_in_;  ///< What that broker believed as the attempt began.
  bool failed_ = false;  ///< Nothing more is sent until all in flight have been answered.
  bool waiting_ = false;
  std::map<std::string, Offset> acknowledged_;
  std::set<const Ledger*> ledgers_written_;  ///< Under the present id.
};

}  // namespace regent::sim
