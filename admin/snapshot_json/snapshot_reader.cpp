#include "admin/rules/rules.h"
#include "admin/snapshot/activity.h"
#include "admin/snapshot/capabilities.h"
#include "admin/snapshot/remembered.h"
#include "admin/snapshot/reports.h"
#include "admin/snapshot/signals.h"
#include "admin/snapshot/views.h"
#include "admin/snapshot_json/document.h"
#include "admin/snapshot_json/snapshot_json.h"
#include "cluster/base/json.h"
#include "cluster/base/text.h"
#include "cluster/base/text_decoding.h"
#include "cluster/config/settings.h"

namespace regent {
namespace {

/// Calls `read(element)` for each element of `object[key]`, if there is such an array.
template <class Read>
Status read_each(const Json& object, const char* key, Read read) {
  const auto list = object.find(key);
  if (list == object.end() || list->is_null()) return {};
  if (!list->is_array()) return json_detail::inside(key, json_detail::expected("an array", *list));
  for (std::size_t at = 0; at < list->size(); ++at) {
    const Json& element = (*list)[at];
    const Status status =
        element.is_object() ? read(element) : json_detail::expected("an object", element);
    if (!status) return json_detail::inside(fmt::format("{}[{}]", key, at), status.error());
  }
  return {};
}

/// Takes 2 and true for "2" and "true". Keys that Regent does not know are kept, as Kafka's may be.
/// Without `check` they are a live cluster's, and stay as it spells them.
Status read_overrides(const Json& object, ConfigScope scope, bool check, Overrides& overrides) {
  REGENT_TRY(read_json_key(object, "config_expiries", overrides.expiries));
  const auto configs = object.find("configs");
  if (configs == object.end() || configs->is_null()) return {};
  const auto refusal = [](const Error& error) { return json_detail::inside("configs", error); };
  if (!configs->is_object()) return refusal(json_detail::expected("an object", *configs));
  for (const auto& [key, value] : configs->items()) {
    if (value.is_null()) continue;
    if (value.is_structured()) {
      return refusal(json_detail::inside(key, json_detail::expected("a string", value)));
    }
    const std::string text = value.is_string() ? value.get<std::string>() : dump_json(value);
    const Result<std::string> canonical = check ? check_override(scope, key, text) : text;
    const bool decides_safety = key == min_isr_key || key == unclean_election_key;
    if (!canonical && decides_safety && scope != ConfigScope::broker) {
      return refusal(
          {ErrorCode::invalid_input, "expected a valid value: " + canonical.error().message});
    }
    overrides.values[key] = canonical ? *canonical : text;
  }
  return {};
}

/// With a callback, nlohmann's parser searches the whole list after each object in it, which takes
/// quadratic time. So objects are held here until their list ends.
class ListedObjects {
 public:
  /// Returns whether the parser should keep `parsed`.
  bool see(Json::parse_event_t event, Json& parsed) {
    using enum Json::parse_event_t;
    if (event == array_start) open_.emplace_back(Json::array_t());
    if (event == object_start) open_.emplace_back();
    if (event != array_end && event != object_end) return true;
    if (open_.back()) {
      for (Json& each : *open_.back()) parsed.push_back(std::move(each));
    }
    open_.pop_back();
    if (event == array_end || open_.empty() || !open_.back()) return true;
    open_.back()->push_back(std::move(parsed));
    return false;
  }
  Json take_last() {
    Json last = std::move(open_.back()->back());
    open_.back()->pop_back();
    return last;
  }

