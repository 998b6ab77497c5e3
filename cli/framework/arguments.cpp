#include "cli/framework/arguments.h"

#include "cli/framework/units.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

/// "a", "a or b", "a, b or c".
std::string flag_list(const Arguments::Names& flags, std::string_view conjunction) {
  std::vector<std::string> names(flags.begin(), flags.end());
  const std::string last = names.back();
  names.pop_back();
  return names.empty() ? last : fmt::format("{} {} {}", join(names, ", "), conjunction, last);
}

template <class Parse>
auto parsed_flag(const std::optional<std::string>& text, Parse parse) {
  using Value = std::remove_cvref_t<decltype(*parse(*text))>;
  return text ? std::optional<Value>(*parse(*text)) : std::nullopt;
}

}  // namespace

Arguments::Arguments(Values values, std::vector<std::string> operands)
    : values_(std::move(values)), operands_(std::move(operands)) {}

bool Arguments::has(std::string_view flag) const { return values_.contains(flag); }

std::optional<std::string> Arguments::text(std::string_view flag) const {
  const auto found = values_.find(flag);
  return found == values_.end() ? std::nullopt : std::optional(found->second.back());
}

std::vector<std::string> Arguments::all(std::string_view flag) const {
  const auto found = values_.find(flag);
  return found == values_.end() ? std::vector<std::string>() : found->second;
}

std::optional<std::int32_t> Arguments::integer(std::string_view flag) const {
  const auto given = text(flag);
  if (!given) return std::nullopt;
  const auto number = parse_integer(trim(*given));
  REGENT_CHECK(number.has_value());
  return static_cast<std::int32_t>(*number);
}

std::optional<Duration> Arguments::duration(std::string_view flag) const {
  return parsed_flag(text(flag),
                     [](std::string_view given) { return parse_duration(given, true); });
}

std::optional<std::int64_t> Arguments::rate(std::string_view flag) const {
  return parsed_flag(text(flag), parse_rate);
}

std::optional<BrokerId> Arguments::broker(std::string_view flag) const {
  return parsed_flag(text(flag), parse_broker_id);
}

std::optional<BrokerList> Arguments::brokers(std::string_view flag) const {
  return parsed_flag(text(flag), parse_broker_ids);
}

Result<std::string> Arguments::exactly_one_of(const Names& flags) const {
  REGENT_TRY(at_most_one_of(flags));
  for (const std::string_view flag : flags) {
    if (has(flag)) return std::string(flag);
  }
  return fail(ErrorCode::invalid_usage, "give one of {}", flag_list(flags, "or"));
}

Status Arguments::at_most_one_of(const Names& flags) const {
  Names given = flags;
  std::erase_if(given, [&](std::string_view flag) { return !has(flag); });
  if (given.size() <= 1) return {};
  return fail(ErrorCode::invalid_usage, "{} cannot be used together", flag_list(given, "and"));
}

Status Arguments::needs(std::string_view flag, const Names& others) const {
  Names missing = others;
  std::erase_if(missing, [&](std::string_view other) { return has(other); });
  if (!has(flag) || missing.empty()) return {};
  return fail(ErrorCode::invalid_usage, "{} needs {}", flag, flag_list(missing, "and"));
}

Status Arguments::excludes(std::string_view flag, const Names& others) const {
  for (const std::string_view other : others) {
    if (has(flag) && has(other)) {
      return fail(ErrorCode::invalid_usage, "{} cannot be used with {}", other, flag);
    }
  }
  return {};
}

}  // namespace regent
