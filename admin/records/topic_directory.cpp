#include "admin/records/topic_directory.h"

#include "admin/records/records_backend.h"
#include "cluster/base/text.h"

namespace regent {

TopicDirectory::TopicDirectory(std::vector<TopicLeaders> listed, BrokerList live)
    : live_(std::move(live)) {
  std::ranges::sort(live_);
  for (TopicLeaders& topic : listed) {
    std::ranges::sort(topic.partitions, {}, &PartitionLeader::partition);
    const std::string name = topic.name;
    topics_[name] = std::move(topic);
  }
}

Result<TopicDirectory> TopicDirectory::read(KafkaClient& client,
                                            const std::optional<std::set<std::string>>& topics) {
  std::optional<std::vector<std::string>> names;
  if (topics) names.emplace(topics->begin(), topics->end());
  REGENT_ASSIGN(metadata, client.metadata(names));
  std::vector<TopicLeaders> listed;
  for (wire::MetadataResponse::Topic& topic : metadata.topics) {
    if (topic.error == wire::KafkaError::unknown_topic_or_partition) continue;
    TopicLeaders& entry = listed.emplace_back(TopicLeaders{topic.name.value_or("")});
    for (auto& each : topic.partitions) {
      entry.partitions.push_back({each.index, each.leader, std::move(each.replicas)});
    }
    if (topic.error == wire::KafkaError::none) continue;
    entry.error =
        kafka_failure(topic.error, fmt::format("describe topic '{}'", printable(entry.name)));
  }
  BrokerList live;
  for (const wire::Node& node : metadata.brokers) live.push_back(node.id);
  return TopicDirectory(std::move(listed), std::move(live));
}

Result<TopicDirectory> TopicDirectory::read_for(KafkaClient& client,
                                                const std::set<TopicPartition>& partitions) {
  std::set<std::string> topics;
  for (const TopicPartition& partition : partitions) topics.insert(partition.topic);
  return read(client, topics);
}

std::vector<std::string> TopicDirectory::topics() const {
  std::vector<std::string> names;
  for (const auto& [name, topic] : topics_) {
    if (!topic.partitions.empty()) names.push_back(name);
  }
  return names;
}

Result<const TopicLeaders*> TopicDirectory::find(const std::string& topic) const {
  const auto found = topics_.find(topic);
  if (found == topics_.end()) {
    return fail(ErrorCode::unknown_topic, "there is no topic '{}'", printable(topic));
  }
  if (found->second.error) return *found->second.error;
  return &found->second;
}

Result<std::vector<TopicPartition>> TopicDirectory::partitions_of(const std::string& topic) const {
  REGENT_ASSIGN(described, find(topic));
  std::vector<TopicPartition> partitions;
  partitions.reserve(described->partitions.size());
  for (const auto& partition : described->partitions) {
    partitions.push_back({topic, partition.partition});
  }
  return partitions;
}

Status TopicDirectory::check(const TopicPartition& partition) const {
  REGENT_ASSIGN(topic, find(partition.topic));
  const std::int64_t count = std::ssize(topic->partitions);
  if (partition.partition >= 0 && partition.partition < count) return {};
  return fail(ErrorCode::unknown_partition, "there is no partition {}: the topic has {}",
              printable(to_string(partition)), counted(count, "partition"));
}

Result<BrokerId> TopicDirectory::leader_of(const TopicPartition& partition) const {
  REGENT_TRY(check(partition));
  const auto leader = topics_.at(partition.topic).partitions[partition.partition].leader;
  if (leader) return *leader;
  return fail(ErrorCode::broker_down, "no leader; regent doctor says why");
}

std::set<BrokerId> TopicDirectory::replica_holders() const {
  std::set<BrokerId> brokers;
  for (const auto& [name, topic] : topics_) {
    for (const auto& partition : topic.partitions) {
      brokers.insert(partition.replicas.begin(), partition.replicas.end());
    }
  }
  return brokers;
}

Error with_topic_suggestion(RecordsBackend& records, const std::string& topic, Error error) {
  if (error.code != ErrorCode::unknown_topic) return error;
  const Result<TopicDirectory> all = records.topics(std::nullopt);
  const auto meant = all ? nearest(topic, all->topics()) : std::nullopt;
  if (meant) error.message += fmt::format("; did you mean '{}'?", printable(*meant));
  return error;
}

}  // namespace regent
