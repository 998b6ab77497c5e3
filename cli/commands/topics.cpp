#include <algorithm>

#include "cli/topics/actions.h"

namespace regent {
namespace {

struct TopicsAction {
  std::string_view flag;
  Run run;
  Arguments::Names required;
  Arguments::Names optional;
};

Arguments::Names topics_filters() {
  return {"--under-replicated-partitions", "--unavailable-partitions", "--under-min-isr-partitions",
          "--at-min-isr-partitions"};
}

std::vector<TopicsAction> topics_actions() {
  Arguments::Names describe_flags = topics_filters();
  describe_flags.insert(describe_flags.end(), {"--topic", "--if-exists", "--exclude-internal",
                                               "--topics-with-overrides", "--snapshot"});
  return {{"--list", list_topics, {}, {"--topic", "--exclude-internal", "--snapshot", "--deleted"}},
          {"--describe", describe_topics, {}, describe_flags},
          {"--create",
           create_topic,
           {"--topic"},
           {"--partitions", "--replication-factor", "--replica-assignment", "--config",
            "--if-not-exists"}},
          {"--alter",
           alter_topics,
           {"--topic", "--partitions"},
           {"--replica-assignment", "--if-exists"}},
          {"--delete", delete_topics, {"--topic"}, {"--if-exists"}},
          {"--undelete", undelete_topic, {"--topic"}, {}}};
}

/// Refuses a flag that belongs only to other actions.
Status check_topics_flags(const Arguments& args, const TopicsAction& chosen) {
  const auto takes = [&](std::string_view flag) {
    return std::count(chosen.required.begin(), chosen.required.end(), flag) > 0 ||
           std::count(chosen.optional.begin(), chosen.optional.end(), flag) > 0;
  };
  if (chosen.flag == "--alter" && (args.has("--config") || args.has("--delete-config"))) {
    return fail(ErrorCode::invalid_usage,
                "a topic's configs are changed with: regent configs --alter --topic NAME "
                "--add-config KEY=VALUE (or --delete-config KEY)");
  }
  if (chosen.flag == "--alter" && args.has("--replication-factor")) {
    return fail(ErrorCode::invalid_usage,
                "a replication factor is changed with a plan from: regent reassign --generate "
                "--topic NAME --replication-factor N");
  }
  for (const TopicsAction& other : topics_actions()) {
    Arguments::Names foreign = other.optional;
    std::erase_if(foreign, takes);
    REGENT_TRY(args.excludes(chosen.flag, foreign));
  }
  REGENT_TRY(args.needs(chosen.flag, chosen.required));
  REGENT_TRY(args.excludes("--topics-with-overrides", topics_filters()));
  if (!args.has("--topic-id")) REGENT_TRY(args.needs("--if-exists", {"--topic"}));
  if (chosen.flag != "--create") return {};
  return args.excludes("--replica-assignment", {"--partitions", "--replication-factor"});
}

Result<ExitCode> run_topics(Context& context) {
  const Arguments& args = context.args();
  REGENT_ASSIGN(flag, args.exactly_one_of({"--list", "--describe", "--create", "--alter",
                                           "--delete", "--undelete"}));
  // Kafka ignores it elsewhere, which could pass for deleting by id.
  if (!context.is_twin() && flag != "--undelete") {
    REGENT_TRY(args.needs("--topic-id", {"--describe"}));
  }
  const std::vector<TopicsAction> actions = topics_actions();
  const auto& chosen = *std::find_if(actions.begin(), actions.end(),
                                     [&](const TopicsAction& each) { return each.flag == flag; });
  REGENT_TRY(check_topics_flags(args, chosen));
  return chosen.run(context);
}

std::vector<Flag> topics_flags() {
  using enum FlagType;
  return {
      {"--list", toggle, "", "List the topics' names"},
      {"--describe", toggle, "", "Show leaders, replicas, ISRs and configs"},
      {"--create", toggle, "", "Create a topic"},
      {"--alter", toggle, "", "Add partitions"},
      {"--delete", toggle, "", "Delete topics, with all their records"},
      {"--undelete", toggle, "", "Bring back a deleted topic, within its grace period"},
      {"--deleted", toggle, "", "With --list: the deleted topics that can be brought back"},
      {"--topic", text, "NAME",
       "A name; except with --create and --undelete, also a list or a regular expression"},
      {"--topic-id", text, "ID", "Describe or bring back the topic with this id"},
      {"--partitions", positive, "N", "How many partitions; with --alter, the new total"},
      {"--replication-factor", positive, "N", "How many copies of each partition"},
      {"--replica-assignment", text, "1:2,2:3", "Each partition's brokers, chosen by hand"},
      {"--config", text, "KEY=VALUE", "An override for the new topic", Occurs::repeatable},
      {"--if-not-exists", toggle, "", "Succeed if the topic to create exists"},
      {"--if-exists", toggle, "", "Succeed if no topic matches"},
      {"--exclude-internal", toggle, "", "Leave out __consumer_offsets and its like"},
      {"--topics-with-overrides", toggle, "", "Only topics with a config that is not the default"},
      {"--under-replicated-partitions", toggle, "", "Only partitions with a replica out of sync"},
      {"--unavailable-partitions", toggle, "", "Only partitions without a leader"},
      {"--under-min-isr-partitions", toggle, "", "Only partitions that refuse acks=all writes"},
      {"--at-min-isr-partitions", toggle, "", "Only partitions that cannot spare a replica"},
      {"--partition-size-limit-per-response", positive, "N",
       "Has no effect: replies are not paged"}};
}

}  // namespace

Command topics_command() {
  return {
      .name = "topics",
      .summary = "List, describe, create, grow, delete and bring back topics",
      .description =
          "A name that is exactly a topic's means that topic alone. Deleting or growing needs "
          "--yes\n"
          "if the topic has held records, or a pattern matches more than the names it spells out.",
      .common = {.cluster = true, .snapshot = true, .dry_run = true, .yes = true},
      .flags = topics_flags(),
      .examples = {"regent topics --create --topic orders --partitions 6 --replication-factor 3",
                   "regent topics --describe --under-replicated-partitions",
                   "regent topics --delete --topic 'test-.*' --dry-run"},
      .twins = {{.name = "kafka-topics.sh",
                 .errors_to_stdout = true,
                 .error_prefix = "Error while executing topic command : ",
                 .flags = {{"--delete-config", FlagType::text, "KEY", "Has no effect, as in Kafka",
                            Occurs::repeatable}}}},
      .run = run_topics};
}

}  // namespace regent
