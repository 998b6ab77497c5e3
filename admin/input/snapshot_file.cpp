#include "admin/input/snapshot_file.h"

#include <algorithm>
#include <limits>

#include "admin/input/describe_lines.h"
#include "admin/input/repairs.h"
#include "admin/snapshot_json/document.h"
#include "admin/snapshot_json/snapshot_json.h"
#include "cluster/base/json.h"
#include "cluster/base/text.h"
#include "cluster/config/settings.h"
#include "cluster/model/topic_name.h"

namespace regent {
namespace {

constexpr std::string_view save_whole_text =
    "Save the whole output, without a filter such as --under-replicated-partitions.";

struct DescribedPartition {
  TextOffset at = 0;
  std::optional<BrokerId> leader;
  BrokerList replicas;
  BrokerList isr;
  BrokerList elr;
  BrokerList last_known_elr;
  BrokerList adding;
  BrokerList removing;
  BrokerList offline;

  /// The entry of a snapshot document.
  Json to_json(const std::string& topic, PartitionIndex index) const {
    return {{"topic", topic},
            {"partition", index},
            {"leader", raw(leader.value_or(no_broker_id))},
            {"replicas", as_json(replicas)},
            {"isr", as_json(isr)},
            {"elr", as_json(among(elr, replicas))},
            {"eligible_without_copy", as_json(without(elr, replicas))},
            {"last_known_elr", as_json(among(last_known_elr, replicas))},
            {"adding", as_json(adding)},
            {"removing", as_json(removing)}};
  }
};

struct DescribedTopic {
  const DescribeLine* heading = nullptr;
  std::map<PartitionIndex, DescribedPartition> partitions;
  bool is_being_deleted = false;
};

/// "a=1,b=x,y": a piece without an equals sign belongs to the value before it.
ConfigMap described_configs(std::string text) {
  std::erase(text, ' ');
  ConfigMap configs;
  std::string* value = nullptr;
  for (const std::string_view piece : split(text, ',')) {
    if (const std::size_t equals = piece.find('='); equals != std::string_view::npos) {
      value = &(configs[std::string(piece.substr(0, equals))] = piece.substr(equals + 1));
    } else if (value != nullptr) {
      value->append(",").append(piece);
    }
  }
  return configs;
}

/// Turns the lines into a snapshot document, which the one reader of those then completes.
class DescribeReader {
 public:
  explicit DescribeReader(const SourceText& source) : source_(source) {}

  Result<Snapshot> read(const std::vector<DescribeLine>& lines) && {
    for (const DescribeLine& line : lines) REGENT_TRY(add(line));
    // Such a topic has no leaders, which says nothing about its brokers.
    std::erase_if(topics_, [](const auto& entry) { return entry.second.is_being_deleted; });
    Json head = {{"kind", "apache_kafka"}, {"controller", -1}, {"topics", Json::array()}};
    std::string partitions;
    for (const auto& [name, topic] : topics_) {
      REGENT_TRY(check_is_whole(name, topic));
      head["topics"].push_back(topic_entry(name, topic));
      for (const auto& [index, partition] : topic.partitions) {
        partitions.append(partitions.empty() ? "" : ",") +=
            dump_json(partition.to_json(name, index));
      }
    }
    head["brokers"] = broker_entries();
    head["described"] = as_json(unknown_);
    return snapshot_from_saved(
        fmt::format(R"({{"partitions":[{}],{})", partitions, dump_json(head).substr(1)),
        source_.name);
  }

 private:
  Error unexpected(const DescribeField& field, std::string_view what) const {
    return source_.error_at(field.at,
                            fmt::format("expected {}, not {}", what, in_quotes(field.value)));
  }

  Result<std::int32_t> number_in(const DescribeField& field, std::string_view text,
                                 std::string_view what) const {
    const auto number = parse_integer(trim(text));
    if (number < 0 || number > std::numeric_limits<std::int32_t>::max()) {
      return unexpected(field, what);
    }
    return static_cast<std::int32_t>(*number);
  }

  Status read_brokers(const DescribeLine& line, std::string_view label, BrokerList& brokers) const {
    const auto field = line.fields.find(label);
    if (field == line.fields.end() || field->second.value == "N/A") return {};
    for (const std::string_view item : split(field->second.value, ',')) {
      REGENT_ASSIGN(id, number_in(field->second, item, "broker ids such as 1,2,3"));
      brokers.push_back(BrokerId{id});
    }
    return {};
  }

  Status add(const DescribeLine& line) {
    const DescribeField& name = line.fields.at("Topic");
    if (!check_topic_name(name.value)) return unexpected(name, "a topic's name");
    DescribedTopic& topic = topics_[name.value];
    if (const auto mark = line.fields.find("MarkedForDeletion"); mark != line.fields.end()) {
      topic.is_being_deleted = mark->second.value == "true";
    }
    if (!line.is_heading()) return add_partition(line, name.value, topic);
    topic.heading = &line;
    return {};
  }

