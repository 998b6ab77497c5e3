#include <doctest/doctest.h>

#include "admin/input/input_files.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

Metadata small_cluster() {
  Metadata metadata;
  for (const int id : {1, 2, 3}) metadata.brokers[BrokerId{id}].log_dirs = {"/data"};
  metadata.brokers[BrokerId{2}].log_dirs.emplace_back("/more");
  metadata.brokers[BrokerId{3}].liveness = Liveness::down;
  metadata.topics["orders"].partitions.resize(2);
  return metadata;
}

/// An error without its source excerpts.
std::string causes_and_fixes(const Error& error) {
  std::vector<std::string> kept;
  for (const std::string_view line : split(error.message, '\n')) {
    if (line.find(" | ") == std::string_view::npos) kept.emplace_back(trim(line));
  }
  return join(kept, " / ");
}

std::string topics_in(const std::string& text) {
  const auto file = parse_topics({"t", text});
  return file ? join(file->topics, ",") : causes_and_fixes(file.error());
}

std::string partitions_in(const std::string& text) {
  const auto file = parse_elections({"e", text});
  if (!file) return causes_and_fixes(file.error());
  std::vector<std::string> names;
  for (const TopicPartition& name : file->partitions) names.push_back(to_string(name));
  return join(names, ",");
}

Status check_plan(const std::string& entries) {
  return check_against(small_cluster(), *parse_plan({"p", entries}));
}

TEST_CASE("topics files") {
  CHECK(topics_in(R"({"version":1,"topics":[{"topic":"a"},{"topic":"b.c"}]})") == "a,b.c");
  CHECK(topics_in(R"({"topics":["a","b.c"]})") == "a,b.c");
  CHECK(topics_in(R"(["a","b.c"])") == "a,b.c");
  CHECK(topics_in(R"({"topics":{"topic":"a"}})") == "a");
  CHECK(topics_in("# to move\na\n\n  b.c \n") == "a,b.c");
  CHECK(topics_in(R"({"topics":[]})").empty());
  CHECK(topics_in("command not found\n").starts_with("t:1:1: the file holds no JSON"));
  CHECK(topics_in("a\nb\na\n")
            .starts_with(R"(t:3:1: topic "a" is listed twice / It is also at t:1:1)"));
  CHECK(topics_in(R"({"topics":[{"topik":"a"}]})") ==
        R"(t:1:13: unknown key "topik" / Did you mean "topic"?)");
  CHECK(topics_in(R"({"partitions":[]})").starts_with("t:1:1: this file lists partitions"));
}

TEST_CASE("election files") {
  CHECK(partitions_in(R"({"partitions":[{"topic":"a","partition":"1"}]})") == "a-1");
  CHECK(partitions_in(R"({"partitions":[{"topic":"a","partition":1,"replicas":[2]}]})") == "a-1");
  CHECK(partitions_in(R"({"partitions":["a-b-1", "a-2"]})") == "a-b-1,a-2");
  CHECK(partitions_in(R"({"partitions":[]})").empty());
  CHECK(
      partitions_in(R"([{"topic":"a"}])").starts_with(R"(e:1:2: this object has no "partition")"));
  CHECK(partitions_in(R"(["a-1","a-1"])").starts_with("e:1:8: partition a-1 is listed twice"));
}

TEST_CASE("names that the cluster lacks are reported together, each once") {
  const Status checked = check_plan(
      "{topic: ordres, partition: 0, replicas: [1, 5]}\n"
      "{topic: orders, partition: 2, replicas: [5, 3]}\n");
  CHECK(checked.error().code == ErrorCode::unknown_topic);
  CHECK(causes_and_fixes(checked.error()) ==
        "p:1:9: there is no topic \"ordres\" / Did you mean \"orders\"? / "
        "p:1:45: there is no broker 5 / The valid broker ids are 1, 2, 3 (down). / "
        "p:2:28: topic \"orders\" has no partition 2 / Its partitions are 0 to 1.");
  CHECK(check_plan("{topic: orders, partition: 1, replicas: [4,5,6,7,8,9,10]}")
            .error()
            .message.ends_with("p: 2 more faults not shown"));
  CHECK(check_against(small_cluster(), *parse_topics({"t", "Orders"})).error().code ==
        ErrorCode::unknown_topic);
  CHECK(check_against(small_cluster(), *parse_elections({"e", "['orders-2']"})).error().code ==
        ErrorCode::unknown_partition);
}

TEST_CASE("a log directory must be one of its broker's") {
  const std::string entry = "{topic: orders, partition: 0, replicas: [1, 2], log_dirs: ";
  CHECK(check_plan(entry + "['/data/', '/more']}").ok());
  CHECK_FALSE(check_plan(entry + "['/more', 'any']}").ok());
  CHECK(
      causes_and_fixes(check_plan(entry + "['any', '/other']}").error()) ==
      "p:1:67: broker 2 has no log directory \"/other\" / Name one that it has (/data, /more), or "
      "write \"any\".");
}

}  // namespace
}  // namespace regent
