#include <fmt/format.h>

#include <algorithm>

#include "admin/rules/rules.h"
#include "admin/snapshot/activity.h"
#include "admin/snapshot/remembered.h"
#include "admin/snapshot/signals.h"
#include "admin/snapshot/views.h"
#include "admin/snapshot_json/document.h"
#include "admin/snapshot_json/snapshot_json.h"
#include "cluster/base/json_text.h"
#include "cluster/config/settings.h"

namespace regent {
namespace {

/// Leaves out a value that the reader would assume, so that a time never known does not show as
/// 1970.
template <class T>
void put_if_set(Json& object, const char* key, const T& value) {
  if (value != T{}) object[key] = as_json(value);
}

Json broker_entry(const Snapshot& snapshot, const BrokerRecord& broker) {
  Json entry = {{"id", raw(broker.id)},
                {"rack", as_json(broker.rack)},
                {"state", as_json(document_state(broker))},
                {"configs", as_json(broker.overrides.values)}};
  put_if_set(entry, "config_expiries", broker.overrides.expiries);
  // The other fields use BrokerRecord's own names, so that a new field needs no change here.
  const Json unset = as_json(BrokerRecord{});
  const Json record = as_json(broker);
  for (const auto& [key, value] : record.items()) {
    if (key != "liveness" && key != "overrides" && value != unset.at(key)) entry[key] = value;
  }
  // These change with every start, and mean something only to the controller.
  for (const char* key : {"told_up_to", "last_unclean_start", "last_empty_start"}) entry.erase(key);
  put_if_set(entry, "failed_log_dirs", failed_log_dirs_of(snapshot, broker.id));
  if (const auto found = snapshot.statuses.find(broker.id); found != snapshot.statuses.end()) {
    Json& status = entry["status"] = as_json(found->second);
    status.erase("broker");
    status.erase("replicas");
    if (snapshot.is_kafka()) status = Json{{"directories", status.at("directories")}};
  }
  return entry;
}

Json topic_entry(const Snapshot& snapshot, const Topic& topic) {
  Json entry = {{"name", topic.name},
                {"id", as_json(topic.id)},
                {"configs", as_json(topic.overrides.values)}};
  if (snapshot.is_kafka() && !has_own_id(topic)) entry.erase("id");
  put_if_set(entry, "config_expiries", topic.overrides.expiries);
  put_if_set(entry, "default_configs", topic.overrides.defaults);
  return entry;
}

Json job_entry(const Metadata& metadata, const Job& job) {
  Json entry = as_json(job.record);
  for (const Move& move : job.moves) {
    const Topic* topic = metadata.topic(move.partition.topic);
    Json line = topic != nullptr ? Json{{"topic", topic->name}}
                                 : Json{{"topic_id", as_json(move.partition.topic)}};
    line["partition"] = move.partition.index;
    line["from"] = as_json(move.from);
    line["to"] = as_json(move.to);
    entry["moves"].push_back(std::move(line));
  }
  return entry;
}

/// Partitions are nearly all of a large document, so they are written as text, with no tree.
class PartitionWriter {
 public:
  PartitionWriter(std::string& text, bool of_kafka) : text_(text), of_kafka_(of_kafka) {}

