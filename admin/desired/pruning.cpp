#include "admin/desired/pruning.h"

#include <re2/re2.h>

#include <algorithm>

#include "cluster/base/text.h"

namespace regent {

Result<NamePattern> NamePattern::parse(std::string_view text) {
  NamePattern pattern;
  pattern.text_ = text;
  if (text.empty()) return Error{ErrorCode::invalid_usage, "a pattern cannot be empty"};
  // A lone star is the name of the wildcard principal.
  if (text == "*" || text.find_first_of("\\^$*+?()[]{}|") == std::string_view::npos) return pattern;
  pattern.expression_ = std::make_shared<const re2::RE2>(pattern.text_, re2::RE2::Quiet);
  if (pattern.expression_->ok()) return pattern;
  return fail(ErrorCode::invalid_usage, "'{}' is not a regular expression: {}{}", printable(text),
              printable(pattern.expression_->error()),
              text.starts_with('*') ? "; write .* for any text" : "");
}

NamePattern::Match NamePattern::match(std::string_view name) const {
  if (name == text_) return Match::by_name;
  std::string probe(name);
  if (expression_ == nullptr || !re2::RE2::FullMatch(probe, *expression_)) return Match::none;
  // However it is spelt, a wildcard also takes the name with another first letter.
  for (const char first : std::string_view("qzQZ78")) {
    probe.replace(0, 1, 1, first);
    if (probe != name && re2::RE2::FullMatch(probe, *expression_)) return Match::by_wildcard;
  }
  return Match::by_expression;
}

Result<Pruning> Pruning::parse(const std::vector<std::string>& values) {
  Pruning pruning;
  for (const std::string& value : values) {
    const std::size_t colon = value.find(':');
    const bool has_kind = colon != std::string::npos && value.find_first_of("([") > colon;
    const auto kind = has_kind ? enum_named<PruneKind>(value.substr(0, colon)) : PruneKind::topic;
    if (!kind) {
      return fail(ErrorCode::invalid_usage,
                  "--prune '{}': what comes before the colon must be one of {}", printable(value),
                  enum_names(PruneKind{}));
    }
    std::string text = value.substr(has_kind ? colon + 1 : 0);
    const bool of_topics = kind == PruneKind::topic || kind == PruneKind::config;
    if (!of_topics && text.starts_with("User:")) text.erase(0, text.find(':') + 1);
    if (of_topics && text == "*") {
      return fail(ErrorCode::invalid_usage, "--prune '{}': write .* for any name", value);
    }
    const bool is_list = of_topics && text.find_first_of("([{") == std::string::npos;
    std::vector<std::string_view> parts{text};
    if (is_list && !text.empty()) parts = split(text, ',');
    for (const std::string_view part : parts) {
      const Result<NamePattern> pattern = NamePattern::parse(of_topics ? trim(part) : part);
      if (!pattern) return fail(ErrorCode::invalid_usage, "--prune: {}", pattern.error().message);
      const std::string written = value.substr(0, has_kind ? colon + 1 : 0) + pattern->text();
      pruning.rules_.push_back({written, *kind, *pattern});
    }
  }
  return pruning;
}

NamePattern::Match Pruning::match(PruneKind kind, const std::string& name, std::string_view key) {
  NamePattern::Match best = NamePattern::Match::none;
  for (Rule& rule : rules_) {
    const std::string& text = rule.pattern.text();
    if (rule.kind != kind) continue;
    if (kind == PruneKind::topic && name.starts_with('_') && !text.starts_with('_')) continue;
    const bool names_key = kind == PruneKind::config && text.find('/') != std::string::npos;
    const auto found = rule.pattern.match(names_key ? fmt::format("{}/{}", name, key) : name);
    rule.is_used = rule.is_used || found != NamePattern::Match::none;
    best = std::max(best, found);
  }
  return best;
}

bool Pruning::has(PruneKind kind) const {
  return std::ranges::count(rules_, kind, &Rule::kind) > 0;
}

std::vector<std::string> Pruning::unused() const {
  std::vector<std::string> values;
  for (const Rule& rule : rules_) {
    if (!rule.is_used) values.push_back(rule.value);
  }
  return values;
}

}  // namespace regent
