#include "cli/diagnosis/ignore_list.h"

#include "cli/framework/context.h"
#include "cli/topics/pattern.h"
#include "cluster/base/text.h"
#include "cluster/model/topic_name.h"

namespace regent {
namespace {

Status ignore_topic(IgnoreList& ignored, FindingCode code, std::string_view text) {
  if (!is_about_topics(code)) {
    return usage_error("--ignore: {} is not about a topic, so give the code alone", name_of(code));
  }
  if (text.empty()) return usage_error("--ignore: {}: names no topic", name_of(code));
  // A plain name stands for itself, so that its dots match nothing else.
  if (check_topic_name(text)) {
    ignored.topics.emplace(code, [name = std::string(text)](auto topic) { return topic == name; });
    return {};
  }
  const Result<TopicPattern> pattern = TopicPattern::parse(text);
  if (!pattern) {
    return usage_error("--ignore: '{}' is neither a topic nor a regular expression{}",
                       printable(text), text.starts_with('*') ? "; write .* for any text" : "");
  }
  ignored.topics.emplace(code, [wanted = *pattern, name = std::string(text)](auto topic) {
    return topic == name || wanted.matches(topic);
  });
  return {};
}

}  // namespace

Result<IgnoreList> parse_ignore_list(const std::vector<std::string>& values) {
  IgnoreList ignored;
  for (const std::string& list : values) {
    std::optional<FindingCode> takes_more_topics;
    for (const std::string_view word : split(list, ',')) {
      const std::size_t colon = word.find(':');
      const auto code = enum_named<FindingCode>(lower_case(trim(word.substr(0, colon))));
      if (code && colon == std::string_view::npos) {
        ignored.codes.insert(*code);
        takes_more_topics.reset();
      } else if (code) {
        REGENT_TRY(ignore_topic(ignored, *code, trim(word.substr(colon + 1))));
        takes_more_topics = code;
      } else if (takes_more_topics && colon == std::string_view::npos) {
        REGENT_TRY(ignore_topic(ignored, *takes_more_topics, trim(word)));
      } else {
        return usage_error("--ignore: '{}' is not a finding code. They are: {}",
                           printable(word.substr(0, colon)), enum_names(FindingCode{}));
      }
    }
  }
  return ignored;
}

}  // namespace regent
