#include "cli/framework/arguments.h"

#include <algorithm>

namespace regent {
namespace {

/// "a", "a or b", "a, b or c".
std::string flag_list(const FlagList& flags, std::string_view conjunction) {
  std::string text(flags.front().name);
  for (std::size_t at = 1; at + 1 < flags.size(); ++at) text += fmt::format(", {}", flags[at].name);
  return flags.size() == 1 ? text : fmt::format("{} {} {}", text, conjunction, flags.back().name);
}

}  // namespace

std::vector<std::string> Arguments::operator[](const RepeatedFlag& flag) const {
  std::vector<std::string> texts;
  if (!has(flag)) return texts;
  for (const FlagValue& each : values_.at(flag.name)) texts.push_back(std::get<std::string>(each));
  return texts;
}

Result<FlagSpec> Arguments::exactly_one_of(const FlagList& flags) const {
  REGENT_TRY(at_most_one_of(flags));
  for (const FlagSpec& flag : flags) {
    if (has(flag)) return flag;
  }
  return fail(ErrorCode::invalid_usage, "give one of {}", flag_list(flags, "or"));
}

Status Arguments::at_most_one_of(const FlagList& flags) const {
  FlagList given = flags;
  std::erase_if(given, [&](const FlagSpec& flag) { return !has(flag); });
  if (given.size() <= 1) return {};
  return fail(ErrorCode::invalid_usage, "{} cannot be used together", flag_list(given, "and"));
}

Status Arguments::needs(const FlagSpec& flag, const FlagList& others) const {
  FlagList missing = others;
  std::erase_if(missing, [&](const FlagSpec& other) { return has(other); });
  if (!has(flag) || missing.empty()) return {};
  return fail(ErrorCode::invalid_usage, "{} needs {}", flag.name, flag_list(missing, "and"));
}

Status Arguments::excludes(const FlagSpec& flag, const FlagList& others,
                           const FlagList& allowed) const {
  for (const FlagSpec& other : others) {
    if (has(flag) && has(other) && std::ranges::count(allowed, other) == 0) {
      return fail(ErrorCode::invalid_usage, "{} cannot be used with {}", other.name, flag.name);
    }
  }
  return {};
}

}  // namespace regent
