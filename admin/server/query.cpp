#include "admin/server/query.h"

#include <limits>

#include "cluster/base/text.h"

namespace regent {

std::optional<std::string> Query::text(const std::string& name) {
  known_.push_back(name);
  auto given = unread_.extract(name);
  if (!given) return std::nullopt;
  if (unread_.contains(name)) return refuse(name, "given once");
  return std::move(given.mapped());
}

std::vector<std::string> Query::texts(const std::string& name) {
  known_.push_back(name);
  std::vector<std::string> all;
  while (auto given = unread_.extract(name)) all.push_back(std::move(given.mapped()));
  return all;
}

std::optional<std::int32_t> Query::number(const std::string& name) {
  const auto given = text(name);
  if (!given) return std::nullopt;
  const std::int64_t value = parse_integer(*given).value_or(-1);
  if (value < 0 || value > std::numeric_limits<std::int32_t>::max()) {
    return refuse(name, "a whole number, 0 or more");
  }
  return static_cast<std::int32_t>(value);
}

std::optional<bool> Query::boolean(const std::string& name) {
  const auto given = text(name);
  if (!given) return std::nullopt;
  if (given != "true" && given != "false") return refuse(name, "true or false");
  return given == "true";
}

std::optional<WallTime> Query::time(const std::string& name) {
  const auto given = text(name);
  if (!given) return std::nullopt;
  const auto value = parse_wall_time(*given);
  return value ? value : refuse(name, "a UTC time such as 2025-01-31T09:14:02Z");
}

std::optional<Duration> Query::duration(const std::string& name, Duration least, Duration most) {
  const auto given = text(name);
  if (!given) return std::nullopt;
  const Duration value(parse_integer(*given).value_or(-1));
  if (value >= least && value <= most) return value;
  return refuse(name, fmt::format("from {} to {} milliseconds", least.count(), most.count()));
}

std::nullopt_t Query::refuse(const std::string& name, std::string_view wanted) {
  status_ = fail(ErrorCode::invalid_input, "the parameter {} must be {}", name, wanted);
  return std::nullopt;
}

Status Query::finish() const {
  if (!status_ || unread_.empty()) return status_;
  return fail(ErrorCode::invalid_input, "unknown parameter '{}'; this route takes {}",
              printable(unread_.begin()->first), known_.empty() ? "none" : join(known_, ", "));
}

}  // namespace regent
