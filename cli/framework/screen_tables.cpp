// Finds a table in lines of text, and fits it to a screen without dropping or cutting a cell.

#include <algorithm>
#include <cctype>
#include <set>

#include "cli/framework/screen_text.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

constexpr std::size_t column_gap = 2;
/// Prose is not wrapped into a narrower column than this; it goes under its row instead.
constexpr std::size_t least_prose_width = 28;
/// A longer table is not split in two, as a row's halves would not be on one screen.
constexpr std::size_t most_rows_split = 16;
constexpr std::size_t continuation_indent = 4;

using Cells = std::vector<std::string_view>;

struct FoundTable {
  std::size_t indent = 0;
  std::vector<Cells> rows;  ///< All of one length.
  bool has_heading = false;
  std::vector<std::size_t> starts;  ///< Where its columns were found. None for part of a table.
};

/// The byte at which a line's character `column` begins, or its size.
std::size_t byte_of_column(std::string_view line, std::size_t column) {
  for (std::size_t at = 0; at < line.size(); ++at) {
    if ((line[at] & 0xc0) != 0x80 && column-- == 0) return at;
  }
  return line.size();
}

std::vector<std::size_t> column_starts(std::string_view line) {
  std::vector<std::size_t> starts;
  for (std::size_t at = line.find_first_not_of(' '); at != std::string_view::npos;
       at = line.find_first_not_of(' ', line.find("  ", at))) {
    starts.push_back(shown_width(line.substr(0, at)));
  }
  return starts;
}

/// None unless the line has two cells or more, and they begin exactly at `starts`.
std::optional<Cells> cells_at(std::string_view line, const std::vector<std::size_t>& starts) {
  if (line.find_first_of("\t\r\x1b") != std::string_view::npos ||
      line.find_first_not_of(' ') < starts[0] || shown_width(line) <= starts[1]) {
    return std::nullopt;
  }
  Cells cells;
  for (std::size_t at = 0; at < starts.size(); ++at) {
    const std::size_t begin = byte_of_column(line, starts[at]);
    const std::size_t end =
        at + 1 < starts.size() ? byte_of_column(line, starts[at + 1]) : line.size();
    const std::string_view cell = line.substr(begin, end - begin);
    if (end < line.size() && !cell.ends_with("  ")) return std::nullopt;
    cells.push_back(cell.substr(0, cell.find_last_not_of(' ') + 1));
  }
  return cells;
}

bool is_heading_cell(std::string_view cell) {
  const std::string_view word = cell.substr(0, cell.find(' '));
  return std::ranges::any_of(word, [](unsigned char it) { return std::isupper(it) != 0; }) &&
         std::ranges::none_of(word, [](unsigned char it) { return std::islower(it) != 0; });
}

/// Whether the cells under this heading are copied, so that even their spaces must stay.
bool is_copied_column(std::string_view heading) {
  return heading == "COMMAND" || heading == "VALUE" || heading == "DIRECTORY" ||
         heading.ends_with("FILE");
}

std::optional<FoundTable> table_at(std::span<const std::string_view> lines,
                                   const std::vector<std::size_t>& starts) {
  if (starts.size() < 2) return std::nullopt;
  FoundTable table{.indent = starts[0], .starts = starts};
  for (const std::string_view line : lines) {
    std::optional<Cells> cells = cells_at(line, starts);
    if (!cells) break;
    table.rows.push_back(*std::move(cells));
  }
  if (table.rows.size() < 2) return std::nullopt;
  table.has_heading = is_heading_cell(table.rows[0][0]) && is_heading_cell(table.rows[0][1]);
  // Lines such as "FIXED  ..." and "Undo it:  regent ..." only happen to line up.
  const auto is_labelled = [](const Cells& row) {
    return is_heading_cell(row[0]) || is_pasted_command(row.back());
  };
  if (!table.has_heading && std::ranges::any_of(table.rows, is_labelled)) return std::nullopt;
  return table;
}

std::optional<FoundTable> find_table(std::span<const std::string_view> lines) {
  std::vector<std::size_t> starts = column_starts(lines.front());
  std::optional<FoundTable> table = table_at(lines, starts);
  if (!table || !table->has_heading || is_copied_column(table->rows[0].back())) return table;
  // A last column of remarks may have no heading.
  for (const std::string_view line : lines.first(table->rows.size())) {
    const std::size_t last = column_starts(line).back();
    if (last < shown_width(lines.front()) + column_gap) continue;
    starts.push_back(last);
    std::optional<FoundTable> wider = table_at(lines, starts);
    return wider && wider->rows.size() == table->rows.size() ? wider : table;
  }
  return table;
}

std::optional<Tone> tone_of_state(std::string_view cell) {
  const auto is_one_of = [&](auto... words) { return (cell.starts_with(words) || ...); };
  if (is_one_of("down", "offline", "error", "under min ISR", "silent", "wiped", "hanging")) {
    return Tone::bad;
  }
  if (is_one_of("warning", "under-replicated", "behind")) return Tone::warning;
  return is_one_of("moving") ? std::optional(Tone::note) : std::nullopt;
}

class TableFitter {
 public:
  TableFitter(FoundTable table, const Screen& screen)
      : table_(std::move(table)), screen_(screen), starts_{table_.indent} {
    for (std::size_t column = 0; column < columns(); ++column) {
      std::size_t widest = 0;
      for (const Cells& row : table_.rows) widest = std::max(widest, shown_width(row[column]));
      starts_.push_back(column + 1 < table_.starts.size() ? table_.starts[column + 1]
                                                          : starts_.back() + widest + column_gap);
    }
    while (fitting_ < columns() && starts_[fitting_ + 1] - column_gap <= screen.width) ++fitting_;
  }

