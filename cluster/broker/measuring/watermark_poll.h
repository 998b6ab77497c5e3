#pragma once

#include "cluster/broker/peer_messages.h"
#include "cluster/broker/replication/partition_table.h"

namespace regent {

/// The high watermarks that leaders have reported.
class KnownWatermarks {
 public:
  /// Keeps only the watermarks of partitions that `metadata` says `leader` leads.
  void add(const Metadata& metadata, BrokerId leader, const peer::Watermarks& told);
  std::optional<Offset> of(const PartitionKey& partition) const;

 private:
  std::map<TopicId, std::vector<std::optional<Offset>>> topics_;
};

/// The high watermarks of the partitions that this broker leads.
peer::Watermarks own_watermarks(const PartitionTable& table);

/// Asks every other broker that is up for its watermarks, and does not wait long for any.
class WatermarkPoll {
 public:
  /// `done` may destroy the poll, and is never called from inside the constructor.
  WatermarkPoll(BrokerContext& context, const PartitionTable& table,
                Callback<KnownWatermarks> done);

 private:
  void ask(const BrokerRecord& broker);
  void on_answer(BrokerId broker, const std::optional<peer::Watermarks>& told);
  void finish();

  BrokerContext& context_;
  Callback<KnownWatermarks> done_;
  KnownWatermarks known_;
  std::map<BrokerId, std::unique_ptr<Connection>> asking_;
  Deferred check_;
  Timer deadline_;
};

}  // namespace regent
