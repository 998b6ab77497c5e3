#include "admin/records/documents.h"
#include "cli/framework/connection.h"
#include "cli/records/records.h"
#include "cluster/base/json.h"

namespace regent {
namespace {

using BrokerDirectories = Answers<BrokerId, std::vector<DirectoryContents>>;

Result<std::set<std::string>> listed_topics(Context& context, RecordsBackend& records,
                                            const TopicDirectory& directory) {
  const std::string list = context.args()[log_dir_flags::topic_list].value_or("");
  std::set<std::string> topics;
  for (const std::string_view piece : split(list, ',')) {
    const std::string topic(trim(piece));
    if (topic.empty()) continue;
    topics.insert(topic);
    if (const auto known = directory.partitions_of(topic); !known) {
      REGENT_TRY(context.guard(with_topic_suggestion(records, topic, known.error())));
    }
  }
  return topics;
}

/// Without --broker-list it includes brokers that are down, so that the answer names them.
Result<std::set<BrokerId>> brokers_to_ask(Context& context, const TopicDirectory& directory,
                                          ListableBrokers listable) {
  const std::set<BrokerId> live(directory.live_brokers().begin(), directory.live_brokers().end());
  std::set<BrokerId> known = directory.replica_holders();
  known.insert(live.begin(), live.end());
  const std::optional<BrokerList> listed = context.args()[log_dir_flags::broker_list];
  if (!listed) return known;
  const std::set<BrokerId>& allowed = listable == ListableBrokers::live ? live : known;
  const BrokerList unknown = without(*listed, {allowed.begin(), allowed.end()});
  if (unknown.empty()) return std::set<BrokerId>(listed->begin(), listed->end());
  return fail(ErrorCode::unknown_broker,
              "--broker-list: {} is down or does not exist; the brokers that are up are {}",
              to_string(unknown), to_string(directory.live_brokers()));
}

Json kafka_directory_json(const DirectoryContents& directory) {
  Json partitions = Json::array();
  for (const StoredReplica& replica : directory.replicas) {
    partitions.push_back(
        {{"partition", to_string(TopicPartition{replica.topic, replica.partition})},
         {"size", replica.size_bytes},
         {"offsetLag", replica.offset_lag},
         {"isFuture", replica.is_future}});
  }
  const char* const failed = "org.apache.kafka.common.errors.KafkaStorageException";
  return {{"partitions", std::move(partitions)},
          {"error", directory.error ? Json(failed) : Json()},
          {"logDir", directory.path}};
}

void print_kafka_report(Context& context, const BrokerDirectories& answers) {
  BrokerList answering;
  Json brokers = Json::array();
  for (const auto& [broker, directories] : answers) {
    if (!directories) continue;
    answering.push_back(broker);
    Json described = Json::array();
    for (const auto& directory : *directories) described.push_back(kafka_directory_json(directory));
    brokers.push_back({{"broker", raw(broker)}, {"logDirs", std::move(described)}});
  }
  context.print("Querying brokers for log directories information");
  context.print("Received log directory information from brokers {}", to_string(answering));
  context.print("{}", dump_json({{"brokers", std::move(brokers)}, {"version", 1}}));
}

std::string disk_table(const BrokerDirectories& answers) {
  const std::string unknown = "unknown";
  const auto size = [&](auto bytes) { return bytes ? format_bytes(*bytes) : unknown; };
  Rows rows = {{"BROKER", "REPLICAS", "SIZE", "DISK FREE", "DISK TOTAL", "DIRECTORY"}};
  for (const auto& [broker, directories] : answers) {
    const std::string id = std::to_string(raw(broker));
    if (!directories) {
      rows.push_back({id, unknown, unknown, unknown, unknown, unknown});
      continue;
    }
    for (const DirectoryContents& directory : *directories) {
      std::int64_t bytes = 0;
      for (const StoredReplica& replica : directory.replicas) bytes += replica.size_bytes;
      rows.push_back({id, directory.error ? unknown : std::to_string(directory.replicas.size()),
                      directory.error ? unknown : format_bytes(bytes), size(directory.usable_bytes),
                      size(directory.total_bytes), directory.path});
    }
  }
  return format_table(rows);
}

}  // namespace

Result<LogDirsOutcome> run_log_dirs(Context& context, ListableBrokers listable) {
  REGENT_ASSIGN(access, records_of(context));
  RecordsBackend& records = *access;
  REGENT_ASSIGN(directory, records.topics(std::nullopt));
  REGENT_ASSIGN(topics, listed_topics(context, records, directory));
  REGENT_ASSIGN(brokers, brokers_to_ask(context, directory, listable));
  const BrokerDirectories answers = records.log_directories(brokers, topics);
  const LogDirsDocument document = log_dirs_document(answers, directory.live_brokers());
  const bool live_broker_failed = std::ranges::any_of(failures_in(answers), [&](const auto& entry) {
    return contains(directory.live_brokers(), entry.first);
  });
  if (context.json()) {
    context.print_json(as_json(document));
  } else if (context.screen()) {
    context.write(disk_table(answers));
    context.note("For each replica's size, add --output json.");
  } else {
    print_kafka_report(context, answers);
    context.explain("\n{}", trim(disk_table(answers)));
  }
  return LogDirsOutcome{context.report_gaps(document.gaps), live_broker_failed};
}

Command log_dirs_command() {
  using namespace log_dir_flags;
  return {.name = "log-dirs",
          .summary = "Show the size of every replica, by broker and directory",
          .description =
              "A terminal gets the totals and the free space. A pipe gets Kafka's report, with the "
              "totals\n"
              "on stderr. Brokers that are down are named, with exit code 4.",
          .common = {.cluster = true},
          .flags = {describe, broker_list, topic_list},
          .examples = {"regent log-dirs", "regent log-dirs --topic-list orders --output json"},
          .run = [](Context& context) -> Result<ExitCode> {
            REGENT_ASSIGN(outcome, run_log_dirs(context, ListableBrokers::known));
            return outcome.code;
          }};
}

}  // namespace regent
