#pragma once

// The actions of `regent topics`. The flags have been checked against each other.

#include "cli/framework/pricing.h"

namespace regent {

Result<ExitCode> list_topics(Context& context);
Result<ExitCode> describe_topics(Context& context);
Result<ExitCode> create_topic(Context& context);
Result<ExitCode> alter_topics(Context& context);
Result<ExitCode> delete_topics(Context& context);
Result<ExitCode> undelete_topic(Context& context);
Result<ExitCode> list_deleted_topics(Context& context);

/// --topic-id, for the actions that take it.
Result<std::optional<TopicId>> wanted_topic_id(const Arguments& args);

struct SelectedTopics {
  Snapshot snapshot;
  std::vector<std::string> names;  ///< Sorted.
};

/// The topics that --topic, --topic-id and --exclude-internal pick. If `must_match`, finding none
/// of those asked for is unknown_topic.
Result<SelectedTopics> select_topics(Context& context, bool must_match, bool with_sizes = false);

/// `topics` are those that changed, or in a dry run would.
ExitCode report_topic_change(Context& context, const char* action, Json topics,
                             const Price& price = {});
Json topic_layout_json(const TopicLayout& layout);
/// What every JSON document of the command says of a topic that exists.
Json topic_summary_json(const Topic& topic);

}  // namespace regent
