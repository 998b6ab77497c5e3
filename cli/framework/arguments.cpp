#include "cli/framework/arguments.h"

#include <algorithm>
#include <cctype>
#include <limits>
#include <span>

#include "cli/framework/format.h"
#include "cli/framework/program.h"
#include "cli/framework/units.h"

namespace regent {
namespace {

/// The flag that "--name" or "--name=value" gives, or null.
const FlagSpec* flag_in(const FlagList& flags, std::string_view word) {
  const auto found = std::ranges::find(flags, word.substr(0, word.find('=')), &FlagSpec::name);
  return found == flags.end() ? nullptr : &*found;
}

bool starts_with_dash(std::string_view word) { return word.size() > 1 && word.starts_with('-'); }

Error unknown_option(const FlagList& flags, std::string_view word) {
  const std::string_view name = word.substr(0, word.find('='));
  if (name == "--zookeeper") {
    return usage_error(
        "the tools do not talk to ZooKeeper; give --bootstrap-server HOST:PORT instead");
  }
  const auto meant = nearest(name, texts_of(flags, [](auto& it) { return it.name; }));
  return usage_error("unknown option {}{}", printable(name),
                     meant ? fmt::format("; did you mean {}?", *meant) : "");
}

struct SplitWords {
  std::map<std::string_view, std::vector<std::string>> texts;  ///< By the flag's name.
  std::vector<std::string> others;
  FlagList order;
};

/// A value is never empty, and never another flag. Otherwise a script whose variable is unset would
/// swallow the next flag, which may be --dry-run.
Result<SplitWords> split_words(const FlagList& flags, std::span<const std::string> words) {
  SplitWords split;
  for (auto word = words.begin(); word != words.end(); ++word) {
    const FlagSpec* flag = flag_in(flags, *word);
    if (flag == nullptr) {
      split.others.push_back(*word);
      continue;
    }
    const bool joined = *word != flag->name;
    const bool has_next = word + 1 != words.end();
    std::string text = joined ? word->substr(flag->name.size() + 1) : "";
    if (flag->type == FlagType::toggle) {
      if (joined) return usage_error("{} takes no value", flag->name);
    } else if (flag->type == FlagType::optional_text) {
      const bool value_follows =
          has_next &&
          (!starts_with_dash(word[1]) || std::isdigit(static_cast<unsigned char>(word[1][1])) != 0);
      if (text.empty() && value_follows) text = *++word;
    } else {
      if (!joined && has_next && flag_in(flags, word[1]) == nullptr) text = *++word;
      if (text.empty()) return usage_error("{} needs a value: {}", flag->name, flag->value_name);
    }
    split.texts[flag->name].push_back(std::move(text));
    split.order.push_back(*flag);
  }
  return split;
}

Result<FlagValue> parse_count(std::string_view text, std::int64_t least) {
  constexpr std::int64_t most = std::numeric_limits<std::int32_t>::max();
  const auto number = parse_integer(trim(text));
  if (number >= least && number <= most) return FlagValue(static_cast<std::int32_t>(*number));
  return usage_error("'{}' is not a whole number from {} to {}", printable(text), least, most);
}

Result<FlagValue> parse_choice(const FlagSpec& flag, std::string_view text) {
  const std::string lower = lower_case(trim(text));
  const std::vector<std::string_view> choices = split(flag.value_name, '|');
  if (std::ranges::count(choices, lower) > 0) return FlagValue(lower);
  return usage_error("'{}' is not one of {}", printable(text),
                     join({choices.begin(), choices.end()}, ", "));
}

Result<FlagValue> parse_value(const Invocation& call, const FlagSpec& flag,
                              const std::string& text) {
  const auto as_value = [](const auto& parsed) -> Result<FlagValue> {
    REGENT_TRY(parsed);
    return FlagValue(*parsed);
  };
  switch (flag.type) {
    case FlagType::toggle:
    case FlagType::text:
    case FlagType::optional_text:
      break;
    case FlagType::choice:
      return parse_choice(flag, text);
    case FlagType::integer:
      return parse_count(text, 0);
    case FlagType::positive:
      return parse_count(text, 1);
    case FlagType::duration:
      return as_value(parse_duration(text, !call.command->stand_ins.empty()));
    case FlagType::rate:
      if (flag.value_name.ends_with("|auto") && lower_case(trim(text)) == "auto") {
        return FlagValue(automatic_rate);
      }
      return as_value(parse_rate(text));
    case FlagType::broker:
      return as_value(parse_broker_id(text));
    case FlagType::brokers:
      return as_value(parse_broker_ids(text));
  }
  return FlagValue(text);
}

Status parse_flag(const Invocation& call, const FlagSpec& flag,
                  const std::vector<std::string>& texts, Arguments::Values& values) {
  if (texts.empty() && flag.occurs == Occurs::required) {
    return usage_error("{} {} is required", flag.name, flag.value_name);
  }
  bool differ = false;
  for (const std::string& text : texts) {
    Result<FlagValue> value = parse_value(call, flag, text);
    if (!value) {
      // Kafka's scripts read a value as they run, and print a bad one where they print failures.
      return fail(call.stand_in != nullptr ? ErrorCode::invalid_input : ErrorCode::invalid_usage,
                  "{}: {}", flag.name, value.error().message);
    }
    std::vector<FlagValue>& given = values[flag.name];
    given.push_back(*std::move(value));
    differ |= flag.type == FlagType::choice ? given.back() != given.front() : text != texts.front();
  }
  if (!differ || flag.occurs == Occurs::repeatable) return {};
  return usage_error("{} is given more than once, with different values", flag.name);
}

/// "a", "a or b", "a, b or c".
std::string flag_list(const FlagList& flags, std::string_view conjunction) {
  std::string text(flags.front().name);
  for (std::size_t at = 1; at + 1 < flags.size(); ++at) text += fmt::format(", {}", flags[at].name);
  return flags.size() == 1 ? text : fmt::format("{} {} {}", text, conjunction, flags.back().name);
}

}  // namespace

Result<Arguments> parse_arguments(const Invocation& call, const std::vector<std::string>& words) {
  const FlagList known = call.all_flags();
  const auto flags_end = std::ranges::find(words, "--");
  REGENT_ASSIGN(given, split_words(known, {words.begin(), flags_end}));
  std::vector<std::string>& operands = given.others;
  for (const std::string& word : operands) {
    if (starts_with_dash(word)) return unknown_option(known, word);
  }
  if (flags_end != words.end()) operands.insert(operands.end(), flags_end + 1, words.end());
  if (!operands.empty() && !call.command->operands) {
    return usage_error("unexpected '{}': it follows no option that takes a value",
                       printable(operands[0]));
  }
  Arguments::Values values;
  for (const FlagSpec& flag : known)
    REGENT_TRY(parse_flag(call, flag, given.texts[flag.name], values));

  Arguments arguments(std::move(values), std::move(operands), std::move(given.order));
  REGENT_TRY(arguments.at_most_one_of(
      {flags::bootstrap_server, flags::bootstrap_controller, flags::admin_url, flags::snapshot}));
  // A context's login would be sent to that address before its cluster is known.
  REGENT_TRY(arguments.excludes(
      flags::context, {flags::bootstrap_server, flags::bootstrap_controller, flags::admin_url}));
  REGENT_TRY(arguments.at_most_one_of({flags::command_config, flags::admin_config}));
  return arguments;
}

std::vector<std::string> Arguments::operator[](const RepeatedFlag& flag) const {
  std::vector<std::string> texts;
  if (!has(flag)) return texts;
  for (const FlagValue& each : values_.at(flag.name)) texts.push_back(std::get<std::string>(each));
  return texts;
}

void Arguments::use(NamedCluster cluster) {
  values_[(cluster.admin_url ? flags::admin_url : flags::bootstrap_server).name] = {
      cluster.address()};
  values_[flags::expect_cluster_id.name] = {cluster.cluster_id};
  named_cluster_ = std::move(cluster);
}

Result<FlagSpec> Arguments::exactly_one_of(const FlagList& flags) const {
  REGENT_TRY(at_most_one_of(flags));
  for (const FlagSpec& flag : flags) {
    if (has(flag)) return flag;
  }
  return usage_error("give one of {}", flag_list(flags, "or"));
}

Status Arguments::at_most_one_of(const FlagList& flags) const {
  FlagList given = flags;
  std::erase_if(given, [&](const FlagSpec& flag) { return !has(flag); });
  if (given.size() <= 1) return {};
  return usage_error("{} cannot be used together", flag_list(given, "and"));
}

Status Arguments::needs(const FlagSpec& flag, const FlagList& others) const {
  FlagList missing = others;
  std::erase_if(missing, [&](const FlagSpec& other) { return has(other); });
  if (!has(flag) || missing.empty()) return {};
  return usage_error("{} needs {}", flag.name, flag_list(missing, "and"));
}

Status Arguments::excludes(const FlagSpec& flag, const FlagList& others,
                           const FlagList& allowed) const {
  for (const FlagSpec& other : others) {
    if (has(flag) && has(other) && std::ranges::count(allowed, other) == 0) {
      return usage_error("{} cannot be used with {}", other.name, flag.name);
    }
  }
  return {};
}

}  // namespace regent
