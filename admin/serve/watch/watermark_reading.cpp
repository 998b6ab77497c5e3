#include "admin/serve/watch/watermark_reading.h"

#include "admin/records/leader_queries.h"

namespace regent {
namespace {

/// A frozen leader delays the other leaders' next reading by this much.
constexpr Duration watermark_answer_wait = 2s;

/// The offsets are in the order of the questions, which is that of their names.
std::vector<std::optional<Offset>> ask_leaders_in_epoch(
    KafkaClient& client, const std::vector<LeaderQuestion>& questions, std::int64_t which) {
  std::map<BrokerId, wire::ListOffsetsRequest> requests;
  for (const LeaderQuestion& question : questions) {
    add_by_topic(requests[question.leader].topics, question.name.topic,
                 {question.name.partition, question.leader_epoch, which});
  }
  // From version 5, a new leader refuses to give a high watermark that has yet to catch up.
  constexpr wire::Version knows_epochs = 5;
  std::vector<std::optional<Offset>> offsets(questions.size());
  for (const auto& entry : client.ask_each(requests, {.least_version = knows_epochs})) {
    if (!entry.second) continue;
    for (const auto& topic : entry.second->topics) {
      TopicPartition name{topic.name};
      for (const auto& answer : topic.partitions) {
        name.partition = answer.index;
        const auto asked = std::ranges::lower_bound(questions, name, {}, &LeaderQuestion::name);
        if (asked != questions.end() && asked->name == name &&
            answer.error == wire::KafkaError::none && answer.offset >= 0) {
          offsets[asked - questions.begin()] = answer.offset;
        }
      }
    }
  }
  return offsets;
}

}  // namespace

std::vector<WatermarkReading> read_watermarks(KafkaClient& client,
                                              const std::vector<LeaderQuestion>& questions) {
  const KafkaClient::ShortWaits hurry(client, watermark_answer_wait);
  const auto ends = ask_leaders_in_epoch(client, questions, wire::latest_timestamp);
  const WallTime answered = wall_time_now();
  // The start is read second, so that no record that was already deleted is counted.
  const auto starts = ask_leaders_in_epoch(client, questions, wire::earliest_timestamp);
  std::vector<WatermarkReading> readings;
  for (std::size_t at = 0; at < questions.size(); ++at) {
    if (ends[at] && starts[at])
      readings.push_back({questions[at], *starts[at], *ends[at], answered});
  }
  return readings;
}

}  // namespace regent