  Status add_partition(const DescribeLine& line, const std::string& name, DescribedTopic& topic) {
    for (const std::string_view label : {"Partition", "Leader", "Replicas", "Isr"}) {
      if (line.fields.contains(label)) continue;
      return source_.error_at(line.at, fmt::format("this line has no \"{}:\"", label),
                              "It was cut short or wrapped. Save the text with > FILE instead.");
    }
    const DescribeField& number = line.fields.at("Partition");
    REGENT_ASSIGN(index, number_in(number, number.value, "a partition number"));
    DescribedPartition partition{.at = line.at};
    if (const DescribeField& leader = line.fields.at("Leader");
        leader.value != "none" && leader.value != "-1") {
      REGENT_ASSIGN(id, number_in(leader, leader.value, "a broker id, or none"));
      partition.leader = BrokerId{id};
    }
    REGENT_TRY(read_brokers(line, "Replicas", partition.replicas));
    REGENT_TRY(read_brokers(line, "Isr", partition.isr));
    REGENT_TRY(read_brokers(line, "Elr", partition.elr));
    REGENT_TRY(read_brokers(line, "LastKnownElr", partition.last_known_elr));
    REGENT_TRY(read_brokers(line, "Adding Replicas", partition.adding));
    REGENT_TRY(read_brokers(line, "Removing Replicas", partition.removing));
    REGENT_TRY(read_brokers(line, "Offline", partition.offline));
    shows_brokers_configs_ = shows_brokers_configs_ || line.fields.contains("Elr");

    const Json json = partition.to_json(name, index);
    REGENT_ASSIGN(entry, read_partition_entry(json));
    if (const Status possible = check_partition_entry(entry); !possible) {
      return source_.error_at(line.at, possible.error().message);
    }
    const auto [earlier, added] = topic.partitions.emplace(index, std::move(partition));
    if (added || earlier->second.to_json(name, index) == json) return {};
    return source_.error_at(line.at,
                            fmt::format("{}-{} is described otherwise on line {}", name, index,
                                        source_.line_of(earlier->second.at)),
                            "Keep the output of only one run.");
  }

  Status check_is_whole(const std::string& name, const DescribedTopic& topic) const {
    PartitionIndex count = 0;
    for (const auto& [index, partition] : topic.partitions) {
      if (index == count++) continue;
      return source_.error_at(partition.at,
                              fmt::format("{} has partition {} but not {}", name, index, count - 1),
                              save_whole_text);
    }
    if (topic.heading == nullptr) return {};
    const DescribeField& stated = topic.heading->fields.at("PartitionCount");
    if (count > 0 && parse_integer(stated.value) == count) return {};
    return source_.error_at(
        stated.at, fmt::format("the text lists {} of {}", counted(count, "partition"), name),
        save_whole_text);
  }

  Json topic_entry(const std::string& name, const DescribedTopic& topic) {
    Json entry = {{"name", name}};
    ConfigMap configs;
    bool has_configs = false;
    if (topic.heading != nullptr) {
      const auto& fields = topic.heading->fields;
      if (fields.contains("TopicId")) entry["id"] = fields.at("TopicId").value;
      has_configs = fields.contains("Configs");
      if (has_configs) configs = described_configs(fields.at("Configs").value);
    }
    if (!configs.contains(std::string(min_isr_key)) && !(has_configs && shows_brokers_configs_)) {
      unknown_.without_min_isr.push_back(name);
    }
    entry["configs"] = as_json(configs);
    return entry;
  }

  /// A broker is up if it is in the ISR of a partition that has a leader. It is down if it could
  /// lead one that has none. Of any other broker the text says only that it is never in sync.
  Json broker_entries() {
    std::set<BrokerId> all;
    std::set<BrokerId> up;
    std::set<BrokerId> down;
    for (const auto& named : topics_) {
      for (const auto& [index, partition] : named.second.partitions) {
        all.insert(partition.replicas.begin(), partition.replicas.end());
        (partition.leader ? up : down).insert(partition.isr.begin(), partition.isr.end());
        if (!partition.leader) down.insert(partition.elr.begin(), partition.elr.end());
        down.insert(partition.offline.begin(), partition.offline.end());
        // A move's new replica is out of sync as a matter of course.
        up.insert(partition.adding.begin(), partition.adding.end());
      }
    }
    Json entries = Json::array();
    for (const BrokerId id : all) {
      entries.push_back({{"id", raw(id)}, {"state", up.contains(id) ? "live" : "down"}});
      if (!up.contains(id) && !down.contains(id)) unknown_.presumed_down.push_back(id);
    }
    return entries;
  }

  const SourceText& source_;
  std::map<std::string, DescribedTopic> topics_;
  /// With --zookeeper, a heading leaves out what the brokers' files set. No release that prints
  /// "Elr" has that flag.
  bool shows_brokers_configs_ = false;
  DescribedGaps unknown_;
};

}  // namespace

Result<Snapshot> parse_snapshot_file(const SourceText& source) {
  const std::string_view text = trim(source.text);
  if (text.empty() || text.starts_with('{')) return snapshot_from_saved(source.text, source.name);
  REGENT_ASSIGN(lines, find_describe_lines(source));
  if (!lines.empty()) return DescribeReader(source).read(lines);
  return source.error_at(
      static_cast<TextOffset>(source.text.find(text.front())),
      "this is neither a JSON object nor the output of kafka-topics.sh --describe",
      "Make a snapshot with: regent snapshot > FILE");
}

}  // namespace regent
