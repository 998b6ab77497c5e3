#pragma once

#include "admin/http/exchange.h"

namespace regent {

/// Reads a request's query parameters. The getters give nullopt for one that is absent or wrong;
/// finish() then tells whether any was wrong, repeated or never asked for.
class Query {
 public:
  explicit Query(const HttpRequest& request) : unread_(request.query) {}

  std::optional<std::string> text(const std::string& name);
  /// 0 to 2^31-1.
  std::optional<std::int32_t> number(const std::string& name);
  std::optional<bool> boolean(const std::string& name);
  std::optional<WallTime> time(const std::string& name);

  Status finish() const;

 private:
  std::nullopt_t refuse(const std::string& name, std::string_view wanted);

  std::multimap<std::string, std::string> unread_;
  std::vector<std::string> known_;
  Status status_;
};

}  // namespace regent
