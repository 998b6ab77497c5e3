#include "cli/framework/screen.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>

#include "cli/framework/screen_text.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

constexpr std::pair<std::string_view, Tone> line_labels[] = {
    {"CRITICAL", Tone::bad},     {"Error:", Tone::bad},           {"NOT FIXED", Tone::bad},
    {"Not safe yet", Tone::bad}, {"Not safe", Tone::bad},         {"Blocked:", Tone::bad},
    {"WARNING", Tone::warning},  {"Warning:", Tone::warning},     {"Cannot tell", Tone::warning},
    {"NOTE", Tone::note},        {"WOULD FIX", Tone::note},       {"Dry run:", Tone::note},
    {"FIXED", Tone::good},       {"All clear", Tone::good},       {"Safe:", Tone::good},
    {"Done:", Tone::good},       {"The roll is done", Tone::good}};

bool is_digit_at(std::string_view text, std::size_t at) {
  return at < text.size() && std::isdigit(static_cast<unsigned char>(text[at])) != 0;
}

/// The length of the "09:14:02 " that begins a line of a log, or zero.
std::size_t clock_length(std::string_view line) {
  constexpr std::size_t length = 9;
  return line.size() > length && is_digit_at(line, 0) && line[2] == ':' && line[5] == ':' &&
                 line[length - 1] == ' '
             ? length
             : 0;
}

std::string with_label_painted(std::string_view line, const Screen& screen) {
  const std::size_t start = clock_length(line);
  for (const auto& [label, tone] : line_labels) {
    const std::size_t end = start + label.size();
    if (!line.substr(start).starts_with(label)) continue;
    // A name that is alone on its line, as in a list of topics, is no label.
    if (end == line.size() || std::string_view(" :.,").find(line[end]) == nowhere) continue;
    return fmt::format("{}{}{}", line.substr(0, start), paint(screen, tone, label),
                       line.substr(end));
  }
  return std::string(line);
}

/// Where the further lines of a paragraph begin: under its text, past any number, time or label.
std::size_t hanging_indent(std::string_view line, std::size_t indent, std::size_t width) {
  if (const std::size_t clock = clock_length(line)) return clock + 2;
  std::size_t digits_end = indent;
  while (is_digit_at(line, digits_end)) ++digits_end;
  if (digits_end > indent && line.substr(digits_end).starts_with(". ")) return digits_end + 2;
  const std::size_t after_gap = line.find_first_not_of(' ', line.find("  ", indent));
  if (after_gap != nowhere && shown_width(line.substr(0, after_gap)) <= width / 2) {
    return shown_width(line.substr(0, after_gap));
  }
  const bool labelled = line.starts_with("Error: ") || line.starts_with("Warning: ");
  return indent > 0 || labelled ? indent + 2 : 0;
}

std::size_t find_pasted_command(std::string_view line, std::size_t indent) {
  for (std::size_t at = indent; at < line.size(); ++at) {
    const std::string_view before = line.substr(0, at);
    const bool may_begin = at == indent || before.ends_with(": ") || before.ends_with("  ");
    if (may_begin && is_pasted_command(line.substr(at))) return at;
  }
  return nowhere;
}

/// A chain with a step on each line, which a shell reads the same. One with quotes is left alone.
std::string step_by_step(std::string_view command, std::size_t indent) {
  std::string steps(command);
  if (!command.starts_with("regent ") || command.find_first_of("'\"") != nowhere) return steps;
  for (std::size_t at = steps.find(" && "); at != nowhere; at = steps.find(" && ", at)) {
    steps.replace(at, 4, " &&\n" + std::string(indent, ' '));
  }
  return steps;
}

std::string lay_out_line(std::string_view line, const Screen& screen) {
  const std::size_t indent = line.find_first_not_of(' ');
  if (indent == nowhere || line[indent] == '{' || line.find_first_of("\t\r") != nowhere) {
    return std::string(line);
  }
  const std::size_t command_at = find_pasted_command(line, indent);
  const std::string command =
      command_at == nowhere ? "" : paint(screen, Tone::command, line.substr(command_at));
  std::string prose = with_label_painted(line.substr(0, command_at), screen);
  if (shown_width(line) <= screen.width) return prose + command;
  if (command_at == indent)
    return prose + paint(screen, Tone::command, step_by_step(line.substr(indent), indent));
  if (!command.empty()) prose.erase(prose.find_last_not_of(' ') + 1);
  const std::string wrapped =
      wrap_words(prose, 0, hanging_indent(line, indent, screen.width), screen.width);
  return command.empty() ? wrapped : wrapped + '\n' + std::string(indent + 2, ' ') + command;
}

