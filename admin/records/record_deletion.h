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
    const RetryingClient& kafka, const std::map<TopicPartition, Offset>& before);

using RecordDeletions = std::map<TopicPartition, RecordDeletion>;

/// find_unread(), for the records to be deleted.
UnreadRecords count_unread(const RetryingClient& kafka, const RecordDeletions& deletions);

/// Gives each partition's new start offset.
Answers<TopicPartition, Offset> delete_records(const RetryingClient& kafka,
                                               const RecordDeletions& deletions);

}  // namespace regent
