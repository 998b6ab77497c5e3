#include <array>

#include "admin/input/entry_reader.h"
#include "admin/input/input_files.h"
#include "admin/input/repeats.h"

namespace regent {
namespace {

constexpr FileShape election_shape{"an election file", "partitions",
                                   R"({"partitions":[{"topic":"orders","partition":0}]})"};

/// Reads "orders-0", as the tools print a partition.
Status read_partition_name(EntryReader& reader, LooseValue entry, ElectionFile& file) {
  const std::string_view name = trim_unicode(entry.text());
  const std::size_t dash = name.rfind('-');
  if (dash == std::string_view::npos || dash == 0) return reader.expected("an object", entry);
  REGENT_ASSIGN(partition,
                reader.number_in(name.substr(dash + 1), entry.at(), "a partition number"));
  reader.repairs().note(entry.at(), "read a name such as orders-0 as a topic and a partition");
  file.partitions.push_back({std::string(name.substr(0, dash)), partition});
  file.places.push_back({entry.at(), entry.at()});
  return {};
}

Status read_election_entry(EntryReader& reader, LooseValue entry, ElectionFile& file) {
  // Accept a plan's keys too: after a reassignment, the plan is the file that people have.
  static constexpr std::array<std::string_view, 4> keys = {"topic", "partition", "replicas",
                                                           "log_dirs"};
  if (entry.is_scalar()) return read_partition_name(reader, entry, file);
  REGENT_ASSIGN(values, reader.members(entry, keys, 2));
  REGENT_ASSIGN(topic, reader.topic_name(*values[0]));
  REGENT_ASSIGN(partition, reader.number(*values[1], "a partition number"));
  file.partitions.push_back({std::move(topic), partition});
  file.places.push_back({values[0]->at(), values[1]->at()});
  return {};
}

}  // namespace

Result<ElectionFile> parse_elections(SourceText source) {
  ElectionFile file;
  file.source = std::make_shared<const SourceText>(std::move(source));
  EntryReader reader(*file.source, election_shape);
  REGENT_ASSIGN(entries, reader.entries());
  for (const LooseValue entry : entries) REGENT_TRY(read_election_entry(reader, entry, file));
  REGENT_TRY(refuse_repeated_partition(*file.source, file.partitions, file.places));
  file.notes = reader.repairs().lines(*file.source);
  return file;
}

Result<ElectionFile> read_election_file(const std::string& path) {
  REGENT_ASSIGN(source, read_source_text(path));
  return parse_elections(std::move(source));
}

}  // namespace regent
