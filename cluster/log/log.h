#pragma once

#include <memory>
#include <optional>
#include <span>

#include "cluster/base/bytes.h"
#include "cluster/base/ids.h"
#include "cluster/base/result.h"
#include "cluster/base/time.h"
#include "cluster/model/cleanup.h"

namespace regent {

class LogCompactor;
class LogReader;
class LogSyncer;
struct LogState;

struct LogOptions {
  std::int64_t segment_bytes = 1 << 30;
  Duration segment_age = 168h;
  std::int32_t index_interval_bytes = 4096;
  std::int32_t max_batch_bytes = 1'048'588;
  bool log_append_time = false;
  bool needs_keys = false;  ///< Refuses a produced record that has none.
  bool expires = false;     ///< Retention goes by age, so compaction keeps old and new apart.
  /// How far a produced record's timestamp may lie from now. None means any distance.
  std::optional<Duration> timestamp_after;
  std::optional<Duration> timestamp_before;
};

struct Appended {
  Offset first_offset = 0;
  Offset end_offset = 0;   ///< One past its last record.
  bool duplicate = false;  ///< A producer's retry: the offsets are those of the original append.
  std::optional<WallTime> log_append_time;
};

/// The latest epoch in a log that is not above the one asked for, and where it ends.
struct EpochEnd {
  std::optional<LeaderEpoch> epoch;  ///< None if all are newer; the end is then where they begin.
  Offset end_offset = 0;
};

struct TimedOffset {
  Offset offset = 0;
  std::int64_t timestamp = 0;
  LeaderEpoch epoch{};
};

/// Truncated records, kept in a segment file outside the log.
struct SetAside {
  std::string path;
  Offset first_offset = 0;
  std::int64_t records = 0;
};

enum class Keep { nothing, set_aside };

/// `pending` means that the bytes are being verified or brought in from disk beside the loop.
enum class Readiness { ready, pending };

/// One partition's records on this broker. Used only on the event loop, which it never blocks for
/// long. While idle it holds no open file, and until its first append it has no directory.
///
/// An append that fails leaves the log as it was. After an io_error, LogStore has been told too.
class Log {
 public:
  struct Handlers {
    /// Something that was Readiness::pending may now be tried again.
    Task on_readable;
    /// damaged_from() has become set. Posted, never called from inside a read.
    Task on_damaged;
  };

  /// Logs come from a LogStore.
  explicit Log(std::unique_ptr<LogState> state);
  ~Log();

  void set_handlers(Handlers handlers);
  void set_options(const LogOptions& options);

  Offset start_offset() const;
  Offset end_offset() const;
  /// Everything below this would outlast a power cut.
  Offset synced_offset() const;
  std::optional<LeaderEpoch> last_epoch() const;
  EpochEnd end_of_epoch(LeaderEpoch epoch) const;
  /// The epoch of the batch that holds `offset`.
  std::optional<LeaderEpoch> epoch_at(Offset offset) const;
  std::int64_t size_bytes() const;
  /// The name of the log's folder, as in "orders-0".
  const std::string& name() const;
  /// The log directory that holds it; until it has files, the one chosen for it, or the first.
  const std::string& directory() const;
  /// The log directory to which it is moving, or none, and how many bytes of records are there.
  std::string future_directory() const;
  std::int64_t future_size_bytes() const;

  /// Remembered across a restart that loses nothing; otherwise it falls back to the start.
  /// Truncation lowers it with the end.
  Offset high_watermark() const;
  void set_high_watermark(Offset offset);

  /// Checks one produced batch, stamps it in place with offset and epoch, and appends it. Errors:
  /// corrupt, invalid_record, invalid_timestamp, record_too_large, out_of_order_sequence,
  /// stale_producer_epoch, disk_full, io_error, and fenced for an epoch below the last.
  Result<Appended> append_as_leader(std::span<char> batch, LeaderEpoch epoch);
  /// Appends a leader's batches unchanged. They must start at end_offset(), unless the first is an
  /// empty one that spans it, and are `corrupt` if a checksum fails. Errors also: disk_full,
  /// io_error. Records that compaction took from them gave way to ones below `leader_end`.
  Status append_as_follower(ByteView batches, Offset leader_end = 0);

  /// Appends to `out` whole batches, from the one holding `from`, that end at or below `limit` and
  /// fit in `max_bytes`; with `at_least_one`, the first whatever its size. What an earlier run
  /// wrote is verified, a segment at a time, before it is first read, and every batch returned is
  /// checked again. Errors: offset_out_of_range, corrupt, io_error.
  Result<Readiness> read(Offset from, Offset limit, std::size_t max_bytes, bool at_least_one,
                         Bytes& out);
  /// Sets `found` to the first record below `limit` whose timestamp is at least `timestamp`.
  Result<Readiness> find_time(std::int64_t timestamp, Offset limit,
                              std::optional<TimedOffset>& found);
  /// Sets `found` to the first record below `limit` with the greatest timestamp.
  Result<Readiness> find_latest_time(Offset limit, std::optional<TimedOffset>& found);

  /// Where the first batch that failed verification starts. Truncating there clears it.
  std::optional<Offset> damaged_from() const;
  /// Verifies the segment holding `offset` again before it is next read.
  void distrust(Offset offset);
  /// Treats any batch with an epoch above `current` as damaged. No checksum covers a batch's epoch,
  /// and after a power cut nothing else on disk confirms the last batch's.
  void distrust_epochs_after(LeaderEpoch current);

  /// Durably removes the batch holding `offset` and all after it, and forgets what they taught
  /// about producers and epochs. It may come upon damage below `offset`: if damaged_from() was at
  /// or below `offset` it cuts there too, and otherwise it only sets that and returns `corrupt`.
  /// Below the start, it leaves an empty log that starts there. Errors also: disk_full, io_error.
  Result<std::optional<SetAside>> truncate(Offset offset, Keep keep);

  /// The start that `retention` asks for. It is never above the high watermark.
  Offset expired_below(const Retention& retention) const;
  /// Serves nothing below `offset`, or the high watermark if that is lower, and frees the segments
  /// that are left with nothing. Errors: disk_full, io_error.
  Status advance_start(Offset offset);
  /// The epochs and producers below `offset`, for a replica that cannot learn them from batches.
  Bytes summary_below(Offset offset) const;
  /// Drops everything, and goes on from where the summary ends. Errors: corrupt, newer_format,
  /// disk_full, io_error.
  Status restart_after(ByteView summary);

  /// Begins to compact beside the loop if `policy` calls for it, and says whether it has. Only
  /// tombstones below `held_by_all` may go. `done` runs when it ends, even if the log is gone.
  bool compact(const Compaction& policy, Offset held_by_all, Task done);
  bool is_compacting() const;
  /// Whatever compaction removed, here or before it was copied, gave way to records below this.
  /// It lies beyond the end of a log that is still being copied, or that damage has cut short.
  Offset replacements_below() const;
  /// Whether compaction may have removed a record in favour of one at or after `offset`.
  bool has_compacted_past(Offset offset) const;

  /// Syncs beside the loop, then calls `done` with synced_offset() at or past the present end
  /// (or the end after a truncation). Calls share syncs. `done` is dropped if the sync fails or
  /// the log is removed.
  void sync(Task done);

 private:
  friend class LogStore;

  Status append(ByteView batches, Offset new_end);
  void drop_deleted_segments();

  std::unique_ptr<LogState> state_;
  std::unique_ptr<LogReader> reader_;
  std::unique_ptr<LogSyncer> syncer_;
  std::unique_ptr<LogCompactor> compactor_;  ///< Created by the first call to compact().
};

}  // namespace regent
