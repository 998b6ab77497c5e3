#include "cli/topics/pattern.h"

#include <re2/re2.h>

#include <algorithm>
#include <cctype>

#include "cluster/base/text.h"

namespace regent {

Result<TopicPattern> TopicPattern::parse(std::string_view text) {
  TopicPattern pattern;
  std::string& expression = pattern.expression_ = trim(text);
  std::erase(expression, ' ');
  std::replace(expression.begin(), expression.end(), ',', '|');
  expression.erase(0, expression.find_first_not_of("\"'"));
  expression.erase(expression.find_last_not_of("\"'") + 1);
  pattern.compiled_ = std::make_shared<const re2::RE2>(expression, re2::RE2::Quiet);
  if (pattern.compiled_->ok()) return pattern;
  return fail(ErrorCode::invalid_input, "--topic '{}' is not a regular expression: {}{}",
              printable(text), printable(pattern.compiled_->error()),
              expression.starts_with('*') ? "; write .* for any text" : "");
}

Result<TopicPattern> TopicPattern::preferring(
    const std::function<bool(std::string_view)>& is_topic) const {
  // Inside brackets a bar does not part one name from the next.
  if (expression_.find_first_of("([") != std::string::npos) return *this;
  std::vector<std::string> parts;
  for (const std::string_view part : split(expression_, '|')) {
    parts.push_back(is_topic(part) ? re2::RE2::QuoteMeta({part.data(), part.size()})
                                   : std::string(part));
  }
  return parse(join(parts, "|"));
}

bool TopicPattern::matches(std::string_view topic) const {
  return re2::RE2::FullMatch({topic.data(), topic.size()}, *compiled_);
}

bool TopicPattern::names(std::string_view topic) const {
  for (const std::string_view alternative : split(expression_, '|')) {
    std::string plain(alternative);
    std::erase(plain, '\\');
    if (plain == topic && alternative.find('\\') == alternative.find("\\.")) return true;
  }
  return false;
}

std::optional<std::string> TopicPattern::only_topic() const {
  const bool literal =
      std::all_of(expression_.begin(), expression_.end(), [](unsigned char letter) {
        return std::isalnum(letter) != 0 || letter == '-' || letter == '_';
      });
  return literal ? std::optional(expression_) : std::nullopt;
}

}  // namespace regent
