#include <algorithm>
#include <array>

#include "admin/input/entry_reader.h"
#include "admin/input/input_files.h"
#include "admin/input/repeats.h"

namespace regent {
namespace {

constexpr FileShape topics_shape{"a topics file", "topics",
                                 R"({"version":1,"topics":[{"topic":"orders"}]})"};

/// Reads names, one a line, as `topics --list` prints them. False if the file is anything else.
bool read_name_lines(TopicsFile& file) {
  Repairs repairs;
  Scanner scanner(*file.source, repairs);
  std::vector<std::string> topics;
  std::vector<EntryPlace> places;
  if (!scanner.skip_blanks() || scanner.at_end()) return false;
  repairs.note(scanner.at(), "read the file as topic names, one a line");
  while (!scanner.at_end()) {
    places.push_back({scanner.at()});
    topics.emplace_back(scanner.read_word());
    const std::string_view after = scanner.rest();
    if (topics.back().empty() || !scanner.skip_blanks()) return false;
    const std::string_view gap = after.substr(0, after.size() - scanner.rest().size());
    if (!scanner.at_end() && gap.find('\n') == std::string_view::npos) return false;
  }
  file.topics = std::move(topics);
  file.places = std::move(places);
  file.notes = repairs.lines(*file.source);
  return true;
}

Status read_topic_entries(TopicsFile& file) {
  static constexpr std::array<std::string_view, 1> keys = {"topic"};
  EntryReader reader(*file.source, topics_shape);
  REGENT_ASSIGN(entries, reader.entries());
  for (LooseValue entry : entries) {
    if (entry.is_scalar()) {
      reader.repairs().note(entry.at(), R"(read a bare name as {"topic": NAME})");
    } else {
      REGENT_ASSIGN(values, reader.members(entry, keys, 1));
      entry = *values[0];
    }
    REGENT_ASSIGN(topic, reader.topic_name(entry));
    file.topics.push_back(std::move(topic));
    file.places.push_back({entry.at()});
  }
  file.notes = reader.repairs().lines(*file.source);
  return {};
}

}  // namespace

Result<TopicsFile> parse_topics(SourceText source) {
  TopicsFile file;
  file.source = std::make_shared<const SourceText>(std::move(source));
  if (!read_name_lines(file)) REGENT_TRY(read_topic_entries(file));
  if (const auto repeat = first_repeat(file.topics)) {
    return file.source->error_at(
        file.places[repeat->again].topic,
        fmt::format("topic {} is listed twice", in_quotes(file.topics[repeat->again])),
        fmt::format("It is also at {}. Correct the name, or remove one of the two.",
                    file.source->place(file.places[repeat->first].topic)));
  }
  return file;
}

Result<TopicsFile> read_topics_file(const std::string& path) {
  REGENT_ASSIGN(source, read_source_text(path));
  return parse_topics(std::move(source));
}

}  // namespace regent
