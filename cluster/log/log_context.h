#pragma once

#include <deque>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "cluster/log/directory/log_directory.h"
#include "cluster/log/disk/file_cache.h"

namespace regent {

struct LogState;

/// What all of a broker's logs share. Only for the loop.
class LogContext {
 public:
  LogContext(EventLoop& event_loop, Disk& file_system, Callback<Error> on_failure)
      : loop(event_loop),
        disk(file_system),
        files(event_loop, file_system),
        on_failure_(std::move(on_failure)) {}

  EventLoop& loop;
  Disk& disk;
  FileCache files;
  /// See LogStore::Handlers. Anything that depends on age must use these, not the loop's clock.
  std::function<WallTime()> agreed_time = [this] { return loop.wall_time(); };
  std::function<WallTime()> dating_time = [this] { return loop.wall_time(); };
  std::function<bool()> knows_the_time = [] { return true; };
  std::vector<std::unique_ptr<LogDirectory>> directories;
  /// The logs that have a folder, by its name.
  std::multimap<std::string, LogState*> folders;
  /// When each running sync began.
  std::multiset<Instant> syncs;
  Lifetime lifetime;

  /// An io_error once a disk has failed or the logs are closed.
  Status writable() const { return refusal_ ? Status(*refusal_) : Status(); }
  void refuse_writes(Error why) { refusal_ = std::move(why); }
  /// Stops all the logs and makes the next start unclean. Returns the io_error to pass on.
  Error fail_disk(const Error& cause);

  /// Offloads the reading of a whole segment. Only a few run at once, so that syncs never queue
  /// behind them.
  void offload_scan(Task work, Task done);

 private:
  void start_scans();

  Callback<Error> on_failure_;
  std::optional<Error> refusal_;
  std::deque<std::pair<Task, Task>> waiting_scans_;
  int running_scans_ = 0;
};

}  // namespace regent
