#include "cluster/controller/stored_metadata.h"

#include <set>

#include "cluster/base/json.h"
#include "cluster/base/text.h"
#include "cluster/controller/stored_keys.h"

namespace regent {
namespace {

struct HistoryPage {
  std::vector<HistoryEvent> events;
  REGENT_FIELDS(events)
};

/// Reads values, and remembers which keys were needed.
class ContentsReader {
 public:
  explicit ContentsReader(const StoreContents& contents) : contents_(contents) {}

  template <class T>
  Result<T> read(const std::string& key) {
    const auto found = contents_.find(key);
    if (found == contents_.end()) return damaged(key, "it is missing");
    used_.insert(found->first);
    const Result<Json> json = parse_json(found->second);
    if (!json) return damaged(key, json.error().message);
    int format = 0;
    if (!json->is_object() || !read_json_key(*json, "format", format) || format < 1) {
      return damaged(key, "it has no format version");
    }
    if (format > metadata_format) {
      return fail(ErrorCode::newer_format,
                  "metadata key {} is in format version {}, and this Regent reads up to {}; run "
                  "the newer release",
                  printable(key), format, metadata_format);
    }
    Result<T> value = json_as<T>(*json);
    return value ? std::move(value) : damaged(key, value.error().message);
  }

  /// The last parts of the keys directly under `prefix`.
  std::vector<std::string> children(std::string_view prefix) const {
    std::vector<std::string> names;
    for (auto entry = contents_.lower_bound(std::string(prefix));
         entry != contents_.end() && entry->first.starts_with(prefix); ++entry) {
      if (entry->first.find('/', prefix.size()) != std::string::npos) continue;
      names.push_back(entry->first.substr(prefix.size()));
    }
    return names;
  }

  /// Applies every value under `prefix`, at any depth. One that is not at the key which `key_of`
  /// gives for it could never be removed, so it counts as damage.
  template <class T>
  Status apply_all(std::string_view prefix, Metadata& metadata, auto key_of) {
    for (auto entry = contents_.lower_bound(std::string(prefix));
         entry != contents_.end() && entry->first.starts_with(prefix); ++entry) {
      REGENT_ASSIGN(value, read<T>(entry->first));
      if (key_of(value) != entry->first) return damaged(entry->first, "it holds another's value");
      regent::apply(metadata, Change{std::move(value)});
    }
    return {};
  }

  std::vector<std::string> orphans() const {
    std::vector<std::string> keys;
    for (const auto& [key, value] : contents_) {
      const bool ours = key.starts_with(stored::topics_prefix) ||
                        key.starts_with(stored::jobs_prefix) ||
                        key.starts_with(stored::deleted_prefix);
      if (ours && !used_.contains(key)) keys.push_back(key);
    }
    return keys;
  }

  static Error damaged(std::string_view key, std::string_view problem) {
    return fail(ErrorCode::corrupt, "metadata key {} is damaged: {}", printable(key), problem);
  }

 private:
  const StoreContents& contents_;
  std::set<std::string_view> used_;
};

Status read_topics(ContentsReader& reader, Metadata& metadata) {
  for (const std::string& name : reader.children(stored::topics_prefix)) {
    REGENT_ASSIGN(value, reader.read<stored::TopicValue>(stored::topic_key(name)));
    TopicUpdate update{name, value.topic_id, value.overrides, value.partition_count};
    if (value.partition_count < 1) return ContentsReader::damaged(name, "it has no partitions");
    for (PartitionIndex index = 0; index < value.partition_count; ++index) {
      const std::string key = stored::partition_key(name, index);
      REGENT_ASSIGN(state, reader.read<PartitionState>(key));
      if (state.replicas.empty()) return ContentsReader::damaged(key, "it has no replicas");
      update.added.push_back(std::move(state));
    }
    regent::apply(metadata, Change{std::move(update)});
  }
  return {};
}

Status read_deleted_topics(ContentsReader& reader, Metadata& metadata) {
  for (const std::string& name : reader.children(stored::deleted_prefix)) {
    REGENT_ASSIGN(record, reader.read<DeletionRecord>(std::string(stored::deleted_prefix) + name));
    DeletedTopic& topic = metadata.deleted[record.id] = {record};
    for (PartitionIndex index = 0; topic.can_return() && index < record.partition_count; ++index) {
      REGENT_ASSIGN(state,
                    reader.read<PartitionState>(stored::deleted_partition_key(record.id, index)));
      topic.partitions.push_back(std::move(state));
    }
  }
  return {};
}

Status read_jobs(ContentsReader& reader, Metadata& metadata) {
  for (const std::string& name : reader.children(stored::jobs_prefix)) {
    REGENT_ASSIGN(value, reader.read<stored::JobValue>(std::string(stored::jobs_prefix) + name));
    Job& job = metadata.jobs[value.job.id];
    job.record = value.job;
    for (std::int32_t first = 0; first < value.move_count; first += stored::moves_per_page) {
      REGENT_ASSIGN(page, reader.read<stored::MovesValue>(stored::moves_key(value.job.id, first)));
      job.moves.insert(job.moves.end(), page.moves.begin(), page.moves.end());
    }
  }
  return {};
}

Status read_access(ContentsReader& reader, Metadata& metadata) {
  REGENT_TRY(reader.apply_all<Acl>(stored::acls_prefix, metadata, stored::acl_key));
  REGENT_TRY(reader.apply_all<CredentialRecord>(
      stored::users_prefix, metadata,
      [](const CredentialRecord& it) { return stored::credential_key(it.credential.id()); }));
  return reader.apply_all<Quota>(stored::quotas_prefix, metadata,
                                 [](const Quota& it) { return stored::quota_key(it.entity); });
}

Status read_history(ContentsReader& reader, StoredMetadata& result) {
  const std::vector<std::string> pages = reader.children(stored::history_prefix);
  if (!pages.empty()) result.first_history_page = parse_integer(pages.front()).value_or(0);
  for (const std::string& name : pages) {
    REGENT_ASSIGN(page, reader.read<HistoryPage>(std::string(stored::history_prefix) + name));
    std::move(page.events.begin(), page.events.end(), std::back_inserter(result.history));
  }
  return {};
}

}  // namespace

Result<StoredMetadata> decode_metadata(const StoreContents& contents) {
  StoredMetadata result;
  if (contents.empty()) return result;
  if (contents.contains(std::string(stored::import_marker_key))) {
    return fail(ErrorCode::corrupt,
                "the metadata store holds an import that did not finish; run `regent metadata "
                "import` again");
  }
  ContentsReader reader(contents);
  REGENT_ASSIGN(cluster, reader.read<ClusterRecord>(std::string(stored::cluster_key)));
  result.metadata.cluster = std::move(cluster);
  for (const std::string& name : reader.children(stored::brokers_prefix)) {
    REGENT_ASSIGN(broker, reader.read<BrokerRecord>(std::string(stored::brokers_prefix) + name));
    result.metadata.brokers[broker.id] = broker;
  }
  REGENT_TRY(read_topics(reader, result.metadata));
  REGENT_TRY(read_deleted_topics(reader, result.metadata));
  REGENT_TRY(read_jobs(reader, result.metadata));
  REGENT_TRY(read_access(reader, result.metadata));
  REGENT_TRY(read_history(reader, result));
  result.orphan_keys = reader.orphans();
  return result;
}

}  // namespace regent
