#include "admin/records/log_directories.h"

#include "cluster/base/text.h"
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

}  // namespace regent
