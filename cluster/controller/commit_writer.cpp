#include <algorithm>

#include "cluster/base/json_text.h"
#include "cluster/base/text.h"
#include "cluster/controller/stored_keys.h"
#include "cluster/controller/stored_metadata.h"

namespace regent {
namespace {

constexpr std::int64_t history_pages_kept = history_limit / stored::events_per_page;

template <class T>
std::string stored_value(const T& value, FeatureLevel format = first_level) {
  std::string text = json_text(value);
  text.back() = ',';
  return text + R"("format":)" + std::to_string(format) + '}';
}

std::vector<StoreWrite> writes_for(const ClusterRecord& cluster) {
  return {{std::string(stored::cluster_key), stored_value(cluster, cluster.feature_level)}};
}

std::vector<StoreWrite> writes_for(const BrokerRecord& broker) {
  return {{stored::broker_key(broker.id), stored_value(broker)}};
}

std::vector<StoreWrite> writes_for(const BrokerRemoval& removal) {
  return {{stored::broker_key(removal.id), std::nullopt}};
}

std::vector<StoreWrite> writes_for(const PartitionUpdate& update) {
  return {{stored::partition_key(update.partition.topic, update.partition.partition),
           stored_value(update.state)}};
}

std::vector<StoreWrite> writes_for(const TopicUpdate& update) {
  std::vector<StoreWrite> writes;
  writes.reserve(update.added.size() + 1);
  PartitionIndex index = update.partition_count - static_cast<PartitionIndex>(update.added.size());
  for (const PartitionState& state : update.added) {
    writes.push_back({stored::partition_key(update.name, index++), stored_value(state)});
  }
  const stored::TopicValue value{update.id, update.partition_count, update.overrides};
  writes.push_back({stored::topic_key(update.name), stored_value(value)});
  return writes;
}

std::vector<StoreWrite> writes_for(const TopicRemoval& removal) {
  std::vector<StoreWrite> writes{{stored::topic_key(removal.name), std::nullopt}};
  for (PartitionIndex index = 0; index < removal.partition_count; ++index) {
    writes.push_back({stored::partition_key(removal.name, index), std::nullopt});
  }
  return writes;
}

std::vector<StoreWrite> writes_for(const JobUpdate& update) {
  std::vector<StoreWrite> writes;
  const auto count = static_cast<std::int32_t>(update.moves.size());
  for (std::int32_t first = 0; first < count; first += stored::moves_per_page) {
    const std::int32_t end = std::min(first + stored::moves_per_page, count);
    const stored::MovesValue page{{update.moves.begin() + first, update.moves.begin() + end}};
    writes.push_back({stored::moves_key(update.record.id, first), stored_value(page)});
  }
  const stored::JobValue value{update.record, update.move_count};
  writes.push_back({stored::job_key(update.record.id), stored_value(value)});
  return writes;
}

std::vector<StoreWrite> writes_for(const JobRemoval& removal) {
  std::vector<StoreWrite> writes{{stored::job_key(removal.id), std::nullopt}};
  for (std::int32_t first = 0; first < removal.move_count; first += stored::moves_per_page) {
    writes.push_back({stored::moves_key(removal.id, first), std::nullopt});
  }
  return writes;
}

void erase_deleted_partitions(std::vector<StoreWrite>& writes, TopicId id, std::int32_t count) {
  for (PartitionIndex index = 0; index < count; ++index) {
    writes.push_back({stored::deleted_partition_key(id, index), std::nullopt});
  }
}

std::vector<StoreWrite> writes_for(const DeletedTopic& topic) {
  const DeletionRecord& record = topic.record;
  std::vector<StoreWrite> writes;
  writes.reserve(record.partition_count + 1);
  for (PartitionIndex index = 0; const PartitionState& state : topic.partitions) {
    writes.push_back({stored::deleted_partition_key(record.id, index++), stored_value(state)});
  }
  writes.push_back({stored::deleted_key(record.id), stored_value(record)});
  if (record.purged_at) erase_deleted_partitions(writes, record.id, record.partition_count);
  return writes;
}

std::vector<StoreWrite> writes_for(const DeletionForgotten& topic) {
  std::vector<StoreWrite> writes{{stored::deleted_key(topic.id), std::nullopt}};
  erase_deleted_partitions(writes, topic.id, topic.partition_count);
  return writes;
}

std::vector<StoreWrite> writes_for(const Acl& acl) {
  return {{stored::acl_key(acl), stored_value(acl, safeguards_level)}};
}

std::vector<StoreWrite> writes_for(const AclRemoval& removal) {
  return {{stored::acl_key(removal.acl), std::nullopt}};
}

std::vector<StoreWrite> writes_for(const CredentialRecord& record) {
  return {{stored::credential_key(record.credential.id()), stored_value(record, safeguards_level)}};
}

std::vector<StoreWrite> writes_for(const CredentialRemoval& removal) {
  return {{stored::credential_key(removal.id), std::nullopt}};
}

std::vector<StoreWrite> writes_for(const Quota& quota) {
  if (quota.values.empty()) return {{stored::quota_key(quota.entity), std::nullopt}};
  return {{stored::quota_key(quota.entity), stored_value(quota, safeguards_level)}};
}

}  // namespace

void store_cluster_record(StoreContents& contents, const ClusterRecord& cluster) {
  apply_writes(contents, writes_for(cluster));
}

StoreContents encode_metadata(const Metadata& metadata, const std::deque<HistoryEvent>& history) {
  std::vector<Step> steps;
  for (Change& change : as_changes(metadata)) steps.push_back({std::move(change)});
  steps.push_back({.events = {history.begin(), history.end()}});
  StoreContents contents;
  for (Commit& commit : CommitWriter({}, max_commit_bytes).write(steps)) {
    apply_writes(contents, std::move(commit));
  }
  return contents;
}

CommitWriter::CommitWriter(const StoredMetadata& stored, std::size_t commit_bytes)
    // The rest of a store's limit is room for the last write and the open page of history.
    : commit_bytes_(std::min(commit_bytes, max_commit_bytes / 2)),
      orphan_keys_(stored.orphan_keys),
      first_page_(stored.first_history_page),
      open_page_(first_page_ + std::ssize(stored.history) / stored::events_per_page) {
  const std::int64_t on_open_page = std::ssize(stored.history) % stored::events_per_page;
  for (auto event = stored.history.end() - on_open_page; event != stored.history.end(); ++event) {
    open_events_.push_back(json_text(*event));
  }
}

void CommitWriter::add(const std::vector<Step>& steps) {
  for (std::string& key : std::exchange(orphan_keys_, {})) {
    add_step({{std::move(key), std::nullopt}}, 0, {});
  }
  for (const Step& step : steps) {
    std::vector<StoreWrite> writes;
    if (step.change)
      writes = std::visit([](const auto& it) { return writes_for(it); }, *step.change);
    const bool removal = writes.empty() || !writes.back().value;
    const std::size_t deciding = removal ? 0 : writes.size() - 1;
    add_step(std::move(writes), deciding, step.events);
  }
}

std::vector<Commit> CommitWriter::write(const std::vector<Step>& steps) {
  add(steps);
  close_commit();
  return std::exchange(commits_, {});
}

void CommitWriter::add_step(std::vector<StoreWrite> writes, std::size_t deciding,
                            const std::vector<HistoryEvent>& events) {
  for (std::size_t at = 0; at < std::max<std::size_t>(writes.size(), 1); ++at) {
    if (at < writes.size()) add_write(std::move(writes[at]));
    if (at == deciding) {
      for (const HistoryEvent& event : events) add_event(event);
    }
    if (bytes_ >= commit_bytes_) close_commit();
  }
}

void CommitWriter::add_write(StoreWrite write) {
  bytes_ += write.key.size() + (write.value ? write.value->size() : 0) + store_write_overhead;
  commit_.push_back(std::move(write));
}

void CommitWriter::add_event(const HistoryEvent& event) {
  open_events_.push_back(json_text(event));
  open_page_changed_ = true;
  if (std::ssize(open_events_) < stored::events_per_page) return;
  write_open_page();
  open_events_.clear();
  ++open_page_;
  if (open_page_ - first_page_ > history_pages_kept) {
    add_write({stored::history_key(first_page_++), std::nullopt});
  }
}

void CommitWriter::write_open_page() {
  if (!std::exchange(open_page_changed_, false)) return;
  add_write({stored::history_key(open_page_), fmt::format(R"({{"events":[{}],"format":{}}})",
                                                          join(open_events_, ","), first_level)});
}

void CommitWriter::close_commit() {
  write_open_page();
  if (!commit_.empty()) commits_.push_back(std::exchange(commit_, {}));
  bytes_ = 0;
}

}  // namespace regent
