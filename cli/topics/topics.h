#pragma once

#include "cli/framework/checks.h"

namespace regent {

namespace topic_flags {
constexpr Toggle list{"--list", "List the topics' names"};
constexpr Toggle describe{"--describe", "Show leaders, replicas, ISRs and configs"};
constexpr Toggle create{"--create", "Create a topic"};
constexpr Toggle alter{"--alter", "Add partitions"};
constexpr Toggle remove{"--delete", "Delete topics, with all their records"};
constexpr Toggle undelete{"--undelete", "Bring back a deleted topic, within its grace period"};
constexpr Toggle deleted{"--deleted", "With --list: the deleted topics that can be brought back"};
constexpr TextFlag topic_id{"--topic-id", "ID", "Describe or bring back the topic with this id"};
constexpr PositiveFlag partitions{"--partitions", "N",
                                  "How many partitions; with --alter, the new total"};
constexpr PositiveFlag replication_factor{"--replication-factor", "N",
                                          "How many copies of each partition"};
constexpr TextFlag replica_assignment{"--replica-assignment", "1:2,2:3",
                                      "Each partition's brokers, chosen by hand"};
constexpr RepeatedFlag config{"--config", "KEY=VALUE", "An override for the new topic"};
constexpr Toggle if_not_exists{"--if-not-exists", "Succeed if the topic to create exists"};
constexpr Toggle if_exists{"--if-exists", "Succeed if no topic matches"};
constexpr Toggle exclude_internal{"--exclude-internal",
                                  "Leave out __consumer_offsets and its like"};
constexpr Toggle topics_with_overrides{"--topics-with-overrides",
                                       "Only topics with a config that is not the default"};
constexpr Toggle under_replicated_partitions{"--under-replicated-partitions",
                                             "Only partitions with a replica out of sync"};
constexpr Toggle unavailable_partitions{"--unavailable-partitions",
                                        "Only partitions without a leader"};
constexpr Toggle under_min_isr_partitions{"--under-min-isr-partitions",
                                          "Only partitions that refuse acks=all writes"};
constexpr Toggle at_min_isr_partitions{"--at-min-isr-partitions",
                                       "Only partitions that cannot spare a replica"};
constexpr PositiveFlag partition_size_limit_per_response{"--partition-size-limit-per-response", "N",
                                                         "Has no effect: replies are not paged"};
}  // namespace topic_flags

/// Where `regent topics` and kafka-topics.sh differ. The defaults are Regent's.
struct TopicsDialect {
  virtual ~TopicsDialect() = default;
  /// Rules between flags, beyond those that both have.
  virtual Status check_flags(const Arguments& args) const;
  /// Whether a --topic that is exactly a topic's name means that topic alone.
  virtual bool prefers_exact_names() const { return true; }
  virtual Error no_topic_matches(Context& context, const std::string& pattern) const;
  /// Called before the cluster is asked to grow a topic to `total` partitions.
  virtual Status check_growth(const Topic&, std::int32_t /*total*/) const { return {}; }
};

Command topics_command();
Result<ExitCode> run_topics(Context& context, const TopicsDialect& dialect);
/// The flags that narrow --describe to some partitions.
FlagList partition_filters();
/// The refusal of --alter with a config, which points to `regent configs`.
Error configs_are_altered_elsewhere();

// The actions. Their flags have been checked against each other.
Result<ExitCode> list_topics(Context& context, const TopicsDialect& dialect);
Result<ExitCode> describe_topics(Context& context, const TopicsDialect& dialect);
Result<ExitCode> create_topic(Context& context, const TopicsDialect& dialect);
Result<ExitCode> alter_topics(Context& context, const TopicsDialect& dialect);
Result<ExitCode> delete_topics(Context& context, const TopicsDialect& dialect);
Result<ExitCode> undelete_topic(Context& context, const TopicsDialect& dialect);
Result<ExitCode> list_deleted_topics(Context& context);

/// --topic-id, for the actions that take it.
Result<std::optional<TopicId>> wanted_topic_id(const Arguments& args);

struct SelectedTopics {
  Snapshot snapshot;
  std::vector<std::string> names;  ///< Sorted.
};

/// The topics that --topic, --topic-id and --exclude-internal pick. If `must_match`, finding none
/// of those asked for is unknown_topic.
Result<SelectedTopics> select_topics(Context& context, const TopicsDialect& dialect,
                                     bool must_match, bool with_sizes = false);

/// `topics` are those that changed, or in a dry run would.
ExitCode report_topic_change(Context& context, const char* action, Json topics,
                             const Price& price = {});
Json topic_layout_json(const TopicLayout& layout);
/// What every JSON document of the command says of a topic that exists.
Json topic_summary_json(const Topic& topic);

}  // namespace regent
