#pragma once

#include "admin/backend/measuring/log_watch.h"
#include "admin/measure/offset_timeline.h"
#include "admin/snapshot/activity.h"

namespace regent {

struct LogFigures {
  TopicPartition name;
  TopicId topic_id;
  std::optional<Offset> start;
  Offset end = 0;
  std::optional<double> records_per_second;
  std::optional<std::int64_t> bytes_per_second;
};

struct OffsetReading {
  WallTime time;
  std::vector<LogFigures> logs;  ///< Only those whose leaders answered.
  std::shared_ptr<const Activity> activity;
};

/// Reads every log's offsets and every group's, again and again. Rates and lag in time come from
/// comparing the readings, so that brokers answer from memory. Only a group that is further behind
/// than the readings go back costs a search of the disk. For one thread.
class OffsetMeter {
 public:
  static constexpr Duration rate_window = std::chrono::minutes(1);

  /// `snapshot` gives the leaders and sizes. Fails if no leader answers.
  Result<OffsetReading> read(KafkaClient& client, const Snapshot& snapshot);

 private:
  /// The leader's log at the latest reading of sizes.
  struct SizedLog {
    BrokerId leader{};
    Offset start = 0;
    Offset end = 0;
    std::int64_t bytes = 0;
  };
  struct LogTrack {
    OffsetTimeline ends;
    std::optional<SizedLog> sized;
    std::optional<double> bytes_per_offset;
  };
  struct ReaderTrack {
    OffsetTimeline commits;
    /// An offset that it has committed, and when the record there was written.
    std::optional<StampedOffset> dated;
    WallTime searched_at;
    WallTime seen_at;
  };
  /// One group in one partition, during one reading.
  struct Reader {
    GroupProgress& progress;
    ReaderTrack& track;
    const LogTrack& log;
    std::size_t index = 0;  ///< Of the log, in LeaderQueries.
  };

  static void measure_record_size(LogTrack& track, const SizedLog& now, const LogReadings& log);
  static std::optional<WallTime> unread_since(const Reader& reader);
  static void search_old_records(LeaderQueries& queries, const std::vector<Reader>& readers,
                                 WallTime now);
  static void finish(const Reader& reader, WallTime now);
  std::vector<LogFigures> read_logs(LogWatch& watch, const Snapshot& snapshot);
  void follow_groups(std::vector<GroupActivity>& groups, LeaderQueries& queries,
                     const Snapshot& snapshot, WallTime now);

  std::map<PartitionKey, LogTrack> logs_;
  std::map<std::string, std::map<PartitionKey, ReaderTrack>> readers_;
};

}  // namespace regent
