#pragma once

#include "admin/records/leader_queries.h"
#include "admin/snapshot/snapshot.h"

namespace regent {

/// Reads what write_rates.h needs of every partition whose leader answers.
class LogWatch {
 public:
  LogWatch(KafkaClient& client, const Snapshot& snapshot, Duration window);

  /// Takes the first sample. False if no partition has ever been written to.
  bool begin();
  // Each of these reads the brokers' disks, once for each log. The most needed comes first, and
  // whatever has not been read by the deadline is done without.
  void find_windows(Instant deadline);
  void read_newest(Instant deadline);
  void read_oldest(Instant deadline);

  /// Samples the logs in which a size can fall, so that some samples have no fall between them.
  void sample_shrinking_logs();
  /// Samples every log.
  void sample_all(Instant deadline);
  bool needs_longer() const;
  /// Finds the window anew in logs whose producers' clocks keep time, but the wrong one.
  void allow_for_wrong_clocks(Instant deadline);

  Duration window() const { return window_; }
  LeaderQueries& queries() { return queries_; }
  const std::vector<LogReadings>& logs() const { return logs_; }

 private:
  void sample(const LeaderQueries::Found& ends, const LeaderQueries::Indexes& sized);
  LeaderQueries::Indexes logs_where(const std::function<bool(const LogReadings&)>& test) const;
  void look_up_windows(const std::map<std::size_t, WallTime>& times, Instant deadline);

  LeaderQueries queries_;
  Duration window_;
  std::vector<LogReadings> logs_;  ///< By the index in `queries_`.
};

}  // namespace regent