  void write(std::string_view quoted_topic, PartitionIndex index, const PartitionState& state,
             std::int32_t implied_min_isr, const PartitionObservation& observed) {
    text_.append(R"({"topic":)").append(quoted_topic);
    field("partition", index);
    field("replicas", state.replicas);
    field("adding", state.adding());
    field("removing", state.removing());
    field("leader", state.leader.value_or(no_broker_id));
    field("leader_epoch", state.leader_epoch);
    field("isr", state.isr);
    field("size_bytes", observed.size_bytes);
    field_if_set("bytes_in_per_second", observed.bytes_in_per_second);
    field_if_set("bytes_out_per_second", observed.bytes_out_per_second);
    field_if_set("records_in_per_second", observed.records_in_per_second);
    field_if_set("start_offset", observed.start_offset);
    field_if_set("end_offset", observed.end_offset);
    field_if_set("first_write", observed.first_write);
    field_if_set("last_write", observed.last_write);
    // Omit min_isr if the configs imply it, so that editing the configs in a file takes effect.
    if (state.min_isr != implied_min_isr) field("min_isr", state.min_isr);
    field_if_set("elr", state.elr);
    field_if_set("last_known_elr", state.last_known_elr);
    field_if_set("eligible_without_copy", observed.eligible_without_copy);
    field_if_set("version", state.version);
    field_if_set("reassignment", state.reassignment);
    field_if_set("last_job", state.last_job);
    field_if_set("previous_leader", state.previous_leader);
    field_if_set("leader_reason", state.leader_reason);
    field_if_set("leader_since", state.leader_since);
    field_if_set("isr_reason", state.isr_reason);
    field_if_set("isr_since", state.isr_since);
    field_if_set("watermark", state.watermark);
    field_if_set("lossy_epoch", state.lossy_epoch);
    field_if_set("reset_epoch", state.reset_epoch);
    field_if_set("lost_copies", state.lost_copies);
    write_logs(observed);
    text_ += '}';
  }

 private:
  void write_logs(const PartitionObservation& observed) {
    if (observed.replicas.empty()) return;
    text_ += R"(,"logs":[)";
    for (const auto& [broker, log] : observed.replicas) {
      append_json(text_.append(R"({"broker":)"), broker);
      // Kafka tells no follower's high watermark, and nothing of a log on a failed disk.
      if (!of_kafka_ || !log.damaged) field("end_offset", log.end.end_offset);
      if (!of_kafka_) field("high_watermark", log.high_watermark);
      if (!of_kafka_ || !log.damaged) field("size_bytes", log.size_bytes);
      field_if_set("start_offset", log.start_offset);
      field_if_set("last_epoch", log.end.last_epoch);
      field_if_set("bytes_per_second", log.bytes_per_second);
      field_if_set("damaged", log.damaged);
      field_if_set("log_dir", log.log_dir);
      field_if_set("future_log_dir", log.future_log_dir);
      field_if_set("future_size_bytes", log.future_size_bytes);
      text_ += "},";
    }
    text_.back() = ']';
  }

  template <class T>
  void field(std::string_view key, const T& value) {
    text_.append(",\"").append(key).append("\":");
    append_json(text_, value);
  }

  template <class T>
  void field_if_set(std::string_view key, const T& value) {
    if (value != T{}) field(key, value);
  }

