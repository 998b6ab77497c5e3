#include "cluster/model/change.h"

#include "cluster/base/check.h"

namespace regent {

void apply(Metadata& metadata, const Change& change) {
  std::visit(Overloaded{
                 [&](const ClusterRecord& record) { metadata.cluster = record; },
                 [&](const BrokerRecord& record) { metadata.brokers[record.id] = record; },
                 [&](const BrokerRemoval& removal) { metadata.brokers.erase(removal.id); },
                 [&](const TopicUpdate& update) {
                   Topic& topic = metadata.topics[update.name];
                   topic.name = update.name;
                   topic.id = update.id;
                   topic.overrides = update.overrides;
                   topic.partitions.insert(topic.partitions.end(), update.added.begin(),
                                           update.added.end());
                   REGENT_CHECK(std::ssize(topic.partitions) == update.partition_count);
                   metadata.topic_names[update.id] = update.name;
                 },
                 [&](const TopicRemoval& removal) {
                   metadata.topics.erase(removal.name);
                   metadata.topic_names.erase(removal.id);
                 },
                 [&](const PartitionUpdate& update) {
                   const auto& [topic, index] = update.partition;
                   metadata.topics.at(topic).partitions.at(index) = update.state;
                 },
                 [&](const JobUpdate& update) {
                   Job& job = metadata.jobs[update.record.id];
                   job.record = update.record;
                   if (!update.moves.empty()) job.moves = update.moves;
                 },
                 [&](const JobRemoval& removal) { metadata.jobs.erase(removal.id); },
                 [&](const DeletedTopic& topic) { metadata.deleted[topic.record.id] = topic; },
                 [&](const DeletionForgotten& topic) { metadata.deleted.erase(topic.id); },
                 [&](const Acl& acl) { metadata.acls.insert(acl); },
                 [&](const AclRemoval& removal) { metadata.acls.erase(removal.acl); },
                 [&](const CredentialRecord& record) {
                   metadata.credentials[record.credential.id()] = record;
                 },
                 [&](const CredentialRemoval& removal) { metadata.credentials.erase(removal.id); },
                 [&](const Quota& quota) {
                   metadata.quotas[quota.entity] = quota.values;
                   if (quota.values.empty()) metadata.quotas.erase(quota.entity);
                 },
             },
             change);
}

std::vector<Change> as_changes(const Metadata& metadata) {
  std::vector<Change> changes{metadata.cluster};
  for (const auto& [id, broker] : metadata.brokers) changes.emplace_back(broker);
  for (const auto& [name, topic] : metadata.topics) {
    const auto count = static_cast<std::int32_t>(topic.partitions.size());
    changes.emplace_back(TopicUpdate{name, topic.id, topic.overrides, count, topic.partitions});
  }
  for (const auto& [id, job] : metadata.jobs) {
    const auto count = static_cast<std::int32_t>(job.moves.size());
    changes.emplace_back(JobUpdate{job.record, count, job.moves});
  }
  for (const auto& [id, topic] : metadata.deleted) changes.emplace_back(topic);
  changes.insert(changes.end(), metadata.acls.begin(), metadata.acls.end());
  for (const auto& [id, record] : metadata.credentials) changes.emplace_back(record);
  for (const auto& [entity, values] : metadata.quotas) changes.emplace_back(Quota{entity, values});
  return changes;
}

}  // namespace regent
