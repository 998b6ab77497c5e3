#pragma once

#include "admin/records/unread_records.h"

namespace regent {

struct RecordDeletion {
  LogRange log;
  Offset before = 0;  ///< The first offset that stays. Within the log.

  std::int64_t count() const { return before - log.start; }
};

/// Changes nothing. An offset of -1 becomes the log's present end, so that no more is deleted than
/// was shown. An offset beyond the end is offset_out_of_range.
Answers<TopicPartition, RecordDeletion> plan_record_deletion(
    RecordsBackend& records, const std::map<TopicPartition, Offset>& before);

using RecordDeletions = std::map<TopicPartition, RecordDeletion>;

/// Fails unless every partition of the plan can be done, and names those that cannot.
Status require_possible(const Answers<TopicPartition, RecordDeletion>& plan);

/// find_unread(), for the records to be deleted.
UnreadRecords count_unread(RecordsBackend& records, const RecordDeletions& deletions);

/// Gives each partition's new start offset.
Answers<TopicPartition, Offset> delete_records(const RetryingClient& kafka,
                                               const RecordDeletions& deletions);

}  // namespace regent
