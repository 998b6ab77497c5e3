#include "cli/framework/program.h"
#include "cluster/base/readable.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

constexpr std::size_t help_width = 100;
constexpr std::size_t help_column = 34;

/// `label`, then `text` from help_column on, wrapped.
std::string help_entry(const std::string& label, std::string_view text) {
  std::string lines;
  std::string line = "  " + label;
  const auto end_line = [&] {
    lines += line + '\n';
    line.clear();
  };
  if (line.size() + 2 > help_column) end_line();
  for (const std::string_view word : split(text, ' ')) {
    if (line.size() > help_column && line.size() + 1 + word.size() > help_width) end_line();
    line.resize(std::max(help_column, line.size() + 1), ' ');
    line += word;
  }
  end_line();
  return lines;
}

std::string flags_section(std::string_view title, const FlagList& flags) {
  if (flags.empty()) return {};
  std::string text = fmt::format("\n{}:\n", title);
  for (const FlagSpec& flag : flags) {
    const std::string_view remark = flag.occurs == Occurs::required     ? " (required)"
                                    : flag.occurs == Occurs::repeatable ? " (repeatable)"
                                                                        : "";
    text += help_entry(std::string(trim(fmt::format("{} {}", flag.name, flag.value_name))),
                       fmt::format("{}{}", flag.help, remark));
  }
  return text;
}

void list_stand_ins(const Command& command, std::vector<std::string>& names) {
  for (const StandIn& stand_in : command.stand_ins) names.push_back(stand_in.name);
  for (const Command& subcommand : command.subcommands) list_stand_ins(subcommand, names);
}

std::string lines_section(std::string_view title, const std::vector<std::string>& lines) {
  return lines.empty() ? "" : fmt::format("\n{}:\n  {}\n", title, join(lines, "\n  "));
}

}  // namespace

std::string help_text(const Invocation& call) {
  const Command& command = *call.command;
  const bool has_commands = !command.subcommands.empty();
  std::string text =
      fmt::format("{}.\n\nUsage: {} {}[OPTION]...{}\n", command.summary, call.name,
                  has_commands ? "COMMAND " : "", command.operands ? " " + *command.operands : "");
  if (!command.description.empty()) text += fmt::format("\n{}\n", trim(command.description));
  if (has_commands) {
    std::vector<std::vector<std::string>> rows;
    rows.reserve(command.subcommands.size());
    for (const Command& each : command.subcommands) rows.push_back({each.name, each.summary});
    text += "\nCommands:\n" + format_table(rows, "  ");
  } else {
    text += flags_section("Options", call.own_flags());
    text += flags_section("Common options", call.common_flags());
  }
  text += lines_section("Examples", command.examples);
  std::vector<std::string> stand_ins;
  list_stand_ins(command, stand_ins);
  return text + lines_section("Stands in for", stand_ins);
}

}  // namespace regent
