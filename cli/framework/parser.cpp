#include "cli/framework/parser.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <limits>

#include "cli/framework/units.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

const Flag* flag_named(const std::vector<Flag>& flags, std::string_view name) {
  for (const Flag& flag : flags) {
    if (flag.name == name) return &flag;
  }
  return nullptr;
}

Error unknown_option(const std::vector<Flag>& flags, std::string_view word) {
  std::vector<std::string> names;
  names.reserve(flags.size());
  for (const Flag& flag : flags) names.push_back(flag.name);
  const std::string_view name = word.substr(0, word.find('='));
  if (name == "--zookeeper") {
    return fail(ErrorCode::invalid_usage,
                "the tools do not talk to ZooKeeper; give --bootstrap-server HOST:PORT instead");
  }
  const auto meant = nearest(name, names);
  return fail(ErrorCode::invalid_usage, "unknown option {}{}", printable(name),
              meant ? fmt::format("; did you mean {}?", *meant) : "");
}

/// CLI11 takes whatever follows a flag as its value, and reads "--topic=" as "--topic". When a
/// script's variable is empty, either would swallow the next flag, which may be --dry-run.
Status check_values_are_present(const std::vector<Flag>& flags,
                                const std::vector<std::string>& words) {
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string& word = words[at];
    const std::size_t equals = word.find('=');
    const Flag* flag = flag_named(flags, word.substr(0, equals));
    if (flag == nullptr) continue;
    const bool joined = equals != std::string::npos;
    if (flag->type == FlagType::toggle) {
      if (joined) return fail(ErrorCode::invalid_usage, "{} takes no value", flag->name);
      continue;
    }
    if (flag->type == FlagType::optional_text) continue;
    if (!joined) ++at;
    const bool missing = joined ? equals + 1 == word.size()
                                : at == words.size() || words[at].empty() ||
                                      flag_named(flags, words[at].substr(0, words[at].find('=')));
    if (missing) {
      return fail(ErrorCode::invalid_usage, "{} needs a value: {}", flag->name, flag->value);
    }
  }
  return {};
}

Result<Arguments::Values> split_flags(const std::vector<Flag>& flags,
                                      const std::vector<std::string>& words,
                                      std::vector<std::string>& leftover) {
  try {
    CLI::App app;
    app.set_help_flag();
    app.allow_extras();
    for (const Flag& flag : flags) {
      if (flag.type == FlagType::toggle) {
        app.add_flag(flag.name);
      } else if (flag.type == FlagType::optional_text) {
        app.add_option(flag.name)->expected(0, 1)->take_all();
      } else {
        app.add_option(flag.name)->take_all();
      }
    }
    app.parse(std::vector<std::string>(words.rbegin(), words.rend()));
    leftover = app.remaining();
    Arguments::Values values;
    for (const Flag& flag : flags) {
      const CLI::Option* option = app.get_option(flag.name);
      if (option->count() > 0) values[flag.name] = option->results();
    }
    return values;
  } catch (const CLI::Error& error) {
    return Error{ErrorCode::invalid_usage, printable(error.what())};
  }
}

Status check_count(std::string_view text, std::int64_t least) {
  constexpr std::int64_t most = std::numeric_limits<std::int32_t>::max();
  const auto number = parse_integer(trim(text));
  if (number && *number >= least && *number <= most) return {};
  return fail(ErrorCode::invalid_usage, "'{}' is not a whole number from {} to {}", printable(text),
              least, most);
}

Status check_choice(const Flag& flag, std::string& value) {
  const std::string lower = lower_case(trim(value));
  const std::vector<std::string_view> choices = split(flag.value, '|');
  if (std::find(choices.begin(), choices.end(), lower) == choices.end()) {
    return fail(ErrorCode::invalid_usage, "'{}' is not one of {}", printable(value),
                join({choices.begin(), choices.end()}, ", "));
  }
  value = lower;
  return {};
}

Status check_value(const Invocation& call, const Flag& flag, std::string& value) {
  const auto status_of = [](const auto& parsed) { return parsed ? Status() : parsed.error(); };
  switch (flag.type) {
    case FlagType::toggle:
    case FlagType::text:
    case FlagType::optional_text:
      break;
    case FlagType::choice:
      return check_choice(flag, value);
    case FlagType::integer:
      return check_count(value, 0);
    case FlagType::positive:
      return check_count(value, 1);
    case FlagType::duration:
      return status_of(parse_duration(value, !call.command->twins.empty()));
    case FlagType::rate:
      return status_of(parse_rate(value));
    case FlagType::broker:
      return status_of(parse_broker_id(value));
    case FlagType::brokers:
      return status_of(parse_broker_ids(value));
  }
  return {};
}

Status check_flag(const Invocation& call, const Flag& flag, Arguments::Values& values) {
  const auto given = values.find(flag.name);
  if (given == values.end()) {
    if (flag.occurs != Occurs::required) return {};
    return fail(ErrorCode::invalid_usage, "{} {} is required", flag.name, flag.value);
  }
  std::vector<std::string>& texts = given->second;
  for (std::string& text : texts) {
    if (const Status fits = check_value(call, flag, text); !fits) {
      // Kafka's scripts read a value as they run, and print a bad one where they print failures.
      return fail(call.twin != nullptr ? ErrorCode::invalid_input : ErrorCode::invalid_usage,
                  "{}: {}", flag.name, fits.error().message);
    }
  }
  const bool differ = std::count(texts.begin(), texts.end(), texts[0]) != std::ssize(texts);
  if (differ && flag.occurs != Occurs::repeatable) {
    return fail(ErrorCode::invalid_usage, "{} is given more than once, with different values",
                flag.name);
  }
  return {};
}

}  // namespace

Result<Arguments> parse_arguments(const Invocation& call, const std::vector<std::string>& words) {
  std::vector<Flag> flags = call.own_flags();
  for (Flag& flag : call.common_flags()) flags.push_back(std::move(flag));

  const auto flags_end = std::find(words.begin(), words.end(), "--");
  const std::vector<std::string> flag_words(words.begin(), flags_end);
  REGENT_TRY(check_values_are_present(flags, flag_words));
  std::vector<std::string> operands;
  REGENT_ASSIGN(values, split_flags(flags, flag_words, operands));
  for (const std::string& word : operands) {
    if (word.size() > 1 && word.starts_with('-')) return unknown_option(flags, word);
  }
  if (flags_end != words.end()) operands.insert(operands.end(), flags_end + 1, words.end());
  if (!operands.empty() && call.command->operands.empty()) {
    return fail(ErrorCode::invalid_usage,
                "unexpected '{}': it follows no option that takes a value", printable(operands[0]));
  }
  for (const Flag& flag : flags) REGENT_TRY(check_flag(call, flag, values));

  Arguments arguments(std::move(values), std::move(operands));
  REGENT_TRY(arguments.at_most_one_of(
      {"--bootstrap-server", "--bootstrap-controller", "--admin-url", "--snapshot"}));
  REGENT_TRY(arguments.at_most_one_of({"--command-config", "--admin.config"}));
  return arguments;
}

}  // namespace regent
