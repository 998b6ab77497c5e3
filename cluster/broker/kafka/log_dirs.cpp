#include <cmath>
#include <set>

#include "cluster/base/logging.h"
#include "cluster/broker/kafka/admin_handlers.h"
#include "cluster/broker/kafka/forwarding.h"

namespace regent {
namespace {

/// How far a move's copy is behind, in offsets. Files are copied, so it is estimated from the
/// bytes.
std::int64_t future_offset_lag(const ReplicaStatus& status) {
  if (status.size_bytes == 0) return 0;
  const double share_left =
      1 - static_cast<double>(status.future_size_bytes) / static_cast<double>(status.size_bytes);
  return std::llround(share_left *
                      static_cast<double>(status.end.end_offset - status.start_offset));
}

wire::KafkaError move_to_log_dir(KafkaServices& services, const TopicPartition& name,
                                 const std::string& path) {
  using enum wire::KafkaError;
  const BrokerContext& context = services.context;
  if (std::ranges::count(context.config.failed_disk.log_dirs, path) > 0) return kafka_storage_error;
  if (std::ranges::count(context.config.log_dirs, path) == 0) return log_dir_not_found;
  // The earlier release would not start on the two copies that a crash in mid-switch leaves.
  if (!context.metadata.cluster.has_safeguards() && context.config.log_dirs.size() > 1) {
    return unsupported_version;
  }
  if (context.metadata.partition(name) == nullptr) return replica_not_available;
  const PartitionKey key{context.metadata.topic(name.topic)->id, name.partition};
  if (const Status moved = services.logs.move(key, path); !moved) {
    log_warning("{}: cannot move it to {}: {}", to_string(name), path, moved.error().message);
    return kafka_storage_error;
  }
  // As in Kafka, a replica that arrives later is made there, and the client is to ask again.
  return services.table.find(key) != nullptr ? none : replica_not_available;
}

}  // namespace

void handle(KafkaServices& services, Exchange& exchange,
            const wire::AlterReplicaLogDirsRequest& request) {
  // As in Kafka, the last directory counts for a partition that is named twice.
  // A path may be 32 KB long, so its partitions share it.
  using SharedPath = std::shared_ptr<const std::string>;
  std::map<TopicPartition, SharedPath> wanted;
  for (const auto& directory : request.directories) {
    const auto path = std::make_shared<const std::string>(directory.path);
    for (TopicPartition& name : flatten(directory.topics)) wanted[std::move(name)] = path;
  }
  answer_in_turns<wire::AlterReplicaLogDirsResponse>(
      services, exchange,
      std::vector<std::pair<TopicPartition, SharedPath>>(wanted.begin(), wanted.end()),
      [&services](const auto& move, auto& response) {
        const auto& [name, path] = move;
        last_topic(response.topics, name.topic)
            .partitions.push_back({name.partition, move_to_log_dir(services, name, *path)});
      });
}

void handle(KafkaServices& services, Exchange& exchange,
            const wire::DescribeLogDirsRequest& request) {
  wire::DescribeLogDirsResponse response;
  for (const DirectoryUsage& usage : services.logs.usage()) {
    response.directories.push_back(
        {.path = usage.path, .total_bytes = usage.total_bytes, .usable_bytes = usage.free_bytes});
  }
  for (const std::string& path : services.context.config.failed_disk.log_dirs) {
    response.directories.push_back({wire::KafkaError::kafka_storage_error, path});
  }
  std::set<TopicPartition> asked;
  if (request.topics) {
    for (TopicPartition& name : flatten(*request.topics)) asked.insert(std::move(name));
  }
  for (const Partition* partition : services.table.in_order()) {
    const TopicPartition name = partition->name();
    if (request.topics && !asked.contains(name)) continue;
    const ReplicaStatus status = partition->status();
    for (auto& directory : response.directories) {
      if (directory.path == status.log_dir) {
        last_topic(directory.topics, name.topic)
            .partitions.push_back({name.partition, status.size_bytes});
      } else if (directory.path == status.future_log_dir) {
        last_topic(directory.topics, name.topic)
            .partitions.push_back(
                {name.partition, status.future_size_bytes, future_offset_lag(status), true});
      }
    }
  }
  exchange.respond(response);
}

}  // namespace regent
