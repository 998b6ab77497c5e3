#include "admin/input/csv.h"

#include <algorithm>

#include "cluster/base/text.h"

namespace regent {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

/// Reads from `at` up to the separator or line end after the field.
Result<CsvField> read_csv_field(const SourceText& source, char separator, std::size_t& at) {
  const std::string& text = source.text;
  at = std::min(text.find_first_not_of(separator == '\t' ? " " : " \t", at), text.size());
  CsvField field{.at = static_cast<TextOffset>(at)};
  const bool quoted = at < text.size() && text[at] == '"';
  // A doubled quote is a literal one: it closes one quoted section and opens the next.
  while (at < text.size() && text[at] == '"') {
    const std::size_t closing = text.find('"', at + 1);
    if (closing == std::string::npos)
      return source.error_at(field.at, "this quote is never closed");
    if (at != field.at) field.text += '"';
    field.text.append(text, at + 1, closing - at - 1);
    at = closing + 1;
  }
  const std::size_t end = std::min(text.find_first_of({separator, '\n'}, at), text.size());
  std::string_view rest = trim(std::string_view(text).substr(at, end - at));
  // A cell that was pasted from a web page often has a non-breaking space at one end.
  if (rest.starts_with("\u00a0")) rest = trim(rest.substr(2));
  if (rest.ends_with("\u00a0")) rest = trim(rest.substr(0, rest.size() - 2));
  if (quoted && !rest.empty()) {
    return source.error_at(static_cast<TextOffset>(at), "expected a comma after the closing quote");
  }
  field.text += rest;
  at = end;
  return field;
}

/// The digits of "1 200 000" or "1,200,000". None unless one mark parts groups of three.
std::optional<std::string> without_thousands_marks(std::string_view text) {
  const std::size_t first = text.find_first_not_of(decimal_digits);
  if (first == std::string_view::npos) return std::string(text);
  if (first == 0 || first > 3) return std::nullopt;
  for (const std::string_view mark : {",", ".", " ", "'", "\u00a0", "\u202f", "\u2019"}) {
    std::string digits(text.substr(0, first));
    std::string_view rest = text.substr(first);
    for (; rest.starts_with(mark) && rest.size() >= mark.size() + 3;
         rest.remove_prefix(mark.size() + 3)) {
      digits += rest.substr(mark.size(), 3);
    }
    if (rest.empty()) return digits;
  }
  return std::nullopt;
}

}  // namespace

Result<std::vector<CsvRow>> read_csv_rows(const SourceText& source, char separator,
                                          bool (*is_remark)(std::string_view line),
                                          Repairs& repairs) {
  const std::string_view text = source.text;
  std::vector<CsvRow> rows;
  CsvRow row;
  for (std::size_t at = 0; at <= text.size(); ++at) {
    if (row.empty()) {
      const std::string_view line = text.substr(at, text.find('\n', at) - at);
      if (is_remark(trim(line))) {
        repairs.note(static_cast<TextOffset>(at), "ignored a line that is no row of the table");
        at += line.size();
        continue;
      }
    }
    REGENT_ASSIGN(field, read_csv_field(source, separator, at));
    row.push_back(std::move(field));
    if (at < text.size() && text[at] == separator) continue;
    const auto is_filled = [](const CsvField& each) { return !each.text.empty(); };
    if (std::ranges::any_of(row, is_filled)) rows.push_back(row);
    row.clear();
  }
  return rows;
}

Result<std::int64_t> read_csv_number(const SourceText& source, const CsvField& field,
                                     std::string_view what, std::int64_t most) {
  const auto refusal = [&](std::string_view fix) {
    return source.error_at(field.at,
                           fmt::format("expected {}, not {}", what, in_quotes(field.text)), fix);
  };
  std::string_view text = field.text;
  if (lower_case(text).find("e+") != std::string::npos) {
    return refusal("A spreadsheet has rounded it. Format the column as a number, and save again.");
  }
  if (const std::size_t point = text.find_last_of(".,"); point != std::string_view::npos) {
    const std::string_view fraction = text.substr(point + 1);
    const bool is_only_mark = text.find_first_not_of(decimal_digits) == point;
    if (is_only_mark && fraction == "000" && point <= 3 && !text.starts_with('0')) {
      return refusal("That mark may part thousands or decimals. Format the column without either.");
    }
    // In "1,200,000" the last mark parts thousands like the one before it.
    const bool is_decimal = text.find(text[point]) == point;
    if (is_decimal && fraction.find_first_not_of('0') == std::string_view::npos) {
      text = text.substr(0, point);
    }
  }
  const bool is_fraction = text.starts_with("0.") || text.starts_with("0,");
  const auto number = parse_integer(without_thousands_marks(text).value_or(""));
  if (!is_fraction && number && *number <= most) return *number;
  return refusal("It must be a whole number from 0.");
}

}  // namespace regent