 private:
  std::vector<std::optional<Json::array_t>> open_;  ///< By depth; none for an object.
};

/// The objects of `partitions` go to `entries` one at a time and stay out of the tree, which for
/// them would take ten times the memory of their text.
Result<Json> parse_document(std::string_view text, std::vector<PartitionEntry>& entries) {
  using Event = Json::parse_event_t;
  bool after_key = false;
  bool in_partitions = false;
  Status status;
  ListedObjects listed;
  Result<Json> document = parse_json(text, [&](int depth, Event event, Json& parsed) {
    if (depth == 1) {
      in_partitions = after_key && event == Event::array_start;
      after_key = event == Event::key && parsed == "partitions";
    }
    const bool keep = listed.see(event, parsed);
    if (!in_partitions || depth != 2 || event != Event::object_end) return keep;
    const Json value = listed.take_last();
    if (!status) return false;
    if (Result<PartitionEntry> entry = read_partition_entry(value)) {
      entries.push_back(*std::move(entry));
    } else {
      status = json_detail::inside(fmt::format("partitions[{}]", entries.size()), entry.error());
    }
    return false;
  });
  REGENT_TRY(status);
  return document;
}

/// Drops offsets in partitions that the document lacks, as a file that was cut down to a topic
/// does.
Status put_groups_in_order(std::vector<GroupActivity>& groups, const Metadata& metadata) {
  std::ranges::sort(groups, {}, &GroupActivity::name);
  const auto twice = std::ranges::adjacent_find(groups, {}, &GroupActivity::name);
  if (twice != groups.end()) {
    return fail(ErrorCode::invalid_input, "group '{}' is listed twice", printable(twice->name));
  }
  const auto place = [](const GroupProgress& each) { return std::tie(each.topic, each.partition); };
  for (GroupActivity& group : groups) {
    std::erase_if(group.offsets,
                  [&](auto& it) { return metadata.partition(it.name()) == nullptr; });
    std::ranges::sort(group.offsets, {}, place);
    const auto again = std::ranges::adjacent_find(group.offsets, {}, place);
    if (again == group.offsets.end()) continue;
    return fail(ErrorCode::invalid_input, "group '{}' has two offsets in {}", printable(group.name),
                printable(to_string(again->name())));
  }
  return {};
}

class SnapshotReader {
 public:
  explicit SnapshotReader(bool check) : check_(check) {}

  Result<Snapshot> read(std::string_view text) && {
    REGENT_ASSIGN(document, parse_document(text, entries_));
    if (!document.is_object()) return json_detail::expected("a JSON object", document);
    REGENT_TRY(read_head(document));
    REGENT_TRY(read_each(document, "brokers", [&](const Json& json) { return read_broker(json); }));
    REGENT_TRY(read_each(document, "topics", [&](const Json& json) { return read_topic(json); }));
    REGENT_TRY(add_topics_and_brokers());
    REGENT_TRY(read_cluster_configs(document));
    REGENT_TRY(read_each(document, "jobs", [&](const Json& json) { return read_job(json); }));
    REGENT_TRY(check_job_numbers());
    REGENT_TRY(add_partitions());
    REGENT_TRY(check_job_numbers());  // Moves may have implied one more.
    REGENT_TRY(read_activity(document));
    if (!document.contains("controller")) {
      for (const auto& [id, broker] : metadata_.brokers) {
        if (!snapshot_.controller && broker.is_up()) snapshot_.controller = id;
      }
    }
    return std::move(snapshot_);
  }

