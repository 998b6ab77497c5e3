#include "cluster/model/metadata.h"

namespace regent {
namespace {

const PartitionState* partition_of(const Topic* topic, PartitionIndex index) {
  if (topic == nullptr || index < 0 || index >= std::ssize(topic->partitions)) return nullptr;
  return &topic->partitions[index];
}

}  // namespace

const BrokerRecord* Metadata::broker(BrokerId id) const {
  const auto found = brokers.find(id);
  return found == brokers.end() ? nullptr : &found->second;
}

const Topic* Metadata::topic(std::string_view name) const {
  const auto found = topics.find(name);
  return found == topics.end() ? nullptr : &found->second;
}

const Topic* Metadata::topic(TopicId id) const {
  const auto found = topic_names.find(id);
  return found == topic_names.end() ? nullptr : topic(found->second);
}

const PartitionState* Metadata::partition(const TopicPartition& name) const {
  return partition_of(topic(name.topic), name.partition);
}

const PartitionState* Metadata::partition(const PartitionKey& key) const {
  return partition_of(topic(key.topic), key.index);
}

bool Metadata::is_up(BrokerId id) const {
  const BrokerRecord* record = broker(id);
  return record != nullptr && record->is_up();
}

BrokerList Metadata::live_brokers() const {
  BrokerList live;
  for (const auto& [id, record] : brokers) {
    if (record.liveness == Liveness::live) live.push_back(id);
  }
  return live;
}

}  // namespace regent