  std::string text() const {
    if (should_split()) return part(1, fitting_).text() + "\n\n" + part(fitting_, columns()).text();
    std::vector<std::string> lines;
    lines.reserve(table_.rows.size());
    for (std::size_t row = 0; row < table_.rows.size(); ++row) lines.push_back(row_text(row));
    return join(lines, "\n");
  }

 private:
  std::size_t columns() const { return table_.rows.front().size(); }
  std::string_view heading(std::size_t column) const {
    return table_.has_heading ? table_.rows.front()[column] : "";
  }
  bool is_heading(std::size_t row) const { return table_.has_heading && row == 0; }

  /// Whether a cell is a sentence, which may be wrapped, or something to copy.
  bool is_prose(std::size_t column, std::string_view cell) const {
    return !is_copied_column(heading(column)) && !is_pasted_command(cell);
  }

  /// A short table whose first column names its rows reads best as two, one under the other.
  bool should_split() const {
    if (fitting_ == columns() || fitting_ < 2 || !table_.has_heading ||
        table_.rows.size() > most_rows_split) {
      return false;
    }
    std::set<std::string_view> names;
    std::size_t longest_last = 0;
    for (const Cells& row : table_.rows) {
      if (!names.insert(row.front()).second) return false;
      longest_last = std::max(longest_last, shown_width(row.back()));
    }
    const auto overflows = [&](const Cells& row) {
      return std::ranges::any_of(std::span(row).subspan(fitting_), [](std::string_view cell) {
        return !cell.empty() && cell != "-";
      });
    };
    return longest_last < least_prose_width && !heading(fitting_).empty() &&
           std::any_of(table_.rows.begin() + 1, table_.rows.end(), overflows);
  }

  /// The first column, followed by those from `first` up to `end`.
  TableFitter part(std::size_t first, std::size_t end) const {
    FoundTable narrower{table_.indent, {}, table_.has_heading};
    for (const Cells& row : table_.rows) {
      Cells& cells = narrower.rows.emplace_back(1, row.front());
      for (std::size_t column = first; column < end; ++column) cells.push_back(row[column]);
    }
    return {std::move(narrower), screen_};
  }

  std::string painted(std::size_t row, std::size_t column) const {
    const std::string_view cell = table_.rows[row][column];
    if (is_heading(row)) return paint(screen_, Tone::heading, cell);
    if (heading(column) == "COMMAND") return paint(screen_, Tone::command, cell);
    // Elsewhere the same word may be a name. Without a heading it must be all of the cell.
    const bool tells_state = heading(column) == "STATE" || heading(column) == "PID" ||
                             (!table_.has_heading && (cell == "error" || cell == "warning"));
    const auto tone = tells_state ? tone_of_state(cell) : std::nullopt;
    return tone ? paint(screen_, *tone, cell) : std::string(cell);
  }

  std::string row_text(std::size_t row) const {
    const std::size_t last = columns() - 1;
    const std::string_view last_cell = table_.rows[row][last];
    const bool wraps = fitting_ == last && is_prose(last, last_cell) &&
                       starts_[last] + least_prose_width <= screen_.width &&
                       std::ranges::all_of(split(last_cell, ' '), [&](std::string_view word) {
                         return starts_[last] + shown_width(word) <= screen_.width;
                       });
    const bool last_fits =
        fitting_ == last && starts_[last] + shown_width(last_cell) <= screen_.width;
    const std::size_t kept = wraps || last_fits ? columns() : std::max<std::size_t>(fitting_, 1);
    std::string line;
    for (std::size_t column = 0; column < kept; ++column) {
      if (table_.rows[row][column].empty()) continue;
      line.append(starts_[column] - shown_width(line), ' ');
      line += wraps && column == last
                  ? wrap_words(last_cell, starts_[last], starts_[last], screen_.width)
                  : painted(row, column);
    }
    return is_heading(row) ? line : line + continuation(row, kept);
  }

  /// The cells from `first` on, under their row. Each follows its heading, unless that is in view.
  std::string continuation(std::size_t row, std::size_t first) const {
    const std::size_t indent = table_.indent + continuation_indent;
    const bool heading_shown =
        first == columns() - 1 && starts_[first] + heading(first).size() <= screen_.width;
    std::string text;
    std::size_t used = screen_.width;
    for (std::size_t column = first; column < columns(); ++column) {
      const std::string_view cell = table_.rows[row][column];
      if (cell.empty() || cell == "-") continue;
      const std::string label =
          heading_shown || heading(column).empty() ? "" : lower_case(heading(column)) + ": ";
      const std::string item = label + painted(row, column);
      const bool follows = used + column_gap + shown_width(item) <= screen_.width;
      text += follows ? std::string(column_gap, ' ') : '\n' + std::string(indent, ' ');
      used = (follows ? used + column_gap : indent) + shown_width(item);
      text += follows || !is_prose(column, cell) ? item
                                                 : wrap_words(item, indent, indent, screen_.width);
    }
    return text;
  }

  FoundTable table_;
  const Screen& screen_;
  std::vector<std::size_t> starts_;  ///< Of each column, and of the one that would come next.
  std::size_t fitting_ = 0;          ///< How many columns fit whole.
};

}  // namespace

FittedTable fit_leading_table(std::span<const std::string_view> lines, const Screen& screen) {
  std::optional<FoundTable> table = find_table(lines);
  if (!table) return {};
  const std::size_t taken = table->rows.size();
  return {taken, TableFitter(*std::move(table), screen).text()};
}

}  // namespace regent
