#include <utf8.h>

#include <algorithm>
#include <limits>

#include "admin/input/offset_files.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

struct CsvField {
  std::string text;
  TextOffset at = 0;
};
using CsvRow = std::vector<CsvField>;

/// Reads from `at` up to the comma or line end after the field.
Result<CsvField> read_csv_field(const SourceText& source, std::size_t& at) {
  const std::string& text = source.text;
  at = std::min(text.find_first_not_of(" \t", at), text.size());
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
  const std::size_t end = std::min(text.find_first_of(",\n", at), text.size());
  const std::string_view rest = trim(std::string_view(text).substr(at, end - at));
  if (quoted && !rest.empty()) {
    return source.error_at(static_cast<TextOffset>(at), "expected a comma after the closing quote");
  }
  field.text += rest;
  at = end;
  return field;
}

Result<std::vector<CsvRow>> read_csv_rows(const SourceText& source) {
  std::vector<CsvRow> rows;
  CsvRow row;
  for (std::size_t at = 0; at <= source.text.size(); ++at) {
    REGENT_ASSIGN(field, read_csv_field(source, at));
    row.push_back(std::move(field));
    if (at < source.text.size() && source.text[at] == ',') continue;
    if (row.size() > 1 || !row[0].text.empty()) rows.push_back(row);
    row.clear();
  }
  return rows;
}

Result<std::int64_t> csv_number(const SourceText& source, const CsvField& field,
                                std::string_view what, std::int64_t most) {
  const auto number = parse_integer(field.text);
  if (number && *number >= 0 && *number <= most) return *number;
  return source.error_at(field.at,
                         fmt::format("expected {}, not '{}'", what, printable(field.text)),
                         "It must be a whole number from 0, and the file has no heading.");
}

std::string csv_field(const std::string& text) {
  constexpr std::size_t longest_unquoted = 24;
  const auto is_plain = [](unsigned char letter) { return letter > ','; };
  if (text.size() <= longest_unquoted && std::ranges::all_of(text, is_plain)) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

}  // namespace

Result<ResetFile> parse_reset_file(const SourceText& source) {
  // In another encoding, a group's name would be taken for a different group's.
  if (const std::size_t at = utf8::find_invalid(source.text); at != std::string::npos) {
    return source.error_at(static_cast<TextOffset>(at), "this is not UTF-8",
                           "Save the file as CSV UTF-8.");
  }
  REGENT_ASSIGN(rows, read_csv_rows(source));
  if (rows.empty()) return fail(ErrorCode::invalid_input, "{} lists no offsets", source.name);
  const std::size_t width = rows[0].size() == 4 ? 4 : 3;
  ResetFile file;
  for (const CsvRow& row : rows) {
    if (row.size() != width || row[0].text.empty()) {
      return source.error_at(
          row[0].at, fmt::format("expected {}topic,partition,offset", width == 4 ? "group," : ""),
          "Either every line starts with a group, or none does.");
    }
    const CsvField& index = row[width - 2];
    REGENT_ASSIGN(number, csv_number(source, index, "a partition number",
                                     std::numeric_limits<PartitionIndex>::max()));
    REGENT_ASSIGN(offset,
                  csv_number(source, row.back(), "an offset", std::numeric_limits<Offset>::max()));
    const TopicPartition partition{row[width - 3].text, static_cast<PartitionIndex>(number)};
    if (!file.offsets[width == 4 ? row[0].text : ""].emplace(partition, offset).second) {
      return source.error_at(
          index.at, fmt::format("partition {} is listed twice", printable(to_string(partition))));
    }
  }
  return file;
}

std::string ResetFile::to_csv() const {
  std::string csv;
  for (const auto& [group, partitions] : offsets) {
    for (const auto& [partition, offset] : partitions) {
      csv += fmt::format("{}{},{},{}\n", group.empty() ? "" : csv_field(group) + ",",
                         csv_field(partition.topic), partition.partition, offset);
    }
  }
  return csv;
}

}  // namespace regent
