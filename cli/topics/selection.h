#pragma once

#include <memory>

#include "cli/framework/context.h"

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
  /// The one topic that it can match, if there is only one.
  std::optional<std::string> only_topic() const;

 private:
  std::string expression_;
  std::shared_ptr<const re2::RE2> compiled_;
};

/// "; did you mean 'orders'?" or nothing. It may ask the cluster, as the caller's snapshot may hold
/// only the topic that it was looking for.
std::string topic_suggestion(Context& context, std::string_view name);

/// Fails as unknown_topic, with a suggestion, unless the snapshot has the topic. A broker that has
/// never heard from a controller knows of no topic; then it fails as no_controller.
Status require_topic(Context& context, const Snapshot& snapshot, std::string_view name);

/// Fails as no_controller if the snapshot is empty only because its broker knows nothing yet.
Status require_metadata(const Snapshot& snapshot);

}  // namespace regent