 private:
  Status read_head(const Json& document) {
    std::int32_t version = snapshot_version;
    REGENT_TRY(read_json_key(document, "version", version));
    if (version != snapshot_version) {
      return fail(ErrorCode::invalid_input, "it has version {}, and this Regent reads version {}",
                  version, snapshot_version);
    }
    if (!document.contains("partitions")) {
      return fail(ErrorCode::invalid_input,
                  "it has no \"partitions\", so it is neither a snapshot nor a plan");
    }
    // The parser has consumed the array's objects, so anything left is invalid.
    if (const Json& rest = document.at("partitions"); rest != Json::array()) {
      return json_detail::inside(
          "partitions",
          json_detail::expected("an array of objects", rest.is_array() ? rest.front() : rest));
    }
    REGENT_TRY(read_json_key(document, "cluster_id", metadata_.cluster.id));
    REGENT_TRY(read_json_key(document, "last_incarnation", metadata_.cluster.last_incarnation));
    REGENT_TRY(read_json_key(document, "last_job", metadata_.cluster.last_job));
    REGENT_TRY(read_json_key(document, "feature_level", metadata_.cluster.feature_level));
    REGENT_TRY(read_each(document, "deleted_topics",
                         [&](const Json& json) { return read_deleted_topic(json); }));
    REGENT_TRY(read_json_key(document, "controller", snapshot_.controller));
    if (snapshot_.controller == no_broker_id) snapshot_.controller.reset();
    REGENT_TRY(read_json_key(document, "stale", snapshot_.stale));
    REGENT_TRY(read_json_key(document, "unreachable", snapshot_.unreachable));
    REGENT_TRY(read_json_key(document, "taken_at", snapshot_.taken_at));
    REGENT_TRY(read_json_key(document, "answered_by", snapshot_.answered_by));
    REGENT_TRY(read_json_key(document, "store", snapshot_.store));
    if (snapshot_.store) snapshot_.metadata.quorum = snapshot_.store->quorum;
    REGENT_TRY(read_json_key(document, "kind", snapshot_.kind));
    std::optional<Signals> signals;
    REGENT_TRY(read_json_key(document, "signals", signals));
    if (signals) snapshot_.signals = std::make_shared<const Signals>(*std::move(signals));
    std::optional<Remembered> kept;
    REGENT_TRY(read_json_key(document, "remembered", kept));
    if (kept) snapshot_.remembered = std::make_shared<const Remembered>(*std::move(kept));
    REGENT_TRY(read_json_key(document, "described", snapshot_.described));
    REGENT_TRY(read_json_key(document, "kraft", snapshot_.kraft));
    REGENT_TRY(read_json_key(document, "kafka", snapshot_.kafka));
    REGENT_TRY(read_json_key(document, "without_listener", snapshot_.without_listener));
    std::vector<Withheld> withheld;
    REGENT_TRY(read_json_key(document, "withheld", withheld));
    snapshot_.withheld = {withheld.begin(), withheld.end()};
    std::optional<std::vector<std::string>> capabilities;
    REGENT_TRY(read_json_key(document, "capabilities", capabilities));
    if (!snapshot_.is_kafka()) snapshot_.capabilities = all_capabilities();
    if (capabilities) snapshot_.capabilities = capabilities_named(*capabilities);
    return {};
  }

  Status read_activity(const Json& document) {
    if (!document.contains("window_ms") && !document.contains("groups")) return {};
    Activity activity{default_rate_window};
    REGENT_TRY(read_json(document, activity));
    if (activity.window_ms <= 0ms) {
      return fail(ErrorCode::invalid_input, "window_ms: expected more than 0");
    }
    if (activity.groups) REGENT_TRY(put_groups_in_order(*activity.groups, metadata_));
    snapshot_.activity = std::make_shared<const Activity>(std::move(activity));
    return {};
  }

  Status read_broker(const Json& json) {
    BrokerRecord broker{.id = no_broker_id};
    DocumentBrokerState state = DocumentBrokerState::live;
    std::optional<BrokerStatus> status;
    REGENT_TRY(read_json(json, broker));
    REGENT_TRY(read_json_key(json, "state", state));
    REGENT_TRY(read_json_key(json, "status", status));
    REGENT_TRY(read_overrides(json, ConfigScope::broker, check_, broker.overrides));
    if (raw(broker.id) < 0) return fail(ErrorCode::invalid_input, "expected an id of 0 or more");
    if (broker.rack == "") broker.rack.reset();
    broker.liveness = state == DocumentBrokerState::down       ? Liveness::down
                      : state == DocumentBrokerState::stopping ? Liveness::stopping
                                                               : Liveness::live;
    if (broker.liveness == Liveness::live) broker.drained = state == DocumentBrokerState::drained;
    if (status) {
      status->broker = broker.id;
      snapshot_.statuses[broker.id] = *status;
    }
    REGENT_TRY(read_failed_log_dirs(json, broker, status));
    if (metadata_.brokers.emplace(broker.id, broker).second) return {};
    return fail(ErrorCode::invalid_input, "expected each broker once, found {} again", broker.id);
  }

  /// In a Kafka file with no release, directories without reported usage count as failed.
  Status read_failed_log_dirs(const Json& json, const BrokerRecord& broker,
                              const std::optional<BrokerStatus>& status) {
    std::vector<std::string> failed;
    if (snapshot_.is_kafka() && !snapshot_.kafka.release && status &&
        !status->directories.empty()) {
      std::ranges::copy_if(broker.log_dirs, std::back_inserter(failed), [&](const auto& path) {
        return std::ranges::count(status->directories, path, &DirectoryUsage::path) == 0;
      });
    }
    REGENT_TRY(read_json_key(json, "failed_log_dirs", failed));
    if (!failed.empty()) snapshot_.failed_log_dirs[broker.id] = std::move(failed);
    return {};
  }

