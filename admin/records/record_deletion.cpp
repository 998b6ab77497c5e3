#include "admin/records/record_deletion.h"

#include "admin/records/topic_directory.h"
#include "cluster/wire/delete_records.h"

namespace regent {
namespace {

Result<RecordDeletion> deletion_within(const Result<LogRange>& log, Offset before) {
  REGENT_TRY(log);
  if (before == wire::up_to_high_watermark) return RecordDeletion{*log, log->end};
  if (before <= log->end) return RecordDeletion{*log, log->nearest_to(before)};
  return fail(ErrorCode::offset_out_of_range,
              "offset {} is past the log's end, {}; write -1 to delete every record", before,
              log->end);
}

}  // namespace

Answers<TopicPartition, RecordDeletion> plan_record_deletion(
    RecordsBackend& records, const std::map<TopicPartition, Offset>& before) {
  Answers<TopicPartition, RecordDeletion> plan;
  for (const auto& [partition, log] : find_ranges(records, keys_in(before))) {
    plan.emplace(partition, deletion_within(log, before.at(partition)));
  }
  return plan;
}

Status require_possible(const Answers<TopicPartition, RecordDeletion>& plan) {
  const std::map<TopicPartition, Error> impossible = failures_in(plan);
  if (impossible.empty()) return {};
  const Error error = joined_by_cause(impossible);
  return fail(error.code == ErrorCode::offset_out_of_range ? ErrorCode::invalid_input : error.code,
              "{}\nNothing was deleted.", error.message);
}

UnreadRecords count_unread(RecordsBackend& records, const RecordDeletions& deletions) {
  std::map<TopicPartition, LogRange> ranges;
  for (const auto& [partition, deletion] : deletions) {
    ranges[partition] = {deletion.log.start, deletion.before};
  }
  return find_unread(records, ranges);
}

Answers<TopicPartition, Offset> delete_records(const RetryingClient& kafka,
                                               const RecordDeletions& deletions) {
  using Request = wire::DeleteRecordsRequest;
  Tally<TopicPartition, Offset> tally(keys_in(deletions), kafka.retry_time);
  while (tally.next_round()) {
    ask_leaders<Request>(
        kafka.client, tally, {},
        [&](Request& request, const TopicPartition& partition) {
          request.timeout_ms = kafka.client.timeout_ms();
          add_by_topic(request.topics, partition.topic,
                       Request::Partition{partition.partition, deletions.at(partition).before});
        },
        [&](const TopicPartition& partition, const Request::Response::Partition& answer) {
          if (answer.error == wire::KafkaError::policy_violation) {
            return tally.settle(partition,
                                fail(ErrorCode::invalid_config,
                                     "the topic's cleanup.policy does not include delete"));
          }
          tally.answered(partition, answer.error, "delete records", answer.low_watermark);
        });
  }
  return tally.take();
}

}  // namespace regent
