// What the program says of its commands: --help, and completion for the shells.

#include <algorithm>
#include <span>

#include "cli/framework/format.h"
#include "cli/framework/named_clusters.h"
#include "cli/framework/program.h"
#include "cluster/base/text.h"
#include "cluster/config/config_keys.h"

namespace regent {
namespace {

constexpr std::size_t help_column = 34;

/// `label`, then `text` from help_column on, wrapped.
std::string help_entry(const std::string& label, std::string_view text, std::size_t width) {
  std::string lines;
  std::string line = "  " + label;
  const auto end_line = [&] {
    lines += line + '\n';
    line.clear();
  };
  if (line.size() + 2 > help_column) end_line();
  for (const std::string_view word : split(text, ' ')) {
    if (line.size() > help_column && line.size() + 1 + word.size() > width) end_line();
    line.resize(std::max(help_column, line.size() + 1), ' ');
    line += word;
  }
  end_line();
  return lines;
}

std::string flags_section(std::string_view title, const FlagList& flags, std::size_t width) {
  if (flags.empty()) return {};
  std::string text = fmt::format("\n{}:\n", title);
  for (const FlagSpec& flag : flags) {
    const std::string_view remark = flag.occurs == Occurs::required     ? " (required)"
                                    : flag.occurs == Occurs::repeatable ? " (repeatable)"
                                                                        : "";
    text += help_entry(std::string(trim(fmt::format("{} {}", flag.name, flag.value_name))),
                       fmt::format("{}{}", flag.help, remark), width);
  }
  return text;
}

/// Joins the lines of each paragraph. One ends where a line stops short, after a full stop.
std::string unwrapped(std::string_view description) {
  constexpr std::size_t least_full_line = 80;
  std::string text;
  for (const std::string_view line : split(description, '\n')) {
    if (line.starts_with(' ') && text.ends_with(' ')) text.back() = '\n';
    const bool ends = line.empty() || (line.size() < least_full_line && line.ends_with('.'));
    text += fmt::format("{}{}", line, ends ? '\n' : ' ');
  }
  return std::string(trim(text));
}

std::string lines_section(std::string_view title, const std::vector<std::string>& lines) {
  return lines.empty() ? "" : fmt::format("\n{}:\n  {}\n", title, join(lines, "\n  "));
}

/// The candidates that begin with what has been typed.
class Candidates {
 public:
  explicit Candidates(std::string_view typed) : typed_(typed) {}

  void offer(std::string_view word, std::string_view meaning = {}) {
    if (word.starts_with(typed_)) text_ += fmt::format("{}\t{}\n", word, meaning);
  }
  const std::string& text() const { return text_; }

 private:
  std::string_view typed_;
  std::string text_ = "words\n";
};

Command broker_as_command() {
  return {.common = {.output = false},
          .flags = {RepeatedFlag{"--override", "KEY=VALUE", "Override a line of the file"}},
          .operands = "FILE"};
}

std::string complete_context(std::string_view typed) {
  Candidates candidates(typed);
  if (const Result<NamedClusters> all = read_named_clusters()) {
    for (const NamedCluster& each : all->contexts)
      candidates.offer(each.name, printable(each.address()));
  }
  return candidates.text();
}

std::string complete_value(const FlagSpec& flag, std::string_view typed) {
  if (flag.value_name == "CONTEXT") return complete_context(typed);
  if (flag.value_name == "FILE") return "files\n";
  if (flag.value_name == "DIR") return "folders\n";
  Candidates candidates(typed);
  if (flag.value_name.find('|') != std::string::npos) {
    for (const std::string_view choice : split(flag.value_name, '|')) candidates.offer(choice);
  } else if (flag.value_name == "KEY=VALUE") {
    for (const ConfigKey& key : config_keys()) {
      // `topics --config` is the one such flag that does not take a broker's keys.
      const std::string& name = flag.name == "--config" ? key.topic_name : key.name;
      if (key.effective && !name.empty()) candidates.offer(name + "=", key.help);
    }
  }
  return candidates.text();
}

std::string complete_argument(const Command& command, std::span<const std::string> before,
                              std::string_view typed) {
  const auto is_given = [&](std::string_view word) {
    return std::ranges::find(before, word) != before.end();
  };
  const bool runs_command = command.operands && command.operands->starts_with("--");
  if (is_given("--")) return runs_command && before.back() == "--" ? "commands\n" : "files\n";

  const FlagList flags = Invocation{.command = &command}.all_flags();
  for (const FlagSpec& flag : flags) {
    const bool needs_value = flag.type != FlagType::toggle && flag.type != FlagType::optional_text;
    if (needs_value && !before.empty() && before.back() == flag.name) {
      return complete_value(flag, typed);
    }
  }
  if (command.operands && !runs_command && !typed.starts_with('-')) {
    if (command.operands == "CONTEXT") return complete_context(typed);
    return command.operands == "NAME" ? Candidates(typed).text() : "files\n";
  }

  Candidates candidates(typed);
  for (const FlagSpec& flag : flags) {
    if (flag.occurs == Occurs::repeatable || !is_given(flag.name)) {
      candidates.offer(flag.name, flag.help);
    }
  }
  candidates.offer("--help", "Show the options, with examples");
  return candidates.text();
}

std::string complete_in(const Command& command, std::span<const std::string> before,
                        std::string_view typed) {
  if (command.subcommands.empty()) return complete_argument(command, before, typed);
  if (!before.empty() && before.front() == "help") before = before.subspan(1);
  Candidates candidates(typed);
  for (const Command& each : command.subcommands) {
    if (before.empty()) {
      candidates.offer(each.name, each.summary);
    } else if (before.front() == each.name) {
      return complete_in(each, before.subspan(1), typed);
    }
  }
  if (before.empty() && typed.starts_with('-')) {
    candidates.offer("--help", "List the commands");
    candidates.offer("--version", "Show the version");
  }
  return candidates.text();
}

}  // namespace

std::string help_text(const Invocation& call, std::size_t width) {
  width = std::min(width, help_width);
  const Command& command = *call.command;
  const bool has_commands = !command.subcommands.empty();
  std::string text =
      fmt::format("{}.\n\nUsage: {} {}[OPTION]...{}\n", command.summary, call.name,
                  has_commands ? "COMMAND " : "", command.operands ? " " + *command.operands : "");
  if (const std::string_view more = trim(command.description); !more.empty()) {
    text += fmt::format("\n{}\n", width < help_width ? unwrapped(more) : std::string(more));
  }
  if (has_commands) {
    Rows rows;
    rows.reserve(command.subcommands.size());
    for (const Command& each : command.subcommands) rows.push_back({each.name, each.summary});
    text += "\nCommands:\n" + format_table(rows, "  ");
  } else {
    text += flags_section("Options", call.own_flags(), width);
    text += flags_section("Common options", call.common_flags(), width);
  }
  text += lines_section("Examples", command.examples);
  const auto stand_ins = texts_of(stand_ins_under(command), [](auto& it) { return it.name; });
  return text + lines_section("Stands in for", stand_ins);
}

std::string completions(const Command& program, const std::vector<std::string>& words) {
  if (words.size() < 2) return Candidates("").text();
  const std::span before(words.begin() + 1, words.end() - 1);
  if (words.front().ends_with("regent-broker")) {
    return complete_in(broker_as_command(), before, words.back());
  }
  return complete_in(program, before, words.back());
}

}  // namespace regent
