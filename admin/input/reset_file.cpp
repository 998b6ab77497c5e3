#include <utf8.h>

#include <algorithm>
#include <limits>

#include "admin/input/csv.h"
#include "admin/input/offset_files.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

/// Kafka's comma, a spreadsheet's semicolon and tab, and the colon of kafka-get-offsets.sh.
constexpr std::string_view reset_separators = ",;\t:";

/// Comments, code fences, Excel's "sep=;", and the warnings that Kafka's script prints among its
/// export.
bool is_reset_remark(std::string_view line) {
  return line.starts_with('#') || line.starts_with("```") || line.starts_with("sep=") ||
         line.starts_with("Warn: ") || line.starts_with("WARN: ") ||
         (line.starts_with('[') && line.find("] WARN ") != std::string_view::npos);
}

struct ResetColumns {
  std::optional<std::size_t> group;
  std::size_t topic = 0;
  std::size_t partition = 1;
  std::size_t offset = 2;
  std::size_t count = 3;  ///< Any further fields must be empty.
};

bool is_heading(const CsvRow& row) {
  return std::ranges::any_of(row, [](auto& it) { return lower_case(it.text) == "partition"; }) &&
         std::ranges::any_of(row, [](auto& it) { return lower_case(it.text) == "topic"; });
}

Result<ResetColumns> columns_named_by(const SourceText& source, const std::vector<CsvRow>& rows) {
  const CsvRow& heading = rows.front();
  constexpr std::string_view fix = "The columns are topic, partition, offset and perhaps group.";
  std::map<std::string, std::size_t> places;
  for (std::size_t at = 0; at < heading.size(); ++at) {
    std::string name = lower_case(heading[at].text);
    if (name.empty()) continue;
    std::erase_if(name,
                  [](char letter) { return letter == ' ' || letter == '-' || letter == '_'; });
    if (name == "newoffset" || name == "currentoffset" || name == "targetoffset") name = "offset";
    if (name == "groupid" || name == "consumergroup") name = "group";
    if (name != "group" && name != "topic" && name != "partition" && name != "offset") {
      // Remarks do no harm, but other numbers may be the offsets that were meant.
      const auto has_number = [&](const CsvRow& row) {
        return at < row.size() && read_csv_number(source, row[at], "", INT64_MAX).ok();
      };
      if (std::ranges::none_of(rows, has_number)) continue;
      return source.error_at(heading[at].at,
                             "there is no use for the numbers under " + in_quotes(heading[at].text),
                             fix);
    }
    if (!places.emplace(name, at).second) {
      return source.error_at(heading[at].at, fmt::format("a second column gives the {}", name),
                             "Keep only the one you mean.");
    }
  }
  if (!places.contains("offset")) return source.error_at(heading[0].at, "no column is offset", fix);
  return ResetColumns{places.contains("group") ? std::optional(places["group"]) : std::nullopt,
                      places["topic"], places["partition"], places["offset"], heading.size()};
}

Result<ResetFile> read_reset_rows(const SourceText& source, char separator) {
  Repairs repairs;
  REGENT_ASSIGN(rows, read_csv_rows(source, separator, is_reset_remark, repairs));
  const auto is_filled = [](const CsvField& field) { return !field.text.empty(); };
  ResetColumns columns;
  if (!rows.empty() && is_heading(rows[0])) {
    REGENT_ASSIGN(named, columns_named_by(source, rows));
    columns = named;
    rows.erase(rows.begin());
  } else if (!rows.empty() && rows[0].size() > 3 && is_filled(rows[0][3])) {
    columns = {0, 1, 2, 3, 4};
  }
  if (rows.empty()) return fail(ErrorCode::invalid_input, "{} lists no offsets", source.name);
  const std::size_t needed =
      1 + std::max({columns.group.value_or(0), columns.topic, columns.partition, columns.offset});
  ResetFile file{.notes = repairs.lines(source)};
  for (const CsvRow& row : rows) {
    const auto extra =
        row.begin() + static_cast<std::ptrdiff_t>(std::min(columns.count, row.size()));
    if (row.size() < needed || std::any_of(extra, row.end(), is_filled) ||
        !is_filled(row[columns.topic]) || (columns.group && !is_filled(row[*columns.group]))) {
      return source.error_at(
          row[0].at,
          fmt::format("expected {}topic,partition,offset", columns.group ? "group," : ""),
          "No cell may be empty, and either every line has a group or none does.");
    }
    const CsvField& index = row[columns.partition];
    REGENT_ASSIGN(number, read_csv_number(source, index, "a partition number",
                                          std::numeric_limits<PartitionIndex>::max()));
    REGENT_ASSIGN(offset, read_csv_number(source, row[columns.offset], "an offset",
                                          std::numeric_limits<Offset>::max()));
    const TopicPartition partition{row[columns.topic].text, static_cast<PartitionIndex>(number)};
    const std::string group = columns.group ? row[*columns.group].text : "";
    if (!file.offsets[group].emplace(partition, offset).second) {
      return source.error_at(
          index.at, fmt::format("partition {} is listed twice", printable(to_string(partition))));
    }
  }
  return file;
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
  // A group's name or a number may hold any of the separators, so the right one is the one that
  // makes a table. If none does, the commonest explains why not.
  for (const char separator : reset_separators) {
    if (Result<ResetFile> file = read_reset_rows(source, separator)) return file;
  }
  return read_reset_rows(source, std::ranges::max(reset_separators, {}, [&](char separator) {
                           return std::ranges::count(source.text, separator);
                         }));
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
