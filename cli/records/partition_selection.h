#pragma once

#include <limits>

#include "cli/framework/arguments.h"
#include "cli/topics/pattern.h"

namespace regent {

/// The partitions that kafka-get-offsets.sh's flags select.
class PartitionSelection {
 public:
  /// From --topic-partitions, or --topic and --partitions, and --exclude-internal-topics.
  static Result<PartitionSelection> parse(const Arguments& args);

  bool matches(const TopicPartition& partition) const;
  /// The topics that are spelt out with no pattern, so that a misspelt one can be noticed.
  std::vector<std::string> named_topics() const;

 private:
  struct Rule {
    TopicPattern topics;
    std::int64_t first = 0;
    std::int64_t end = std::numeric_limits<std::int64_t>::max();  ///< Not included.
  };

  static Result<Rule> parse_rule(std::string_view text);

  std::vector<Rule> rules_;
  bool exclude_internal_ = false;
};

/// "0,1, 2". Errors are invalid_usage, and name `flag`.
Result<std::vector<PartitionIndex>> parse_partition_numbers(std::string_view flag,
                                                            std::string_view text);

}  // namespace regent