  std::string& text_;
  bool of_kafka_;
};

Json document_head(const Snapshot& snapshot) {
  const ClusterRecord& cluster = snapshot.metadata.cluster;
  const std::vector capabilities(snapshot.capabilities.begin(), snapshot.capabilities.end());
  Json head = {{"version", snapshot_version},
               {"cluster_id", cluster.id},
               {"controller", raw(snapshot.controller.value_or(no_broker_id))},
               {"stale", snapshot.stale},
               {"unreachable", as_json(snapshot.unreachable)}};
  head["kind"] = as_json(snapshot.kind);
  head["capabilities"] = as_json(capabilities);
  ConfigMap configs = cluster_wide_configs(snapshot.metadata);
  // Omit the brokers' value if only the controller's file decides, and that is unknown.
  if (const std::string key(unclean_election_key);
      !rules_of(snapshot)->unclean_decider().file_is_known &&
      !cluster.overrides.values.contains(key)) {
    configs.erase(key);
  }
  head["configs"] = as_json(configs);
  put_if_set(head, "config_expiries", cluster.overrides.expiries);
  head["overridden"] = Json::array();
  for (const auto& entry : cluster.overrides.values) head["overridden"].push_back(entry.first);
  put_if_set(head, "taken_at", snapshot.taken_at);
  put_if_set(head, "answered_by", snapshot.answered_by);
  if (snapshot.store) head["store"] = as_json(*snapshot.store);
  if (snapshot.described) head["described"] = as_json(*snapshot.described);
  put_if_set(head, "kafka", snapshot.kafka);
  put_if_set(head, "without_listener", snapshot.without_listener);
  if (snapshot.signals) head["signals"] = as_json(*snapshot.signals);
  if (snapshot.remembered) head["remembered"] = as_json(*snapshot.remembered);
  if (snapshot.kraft) head["kraft"] = as_json(*snapshot.kraft);
  put_if_set(head, "withheld", std::vector(snapshot.withheld.begin(), snapshot.withheld.end()));
  put_if_set(head, "last_incarnation", cluster.last_incarnation);
  put_if_set(head, "last_job", cluster.last_job);
  if (cluster.feature_level != first_level) head["feature_level"] = cluster.feature_level;
  for (const auto& [id, topic] : snapshot.metadata.deleted) {
    if (!topic.can_return()) continue;
    const DeletionRecord& record = topic.record;
    std::set<BrokerList> sets;
    for (const PartitionState& state : topic.partitions) {
      BrokerList replicas = state.replicas;
      std::ranges::sort(replicas);
      sets.insert(replicas);
    }
    head["deleted_topics"].push_back(
        {{"name", record.name},
         {"replica_sets", as_json(std::vector(sets.begin(), sets.end()))},
         {"id", as_json(id)},
         {"partition_count", record.partition_count},
         {"deleted_at", as_json(record.deleted_at)},
         {"deleted_by", record.deleted_by}});
  }
  return head;
}

void start_entry_line(std::string& text) { text += text.back() == '[' ? "\n  " : ",\n  "; }

template <class Map, class Entry>
void write_list(std::string& text, std::string_view key, const Map& items, Entry entry) {
  text += fmt::format(",\n \"{}\":[", key);
  for (const auto& item : items) {
    start_entry_line(text);
    text += dump_json(entry(item.second));
  }
  text += ']';
}

void write_activity(std::string& text, const Activity& activity) {
  text += fmt::format(",\n \"window_ms\":{},\"group_gaps\":{}", activity.window_ms.count(),
                      json_text(activity.group_gaps));
  if (!activity.groups) return;
  text += ",\n \"groups\":[";
  for (const GroupActivity& group : *activity.groups) {
    start_entry_line(text);
    append_json(text, group);
  }
  text += ']';
}

}  // namespace

ConfigMap cluster_wide_configs(const Metadata& metadata) {
  const TopicPolicy policy = topic_policy(metadata, Topic{});
  ConfigMap configs = metadata.cluster.overrides.values;
  configs.emplace(min_isr_key, std::to_string(policy.min_isr));
  configs.emplace(unclean_election_key, policy.unclean_election ? "true" : "false");
  return configs;
}

std::string snapshot_to_json(const Snapshot& snapshot) {
  const Metadata& metadata = snapshot.metadata;
  std::string text = dump_json(document_head(snapshot));
  text.pop_back();
  write_list(text, "brokers", metadata.brokers,
             [&](const BrokerRecord& broker) { return broker_entry(snapshot, broker); });
  write_list(text, "topics", metadata.topics,
             [&](const Topic& topic) { return topic_entry(snapshot, topic); });
  write_list(text, "jobs", metadata.jobs, [&](const Job& job) { return job_entry(metadata, job); });
  if (snapshot.activity) write_activity(text, *snapshot.activity);

  text += ",\n \"partitions\":[";
  PartitionWriter writer(text, snapshot.is_kafka());
  const auto rules = rules_of(snapshot);
  const PartitionObservation unobserved;
  for (const auto& [name, topic] : metadata.topics) {
    const std::string quoted_name = dump_json(name);
    const std::int32_t min_isr = topic_policy(metadata, topic).min_isr;
    for (TopicPartition at{name, 0}; at.partition < std::ssize(topic.partitions); ++at.partition) {
      const auto observed = snapshot.observed.find(at);
      start_entry_line(text);
      const PartitionState& state = topic.partitions[at.partition];
      writer.write(quoted_name, at.partition, state, rules->min_isr_in_force(state, min_isr),
                   observed == snapshot.observed.end() ? unobserved : observed->second);
    }
  }
  text += "]}\n";
  return text;
}

}  // namespace regent
