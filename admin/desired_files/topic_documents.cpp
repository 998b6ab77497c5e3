#include "admin/desired_files/documents.h"
#include "cluster/base/text.h"
#include "cluster/config/config_keys.h"
#include "cluster/config/units.h"
#include "cluster/model/topic_name.h"

namespace regent {
namespace {

/// Checking a topic places all its partitions, so a slipped digit must not cost minutes.
constexpr std::int64_t most_partitions_of_a_topic = 100'000;
constexpr std::int64_t most_partitions_in_files = 1'000'000;

std::optional<Declared<std::int32_t>> declared_count(const YamlField& field, std::int64_t most) {
  const std::optional<std::int64_t> count = field.integer(1, most);
  if (!count) return std::nullopt;
  return Declared<std::int32_t>{static_cast<std::int32_t>(*count), field.where()};
}

/// The value as Kafka takes it. The cluster's rules judge it later.
std::optional<std::string> config_value_of(const YamlField& field) {
  if (field.is_list()) {
    std::vector<std::string> items;
    for (const YamlField& item : field.items()) items.push_back(item.text().value_or(""));
    return join(items, ",");
  }
  const ConfigKey* known = find_topic_key(field.key());
  if (known == nullptr && field.is_quoted()) return field.text();
  const ValueKind kind = known != nullptr ? known->rule.kind : ValueKind::integer;
  const std::optional<std::string> text =
      kind == ValueKind::integer ? field.number_or_text() : field.text();
  if (!text) return std::nullopt;
  if (const auto flag = yaml_boolean(*text); flag && kind == ValueKind::boolean) {
    return *flag ? "true" : "false";
  }
  Result<std::string> plain = in_keys_own_unit(field.key(), *text);
  if (plain) return *std::move(plain);
  field.report(plain.error());
  return std::nullopt;
}

void read_topic_configs(const YamlField& configs, DesiredTopic& topic) {
  for (const YamlField& entry : configs.entries()) {
    if (auto value = config_value_of(entry)) {
      topic.configs[entry.key()] = {*std::move(value), entry.where()};
    }
  }
}

void declare_topic(const YamlField& name_field, DesiredTopic topic, DesiredFiles& files) {
  const std::optional<std::string> name = name_field.text();
  if (!name) return;
  if (const Status valid = check_topic_name(*name); !valid) {
    return name_field.report({ErrorCode::invalid_input, valid.error().message});
  }
  const bool had_room = files.partitions <= most_partitions_in_files;
  files.partitions += topic.partitions ? topic.partitions->value : 1;
  if (had_room && files.partitions > most_partitions_in_files) {
    name_field.report(fail(ErrorCode::invalid_input, "the files have more than {} partitions",
                           most_partitions_in_files));
  }
  topic.where = name_field.where();
  const auto [first, is_new] = files.state.topics.try_emplace(*name, std::move(topic));
  if (is_new) return;
  name_field.report(fail(ErrorCode::invalid_input, "topic {} is also described at {}; keep one",
                         *name, to_string(first->second.where)));
}

/// The items of a list that has one for each partition.
std::vector<YamlField> by_partition(const YamlField& list, const DesiredTopic& topic) {
  std::vector<YamlField> items = list.items();
  if (list.is_present() && topic.partitions && std::ssize(items) != topic.partitions->value) {
    list.refuse(fmt::format("has {} for {}; give one for each",
                            counted(std::ssize(items), "entry", "entries"),
                            counted(topic.partitions->value, "partition")));
  }
  return items;
}

BrokerList read_replica_list(const YamlField& row, const DesiredTopic& topic) {
  BrokerList replicas;
  const std::vector<YamlField> items = row.items();
  for (const YamlField& item : items) {
    if (const auto id = item.integer(0, INT32_MAX)) replicas.push_back(static_cast<BrokerId>(*id));
  }
  if (topic.replicas && std::ssize(items) != topic.replicas->value) {
    row.refuse(fmt::format("has a list of {}, but replicationFactor is {}; make them agree",
                           counted(std::ssize(items), "broker"), topic.replicas->value));
  }
  return replicas;
}

void read_placement(const YamlField& field, DesiredTopic& topic) {
  field.allow_only({"strategy", "picker", "staticAssignments", "staticRackAssignments"});
  DesiredPlacement& placement = topic.placement;
  const YamlField strategy = field.required("strategy");
  const auto chosen = strategy.choice(
      {"any", "balanced-leaders", "in-rack", "cross-rack", "static", "static-in-rack"});
  placement.where = strategy.where();
  placement.strategy = static_cast<PlacementStrategy>(chosen.value_or(0));
  placement.picker = static_cast<BrokerPicker>(
      field["picker"].choice({"randomized", "cluster-use", "lowest-index"}).value_or(0));
  const auto list_for = [&](PlacementStrategy user, std::string_view name, std::string_view key) {
    if (placement.strategy == user) return by_partition(field.required(key), topic);
    if (chosen && !field[key].items().empty()) {
      field[key].refuse(
          fmt::format("is only for the strategy {}; choose that, or remove it", name));
    }
    return std::vector<YamlField>();
  };
  for (const YamlField& row : list_for(PlacementStrategy::fixed, "static", "staticAssignments")) {
    placement.assignments.push_back(read_replica_list(row, topic));
  }
  for (const YamlField& rack :
       list_for(PlacementStrategy::fixed_racks, "static-in-rack", "staticRackAssignments")) {
    placement.racks.push_back(rack.text().value_or(""));
  }
}

}  // namespace

void read_kafka_topic(const YamlField& document, DesiredFiles& files) {
  const ObjectMeta meta = read_object_meta(document, files);
  const YamlField spec = document["spec"];
  spec.allow_only({"partitions", "replicas", "config", "topicName"});
  DesiredTopic topic{.partitions = declared_count(spec["partitions"], most_partitions_of_a_topic),
                     .replicas = declared_count(spec["replicas"], INT16_MAX),
                     .is_paused = meta.is_paused};
  read_topic_configs(spec["config"], topic);
  const YamlField own_name = spec["topicName"];
  declare_topic(own_name.is_present() ? own_name : meta.name, std::move(topic), files);
}

void read_topicctl_topic(const YamlField& document, DesiredFiles& files) {
  constexpr std::int64_t ms_in_a_minute = 60'000;
  constexpr std::int64_t megabyte = 1'000'000;
  const YamlField name = read_topicctl_meta(document, files);
  const YamlField spec = document.required("spec");
  spec.allow_only({"partitions", "replicationFactor", "retentionMinutes", "settings", "placement",
                   "migration"});
  DesiredTopic topic{
      .partitions = declared_count(spec.required("partitions"), most_partitions_of_a_topic),
      .replicas = declared_count(spec.required("replicationFactor"), INT16_MAX)};
  read_topic_configs(spec["settings"], topic);
  // In topicctl a zero leaves each of the next three unset.
  const YamlField retention = spec["retentionMinutes"];
  if (const auto minutes = retention.integer(0, INT64_MAX / ms_in_a_minute); minutes > 0) {
    const Declared<std::string> value{std::to_string(*minutes * ms_in_a_minute), retention.where()};
    if (!topic.configs.emplace("retention.ms", value).second) {
      retention.refuse("and the setting retention.ms are both given; keep one");
    }
  }
  const YamlField migration = spec["migration"];
  migration.allow_only({"throttleMB", "partitionBatchSize"});
  if (const auto rate = migration["throttleMB"].integer(0, INT32_MAX); rate > 0) {
    topic.throttle = *rate * megabyte;
  }
  if (const auto batch = migration["partitionBatchSize"].integer(0, INT32_MAX); batch > 0) {
    topic.max_concurrent = static_cast<std::int32_t>(*batch);
  }
  read_placement(spec["placement"], topic);
  declare_topic(name, std::move(topic), files);
}

}  // namespace regent