/// The end of the word that begins at `start`. Text in backticks counts as one word, and so do
/// "regent" with its command and an option with its value, where they are part of a command.
std::size_t word_end(std::string_view text, std::size_t start, bool& in_command) {
  std::size_t end = std::min(text.find(' ', start), text.size());
  const std::string_view word = text.substr(start, end - start);
  if (std::ranges::count(word, '`') == 1) {
    const std::size_t closing = text.find('`', end);
    if (closing != nowhere) return std::min(text.find(' ', closing), text.size());
  }
  in_command = in_command || word == "regent";
  const bool ends_clause = std::string_view(".,;").find(word.back()) != nowhere;
  if (in_command && !ends_clause && (word == "regent" || word.starts_with("--"))) {
    end = std::min(text.find(' ', std::min(end + 1, text.size())), text.size());
  }
  return end;
}

}  // namespace

std::optional<Screen> screen_of(int descriptor) {
  if (::isatty(descriptor) != 1) return std::nullopt;
  Screen screen;
  winsize size{};
  if (::ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) screen.width = size.ws_col;
  const char* kind = std::getenv("TERM");
  const char* no_colour = std::getenv("NO_COLOR");
  screen.redraws = kind == nullptr || std::string_view(kind) != "dumb";
  screen.colour = screen.redraws && (no_colour == nullptr || *no_colour == '\0');
  return screen;
}

std::string paint(const std::optional<Screen>& screen, Tone tone, std::string_view text) {
  // Only the basic colours, which every theme keeps legible on its background.
  constexpr std::array codes{"1;31", "1;33", "1;36", "1;32", "36", "1"};
  if (!screen || !screen->colour || text.empty()) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<std::size_t>(tone)), text);
}

std::size_t shown_width(std::string_view text) {
  std::size_t width = 0;
  bool in_escape = false;
  for (const char byte : text) {
    if (byte == '\x1b') {
      in_escape = true;
    } else if (in_escape) {
      in_escape = std::isalpha(static_cast<unsigned char>(byte)) == 0;
    } else if ((byte & 0xc0) != 0x80) {
      ++width;
    }
  }
  return width;
}

bool is_pasted_command(std::string_view text) {
  if (text.starts_with("export REGENT_")) return true;
  // A longer command may begin by defining a shell function or a variable.
  const std::string_view word = text.substr(0, text.find(' '));
  const bool is_program = word == "regent" || word == "printf" || word.ends_with("()") ||
                          word.find("=$(") != nowhere ||
                          (word.starts_with("kafka-") && word.ends_with(".sh"));
  return is_program && text.find(" --") != nowhere;
}

std::string wrap_words(std::string_view text, std::size_t column, std::size_t indent,
                       std::size_t width) {
  std::string wrapped;
  bool in_command = false;
  for (std::size_t done = 0; done < text.size();) {
    const std::size_t start = text.find_first_not_of(' ', done);
    if (start == nowhere) return wrapped.append(text.substr(done));
    const std::size_t end = word_end(text, start, in_command);
    if (done > 0 && column > indent &&
        column + shown_width(text.substr(done, end - done)) > width) {
      wrapped += '\n' + std::string(indent, ' ');
      column = indent;
      done = start;
    }
    wrapped += text.substr(done, end - done);
    column += shown_width(text.substr(done, end - done));
    done = end;
  }
  return wrapped;
}

std::string lay_out(std::string_view text, const Screen& screen) {
  const std::vector<std::string_view> lines = split(text, '\n');
  std::vector<std::string> laid_out;
  for (std::size_t at = 0; at < lines.size();) {
    FittedTable table = fit_leading_table(std::span(lines).subspan(at), screen);
    laid_out.push_back(table.lines_taken > 0 ? std::move(table.text)
                                             : lay_out_line(lines[at], screen));
    at += std::max<std::size_t>(table.lines_taken, 1);
  }
  return join(laid_out, "\n");
}

}  // namespace regent