  Status read_topic(const Json& json) {
    Topic topic;
    REGENT_TRY(read_json_key(json, "name", topic.name));
    REGENT_TRY(read_json_key(json, "id", topic.id));
    REGENT_TRY(read_overrides(json, ConfigScope::topic, check_, topic.overrides));
    REGENT_TRY(read_json_key(json, "default_configs", topic.overrides.defaults));
    if (topic.name.empty()) return fail(ErrorCode::invalid_input, "expected a name");
    if (metadata_.topics.emplace(topic.name, topic).second) return {};
    return fail(ErrorCode::invalid_input, "expected each topic once, found '{}' again",
                printable(topic.name));
  }

  /// A deleted topic is stored as its distinct replica sets, each read back as one partition.
  Status read_deleted_topic(const Json& json) {
    DeletedTopic topic;
    std::vector<BrokerList> sets;
    REGENT_TRY(read_json(json, topic.record));
    REGENT_TRY(read_json_key(json, "replica_sets", sets));
    for (const BrokerList& replicas : sets) topic.partitions.push_back({.replicas = replicas});
    metadata_.deleted[topic.record.id] = topic;
    return {};
  }

  /// Adds the topics and brokers that appear only in `partitions`.
  Status add_topics_and_brokers() {
    std::set<std::string_view> named;
    std::vector<std::string> unlisted;
    for (const PartitionEntry& entry : entries_) {
      if (check_) REGENT_TRY(check_partition_entry(entry));
      for (const BrokerId id : entry.state.replicas) {
        if (!metadata_.brokers.contains(id)) metadata_.brokers[id].id = id;
      }
      const std::string& name = entry.name.topic;
      if (named.insert(name).second && metadata_.topics.emplace(name, Topic{name}).second) {
        unlisted.push_back(name);
      }
    }
    // A topic without partitions is dropped. Refuse a likely typo, which would lose its configs.
    for (const auto& [name, topic] : metadata_.topics) {
      if (const auto meant = named.contains(name) ? std::nullopt : nearest(name, unlisted)) {
        return fail(ErrorCode::invalid_input, "topic '{}' has no partitions; did you mean '{}'?",
                    printable(name), printable(*meant));
      }
    }
    std::erase_if(metadata_.topics,
                  [&](const auto& entry) { return !named.contains(entry.first); });
    for (auto& [name, topic] : metadata_.topics) {
      if (topic.id.is_zero()) topic.id = topic_id_from_name(name);
      const auto [holder, added] = metadata_.topic_names.emplace(topic.id, name);
      if (added) continue;
      return fail(ErrorCode::invalid_input, "topics '{}' and '{}' have the same id",
                  printable(holder->second), printable(name));
    }
    return {};
  }

  /// A value becomes an override if it was one, or if the brokers' files would not give it.
  Status read_cluster_configs(const Json& document) {
    Overrides given;
    std::vector<std::string> overridden;
    REGENT_TRY(read_overrides(document, ConfigScope::cluster, check_, given));
    REGENT_TRY(read_json_key(document, "overridden", overridden));
    for (const auto& [key, value] : cluster_wide_configs(metadata_)) {
      const auto found = given.values.find(key);
      const bool listed = std::find(overridden.begin(), overridden.end(), key) != overridden.end();
      if (!listed && found != given.values.end() && found->second == value)
        given.values.erase(found);
    }
    metadata_.cluster.overrides = std::move(given);
    return {};
  }

  Status read_move(const Json& json, Move& move) const {
    std::string topic;
    REGENT_TRY(read_json_key(json, "topic", topic));
    if (const Topic* known = metadata_.topic(topic)) move.partition.topic = known->id;
    REGENT_TRY(read_json_key(json, "topic_id", move.partition.topic));
    REGENT_TRY(read_json_key(json, "partition", move.partition.index));
    REGENT_TRY(read_json_key(json, "from", move.from));
    return read_json_key(json, "to", move.to);
  }

