#include "cluster/broker/replication/unassigned_logs.h"

#include <set>

#include "cluster/base/logging.h"

namespace regent {
namespace {

/// A disk is filling when it has less than a tenth free, and less than this.
constexpr std::int64_t ample_free_bytes = 5120 * mebibyte;

}  // namespace

void UnassignedLogs::dispose_of(const PartitionKey& key, bool was_told) {
  Log* log = logs_.find(key);
  if (log == nullptr) return;
  const Metadata& metadata = context_.metadata;
  const PartitionState* state = metadata.partition(key);
  const std::optional<LeaderEpoch> last = log->last_epoch();
  if (!last && log->size_bytes() == 0) return remove(key, *log, "it is empty");
  const Reason unexplained =
      metadata.cluster.has_safeguards() ? Reason::not_in_metadata : Reason::none;

  if (state == nullptr) {
    if (metadata.can_return(key.topic)) {
      std::ignore = logs_.retire(key);  // On failure, a new topic of that name renames it later.
    } else if (was_told || metadata.deleted.contains(key.topic)) {
      remove(key, *log, "its topic was deleted");
    } else {
      set_aside(key, *log, unexplained);
    }
  } else if (state->reset_epoch > last) {
    // The partition was reset to empty because this log seemed lost, so keep it for recovery.
    set_aside(key, *log, Reason::reset_empty);
  } else if (was_told || (state->leader_epoch > last && state->lossy_epoch <= last)) {
    remove(key, *log, "the replica has moved to another broker");
  } else {
    set_aside(key, *log, unexplained);
  }
}

void UnassignedLogs::remove(const PartitionKey& key, const Log& log, std::string_view why) {
  if (log.last_epoch()) {
    log_info("{}: removing the log, with offsets {} to {} in {} bytes: {}", log.name(),
             log.start_offset(), log.end_offset(), log.size_bytes(), why);
  }
  if (const Status removed = logs_.remove(key); !removed) {
    log_error("cannot remove a log that this broker no longer holds: {}", removed.error().message);
  }
}

void UnassignedLogs::set_aside(const PartitionKey& key, const Log& log, Reason reason) {
  const Offset start = log.start_offset();
  const Offset end = log.end_offset();
  if (start == end) return remove(key, log, "it has no records left");
  const Topic* topic = context_.metadata.topic(key.topic);
  const TopicPartition name{
      topic != nullptr ? topic->name : log.name().substr(0, log.name().rfind('-')), key.index};
  const Result<std::string> path = logs_.set_aside(key);
  if (path) return host_.report(SetAsideReport{name, reason, *path, start, end - start});
  if (path.error().code == ErrorCode::disk_full) host_.on_disk_full();
  log_error("{}: cannot set the log aside: {}", to_string(name), path.error().message);
}

void UnassignedLogs::ask_for_room() {
  const Metadata& metadata = context_.metadata;
  if (metadata.deleted.empty()) return;
  std::set<std::string> filling;
  for (const DirectoryUsage& usage : logs_.usage()) {
    const std::int64_t wanted = std::min(usage.total_bytes / 10, ample_free_bytes);
    if (usage.free_bytes < wanted || context_.disk_full) filling.insert(usage.path);
  }
  const DeletionRecord* earliest = nullptr;
  for (const auto& [id, topic] : metadata.deleted) {
    if (filling.empty() || !topic.can_return()) continue;
    if (earliest != nullptr && earliest->deleted_at <= topic.record.deleted_at) continue;
    for (PartitionIndex index = 0; index < topic.record.partition_count; ++index) {
      const Log* log = logs_.find({id, index});
      if (log != nullptr && log->size_bytes() > 0 && filling.contains(log->directory())) {
        earliest = &topic.record;
      }
    }
  }
  if (earliest != nullptr) host_.report(SpaceWanted{earliest->id});
}

}  // namespace regent
