#pragma once

#include "admin/http/exchange.h"

namespace regent {

/// Reads a request's query parameters. The getters give nullopt for one that is absent or wrong;
/// finish() then tells whether any was wrong, repeated or never asked for.
class Query {
 public:
  explicit Query(const HttpRequest& request) : unread_(request.query) {}

  std::optional<std::string> text(const std::string& name);
  /// Of a parameter that may be repeated.
  std::vector<std::string> texts(const std::string& name);
  /// 0 to 2^31-1.
  std::optional<std::int32_t> number(const std::string& name);
  std::optional<bool> boolean(const std::string& name);
  std::optional<WallTime> time(const std::string& name);
  /// In milliseconds.
  std::optional<Duration> duration(const std::string& name, Duration least, Duration most);
  template <NamedEnum Choice>
  std::optional<Choice> choice(const std::string& name) {
    const auto given = text(name);
    if (!given) return std::nullopt;
    const auto named = enum_named<Choice>(*given);
    return named ? named : refuse(name, fmt::format("one of {}", enum_names(Choice{})));
  }

  Status finish() const;

 private:
  std::nullopt_t refuse(const std::string& name, std::string_view wanted);

  std::multimap<std::string, std::string> unread_;
  std::vector<std::string> known_;
  Status status_;
};

}  // namespace regent
