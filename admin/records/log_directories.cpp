#include "admin/records/log_directories.h"

#include "cluster/base/text.h"
#include "cluster/wire/alter_replica_log_dirs.h"
#include "cluster/wire/describe_log_dirs.h"

namespace regent {
namespace {

Result<std::vector<DirectoryContents>> contents_of(
    BrokerId broker, const Result<wire::DescribeLogDirsResponse>& response,
    const std::set<std::string>& topics) {
  REGENT_TRY(response);
  REGENT_TRY(kafka_status(response->error, fmt::format("describe the disks of broker {}", broker)));
  std::vector<DirectoryContents> directories;
  for (const auto& described : response->directories) {
    DirectoryContents& directory = directories.emplace_back(DirectoryContents{described.path});
    if (described.total_bytes >= 0) directory.total_bytes = described.total_bytes;
    if (described.usable_bytes >= 0) directory.usable_bytes = described.usable_bytes;
    if (described.error != wire::KafkaError::none) {
      directory.error = kafka_failure(
          described.error, fmt::format("read {} on broker {}", printable(described.path), broker));
    }
    for_each_partition(described.topics, [&](const TopicPartition& name, const auto& replica) {
      if (!topics.empty() && !topics.contains(name.topic)) return;
      directory.replicas.push_back(
          {name.topic, name.partition, replica.size_bytes, replica.offset_lag, replica.is_future});
    });
    std::ranges::sort(directory.replicas, {}, [](const StoredReplica& replica) {
      return std::tie(replica.topic, replica.partition);
    });
  }
  std::ranges::sort(directories, {}, &DirectoryContents::path);
  return directories;
}

}  // namespace

Answers<BrokerId, std::vector<DirectoryContents>> describe_log_directories(
    KafkaClient& client, const std::set<BrokerId>& brokers, const std::set<std::string>& topics) {
  std::map<BrokerId, wire::DescribeLogDirsRequest> requests;
  for (const BrokerId broker : brokers) requests[broker] = {};
  Answers<BrokerId, std::vector<DirectoryContents>> answers;
  for (const auto& [broker, response] : client.ask_each(requests)) {
    answers.emplace(broker, contents_of(broker, response, topics));
  }
  return answers;
}

Status place_replicas(KafkaClient& client, const std::vector<ReplicaPlacement>& orders) {
  using Request = wire::AlterReplicaLogDirsRequest;
  std::map<BrokerId, Request> requests;
  std::map<std::pair<BrokerId, TopicPartition>, std::string> paths;
  for (const auto& [topic, partition, broker, path] : orders) {
    std::vector<Request::Directory>& directories = requests[broker].directories;
    auto found = std::ranges::find(directories, path, &Request::Directory::path);
    if (found == directories.end()) found = directories.insert(found, Request::Directory{path});
    add_by_topic(found->topics, topic, partition);
    paths[{broker, {topic, partition}}] = path;
  }
  REGENT_TRY(client.metadata(std::vector<std::string>()));
  for (const auto& [id, answer] : client.ask_each(requests)) {
    REGENT_TRY(answer);
    for (const auto& topic : answer->topics) {
      for (const auto& outcome : topic.partitions) {
        const TopicPartition name{topic.name, outcome.index};
        const auto path = paths.find({id, name});
        if (path == paths.end() || outcome.error == wire::KafkaError::replica_not_available)
          continue;
        REGENT_TRY(kafka_status(
            outcome.error, fmt::format("put {} on broker {} in {}", printable(to_string(name)), id,
                                       printable(path->second))));
      }
    }
  }
  return {};
}

}  // namespace regent
