#pragma once

// Files that give partitions' offsets. Errors are as in input_files.h, and "-" is stdin.

#include "admin/input/input_files.h"

namespace regent {

/// The CSV of kafka-consumer-groups.sh: topic,partition,offset, or with the group first.
struct ResetFile {
  /// Offsets by group. If the file has no group column, the only key is "".
  std::map<std::string, std::map<TopicPartition, Offset>> offsets;
  std::vector<std::string> notes;  ///< As in InputFile.

  bool names_groups() const { return !offsets.contains(""); }
  /// Writes the CSV, quoting the same fields as Kafka's tool.
  std::string to_csv() const;
};

/// Takes it as a spreadsheet saves it too. Refuses a file that is empty, mixes the two forms, or
/// repeats a partition.
Result<ResetFile> parse_reset_file(const SourceText& source);

/// The JSON of kafka-delete-records.sh. An offset of -1 stands for the log's end.
struct DeletionFile : InputFile {
  std::map<TopicPartition, Offset> before;
};

Result<DeletionFile> parse_deletion_file(SourceText source);

}  // namespace regent
