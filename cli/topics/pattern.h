#pragma once

#include <memory>
#include <string_view>

#include "cluster/base/result.h"

namespace re2 {
class RE2;
}

namespace regent {

/// A --topic value as kafka-topics.sh reads it: a regular expression for the whole name, without
/// its blanks and outer quotes, and with commas for '|'. Matching takes linear time.
class TopicPattern {
 public:
  static Result<TopicPattern> parse(std::string_view text);

  bool matches(std::string_view topic) const;
  /// Whether the text spells out `topic`, alone or in a list.
  bool names(std::string_view topic) const;
  /// The same, except that a part which is exactly a topic's name matches only that topic.
  Result<TopicPattern> preferring(const std::function<bool(std::string_view)>& is_topic) const;
  /// The one topic that it can match, if there is only one.
  std::optional<std::string> only_topic() const;

 private:
  std::string expression_;
  std::shared_ptr<const re2::RE2> compiled_;
};

}  // namespace regent
