#pragma once

// How fast a group reads a partition, from what it commits.

#include "admin/measure/write_rates.h"

namespace regent {

/// Clients commit every 5 s by default, so a group must be watched this long to see it stand still.
inline constexpr Duration commit_wait = 5500ms;
/// Kafka Streams commits every 30 s, and Kafka Connect every 60 s.
inline constexpr Duration slow_commit_wait = 70s;
/// Long enough to hold two commits of the slowest of those.
inline constexpr Duration commit_history_span = 130s;

/// A transaction's marker takes an offset, which many consumers never commit. So a group that has
/// read every record may still lag by one, or by two where transactions overlap.
inline constexpr std::int64_t most_marker_lag = 2;

/// A group's committed offset in one partition, over time. Add to it in the order of time.
class CommitHistory {
 public:
  struct Commit {
    WallTime time;
    Offset offset = 0;
  };

  /// Adds a commit whose own time is known.
  void add_commit(WallTime time, Offset offset);
  /// Adds what the offset was found to be. If it has changed, it did so since it was last known.
  void add_reading(WallTime time, Offset offset);
  /// Says that no commit has been missed since `time`, though what came before is unknown.
  void cover_from(WallTime time) { since_ = time; }

  /// None if it has neither risen nor been watched for long enough.
  std::optional<bool> is_advancing() const;
  /// Whether watching it for longer would tell no more of its pace.
  bool is_settled() const;
  /// How long it has been seen not to rise.
  Duration still_for() const;
  /// The latest commit that raised the offset.
  const std::optional<Commit>& last_rise() const { return last_rise_; }
  /// Offsets a second within `window`. None unless it is rising at its usual intervals.
  std::optional<double> pace(Duration window) const;

 private:
  void move_to(WallTime time, Offset offset);

  std::optional<WallTime> since_;
  WallTime until_;
  std::optional<Offset> offset_;
  std::vector<Commit> commits_;
  std::optional<Commit> last_rise_;
  std::int64_t last_step_ = 0;
};

/// Where a group stood in a partition at one moment.
struct ReaderPosition {
  WallTime time;
  Offset end = 0;
  std::int64_t lag = 0;
  std::optional<Duration> lag_time;
  bool has_members = false;

  /// Whether it lags by more than the default interval between commits can explain.
  bool is_behind() const { return lag > 0 && (!lag_time || *lag_time > commit_wait + 1s); }
};

/// How long the group's next record, which is stamped `stamp`, has been waiting. Where timestamps
/// do not keep time, it is how long the lag took to write.
std::optional<Duration> lag_time_of(const ReaderPosition& position, std::optional<WallTime> stamp,
                                    const LogReadings& log, const std::optional<WriteRate>& written,
                                    Duration window);

/// Offsets a second. Commits come in steps, so counting them between two samples can be wrong by
/// half; but a group that keeps up reads just as fast as the partition is written.
std::optional<double> read_rate(const ReaderPosition& position, const CommitHistory& history,
                                const std::optional<WriteRate>& written, Duration window);

}  // namespace regent
