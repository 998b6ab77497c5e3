#pragma once

#include "admin/records/retrying_client.h"

namespace regent {

struct StoredReplica {
  std::string topic;
  PartitionIndex partition = 0;
  std::int64_t size_bytes = 0;
  std::int64_t offset_lag = 0;
  bool is_future = false;  ///< A copy on its way from another directory of the same broker.
  REGENT_FIELDS(topic, partition, size_bytes, offset_lag, is_future)
};

struct DirectoryContents {
  std::string path;
  std::optional<std::int64_t> total_bytes;  ///< Of its file system.
  std::optional<std::int64_t> usable_bytes;
  std::vector<StoredReplica> replicas;  ///< Sorted.
  std::optional<Error> error;           ///< If set, the contents are unknown.
  REGENT_FIELDS(path, total_bytes, usable_bytes, replicas, error)
};

/// Each broker's directories, by path, with the replicas of `topics` or, if empty, of all.
Answers<BrokerId, std::vector<DirectoryContents>> describe_log_directories(
    KafkaClient& client, const std::set<BrokerId>& brokers, const std::set<std::string>& topics);

/// Where a broker is to keep its replica of a partition.
struct ReplicaPlacement {
  std::string topic;
  PartitionIndex partition = 0;
  BrokerId broker{};
  std::string log_dir;
  REGENT_FIELDS(topic, partition, broker, log_dir)
};

/// A broker that does not have the replica yet refuses, but remembers where to make it.
Status place_replicas(KafkaClient& client, const std::vector<ReplicaPlacement>& orders);

}  // namespace regent
