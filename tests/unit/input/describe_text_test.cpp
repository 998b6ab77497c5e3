#include <doctest/doctest.h>

#include "admin/input/snapshot_file.h"
#include "admin/snapshot_json/snapshot_json.h"

namespace regent {
namespace {

/// As Kafka 4 prints it. Broker 3 is down, and broker 4 is down or behind.
const std::string described_by_4 =
    "Topic: orders\tTopicId: AAAAAAAAAAAAAAAAAAAAAQ\tPartitionCount: 3\tReplicationFactor: 2\t"
    "Configs: min.insync.replicas=2,cleanup.policy=compact,delete\n"
    "\tTopic: orders\tPartition: 0\tLeader: 1\tReplicas: 1,12\tIsr: 1,12\tElr: \tLastKnownElr: \n"
    "\tTopic: orders\tPartition: 1\tLeader: none\tReplicas: 3,4\tIsr: \tElr: 3\tLastKnownElr: 3\n"
    "\tTopic: orders\tPartition: 2\tLeader: 12\tReplicas: 5,12,1\tIsr: 12,1\tAdding Replicas: 5\t"
    "Removing Replicas: 1\tElr: N/A\tLastKnownElr: N/A\n";

std::string replacing_all(std::string text, std::string_view old, std::string_view with) {
  for (std::size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += with.size()) {
    text.replace(at, old.size(), with);
  }
  return text;
}

Snapshot read_described(const std::string& text) {
  const Result<Snapshot> snapshot = parse_snapshot_file({"f", text});
  if (!snapshot) FAIL(snapshot.error().message, "\n", text);
  return *snapshot;
}

TEST_CASE("the text of --describe gives what it shows, and marks what it leaves open") {
  const Snapshot snapshot = read_described(described_by_4);
  const Topic& topic = *snapshot.metadata.topic("orders");
  CHECK(to_string(topic.id) == "AAAAAAAAAAAAAAAAAAAAAQ");
  CHECK(topic.overrides.values.at("cleanup.policy") == "compact,delete");
  CHECK(topic.partitions[0].min_isr == 2);
  CHECK(!topic.partitions[1].leader);
  CHECK(to_string(topic.partitions[1].elr) == "3");
  CHECK(to_string(topic.partitions[2].reassignment->target) == "5,12");
  CHECK(to_string(snapshot.metadata.live_brokers()) == "1,5,12");
  CHECK(to_string(snapshot.described->presumed_down) == "4");
  CHECK(snapshot.described->without_min_isr.empty());
  CHECK((snapshot.is_kafka() && !snapshot.controller && snapshot.observed.empty()));
  const std::string saved = snapshot_to_json(snapshot);
  CHECK(to_string(read_described(saved).described->presumed_down) == "4");
}

TEST_CASE("the text of --describe reads the same however it was pasted") {
  const std::string clean = snapshot_to_json(read_described(described_by_4));
  const std::pair<std::string_view, std::string_view> changes[] = {
      {"\t", "    "},
      {"\t", ""},
      {"\t", "\u00a0 "},
      {"\t", "\\t"},
      {"\n", " "},
      {"\n", "\n\n> "},
      {"\n", "\n09:14:02 "},
      {"\tIsr: ", "\nIsr:\n"},
      {"Isr: 1,12", "Isr: 1\n,12"},
      {"min.insync", "min.in\nsync"},
      {"orders", "\x1b[01;31morders\x1b[0m"},
      {"Leader: none", "Leader: -1"}};
  for (const auto& [old, with] : changes) {
    std::string text = replacing_all(described_by_4, old, with);
    if (text.ends_with("09:14:02 ")) text.resize(text.size() - 9);
    CHECK(snapshot_to_json(read_described(text)) == clean);
  }
  const std::string ticket =
      "Topic: orders is broken, I see Leader: none\n```\n$ kafka-topics.sh --describe\n" +
      described_by_4 + "```\nOnce more:\n" + described_by_4 + "Thanks";
  CHECK(snapshot_to_json(read_described(ticket)) == clean);
}

TEST_CASE("older releases may leave out the min ISR, and list topics that are being deleted") {
  const Snapshot snapshot = read_described(
      "Topic:a\tPartitionCount:1\tReplicationFactor:2\tConfigs:\n"
      "\tTopic: a\tPartition: 0\tLeader: 0\tReplicas: 0,1\tIsr: 0,1\n"
      "Topic:gone\tPartitionCount:1\tReplicationFactor:1\tConfigs:\tMarkedForDeletion:true\n"
      "\tTopic: gone\tPartition: 0\tLeader: -1\tReplicas: 7\tIsr: 7\tMarkedForDeletion: true\n");
  CHECK(snapshot.metadata.topics.size() == 1);
  CHECK(snapshot.metadata.brokers.size() == 2);
  CHECK(snapshot.described->without_min_isr == std::vector<std::string>{"a"});
}

TEST_CASE("text of --describe that is partial or could mean two things is refused at its line") {
  const auto changed = [](std::string_view old, std::string_view with) {
    return replacing_all(described_by_4, old, with);
  };
  const std::pair<std::string, std::string_view> cases[] = {
      {"\nhello", "f:2:1: this is neither a JSON object nor the output of kafka-topics.sh"},
      {"\tTopic: a\tPartition: 3\tLeader: 1\tReplicas: 1\tIsr: 1", "a has partition 3 but not 0"},
      {changed("PartitionCount: 3", "PartitionCount: 4"), "the text lists 3 partitions of orders"},
      {described_by_4.substr(0, described_by_4.find("\tIsr: 12")), "f:4:2: this line has no \"Isr"},
      {changed("Isr: 1,12", "Isr: 1,1\n2"), "expected broker ids such as 1,2,3, not \"1,1 2\""},
      {changed("Elr: 3\tLast", "El\nr: 3\tLast"), "f:4:6: this belongs to no"},
      {changed("Isr: 1,12", "Isr: 1,9"), "f:2:2: partition orders-0: isr lists broker 9"},
      {described_by_4 + changed("Leader: 1\t", "Leader: 12\t"),
       "f:6:2: orders-0 is described otherwise on line 2"},
      {"Replicas: 1,2\tIsr: 1\n" + described_by_4, "f:1:1: this belongs to no \"Topic:\""},
      {changed("orders", "a;b"), "expected a topic's name"}};
  for (const auto& each : cases) {
    const Result<Snapshot> snapshot = parse_snapshot_file({"f", each.first});
    REQUIRE_MESSAGE(!snapshot.ok(), each.first);
    CHECK_MESSAGE(snapshot.error().message.find(each.second) != std::string::npos,
                  snapshot.error().message);
  }
}

}  // namespace
}  // namespace regent
