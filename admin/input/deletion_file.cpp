#include <array>

#include "admin/input/entry_reader.h"
#include "admin/input/offset_files.h"
#include "admin/input/repeats.h"
#include "cluster/base/text.h"

namespace regent {

Result<DeletionFile> parse_deletion_file(SourceText source) {
  static constexpr FileShape shape{
      "an offsets file", "partitions",
      R"({"partitions":[{"topic":"orders","partition":0,"offset":100}]})"};
  static constexpr std::array<std::string_view, 3> keys = {"topic", "partition", "offset"};
  DeletionFile file;
  file.source = std::make_shared<const SourceText>(std::move(source));
  EntryReader reader(*file.source, shape);
  REGENT_ASSIGN(entries, reader.entries());
  std::vector<TopicPartition> partitions;
  std::vector<EntryPlace> places;
  for (const LooseValue entry : entries) {
    REGENT_ASSIGN(values, reader.members(entry, keys, keys.size()));
    REGENT_ASSIGN(topic, reader.topic_name(*values[0]));
    REGENT_ASSIGN(index, reader.number(*values[1], "a partition number"));
    const auto offset = values[2]->is_scalar() ? parse_integer(values[2]->text()) : std::nullopt;
    if (!offset || *offset < -1) return reader.expected("an offset, or -1 for all", *values[2]);
    partitions.push_back({std::move(topic), index});
    places.push_back({values[0]->at(), values[1]->at()});
    file.before[partitions.back()] = *offset;
  }
  REGENT_TRY(refuse_repeated_partition(*file.source, partitions, places));
  file.notes = reader.repairs().lines(*file.source);
  return file;
}

}  // namespace regent
