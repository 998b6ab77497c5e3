#pragma once

#include "admin/records/retrying_client.h"

namespace regent {

struct PartitionLeader {
  PartitionIndex partition = 0;
  std::optional<BrokerId> leader;
  BrokerList replicas;
  REGENT_FIELDS(partition, leader, replicas)
};

struct TopicLeaders {
  std::string name;
  std::vector<PartitionLeader> partitions;  ///< In order.
  std::optional<Error> error;
  REGENT_FIELDS(name, partitions, error)
};

/// Which partitions exist and who leads them, as one broker told it at one moment.
class TopicDirectory {
 public:
  TopicDirectory(std::vector<TopicLeaders> listed, BrokerList live);

  /// Reads these topics, or all of them.
  static Result<TopicDirectory> read(KafkaClient& client,
                                     const std::optional<std::set<std::string>>& topics = {});
  static Result<TopicDirectory> read_for(KafkaClient& client,
                                         const std::set<TopicPartition>& partitions);

  /// Sorted.
  std::vector<std::string> topics() const;
  /// The topic's partitions in order. Fails as unknown_topic, or with the topic's metadata error.
  Result<std::vector<TopicPartition>> partitions_of(const std::string& topic) const;
  /// Fails as partitions_of() does, or as unknown_partition.
  Status check(const TopicPartition& partition) const;
  /// Fails as check() does, or as broker_down if there is no leader.
  Result<BrokerId> leader_of(const TopicPartition& partition) const;
  /// Every broker that holds a replica, be it up or down.
  std::set<BrokerId> replica_holders() const;
  /// Sorted.
  const BrokerList& live_brokers() const { return live_; }
  /// By name. A topic that was asked for and does not exist may be left out.
  const std::map<std::string, TopicLeaders>& entries() const { return topics_; }

 private:
  Result<const TopicLeaders*> find(const std::string& topic) const;

  std::map<std::string, TopicLeaders> topics_;
  BrokerList live_;
};

/// Adds the topic that was probably meant to an unknown_topic error. Others pass unchanged.
Error with_topic_suggestion(RecordsBackend& records, const std::string& topic, Error error);

/// Sends each open partition's leader a request that `add(request, partition)` has filled, and
/// passes each partition's answer to `read(partition, answer)`. One that is leaderless or does not
/// exist is settled at once, as waiting would rarely help.
template <class Request, class Value, class Add, class Read>
void ask_leaders(KafkaClient& client, Tally<TopicPartition, Value>& tally, AskOptions options,
                 const Add& add, const Read& read) {
  const Result<TopicDirectory> directory = TopicDirectory::read_for(client, tally.open());
  std::map<BrokerId, Request> requests;
  std::map<BrokerId, std::vector<TopicPartition>> asked;
  for (const TopicPartition& partition : tally.open()) {
    const Result<BrokerId> leader = directory ? directory->leader_of(partition) : directory.error();
    if (!leader) {
      tally.settle(partition, leader.error());
      continue;
    }
    add(requests[*leader], partition);
    asked[*leader].push_back(partition);
  }
  for (const auto& [broker, response] : client.ask_each(requests, options)) {
    if (!response) {
      for (const auto& partition : asked[broker]) tally.failed(partition, response.error());
      continue;
    }
    for_each_partition(response->topics, [&](const TopicPartition& partition, const auto& answer) {
      if (answer.error != wire::KafkaError::unknown_topic_or_partition)
        return read(partition, answer);
      tally.postpone(partition, {ErrorCode::failed, "its leader has not yet heard of it"});
    });
  }
}

}  // namespace regent
