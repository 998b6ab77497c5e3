#pragma once

#include <limits>
#include <memory>

#include "admin/backend/connect.h"
#include "admin/monitor/watched.h"

namespace regent {

/// The pause after each kind of reading. A change in the metadata brings the details forward.
struct WatchPace {
  Duration metadata = 2s;
  Duration offsets = 10s;
  Duration details = 30s;
  Duration warnings = 5min;
};

struct WatchOptions {
  /// With expected_cluster_id set. The watcher makes its own connections, which only read.
  ConnectOptions connection;
  std::string folder;  ///< It exists, and nobody else writes in it.
  /// Adds serve's own jobs to a snapshot before it is diagnosed. Called on the watcher's thread.
  Callback<Snapshot&> add_jobs = [](Snapshot&) {};
  WatchPace pace;
};

/// Reads a cluster in the background, through any outage, and remembers what it sees. A cluster
/// that keeps its own history is only read. Every method may be called from any thread.
class Watcher {
 public:
  /// Does not wait for the cluster. Fails only if the folder holds what it cannot read.
  static Result<std::unique_ptr<Watcher>> start(WatchOptions options);
  /// Saves what is unsaved first, and then waits for the readings that are under way.
  virtual ~Watcher() = default;

  /// Never null, and never waits for the cluster.
  virtual std::shared_ptr<const WatchedCluster> latest() const = 0;
  /// The latest `most` events that match, oldest first. A gap that is still open comes last.
  virtual std::vector<HistoryEvent> history(
      const HistoryFilter& filter,
      std::size_t most = std::numeric_limits<std::size_t>::max()) const = 0;

  /// Gives `connection` the addresses of all the brokers seen, since those that the server was
  /// started with may be dead by now.
  virtual void update_addresses(ConnectOptions& connection) const = 0;

  /// Adds what is remembered to a snapshot that was just taken: since when, and watermarks.
  virtual void enrich(Snapshot& snapshot) = 0;

  /// Every request goes through this, dry runs too. It calls `send` once, on this thread. It adds
  /// the price to an unclean election, and records a real change with its user and its outcome.
  /// It may wait a few seconds for the watcher to look at the cluster, before and after.
  virtual Result<AdminReply> submit(const AdminRequest& request, const Principal& user,
                                    const std::function<Result<AdminReply>()>& send) = 0;
  /// Adds an event of serve's own, such as a job's end. Its time is set here. It must hold no
  /// secret. Waits up to a second for the disk.
  virtual void record(HistoryEvent event) = 0;
  /// Has everything but the early warnings read again soon. Does not wait.
  virtual void look_again() = 0;
};

}  // namespace regent
