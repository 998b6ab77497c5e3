#pragma once

#include "cluster/wire/delete_records.h"
#include "cluster/wire/fetch.h"
#include "cluster/wire/list_offsets.h"
#include "cluster/wire/offset_for_leader_epoch.h"
#include "cluster/wire/produce.h"
#include "tests/sim/cluster/kafka_client.h"

namespace regent::sim {

struct Write {
  std::vector<std::string> values;
  ProducerStamp producer;
  std::int16_t acks = wire::acks_all;
  std::optional<std::string> key;  ///< In place of key_of(). With no values, its tombstone.
};

/// Makes single requests about one partition, to any broker, and holds each answer to the ledger.
/// An answer is null when none came.
class PartitionClient {
 public:
  using Produced = wire::ProduceResponse::Partition;
  using Fetched = wire::FetchResponse::Partition;
  using Listed = wire::ListOffsetsResponse::Partition;
  using Deleted = wire::DeleteRecordsResponse::Partition;
  using EpochEnded = wire::OffsetForLeaderEpochResponse::Partition;

  /// Who leads, as far as this client knows.
  struct Route {
    TopicId topic;
    std::optional<BrokerId> leader;
    std::optional<LeaderEpoch> epoch;
  };

  PartitionClient(Cluster& cluster, const std::string& host, TopicPartition partition)
      : cluster_(cluster), partition_(std::move(partition)), client_(cluster, host) {}

  Cluster& cluster() { return cluster_; }
  KafkaClient& kafka() { return client_; }
  const TopicPartition& partition() const { return partition_; }
  const Route& route() const { return route_; }

  /// Asks a random broker after a short backoff. An answer older than the last is ignored.
  void refresh_route(Task done);
  void produce(BrokerId broker, const Write& write, Callback<const Produced*> done);
  void fetch(BrokerId broker, Offset offset, std::optional<LeaderEpoch> epoch,
             Callback<const Fetched*> done);
  void delete_below(BrokerId broker, Offset offset, Callback<const Deleted*> done);
  void latest_offset(BrokerId broker, std::optional<LeaderEpoch> epoch,
                     Callback<const Listed*> done);
  void end_of_epoch(BrokerId broker, LeaderEpoch asked, std::optional<LeaderEpoch> epoch,
                    Callback<const EpochEnded*> done);

 private:
  /// `check` gets the ledger that the answer belongs to, unless that changed on the way.
  template <class Request, class Answer = Request::Response::Partition>
  void ask(BrokerId broker, const Request& request,
           const std::type_identity_t<std::function<void(Ledger&, const Answer&)>>& check,
           Callback<const Answer*> done);
  void follow_hint(const std::optional<wire::CurrentLeader>& hint);

  Cluster& cluster_;
  TopicPartition partition_;
  KafkaClient client_;
  Route route_;
  bool hinted_ = false;
  Timer backoff_;
  /// The greatest latest offset so far, and the epoch in which it was heard.
  std::map<const Ledger*, std::pair<LeaderEpoch, Offset>> latest_offsets_;
};

}  // namespace regent::sim
