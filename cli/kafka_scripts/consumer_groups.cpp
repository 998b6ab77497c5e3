// kafka-consumer-groups.sh.

#include <re2/re2.h>

#include "cli/groups/common.h"
#include "cli/kafka_scripts/scripts.h"

namespace regent {
namespace {

/// Kafka has other scripts for streams and share groups.
bool is_consumer_group(const ConsumerGroup& group) {
  return group.kind() == GroupKind::classic || group.kind() == GroupKind::consumer;
}

void warn_of_other_kind(Context& context, const ConsumerGroup& group) {
  context.warn("'{}' is a {} group, not a consumer group; regent groups manages it",
               printable(group.name), group.type);
}

struct ConsumerGroupsScript : GroupsDialect {
  FlagList refused_flags(const FlagList& /*of_other_action*/) const override {
    return {group_flags::group, group_flags::topic};
  }
  GroupScope scope() const override { return GroupScope::consumers; }
  bool all_or_nothing() const override { return false; }

  Result<ExitCode> report_gaps(Context& context, const std::vector<Error>& gaps) const override {
    if (context.report_gaps(gaps) == ExitCode::ok) return ExitCode::ok;
    return Error{ErrorCode::failed, gaps[0].message};
  }

  Status check_describable(Context& context, const ConsumerGroup& group) const override {
    if (is_consumer_group(group)) return {};
    warn_of_other_kind(context, group);
    return fail(ErrorCode::unknown_group,
                "org.apache.kafka.common.errors.GroupIdNotFoundException: Group {} is not a "
                "consumer group.",
                printable(group.name));
  }

  Error unknown_group(RecordsBackend&, const std::string& name, const Error&) const override {
    return fail(ErrorCode::unknown_group,
                "org.apache.kafka.common.errors.GroupIdNotFoundException: Group {} not found.",
                printable(name));
  }

  std::string why_group_stays(const Error& error) const override {
    if (error.code != ErrorCode::unsafe) return as_java_exception(error);
    return "org.apache.kafka.common.errors.GroupNotEmptyException: The group is not empty.";
  }

  std::string why_offset_stays(const Error& error) const override {
    if (error.code != ErrorCode::unsafe) return as_java_exception(error);
    return "org.apache.kafka.common.errors.GroupSubscribedToTopicException: Deleting offsets "
           "of a topic is forbidden while the consumer group is actively subscribed to it.";
  }

  Status check_offsets_deletable(Context& context, const ConsumerGroup& group) const override {
    if (group.kind() != GroupKind::share) return {};
    warn_of_other_kind(context, group);
    return fail(ErrorCode::unknown_group, "'{}' is not a consumer group.", printable(group.name));
  }

  /// Kafka's script goes on even if the offsets cannot be read.
  GroupOffsets offsets_to_lose(RecordsBackend& records, const std::string& group,
                               const std::vector<TopicChoice>& topics,
                               const GroupOffsets& /*checked*/) const override {
    const auto partitions = existing_partitions(records, topics);
    const auto position = records.group_positions({{group, GroupKind::classic}}).at(group);
    if (!partitions || !position) return {};
    GroupOffsets offsets = position->offsets;
    std::erase_if(offsets, [&](const auto& entry) { return !partitions->contains(entry.first); });
    return offsets;
  }

  /// Kafka lets --all-topics win over --topic, and a file over both.
  Status choose_topics(const Arguments& args, std::vector<TopicChoice>& topics) const override {
    if (args.has(group_flags::all_topics) || args.has(group_flags::from_file)) topics.clear();
    return {};
  }

  /// Kafka's script sends every group a consumer group's requests, which a share group refuses.
  GroupKind request_kind(const ConsumerGroup&) const override { return GroupKind::classic; }

  Result<bool> admit(Context& context, RecordsBackend&, ResetCandidate& candidate) const override {
    auto& [name, group, targets, from_file, refusal] = candidate;
    if (group && !is_consumer_group(*group)) {
      // Kafka's script does not see these members, and leaves it to the coordinator to refuse.
      warn_of_other_kind(context, *group);
      if (const Status inactive = require_inactive(*group); !inactive) {
        context.warn(inactive.error().message);
      }
    } else if (group && group->is_active()) {
      print_groups_error(context, fmt::format("Assignments can only be reset if the group '{}' is "
                                              "inactive, but the current state is {}.",
                                              printable(name), printable(group->state)));
      targets.clear();
      return true;
    }
    if (targets.empty() && from_file) {
      print_groups_error(context, fmt::format("No reset plan for group {} found", printable(name)));
    }
    return true;
  }

  void note_reset_cost(Context& context, const GroupReset& reset) const override {
    for (const OffsetChange& change : reset.changes) {
      if (change.asked_for) {
        context.warn("{}: {}", to_string(change.partition), reset_remark(change));
      }
      if (change.no_record_since) {
        context.print(
            "\nWarn: Partition {} from topic {} is empty. Falling back to latest known offset.",
            change.partition.partition, change.partition.topic);
      }
    }
  }

  Result<ExitCode> report_failed_reset(Context&, const Error& error, const Json&) const override {
    return error;
  }

  bool times_lag() const override { return false; }

  // Kafka's script has none of these remarks.
  void note_lag(Context&, const ConsumerGroup&, const GroupLag&) const override {}
  void warn_of_unused_rows(Context&, const std::vector<std::string>&) const override {}
  void note_reset_done(Context&, const GroupResets&) const override {}
};

Result<ExitCode> validate_subscription_pattern(Context& context) {
  const std::string pattern = *context.args()[script_flags::validate_regex];
  const re2::RE2 compiled(pattern, re2::RE2::Quiet);
  context.print("The regular expression `{}` is {}.", printable(pattern),
                compiled.ok() ? "valid" : "invalid: " + printable(compiled.error()));
  return ExitCode::ok;
}

}  // namespace

/// Kafka's script prints a failure on stdout and exits 0, unless the command line was wrong.
Result<ExitCode> run_kafka_consumer_groups(Context& context) {
  FlagList actions = groups_action_flags();
  actions.push_back(script_flags::validate_regex);
  REGENT_ASSIGN(action, context.args().exactly_one_of(actions));
  if (action == script_flags::validate_regex) return validate_subscription_pattern(context);
  Result<ExitCode> done = run_groups(context, ConsumerGroupsScript());
  if (done || context.json()) return done;
  Error error = done.error();
  if (error.code == ErrorCode::invalid_usage || error.code == ErrorCode::wrong_cluster) return done;
  if (error.code == ErrorCode::unknown_topic || error.code == ErrorCode::unknown_partition) {
    context.warn(error.message);
    error.message = "This server does not host this topic-partition.";
  }
  print_groups_error(context, "Executing consumer group command failed due to " + error.message);
  return ExitCode::ok;
}

}  // namespace regent
