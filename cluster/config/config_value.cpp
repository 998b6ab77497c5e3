#include <algorithm>
#include <charconv>
#include <limits>
#include <memory>

#include "cluster/base/text.h"
#include "cluster/config/config_keys.h"
#include "cluster/config/settings.h"

namespace regent {
namespace {

Error expected_value(std::string what) { return {ErrorCode::invalid_config, std::move(what)}; }

std::int64_t scale_of(const ConfigKey& key, std::string_view name) {
  const auto alias = std::ranges::find(key.aliases, name, &KeyAlias::name);
  return alias == key.aliases.end() ? 1 : alias->scale;
}

Result<std::string> canonical_integer(std::string_view value, std::int64_t least,
                                      std::int64_t most) {
  if (value.starts_with('+') && !value.starts_with("+-")) value.remove_prefix(1);
  const std::optional<std::int64_t> number = parse_integer(value);
  if (number && *number >= least && *number <= most) return std::to_string(*number);
  const bool too_long = !number && value.size() > std::numeric_limits<std::int64_t>::digits10;
  const bool mention_most =
      too_long || (number && *number > most) || most < std::numeric_limits<std::int32_t>::max();
  return expected_value(mention_most ? fmt::format("a whole number from {} to {}", least, most)
                                     : fmt::format("a whole number, {} or more", least));
}

Result<std::string> canonical_ratio(std::string_view value) {
  double ratio = -1;
  const char* begin = std::to_address(value.begin());
  const char* end = begin + value.size();
  const bool whole = std::from_chars(begin, end, ratio).ptr == end;
  if (whole && ratio >= 0 && ratio <= 1) return fmt::format("{}", ratio);
  return expected_value("a number from 0 to 1");
}

Result<std::string> canonical_choice(std::string_view value, std::string_view choices) {
  std::vector<std::string> allowed;
  for (const std::string_view choice : split(choices, ',')) {
    if (lower_case(choice) == lower_case(value)) return std::string(choice);
    allowed.emplace_back(choice);
  }
  const std::string last = allowed.back();
  if (allowed.size() == 1) return expected_value(last);
  allowed.pop_back();
  return expected_value(fmt::format("{} or {}", join(allowed, ", "), last));
}

Result<std::string> canonical_choices(std::string_view value, std::string_view choices) {
  std::vector<std::string> chosen;
  for (const std::string_view item : split(value, ',')) {
    if (trim(item).empty()) continue;
    const Result<std::string> choice = canonical_choice(trim(item), choices);
    if (!choice && choices.find(',') == std::string_view::npos) return choice.error();
    if (!choice) return expected_value("a list of " + choice.error().message);
    if (std::ranges::find(chosen, *choice) == chosen.end()) chosen.push_back(*choice);
  }
  return join(chosen, ",");
}

Result<std::string> canonical_replicas(std::string_view value) {
  if (value == "*") return std::string(value);
  constexpr std::int64_t most = std::numeric_limits<std::int32_t>::max();
  std::vector<std::string> replicas;
  for (const std::string_view item : split(value, ',')) {
    if (trim(item).empty()) continue;
    std::vector<std::string> numbers;
    const std::vector<std::string_view> parts = split(item, ':');
    for (const std::string_view part : parts) {
      if (auto number = canonical_integer(trim(part), 0, most)) numbers.push_back(*number);
    }
    if (parts.size() != 2 || numbers.size() != 2) {
      return expected_value("* or a list of partition:broker, such as 0:1,0:2");
    }
    replicas.push_back(join(numbers, ":"));
  }
  return join(replicas, ",");
}

Result<std::string> canonical_by_rule(const ValueRule& rule, std::int64_t scale,
                                      std::string_view value) {
  switch (rule.kind) {
    case ValueKind::boolean:
      return canonical_choice(value, "true,false");
    case ValueKind::integer:
      return canonical_integer(value, rule.least, rule.most / scale);
    case ValueKind::ratio:
      return canonical_ratio(value);
    case ValueKind::choice:
      return canonical_choice(value, rule.choices);
    case ValueKind::choices:
      return canonical_choices(value, rule.choices);
    case ValueKind::replicas:
      return canonical_replicas(value);
    case ValueKind::text:
      break;
  }
  if (printable(value) != value) return expected_value("text without control characters");
  return std::string(value);
}

Error unknown_key(std::string_view key, bool for_topic) {
  const std::optional<std::string> likely = likely_key(key, for_topic);
  const bool misplaced = (for_topic ? find_broker_key(key) : find_topic_key(key)) != nullptr;
  const std::string_view here = for_topic ? "topic" : "broker";
  const std::string hint = likely ? fmt::format("; did you mean {}?", *likely) : "";
  if (!misplaced) {
    return fail(ErrorCode::invalid_config, "Unknown {} config name: {}{}", here, printable(key),
                hint);
  }
  return fail(ErrorCode::invalid_config, "{} is a {} config, not a {} config{}", key,
              for_topic ? "broker" : "topic", here, hint);
}

}  // namespace

Result<std::string> canonical_value(const ConfigKey& key, std::string_view name,
                                    std::string_view value) {
  value = trim(value);
  Result<std::string> canonical = canonical_by_rule(key.rule, scale_of(key, name), value);
  if (canonical) return canonical;
  return fail(ErrorCode::invalid_config, "{} must be {}, not '{}'", name, canonical.error().message,
              printable(value));
}

std::string in_unit_of(const ConfigKey& key, std::string_view name, const std::string& value) {
  const std::int64_t scale = scale_of(key, name);
  const std::optional<std::int64_t> number = parse_integer(value);
  // A negative value is a marker, such as -1 for "forever", and has no unit.
  if (!number || *number < 0 || *number > key.rule.most / scale) return value;
  return std::to_string(*number * scale);
}

Result<std::string> check_override(ConfigScope scope, std::string_view key,
                                   std::string_view value) {
  const bool for_topic = scope == ConfigScope::topic;
  const ConfigKey* known = for_topic ? find_topic_key(key) : find_broker_key(key);
  if (known == nullptr) return unknown_key(key, for_topic);
  if (!known->dynamic) {
    return fail(ErrorCode::invalid_config,
                "{} cannot be changed while a broker runs; set it in server.properties and restart",
                key);
  }
  if (key == cordon_key && scope == ConfigScope::cluster) {
    return fail(ErrorCode::invalid_config, "{} can only be set for one broker", key);
  }
  if (!for_topic && key != known->name) {
    return fail(ErrorCode::invalid_config, "{} is only read from server.properties; set {} instead",
                key, known->name);
  }
  return canonical_value(*known, key, value);
}

}  // namespace regent
