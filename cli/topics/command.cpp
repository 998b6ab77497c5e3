#include <algorithm>

#include "cli/topics/topics.h"

namespace regent {
namespace {

struct TopicsAction {
  FlagSpec flag;
  Result<ExitCode> (*run)(Context&, const TopicsDialect&);
  FlagList required;
  FlagList optional;
};

std::vector<TopicsAction> topics_actions() {
  using namespace topic_flags;
  using flags::topic, flags::snapshot;
  FlagList describe_flags = partition_filters();
  describe_flags.insert(describe_flags.end(),
                        {topic, if_exists, exclude_internal, topics_with_overrides, snapshot});
  return {{list, list_topics, {}, {topic, exclude_internal, snapshot, deleted}},
          {describe, describe_topics, {}, describe_flags},
          {create,
           create_topic,
           {topic},
           {partitions, replication_factor, replica_assignment, config, if_not_exists}},
          {alter, alter_topics, {topic, partitions}, {replica_assignment, if_exists}},
          {remove, delete_topics, {topic}, {if_exists}},
          {undelete, undelete_topic, {topic}, {}}};
}

Status check_topics_flags(const Arguments& args, const TopicsAction& chosen) {
  using namespace topic_flags;
  if (chosen.flag == alter && args.has(config)) return configs_are_altered_elsewhere();
  if (chosen.flag == alter && args.has(replication_factor)) {
    return usage_error(
        "a replication factor is changed with a plan from: regent reassign --generate "
        "--topic NAME --replication-factor N");
  }
  FlagList taken = chosen.required;
  taken.insert(taken.end(), chosen.optional.begin(), chosen.optional.end());
  for (const TopicsAction& other : topics_actions()) {
    REGENT_TRY(args.excludes(chosen.flag, other.optional, taken));
  }
  REGENT_TRY(args.needs(chosen.flag, chosen.required));
  REGENT_TRY(args.excludes(topics_with_overrides, partition_filters()));
  if (!args.has(topic_id)) REGENT_TRY(args.needs(if_exists, {flags::topic}));
  if (chosen.flag != create) return {};
  return args.excludes(replica_assignment, {partitions, replication_factor});
}

}  // namespace

FlagList partition_filters() {
  using namespace topic_flags;
  return {under_replicated_partitions, unavailable_partitions, under_min_isr_partitions,
          at_min_isr_partitions};
}

Error configs_are_altered_elsewhere() {
  return usage_error(
      "a topic's configs are changed with: regent configs --alter --topic NAME "
      "--add-config KEY=VALUE (or --delete-config KEY)");
}

/// Kafka ignores --topic-id with other actions, which could pass for deleting by id.
Status TopicsDialect::check_flags(const Arguments& args) const {
  using namespace topic_flags;
  return args.has(undelete) ? Status() : args.needs(topic_id, {describe});
}

Result<ExitCode> run_topics(Context& context, const TopicsDialect& dialect) {
  using namespace topic_flags;
  const Arguments& args = context.args();
  REGENT_ASSIGN(given, args.exactly_one_of({list, describe, create, alter, remove, undelete}));
  REGENT_TRY(dialect.check_flags(args));
  const std::vector<TopicsAction> actions = topics_actions();
  const TopicsAction& chosen = *std::ranges::find(actions, given, &TopicsAction::flag);
  REGENT_TRY(check_topics_flags(args, chosen));
  return chosen.run(context, dialect);
}

Command topics_command() {
  using namespace topic_flags;
  return {
      .name = "topics",
      .summary = "List, describe, create, grow, delete and bring back topics",
      .description =
          "A name that is exactly a topic's means that topic alone. Deleting or growing needs "
          "--yes\n"
          "if the topic has held records, or a pattern matches more than the names it spells out.",
      .common = {.cluster = true, .snapshot = true, .dry_run = true, .yes = true},
      .flags = list_of(
          list, describe, create, alter, remove, undelete, deleted,
          flags::topic.with_help(
              "A name; except with --create and --undelete, also a list or a regular expression",
              "NAME"),
          topic_id, partitions, replication_factor, replica_assignment, config, if_not_exists,
          if_exists, exclude_internal, topics_with_overrides, under_replicated_partitions,
          unavailable_partitions, under_min_isr_partitions, at_min_isr_partitions,
          partition_size_limit_per_response),
      .examples = {"regent topics --create --topic orders --partitions 6 --replication-factor 3",
                   "regent topics --describe --under-replicated-partitions",
                   "regent topics --delete --topic 'test-.*' --dry-run"},
      .run = [](Context& context) { return run_topics(context, {}); }};
}

}  // namespace regent
