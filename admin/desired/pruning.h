#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cluster/base/result.h"

namespace re2 {
class RE2;
}

namespace regent {

/// `user` covers a user's passwords, ACLs and quotas.
REGENT_ENUM(PruneKind, topic, config, user, acl, quota)

/// A name, or a regular expression for whole names. Text that is special only for its dots is a
/// name, so that `a.b` never comes to mean `a-b` once `a.b` is gone.
class NamePattern {
 public:
  /// `by_wildcard` is by an expression that does not spell out how the name begins, such as `.*`.
  enum class Match { none, by_wildcard, by_expression, by_name };

  static Result<NamePattern> parse(std::string_view text);
  Match match(std::string_view name) const;
  const std::string& text() const { return text_; }

 private:
  std::string text_;
  std::shared_ptr<const re2::RE2> expression_;  ///< Null for a name.
};

/// What --prune allows to be removed: values of the form [KIND:]PATTERN, by default for topics.
class Pruning {
 public:
  static Result<Pruning> parse(const std::vector<std::string>& values);

  /// A config is named by its topic, or as TOPIC/KEY. A topic that starts with _ is matched only by
  /// a pattern that does. A value that matches counts as used.
  NamePattern::Match match(PruneKind kind, const std::string& name, std::string_view key = {});
  bool has(PruneKind kind) const;
  bool is_empty() const { return rules_.empty(); }
  std::vector<std::string> unused() const;

 private:
  struct Rule {
    std::string value;
    PruneKind kind = PruneKind::topic;
    NamePattern pattern;
    bool is_used = false;
  };

  std::vector<Rule> rules_;
};

}  // namespace regent
