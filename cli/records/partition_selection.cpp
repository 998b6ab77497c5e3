#include "cli/records/partition_selection.h"

#include <re2/re2.h>

#include <algorithm>

#include "cluster/base/text.h"
#include "cluster/model/topic_name.h"

namespace regent {

Result<std::vector<PartitionIndex>> parse_partition_numbers(std::string_view flag,
                                                            std::string_view text) {
  std::vector<PartitionIndex> numbers;
  for (const std::string_view piece : split(text, ',')) {
    const auto number = parse_integer(trim(piece));
    if (!number || *number < 0 || *number > std::numeric_limits<PartitionIndex>::max()) {
      return fail(ErrorCode::invalid_usage, "{}: '{}' is not a partition number", flag,
                  printable(piece));
    }
    numbers.push_back(static_cast<PartitionIndex>(*number));
  }
  if (numbers.empty()) return fail(ErrorCode::invalid_usage, "{}: no partition is listed", flag);
  return numbers;
}

Result<PartitionSelection::Rule> PartitionSelection::parse_rule(std::string_view text) {
  static const re2::RE2 form(R"(([^:]*)(?::(\d{0,10})(-?)(\d{0,10}))?)");
  std::string topics, first, dash, end;
  if (!re2::RE2::FullMatch(std::string(trim(text)), form, &topics, &first, &dash, &end) ||
      (dash.empty() && !end.empty())) {
    return fail(ErrorCode::invalid_usage,
                "--topic-partitions: '{}' is not TOPIC, TOPIC:N or TOPIC:FIRST-END",
                printable(text));
  }
  REGENT_ASSIGN(pattern, TopicPattern::parse(topics.empty() ? ".*" : topics));
  Rule rule{pattern, parse_integer(first).value_or(0)};
  rule.end =
      dash.empty() && !first.empty() ? rule.first + 1 : parse_integer(end).value_or(rule.end);
  return rule;
}

Result<PartitionSelection> PartitionSelection::parse(const Arguments& args) {
  REGENT_TRY(args.excludes("--topic-partitions", {"--topic", "--partitions"}));
  PartitionSelection filter;
  filter.exclude_internal_ = args.has("--exclude-internal-topics");
  if (const auto rules = args.text("--topic-partitions")) {
    for (const std::string_view text : split(*rules, ',')) {
      if (trim(text).empty()) continue;
      REGENT_ASSIGN(rule, parse_rule(text));
      filter.rules_.push_back(std::move(rule));
    }
    return filter;
  }
  REGENT_ASSIGN(pattern, TopicPattern::parse(args.text("--topic").value_or(".*")));
  if (const auto listed = args.text("--partitions")) {
    REGENT_ASSIGN(numbers, parse_partition_numbers("--partitions", *listed));
    for (const std::int64_t number : numbers)
      filter.rules_.push_back({pattern, number, number + 1});
  } else {
    filter.rules_.push_back({pattern});
  }
  return filter;
}

bool PartitionSelection::matches(const TopicPartition& partition) const {
  if (exclude_internal_ && is_internal_topic(partition.topic)) return false;
  return std::ranges::any_of(rules_, [&](const Rule& rule) {
    return rule.first <= partition.partition && partition.partition < rule.end &&
           rule.topics.matches(partition.topic);
  });
}

std::vector<std::string> PartitionSelection::named_topics() const {
  std::vector<std::string> names;
  for (const Rule& rule : rules_) {
    if (const auto name = rule.topics.only_topic()) names.push_back(*name);
  }
  return names;
}

}  // namespace regent
