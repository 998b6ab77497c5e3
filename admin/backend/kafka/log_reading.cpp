// Sizes, log ends and disks, from each broker.

#include "admin/backend/clock.h"
#include "admin/backend/kafka/session.h"
#include "admin/snapshot/views.h"
#include "cluster/wire/describe_log_dirs.h"
#include "cluster/wire/list_offsets.h"

namespace regent {
namespace {

constexpr Duration logs_answer_wait = 10s;

/// What DescribeLogDirs tells of one broker's replicas: their sizes and directories.
using ReplicaSizes = std::map<TopicPartition, ReplicaStatus>;

/// A request for each broker that has answered so far. Without `with_logs`, it names no topics.
std::map<BrokerId, wire::DescribeLogDirsRequest> log_dir_questions(const Snapshot& snapshot,
                                                                   bool with_logs) {
  std::map<BrokerId, wire::DescribeLogDirsRequest> questions;
  for (const BrokerId id : without(snapshot.metadata.live_brokers(), snapshot.unreachable)) {
    wire::DescribeLogDirsRequest& question = questions[id];
    if (!with_logs) question.topics.emplace();
  }
  return questions;
}

/// Before version 3, a denial is a reply with no directories.
bool is_denied(const wire::DescribeLogDirsResponse& response) {
  return response.error == wire::KafkaError::cluster_authorization_failed ||
         (response.error == wire::KafkaError::none && response.directories.empty());
}

ReplicaSizes file_directories(Snapshot& snapshot, BrokerId id,
                              const wire::DescribeLogDirsResponse& response, bool is_rehearsal) {
  BrokerStatus& status = snapshot.statuses[id] = {.broker = id, .registered = true};
  std::vector<std::string> paths;
  std::vector<std::string> failed;
  ReplicaSizes sizes;
  for (const auto& directory : response.directories) {
    paths.push_back(directory.path);
    if (directory.error == wire::KafkaError::kafka_storage_error) failed.push_back(directory.path);
    if (directory.error == wire::KafkaError::none && directory.total_bytes > 0) {
      status.directories.push_back({directory.path, directory.total_bytes, directory.usable_bytes});
    }
    for (const auto& topic : directory.topics) {
      for (const auto& log : topic.partitions) {
        const TopicPartition name{topic.name, log.index};
        const PartitionState* state = snapshot.metadata.partition(name);
        if (state == nullptr || !contains(state->replicas, id)) continue;
        ReplicaStatus& replica = sizes[name];
        (log.is_future ? replica.future_log_dir : replica.log_dir) = directory.path;
        (log.is_future ? replica.future_size_bytes : replica.size_bytes) = log.size_bytes;
      }
    }
  }
  // A future replica alone is no copy: the directory of the real one has failed.
  std::erase_if(sizes, [](const auto& entry) { return entry.second.log_dir.empty(); });
  // A rehearsal broker keeps the directory names of the broker that it imitates.
  if (!is_rehearsal) snapshot.metadata.brokers.at(id).log_dirs = std::move(paths);
  if (!failed.empty()) snapshot.failed_log_dirs[id] = std::move(failed);
  return sizes;
}

/// Gives the sizes of the logs on each broker that answered.
std::map<BrokerId, ReplicaSizes> ask_log_dirs(
    KafkaSession& session, Snapshot& snapshot,
    const std::map<BrokerId, wire::DescribeLogDirsRequest>& questions) {
  std::map<BrokerId, ReplicaSizes> sizes;
  for (const auto& [id, answer] :
       session.client().ask_each(questions, {.wait = logs_answer_wait})) {
    if (answer && is_denied(*answer)) {
      withhold(session, snapshot, Withheld::log_dirs);
    } else if (!answer || answer->error != wire::KafkaError::none) {
      snapshot.unreachable.push_back(id);
    } else {
      sizes[id] = file_directories(snapshot, id, *answer, session.is_rehearsal);
    }
  }
  return sizes;
}

/// A live broker's replica is lost if Kafka calls it offline, or if the broker has a failed
/// directory and no healthy one holds the replica: the controller may not know a follower's
/// directory. A replica on a replaced disk is offline only until it is recreated.
void mark_lost_replicas(Snapshot& snapshot, const OfflineReplicas& offline,
                        const std::map<BrokerId, ReplicaSizes>& sizes) {
  if (offline.empty() && snapshot.failed_log_dirs.empty()) return;
  const BrokerList listed = without(snapshot.metadata.live_brokers(), snapshot.without_listener);
  snapshot.metadata.for_each_partition([&](const Topic& topic, PartitionIndex index,
                                           const PartitionState& state) {
    const TopicPartition name{topic.name, index};
    const auto called_offline = offline.find(name);
    for (const BrokerId id : among(state.replicas, listed)) {
      const bool is_offline =
          called_offline != offline.end() && contains(called_offline->second, id);
      const bool has_failed = snapshot.failed_log_dirs.contains(id);
      const bool is_missing = has_failed && sizes.contains(id) && !sizes.at(id).contains(name);
      const bool unexplained = is_offline && !has_failed && (!state.leader || !sizes.contains(id));
      if (!is_missing && !unexplained) continue;
      snapshot.observed[name].replicas[id] = {.partition = {topic.id, index}, .damaged = true};
    }
  });
}

void file_log_ends(Snapshot& snapshot, BrokerId id, const wire::ListOffsetsResponse& response,
                   const ReplicaSizes& sizes) {
  for (const auto& topic : response.topics) {
    for (const auto& log : topic.partitions) {
      const auto size = sizes.find({topic.name, log.index});
      if (log.error != wire::KafkaError::none || log.offset < 0 || size == sizes.end()) continue;
      ReplicaStatus replica = size->second;
      replica.partition = {snapshot.metadata.topic(topic.name)->id, log.index};
      replica.end.end_offset = log.offset;
      file_replica(snapshot, id, std::move(replica));
    }
  }
}

void read_log_ends(KafkaClient& client, Snapshot& snapshot,
                   const std::map<BrokerId, ReplicaSizes>& sizes) {
  // With the debugging replica id, followers answer too, and with log end offsets.
  std::map<BrokerId, wire::ListOffsetsRequest> questions;
  for (const auto& [id, held] : sizes) {
    for (const auto& entry : held) {
      questions[id].replica_id = wire::debugging_replica_id;
      add_by_topic(questions[id].topics, entry.first.topic, {entry.first.partition});
    }
  }
  for (const auto& [id, answer] : client.ask_each(questions, {.wait = logs_answer_wait})) {
    if (answer) file_log_ends(snapshot, id, *answer, sizes.at(id));
  }
}

}  // namespace

void read_logs(KafkaSession& session, Snapshot& snapshot, const OfflineReplicas& offline,
               const SnapshotRequest& request) {
  auto sizes = ask_log_dirs(session, snapshot, log_dir_questions(snapshot, request.statuses));
  if (!request.statuses) {
    std::map<BrokerId, wire::DescribeLogDirsRequest> about_all_logs;
    for (const auto& entry : snapshot.failed_log_dirs) about_all_logs[entry.first];
    for (auto& [id, held] : ask_log_dirs(session, snapshot, about_all_logs))
      sizes[id] = std::move(held);
    snapshot.statuses.clear();
    return mark_lost_replicas(snapshot, offline, sizes);
  }
  const Instant first_reading = real_clock().now();
  read_log_ends(session.client(), snapshot, sizes);
  // Rates need a second reading. Skip it when polling, or if a silent broker already cost time.
  if (!session.growth.measure(snapshot, first_reading) && !request.brief &&
      snapshot.unreachable.empty()) {
    real_clock().sleep_until(first_reading + GrowthMeter::shortest_span);
    sizes = ask_log_dirs(session, snapshot, log_dir_questions(snapshot, true));
    const Instant second_reading = real_clock().now();
    read_log_ends(session.client(), snapshot, sizes);
    session.growth.measure(snapshot, second_reading);
  }
  mark_lost_replicas(snapshot, offline, sizes);
}

Result<bool> finds_hidden_topics(KafkaClient& client, const Snapshot& snapshot) {
  std::set<std::string> unlisted;
  for (const auto& [id, answer] :
       client.ask_each(log_dir_questions(snapshot, true), {.wait = logs_answer_wait})) {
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
