#include "cluster/model/topic_name.h"

#include "cluster/base/text.h"

namespace regent {

Status check_topic_name(std::string_view name) {
  constexpr std::size_t longest = 249;  // As in Kafka: a directory name must fit.
  constexpr std::string_view legal =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
  if (name.empty() || name.size() > longest) {
    return fail(ErrorCode::invalid_topic, "A topic name has 1 to {} characters; this one has {}.",
                longest, name.size());
  }
  if (name == "." || name == ".." || name.find_first_not_of(legal) != std::string_view::npos) {
    return fail(ErrorCode::invalid_topic,
                "Topic name '{}' is invalid: use only ASCII letters, digits, '.', '_' and '-', and "
                "not '.' or '..' alone.",
                printable(name));
  }
  return {};
}

std::vector<std::string> topic_names_in(const Metadata& metadata) {
  std::vector<std::string> names;
  names.reserve(metadata.topics.size());
  for (const auto& [name, topic] : metadata.topics) names.push_back(name);
  return names;
}

}  // namespace regent
