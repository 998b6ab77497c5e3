#pragma once

// Finds the lines of kafka-topics.sh --describe in text that was saved, mailed or pasted.

#include <map>
#include <vector>

#include "admin/input/source_text.h"

namespace regent {

struct DescribeField {
  std::string value;  ///< Trimmed. Where the line was wrapped, it has a blank.
  TextOffset at = 0;
};

/// A topic's heading or a partition's line. It has "Topic", and "PartitionCount" or "Partition".
struct DescribeLine {
  TextOffset at = 0;
  std::map<std::string_view, DescribeField> fields;  ///< By Kafka's label, such as "Isr".

  bool is_heading() const { return fields.contains("PartitionCount"); }
};

/// Skips prompts, logs and prose. Fails where fields have come apart from their "Topic:".
Result<std::vector<DescribeLine>> find_describe_lines(const SourceText& source);

}  // namespace regent
