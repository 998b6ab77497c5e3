#pragma once

// Plan, topics and election files. Any form that has only one possible meaning is taken, with a
// note where something was repaired. Errors read like a compiler's, over several lines that are
// printable already:
//
//   plan.json:3:13: there is no topic "ordres"
//       3 |   {"topic": "ordres", "partition": 1, "replicas": [4, 3]}
//         |             ^
//     Did you mean "orders"?
//
// Reading needs no cluster, so that a bad file is reported before any broker is asked.

#include <memory>

#include "admin/input/source_text.h"
#include "cluster/model/metadata.h"

namespace regent {

struct InputFile {
  std::shared_ptr<const SourceText> source;
  std::vector<std::string> notes;  ///< One line each, for stderr: "plan.json:3:58: ignored ...".
};

/// Where an entry's values stand in the source, for later errors.
struct EntryPlace {
  TextOffset topic = 0;
  TextOffset partition = 0;
  std::vector<TextOffset> replicas;
};

/// A `log_dirs` value other than "any".
struct RequestedLogDir {
  BrokerId broker{};
  std::string path;
  TextOffset at = 0;
  TopicPartition partition;
};

/// Never empty, and without a repeated partition or replica.
struct PlanFile : InputFile {
  std::vector<Assignment> partitions;  ///< In the file's order.
  std::vector<EntryPlace> places;
  std::vector<RequestedLogDir> log_dirs;
};

/// May be empty, but never repeats a topic.
struct TopicsFile : InputFile {
  std::vector<std::string> topics;
  std::vector<EntryPlace> places;
};

/// May be empty, but never repeats a partition. A plan is an election file too.
struct ElectionFile : InputFile {
  std::vector<TopicPartition> partitions;
  std::vector<EntryPlace> places;
};

// `path` may be "-" for stdin. Errors are invalid_input.
Result<PlanFile> read_plan_file(const std::string& path);
Result<TopicsFile> read_topics_file(const std::string& path);
Result<ElectionFile> read_election_file(const std::string& path);

Result<PlanFile> parse_plan(SourceText source);
Result<TopicsFile> parse_topics(SourceText source);
Result<ElectionFile> parse_elections(SourceText source);

/// The broker's own spelling of a log directory, which `path` may give with a last slash, say.
std::optional<std::string> log_dir_meant(const BrokerRecord& broker, const std::string& path);

/// Checks that all a file names exists, reporting the first few faults together. The code is the
/// first fault's: unknown_topic, unknown_partition, unknown_broker, or invalid_input for a log
/// directory that its broker lacks. Whether a broker is up is left to the controller.
Status check_against(const Metadata& metadata, const PlanFile& file);
Status check_against(const Metadata& metadata, const TopicsFile& file);
Status check_against(const Metadata& metadata, const ElectionFile& file);

}  // namespace regent
