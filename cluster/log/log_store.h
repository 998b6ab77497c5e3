#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "cluster/log/log.h"
#include "cluster/loop/event_loop.h"
#include "cluster/model/status.h"

namespace regent {

class Disk;
class LogContext;
class LogDirectory;
class LogMover;
struct DirectoryIdentity;

/// What a broker reports about its disks when it registers, to show whether it lost records.
struct DiskIdentity {
  std::string cluster_id;  ///< Empty until it is first admitted.
  DiskId disk;
  RunId run;                ///< The current run.
  std::int64_t starts = 0;  ///< How many runs these disks have seen.
  /// The runs since whose start no record has been lost, oldest first and ending with this one.
  /// The broker is intact if the controller last admitted one of them. Anything that may have lost
  /// records durably empties the list before this run is added.
  std::vector<RunId> intact_runs;
  /// Earlier runs whose directories and logs are all here, though their ends may not be. This is
  /// how a disk that was away is recognised.
  std::vector<RunId> complete_runs;
  /// Logs that were there and are gone. With `lacks_unknown_logs`, as when a directory is gone,
  /// any other may be missing too.
  std::vector<PartitionKey> missing_logs;
  bool lacks_unknown_logs = false;
  /// Set with `lacks_unknown_logs`: the logs known to be the last run's, not a returned disk's.
  std::vector<PartitionKey> current_logs;
  std::int64_t revision = 0;  ///< The latest metadata revision that these disks have seen.
};

/// A broker's log directories and the logs in them.
class LogStore {
 public:
  struct Handlers {
    /// The first failed write or sync other than for lack of space. The logs take nothing more,
    /// and the next start is not intact. Posted.
    Callback<Error> on_failure;
    /// A time that has surely been reached, by which records expire. By default the loop's.
    std::function<WallTime()> agreed_time;
    /// A time that is never too early, with which records are dated. By default the loop's.
    std::function<WallTime()> dating_time;
    /// False while `dating_time` rests on one clock that may be far behind. By default true.
    std::function<bool()> knows_the_time;
    /// Bytes a second for all moves between directories; 0 holds them back. By default no limit.
    std::function<std::optional<std::int64_t>()> move_rate;
  };

  /// Locks the directories and recovers every log; this blocks. Refuses a directory that is in use,
  /// of another broker, written by Kafka or in a newer format. `disk` must outlive the loop's
  /// offloaded work.
  static Result<std::unique_ptr<LogStore>> open(EventLoop& loop, Disk& disk, BrokerId broker,
                                                const std::vector<std::string>& directories,
                                                Handlers handlers);
  /// Without close() this is a crash: nothing is synced.
  ~LogStore();

  const DiskIdentity& identity() const;
  /// Durably records the cluster, and drops what was known of earlier runs.
  Status note_admitted(const std::string& cluster_id);
  void note_revision(std::int64_t revision);

  std::vector<PartitionKey> partitions() const;
  Log* find(const PartitionKey& key);
  /// The partition's log, empty if new. Touches no disk. It lives until remove().
  Log& open_log(const PartitionKey& key, const std::string& topic_name);
  /// Forgets the log at once, freeing its name, and deletes its files beside the loop.
  Status remove(const PartitionKey& key);
  /// Keeps a deleted topic's log under a name that no new topic needs, until open_log().
  Status retire(const PartitionKey& key);
  /// Forgets the log, and moves its folder to where nothing deletes it. Gives that path.
  Result<std::string> set_aside(const PartitionKey& key);
  /// Starts moving the log to another directory, which goes on after a restart. Naming its own
  /// directory cancels a move. A log without files, or yet to come, is made there in this run.
  /// Errors: not_found for a path that is not in log.dirs, disk_full, io_error.
  Status move(const PartitionKey& key, const std::string& directory);

  std::vector<DirectoryUsage> usage() const;
  /// Whether appends can be expected to succeed again after disk_full.
  bool has_space();
  /// When the oldest sync that is still running began.
  std::optional<Instant> syncing_since() const;

  /// Syncs everything and leaves the marker of a clean stop; this blocks.
  Status close();

 private:
  LogStore(EventLoop& loop, Disk& disk, Handlers handlers);
  Status write_records();
  Status sync_everything();

  std::unique_ptr<LogContext> context_;
  DiskIdentity identity_;
  std::vector<DirectoryIdentity> records_;  ///< One for each directory.
  std::map<PartitionKey, Log> logs_;
  std::map<PartitionKey, LogDirectory*> chosen_directories_;  ///< For logs that are yet to come.
  std::unique_ptr<LogMover> mover_;
};

}  // namespace regent
