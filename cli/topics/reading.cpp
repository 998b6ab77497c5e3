#include <algorithm>

#include "admin/rules/rules.h"
#include "admin/snapshot/capabilities.h"
#include "admin/snapshot/views.h"
#include "cli/framework/checks.h"
#include "cli/topics/pattern.h"
#include "cli/topics/topics.h"
#include "cluster/base/json.h"
#include "cluster/model/topic_name.h"

namespace regent {
namespace {

bool has_filter(const Arguments& args) {
  return std::ranges::any_of(partition_filters(), [&](auto& flag) { return args.has(flag); });
}

/// A partition is shown if it passes any of the filters that were given.
bool passes_filters(const Arguments& args, const Metadata& metadata, const PartitionState& state) {
  using namespace topic_flags;
  const bool led = state.leader && metadata.is_up(*state.leader);
  return (state.under_replicated() && args.has(under_replicated_partitions)) ||
         (!led && args.has(unavailable_partitions)) ||
         ((!led || state.under_min_isr()) && args.has(under_min_isr_partitions)) ||
         (std::ssize(state.isr) == state.min_isr && args.has(at_min_isr_partitions));
}

struct TopicDescription {
  const Topic* topic = nullptr;
  ConfigMap configs;                  ///< Every value but the defaults, wherever it was set.
  std::vector<PartitionIndex> shown;  ///< The partitions that passed the filters.
};

Result<std::vector<TopicDescription>> describe_selected(const Arguments& args,
                                                        const SelectedTopics& selected) {
  const Metadata& metadata = selected.snapshot.metadata;
  const bool filtered = has_filter(args);
  const bool headers_only = args.has(topic_flags::topics_with_overrides);
  if (headers_only || args.has(topic_flags::under_min_isr_partitions) ||
      args.has(topic_flags::at_min_isr_partitions)) {
    REGENT_TRY(require_known(selected.snapshot, Withheld::topic_configs));
  }
  std::vector<TopicDescription> described;
  // Most topics have the same overrides as some other, and so the same configs.
  std::map<ConfigMap, ConfigMap> by_overrides;
  for (const std::string& name : selected.names) {
    TopicDescription description{metadata.topic(name)};
    const std::vector<PartitionState>& partitions = description.topic->partitions;
    for (PartitionIndex index = 0; !headers_only && index < std::ssize(partitions); ++index) {
      if (filtered && !passes_filters(args, metadata, partitions[index])) continue;
      description.shown.push_back(index);
    }
    if (filtered && description.shown.empty()) continue;
    const auto [configs, is_new] = by_overrides.try_emplace(description.topic->overrides.values);
    if (is_new) {
      REGENT_ASSIGN(entries, describe_configs(metadata, ConfigScope::topic, name,
                                              selected.snapshot.answered_by));
      for (const ConfigEntry& entry : entries) {
        if (entry.source != ConfigSource::built_in) configs->second[entry.key] = *entry.value;
      }
    }
    description.configs = configs->second;
    if (!headers_only || !description.configs.empty()) described.push_back(std::move(description));
  }
  return described;
}

std::string topic_header_line(const TopicDescription& description) {
  const Topic& topic = *description.topic;
  const auto configs =
      texts_of(description.configs, [](auto& it) { return it.first + '=' + it.second; });
  return fmt::format(
      "Topic: {}\tTopicId: {}\tPartitionCount: {}\tReplicationFactor: {}\tConfigs: {}\n",
      printable(topic.name), to_string(topic.id), topic.partitions.size(),
      topic.partitions.front().replication_factor(), printable(join(configs, ",")));
}

/// Appends in place, since a format call for each line would be most of the command's work.
void add_partition_lines(std::string& text, const TopicDescription& description) {
  const std::string start = "\tTopic: " + printable(description.topic->name);
  const auto add = [&](std::string_view label, const std::string& value) {
    text.append(label).append(value);
  };
  for (const PartitionIndex index : description.shown) {
    const PartitionState& state = description.topic->partitions[index];
    text += start;
    add("\tPartition: ", std::to_string(index));
    add("\tLeader: ", state.leader ? std::to_string(raw(*state.leader)) : "none");
    add("\tReplicas: ", to_string(state.replicas));
    add("\tIsr: ", to_string(state.isr));
    const BrokerList adding = state.adding();
    const BrokerList removing = state.removing();
    if (!adding.empty() || !removing.empty()) {
      add("\tAdding Replicas: ", to_string(adding));
      add("\tRemoving Replicas: ", to_string(removing));
    }
    add("\tElr: ", to_string(state.elr));
    add("\tLastKnownElr: ", to_string(state.last_known_elr));
    text += '\n';
  }
}

std::string partition_condition(const Metadata& metadata, const PartitionState& state) {
  std::vector<std::string> parts;
  if (!state.leader || !metadata.is_up(*state.leader)) {
    parts.emplace_back("offline");
  } else if (state.under_min_isr()) {
    parts.emplace_back("under min ISR");
  } else if (state.under_replicated()) {
    parts.emplace_back("under-replicated");
  }
  if (state.reassignment) parts.emplace_back("moving");
  const std::pair<const char*, BrokerList> lists[] = {{"adding ", state.adding()},
                                                      {"removing ", state.removing()},
                                                      {"ELR ", state.elr},
                                                      {"last known ELR ", state.last_known_elr}};
  for (const auto& [label, brokers] : lists) {
    if (!brokers.empty()) parts.push_back(label + to_string(brokers));
  }
  return join(parts, "; ");
}

/// For a person at a terminal, where Kafka's lines would wrap: a table under each topic.
std::string topic_table(const std::optional<Screen>& screen, const Metadata& metadata,
                        const TopicDescription& description) {
  const Topic& topic = *description.topic;
  std::string text = fmt::format(
      "{}: {}, replication factor {}, id {}\n", paint(screen, Tone::heading, printable(topic.name)),
      counted(std::ssize(topic.partitions), "partition"),
      topic.partitions.front().replication_factor(), to_string(topic.id));
  const auto configs =
      texts_of(description.configs, [](auto& it) { return it.first + '=' + it.second; });
  if (!configs.empty()) text += fmt::format("  Configs: {}\n", printable(join(configs, " ")));
  Rows rows{{"PARTITION", "LEADER", "REPLICAS", "ISR", "STATE"}};
  for (const PartitionIndex index : description.shown) {
    const PartitionState& state = topic.partitions[index];
    rows.push_back({std::to_string(index),
                    state.leader ? std::to_string(raw(*state.leader)) : "none",
                    to_string(state.replicas), state.isr.empty() ? "none" : to_string(state.isr),
                    partition_condition(metadata, state)});
  }
  return description.shown.empty() ? text : text + format_table(rows, "  ");
}

Json topic_description_json(const TopicDescription& description) {
  Json topic = topic_summary_json(*description.topic);
  topic["configs"] = as_json(description.configs);
  Json& partitions = topic["partitions"] = Json::array();
  for (const PartitionIndex index : description.shown) {
    const PartitionState& state = description.topic->partitions[index];
    Json& entry = partitions.emplace_back(Json::object());
    entry["partition"] = index;
    entry["leader"] = state.leader ? raw(*state.leader) : -1;
    entry["replicas"] = as_json(state.replicas);
    entry["isr"] = as_json(state.isr);
    entry["adding"] = as_json(state.adding());
    entry["removing"] = as_json(state.removing());
    entry["elr"] = as_json(state.elr);
    entry["last_known_elr"] = as_json(state.last_known_elr);
    entry["min_isr"] = state.min_isr;
  }
  return topic;
}

}  // namespace

Error TopicsDialect::no_topic_matches(Context& context, const std::string& pattern) const {
  return fail(ErrorCode::unknown_topic, "no topic matches '{}'{}", printable(pattern),
              topic_suggestion(context, pattern));
}

Result<std::optional<TopicId>> wanted_topic_id(const Arguments& args) {
  const auto text = args[topic_flags::topic_id];
  if (!text || !(args.has(topic_flags::describe) || args.has(topic_flags::undelete)))
    return std::optional<TopicId>();
  const auto bits = parse_uuid(trim(*text));
  if (!bits) {
    return fail(ErrorCode::invalid_input, "--topic-id '{}' is not a 22-character topic id",
                printable(*text));
  }
  return bits->is_zero() ? std::nullopt : std::optional(TopicId{*bits});
}

Json topic_summary_json(const Topic& topic) {
  return {{"name", topic.name},
          {"id", as_json(topic.id)},
          {"internal", is_internal_topic(topic.name)},
          {"partition_count", topic.partitions.size()},
          {"replication_factor", topic.partitions.front().replication_factor()}};
}

Result<SelectedTopics> select_topics(Context& context, const TopicsDialect& dialect,
                                     bool must_match, bool with_sizes) {
  const Arguments& args = context.args();
  REGENT_ASSIGN(id, wanted_topic_id(args));
  const std::optional<std::string> text = id ? std::nullopt : args[flags::topic];
  REGENT_ASSIGN(pattern, TopicPattern::parse(text.value_or(".*")));
  REGENT_ASSIGN(snapshot, context.snapshot({.statuses = with_sizes,
                                            .topic = pattern.only_topic(),
                                            .topics_only = !with_sizes}));
  REGENT_TRY(require_metadata(snapshot));
  context.note_if_stale(snapshot);

  const Metadata& metadata = snapshot.metadata;
  REGENT_ASSIGN(exact, pattern.preferring([&](std::string_view name) {
    return dialect.prefers_exact_names() && metadata.topic(name) != nullptr;
  }));
  std::vector<std::string> names;
  for (auto& [name, topic] : snapshot.metadata.topics) {
    // Kafka's tools show a zero id for a topic that is older than topic ids.
    if (snapshot.is_kafka() && !has_own_id(topic)) topic.id = {};
    if (args.has(topic_flags::exclude_internal) && is_internal_topic(name)) continue;
    if (id ? topic.id == *id : exact.matches(name)) names.push_back(name);
  }
  if (names.empty() && must_match && id) {
    return fail(ErrorCode::unknown_topic, "TopicId '{}' does not exist as expected",
                to_string(*id));
  }
  if (names.empty() && must_match && text) return dialect.no_topic_matches(context, *text);
  return SelectedTopics{std::move(snapshot), std::move(names)};
}

Result<ExitCode> list_topics(Context& context, const TopicsDialect& dialect) {
  if (context.has(topic_flags::deleted)) return list_deleted_topics(context);
  REGENT_ASSIGN(selected, select_topics(context, dialect, false));
  if (context.json()) {
    Json document = {{"action", "list"}, {"stale", selected.snapshot.stale}};
    Json& topics = document["topics"] = Json::array();
    for (const std::string& name : selected.names) {
      topics.push_back(topic_summary_json(*selected.snapshot.metadata.topic(name)));
    }
    return context.succeed(document);
  }
  context.print("{}", join(texts_of(selected.names, printable), "\n"));
  return ExitCode::ok;
}

Result<ExitCode> describe_topics(Context& context, const TopicsDialect& dialect) {
  REGENT_ASSIGN(selected, select_topics(context, dialect, !context.has(topic_flags::if_exists)));
  const bool filtered = has_filter(context.args());
  if (filtered) REGENT_TRY(rules_of(selected.snapshot)->require_understood());
  REGENT_ASSIGN(described, describe_selected(context.args(), selected));
  if (context.json()) {
    Json document = {{"action", "describe"}, {"stale", selected.snapshot.stale}};
    Json& topics = document["topics"] = Json::array();
    for (const TopicDescription& each : described) topics.push_back(topic_description_json(each));
    return context.succeed(document);
  }
  const std::optional<Screen> screen = context.screen();
  std::string text;
  for (const TopicDescription& each : described) {
    if (screen) {
      text += (text.empty() ? "" : "\n") + topic_table(screen, selected.snapshot.metadata, each);
      continue;
    }
    if (!filtered) text += topic_header_line(each);
    add_partition_lines(text, each);
  }
  context.write(text);
  return ExitCode::ok;
}

}  // namespace regent
