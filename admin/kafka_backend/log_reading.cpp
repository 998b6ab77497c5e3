// Sizes, log ends and disks, from each broker.

#include "admin/kafka_backend/session.h"
#include "admin/snapshot/views.h"
#include "cluster/wire/describe_log_dirs.h"
#include "cluster/wire/list_offsets.h"

namespace regent {
namespace {

constexpr Duration logs_answer_wait = 10s;

using ReplicaSizes = std::map<TopicPartition, std::int64_t>;

/// For every log of each broker that has answered so far.
std::map<BrokerId, wire::DescribeLogDirsRequest> log_dir_questions(const Snapshot& snapshot) {
  std::map<BrokerId, wire::DescribeLogDirsRequest> questions;
  for (const BrokerId id : without(snapshot.metadata.live_brokers(), snapshot.unreachable)) {
    questions[id];
  }
  return questions;
}

/// Before version 3, a denial is a reply with no directories.
bool is_denied(const wire::DescribeLogDirsResponse& response) {
  return response.error == wire::KafkaError::cluster_authorization_failed ||
         (response.error == wire::KafkaError::none && response.directories.empty());
}

void file_directories(Snapshot& snapshot, BrokerId id,
                      const wire::DescribeLogDirsResponse& response, const OfflineReplicas& offline,
                      ReplicaSizes& sizes) {
  BrokerStatus& status = snapshot.statuses[id] = {.broker = id, .registered = true};
  bool has_failed_directory = false;
  for (const auto& directory : response.directories) {
    snapshot.metadata.brokers.at(id).log_dirs.push_back(directory.path);
    if (directory.error == wire::KafkaError::kafka_storage_error) has_failed_directory = true;
    if (directory.error == wire::KafkaError::none && directory.total_bytes > 0) {
      status.directories.push_back({directory.path, directory.total_bytes, directory.usable_bytes});
    }
    for (const auto& topic : directory.topics) {
      for (const auto& log : topic.partitions) {
        const TopicPartition name{topic.name, log.index};
        const PartitionState* state = snapshot.metadata.partition(name);
        if (log.is_future || state == nullptr || !contains(state->replicas, id)) continue;
        sizes[name] = log.size_bytes;
      }
    }
  }
  if (!has_failed_directory) return;
  for (const auto& [name, brokers] : offline) {
    if (!contains(brokers, id) || snapshot.metadata.partition(name) == nullptr) continue;
    snapshot.observed[name].replicas[id] = {
        .partition = {snapshot.metadata.topic(name.topic)->id, name.partition}, .damaged = true};
  }
}

void file_log_ends(Snapshot& snapshot, BrokerId id, const wire::ListOffsetsResponse& response,
                   const ReplicaSizes& sizes) {
  for (const auto& topic : response.topics) {
    for (const auto& log : topic.partitions) {
      const auto size = sizes.find({topic.name, log.index});
      if (log.error != wire::KafkaError::none || log.offset < 0 || size == sizes.end()) continue;
      file_replica(snapshot, id,
                   {.partition = {snapshot.metadata.topic(topic.name)->id, log.index},
                    .end = {.end_offset = log.offset},
                    .size_bytes = size->second});
    }
  }
}

}  // namespace

void read_logs(KafkaSession& session, Snapshot& snapshot, const OfflineReplicas& offline) {
  KafkaClient& client = session.client();
  const AskOptions options{.wait = logs_answer_wait};
  std::map<BrokerId, ReplicaSizes> sizes;
  for (const auto& [id, answer] : client.ask_each(log_dir_questions(snapshot), options)) {
    if (answer && is_denied(*answer)) {
      withhold(session, snapshot, Withheld::log_dirs);
    } else if (!answer || answer->error != wire::KafkaError::none) {
      snapshot.unreachable.push_back(id);
    } else {
      file_directories(snapshot, id, *answer, offline, sizes[id]);
    }
  }
  // Under this id a follower answers too, and with its log's end rather than its high watermark.
  std::map<BrokerId, wire::ListOffsetsRequest> questions;
  for (const auto& [id, held] : sizes) {
    for (const auto& entry : held) {
      questions[id].replica_id = wire::debugging_replica_id;
      add_by_topic(questions[id].topics, entry.first.topic, {entry.first.partition});
    }
  }
  for (const auto& [id, answer] : client.ask_each(questions, options)) {
    if (answer) file_log_ends(snapshot, id, *answer, sizes.at(id));
  }
}

Result<bool> finds_hidden_topics(KafkaClient& client, const Snapshot& snapshot) {
  std::set<std::string> unlisted;
  for (const auto& [id, answer] :
       client.ask_each(log_dir_questions(snapshot), {.wait = logs_answer_wait})) {
    if (!answer) continue;
    for (const auto& directory : answer->directories) {
      for (const auto& topic : directory.topics) {
        if (snapshot.metadata.topic(topic.name) == nullptr) unlisted.insert(topic.name);
      }
    }
  }
  if (unlisted.empty()) return false;
  REGENT_ASSIGN(named, client.metadata(std::vector(unlisted.begin(), unlisted.end())));
  return std::ranges::any_of(named.topics, [](const auto& topic) {
    return topic.error == wire::KafkaError::topic_authorization_failed;
  });
}

}  // namespace regent
