#pragma once

#include "admin/serve/record/memory.h"
#include "admin/snapshot/snapshot.h"
#include "cluster/model/history.h"

namespace regent {

using HistoryEvents = std::vector<HistoryEvent>;

/// A partition whose leader is to be asked something about a leader epoch.
struct LeaderQuestion {
  TopicPartition name;
  TopicId topic_id;
  BrokerId leader{};
  LeaderEpoch leader_epoch{};  ///< The present one, so that any other leader refuses to answer.
  LeaderEpoch about{};
};

/// One answer to a request for all the metadata.
struct MetadataReading {
  const Metadata& metadata;
  WallTime asked;
  WallTime answered;
  /// The answers to Recorder::doubtful_leaders(): where the epoch ends in the new leader's log.
  std::map<TopicPartition, Offset> epoch_ends = {};
};

struct WatermarkReading {
  LeaderQuestion question;
  Offset start = 0;
  Offset high_watermark = 0;
  WallTime answered;
};

/// How some metadata compares with what is remembered, by its leader epochs.
/// It `differs` if they are equal, but it lacks a partition or has another ISR, which no epoch
/// dates.
enum class Recency { behind, same, differs, ahead };

/// Turns successive readings of an Apache Kafka cluster into history, and keeps what only a witness
/// can know: since when things are so, and how far the logs had come. It does no I/O.
class Recorder {
 public:
  /// Readings that are more than `longest_pause` apart have a gap between them.
  Recorder(ClusterMemory memory, Duration longest_pause)
      : memory_(std::move(memory)), longest_pause_(longest_pause) {}

  const ClusterMemory& memory() const { return memory_; }
  Recency compare(const Metadata& metadata) const;

  /// The new leaders that may lack records below a watermark. Ask them before see_metadata().
  std::vector<LeaderQuestion> doubtful_leaders(const MetadataReading& reading) const;
  HistoryEvents see_metadata(const MetadataReading& reading);
  /// Notes that no broker answered.
  HistoryEvents see_outage(WallTime now);
  /// The gap that has not ended yet, if there is one.
  std::optional<HistoryEvent> open_gap(WallTime now) const;

  /// Takes the configs, moves and controller from a snapshot that is not brief.
  HistoryEvents see_details(const Snapshot& snapshot, WallTime now);

  /// The partitions that have a leader and a replica outside the ISR.
  std::vector<LeaderQuestion> watermarks_wanted() const;
  /// Returns whether any has moved.
  bool see_watermarks(const std::vector<WatermarkReading>& readings);
  /// The watermarks of the partitions that have no leader.
  std::map<TopicPartition, Watermark> leaderless_watermarks() const;

  void set_onsets(std::vector<FindingOnset> onsets) {
    memory_.remembered.findings = std::move(onsets);
  }
  /// Adds times, reasons and watermarks wherever the snapshot shows the state that they belong to.
  void enrich(Snapshot& snapshot) const;

 private:
  bool has_looked_away(WallTime now) const;
  bool follows_gap(WallTime now) const { return outage_since_ || has_looked_away(now); }
  void forget_unwatched_watermarks(WallTime now);
  void see_controller(const Snapshot& snapshot, WallTime now, HistoryEvents& events);

  ClusterMemory memory_;
  Duration longest_pause_;
  bool has_looked_ = false;  ///< In this run of the process.
  std::optional<WallTime> outage_since_;
  bool controller_was_silent_ = false;
};

}  // namespace regent