  Status read_job(const Json& json) {
    Job job;
    REGENT_TRY(read_json(json, job.record));
    REGENT_TRY(read_each(json, "moves", [&](const Json& move) {
      return read_move(move, job.moves.emplace_back());
    }));
    const JobId id = job.record.id;
    metadata_.cluster.last_job = std::max(metadata_.cluster.last_job, id);
    if (metadata_.jobs.emplace(id, std::move(job)).second) return {};
    return fail(ErrorCode::invalid_input, "expected each job once, found {} again", id);
  }

  Status check_job_numbers() const {
    if (raw(metadata_.cluster.last_job) < INT32_MAX) return {};
    return fail(ErrorCode::invalid_input, "job {} leaves no number for the next", INT32_MAX);
  }

  Status add_partitions() {
    const auto by_name = [](const auto& left, const auto& right) { return left.name < right.name; };
    if (!std::is_sorted(entries_.begin(), entries_.end(), by_name)) {
      std::sort(entries_.begin(), entries_.end(), by_name);
    }
    Topic* topic = nullptr;
    std::int32_t min_isr = 1;
    const auto rules = rules_of(snapshot_);
    for (PartitionEntry& entry : entries_) {
      if (topic == nullptr || topic->name != entry.name.topic) {
        topic = &metadata_.topics.at(entry.name.topic);
        min_isr = topic_policy(metadata_, *topic).min_isr;
      }
      REGENT_TRY(check_is_next(*topic, entry.name));
      const PartitionKey key{topic->id, entry.name.partition};
      fill_in_leader_and_isr(entry, metadata_);
      fill_in_move(entry, key);
      if (!entry.has_min_isr) entry.state.min_isr = rules->min_isr_in_force(entry.state, min_isr);
      topic->partitions.push_back(std::move(entry.state));
      for (auto& replica : entry.observed.replicas) replica.second.partition = key;
      if (!entry.observed.is_empty()) {
        snapshot_.observed.emplace_hint(snapshot_.observed.end(), std::move(entry.name),
                                        std::move(entry.observed));
      }
    }
    return {};
  }

  static Status check_is_next(const Topic& topic, const TopicPartition& name) {
    if (name.partition == std::ssize(topic.partitions)) return {};
    if (name.partition < std::ssize(topic.partitions)) {
      return fail(ErrorCode::invalid_input, "partition {} is listed twice",
                  printable(to_string(name)));
    }
    return fail(ErrorCode::invalid_input,
                "topic '{}' has partition {} but no partition {}; a snapshot needs every partition "
                "of the topics it names",
                printable(topic.name), name.partition, topic.partitions.size());
  }

  /// Moves that are told only as `adding` and `removing`, as Kafka tells them, share one job.
  void fill_in_move(PartitionEntry& entry, const PartitionKey& key) {
    PartitionState& state = entry.state;
    if (!state.reassignment && (!entry.adding.empty() || !entry.removing.empty())) {
      if (!implied_job_)
        implied_job_ = metadata_.cluster.last_job = next(metadata_.cluster.last_job);
      state.last_job = *implied_job_;
      state.reassignment = {*implied_job_, without(state.replicas, entry.adding),
                            without(state.replicas, entry.removing)};
      Job& job = metadata_.jobs[*implied_job_];
      job.record.id = *implied_job_;
      job.moves.push_back({key, state.reassignment->original, state.reassignment->target});
    }
  }

  bool check_;
  Snapshot snapshot_;
  Metadata& metadata_ = snapshot_.metadata;
  std::vector<PartitionEntry> entries_;
  std::optional<JobId> implied_job_;
};

}  // namespace

Result<Snapshot> snapshot_from_json(std::string_view text) {
  return SnapshotReader(true).read(text);
}

Result<Snapshot> snapshot_from_broker(std::string_view text) {
  return SnapshotReader(false).read(text);
}

Result<Snapshot> snapshot_from_saved(std::string_view bytes, std::string_view file_name) {
  const Result<std::string> text = decode_saved_text(bytes);
  if (!text) return fail(ErrorCode::invalid_input, "{} {}", file_name, text.error().message);
  if (trim(*text).empty()) return fail(ErrorCode::invalid_input, "{} is empty", file_name);
  Result<Snapshot> snapshot = snapshot_from_json(*text);
  if (snapshot) return snapshot;
  return fail(snapshot.error().code, "{}: {}", file_name, snapshot.error().message);
}

}  // namespace regent
