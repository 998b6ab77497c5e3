#include <algorithm>

#include "cli/framework/units.h"
#include "cli/topics/pattern.h"
#include "cli/topics/topics.h"
#include "cluster/base/json.h"

namespace regent {
namespace {

/// "1:2,2:3": commas part the partitions and colons their replicas.
Result<std::vector<BrokerList>> given_assignment(const Arguments& args) {
  const std::string text = args[topic_flags::replica_assignment].value_or("");
  std::vector<BrokerList> assignment;
  for (const std::string_view partition : split(text, ',')) {
    std::string list(partition);
    std::replace(list.begin(), list.end(), ':', ',');
    const Result<BrokerList> replicas = parse_broker_ids(list);
    if (!replicas) {
      return fail(ErrorCode::invalid_assignment, "--replica-assignment, partition {}: {}",
                  assignment.size(),
                  trim(partition).empty() ? "it has no replicas" : replicas.error().message);
    }
    if (!assignment.empty() && replicas->size() != assignment.front().size()) {
      return fail(ErrorCode::invalid_assignment,
                  "--replica-assignment: partition {} has {}, but partition 0 has {}",
                  assignment.size(), counted(std::ssize(*replicas), "replica"),
                  assignment.front().size());
    }
    assignment.push_back(*replicas);
  }
  return assignment;
}

Result<ConfigMap> given_topic_configs(const Arguments& args) {
  ConfigMap configs;
  for (const std::string& setting : args[topic_flags::config]) {
    const std::vector<std::string_view> parts = split(setting, '=');
    if (parts.size() != 2 || trim(parts[0]).empty() || trim(parts[1]).empty()) {
      return fail(ErrorCode::invalid_config,
                  "--config '{}' is not KEY=VALUE; give one for each key", printable(setting));
    }
    REGENT_ASSIGN(value, in_keys_own_unit(trim(parts[0]), trim(parts[1])));
    const auto [entry, added] = configs.emplace(trim(parts[0]), value);
    if (!added && entry->second != value) {
      return fail(ErrorCode::invalid_config, "--config gives {} two values",
                  printable(entry->first));
    }
  }
  return configs;
}

void print_planned_partitions(Context& context, const TopicLayout& layout, std::size_t first) {
  std::string lines;
  for (std::size_t index = first; index < layout.assignment.size(); ++index) {
    lines += fmt::format("\tTopic: {}\tPartition: {}\tReplicas: {}\n", layout.topic, index,
                         to_string(layout.assignment[index]));
  }
  context.write(lines);
}

/// As in Kafka, the assignment lists every partition, and those that exist are skipped.
Result<AddPartitions> growth_of(const Topic& topic, std::int32_t total,
                                const std::vector<BrokerList>& assignment) {
  AddPartitions request{.topic = topic.name, .partitions = total};
  if (assignment.empty() || total <= std::ssize(topic.partitions)) return request;
  if (std::ssize(assignment) != total) {
    return fail(
        ErrorCode::invalid_assignment,
        "--replica-assignment must list all {} partitions, the {} existing first; it lists {}",
        total, topic.partitions.size(), assignment.size());
  }
  request.assignment.assign(assignment.begin() + std::ssize(topic.partitions), assignment.end());
  return request;
}

/// What to change is chosen from a snapshot, so that has to be current.
Result<SelectedTopics> select_topics_to_change(Context& context, const TopicsDialect& dialect) {
  REGENT_TRY(context.backend());
  REGENT_ASSIGN(selected,
                select_topics(context, dialect, !context.has(topic_flags::if_exists), true));
  if (selected.names.empty() && selected.snapshot.stale) {
    return fail(ErrorCode::no_controller,
                "without a controller it is not known which topics exist");
  }
  if (selected.names.empty()) context.explain("No topic matches; nothing to do.");
  return std::move(selected);
}

/// A sentence if --topic has matched more than the names that it spells out.
Result<std::optional<std::string>> warning_about_pattern(const Context& context,
                                                         const std::vector<std::string>& names,
                                                         std::string_view verb) {
  const std::string text = *context.args()[flags::topic];
  REGENT_ASSIGN(pattern, TopicPattern::parse(text));
  if (std::ranges::all_of(names, [&](const std::string& name) { return pattern.names(name); })) {
    return std::optional<std::string>();
  }
  constexpr std::size_t names_shown = 20;
  return std::optional(fmt::format("As a pattern, '{}' {} {}: {}.", printable(text), verb,
                                   counted(std::ssize(names), "topic"),
                                   join_some(names, names_shown)));
}

void explain_how_to_restore(Context& context, const Snapshot& snapshot, const Topic& topic) {
  const Duration grace = deleted_topic_grace(agreed_cleanup_keys(snapshot.metadata));
  if (snapshot.can(Capability::undelete) && snapshot.metadata.cluster.has_safeguards() &&
      grace > 0ms) {
    return context.explain(
        "  To bring it back within {}: regent topics --undelete --topic {} --topic-id={} {}",
        format_duration(grace), topic.name, to_string(topic.id), context.connection_flags());
  }
  std::string configs;
  for (const auto& [key, value] : topic.overrides.values) {
    if (!value.empty()) configs += " --config " + shell_word(printable(key + "=" + value));
  }
  context.explain(
      "  To create it again, empty: regent topics --create --topic {} --partitions {} "
      "--replication-factor {}{} {}",
      shell_word(printable(topic.name)), topic.partitions.size(),
      topic.partitions.front().replication_factor(), configs, context.connection_flags());
}

}  // namespace

ExitCode report_topic_change(Context& context, const char* action, Json topics,
                             const Price& price) {
  if (context.json()) {
    context.print_json({{"action", action},
                        {"dry_run", context.dry_run()},
                        {"topics", std::move(topics)},
                        {"price", as_json(price)}});
  }
  if (context.dry_run()) context.note("Dry run: nothing was changed.");
  return ExitCode::ok;
}

Json topic_layout_json(const TopicLayout& layout) {
  Json topic = {{"name", layout.topic}, {"partition_count", layout.assignment.size()}};
  if (!layout.id.is_zero()) topic["id"] = as_json(layout.id);
  topic["assignment"] = as_json(layout.assignment);
  topic["warnings"] = layout.warnings;
  return topic;
}

Result<ExitCode> create_topic(Context& context, const TopicsDialect&) {
  const Arguments& args = context.args();
  REGENT_ASSIGN(assignment, given_assignment(args));
  REGENT_ASSIGN(configs, given_topic_configs(args));
  const std::string name = *args[flags::topic];
  REGENT_ASSIGN(backend, context.backend());
  if (name.find_first_of("._") != std::string::npos) {
    context.print(
        "WARNING: Due to limitations in metric names, topics with a period ('.') or underscore "
        "('_') could collide. To avoid issues it is best to use either, but not both.");
  }
  const Result<TopicLayout> layout = backend->ask(
      CreateTopic{name, args[topic_flags::partitions], args[topic_flags::replication_factor],
                  assignment, configs, context.dry_run()});
  if (!layout && layout.error().code == ErrorCode::topic_exists &&
      args.has(topic_flags::if_not_exists)) {
    context.explain("Topic {} exists already, and is left as it is.", name);
    return report_topic_change(context, "create", Json::array());
  }
  REGENT_TRY(layout);
  context.warn(layout->warnings);
  context.print("{} topic {}.", context.dry_run() ? "Would create" : "Created", name);
  if (context.dry_run()) print_planned_partitions(context, *layout, 0);
  return report_topic_change(context, "create", Json::array({topic_layout_json(*layout)}));
}

Result<ExitCode> alter_topics(Context& context, const TopicsDialect& dialect) {
  REGENT_ASSIGN(assignment, given_assignment(context.args()));
  REGENT_ASSIGN(selected, select_topics_to_change(context, dialect));
  REGENT_ASSIGN(backend, context.backend());
  const Metadata& metadata = selected.snapshot.metadata;
  const std::int32_t total = *context.args()[topic_flags::partitions];

  // Partitions cannot be taken away again, so all are checked before the first is added.
  std::vector<AddPartitions> requests;
  for (const std::string& name : selected.names) {
    REGENT_TRY(dialect.check_growth(*metadata.topic(name), total));
    REGENT_ASSIGN(request, growth_of(*metadata.topic(name), total, assignment));
    request.dry_run = true;
    if (selected.names.size() > 1) REGENT_TRY(backend->ask(request));
    request.dry_run = context.dry_run();
    requests.push_back(std::move(request));
  }
  REGENT_ASSIGN(warning, warning_about_pattern(context, selected.names, "grows"));
  REGENT_ASSIGN(price, agree_to_price(context, selected.snapshot,
                                      {requests.begin(), requests.end()}, warning));
  Json topics = Json::array();
  for (const AddPartitions& request : requests) {
    REGENT_ASSIGN(layout, backend->ask(request));
    context.warn(layout.warnings);
    const std::size_t before = metadata.topic(request.topic)->partitions.size();
    if (context.dry_run()) {
      context.print("Would grow topic {} from {} to {} partitions.", request.topic, before, total);
      print_planned_partitions(context, layout, before);
    } else {
      context.explain("Topic {} grew from {} to {} partitions.", request.topic, before, total);
    }
    topics.push_back(topic_layout_json(layout));
  }
  return report_topic_change(context, "alter", std::move(topics), price);
}

Result<ExitCode> delete_topics(Context& context, const TopicsDialect& dialect) {
  REGENT_ASSIGN(selected, select_topics_to_change(context, dialect));
  REGENT_ASSIGN(backend, context.backend());
  const std::vector<std::string>& names = selected.names;
  REGENT_ASSIGN(warning, warning_about_pattern(context, names, "deletes"));
  Price price;
  if (!names.empty()) {
    const DeleteTopics request{names, context.dry_run()};
    REGENT_ASSIGN(agreed, agree_to_price(context, selected.snapshot, {request}, warning));
    price = std::move(agreed);
    REGENT_ASSIGN(done, backend->ask(request));
    context.warn(done.warnings);
  }
  Json topics = Json::array();
  for (const std::string& name : names) {
    if (context.dry_run()) {
      context.print("Would delete topic {}.", name);
    } else {
      context.explain("Deleted topic {}.", name);
      explain_how_to_restore(context, selected.snapshot, *selected.snapshot.metadata.topic(name));
    }
    topics.push_back(topic_summary_json(*selected.snapshot.metadata.topic(name)));
  }
  return report_topic_change(context, "delete", std::move(topics), price);
}

}  // namespace regent
