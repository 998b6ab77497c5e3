#include <set>

#include "cluster/broker/kafka/admin_handlers.h"
#include "cluster/broker/kafka/forwarding.h"

namespace regent {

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
      if (directory.path != status.log_dir) continue;
      last_topic(directory.topics, name.topic)
          .partitions.push_back({name.partition, status.size_bytes});
    }
  }
  exchange.respond(response);
}

}  // namespace regent
