#pragma once

#include <atomic>
#include <mutex>

#include "admin/backend/pool.h"
#include "admin/serve/jobs/job_runner.h"
#include "admin/serve/state_folder.h"
#include "admin/serve/watch/watcher.h"
#include "admin/server/served_cluster.h"

namespace regent {

/// A connection in a pool. Its warnings go to whoever has leased it.
struct PooledBackend {
  Callback<std::string_view> warn;
  bool has_sent_change = false;  ///< Cleared at the start of each lease.
  std::unique_ptr<Backend> backend;
};

/// All that `regent serve` has for its cluster once it knows which one that is. Any thread may use
/// it. Raise `connection.stop` before destroying it.
class BoundCluster {
 public:
  /// `folder` is bound to the cluster. With `connection.read_only`, nothing that this holds can
  /// change the cluster. It does not wait for the cluster.
  static Result<std::unique_ptr<BoundCluster>> start(ServeFolder folder, ConnectOptions connection);
  BoundCluster(ServeFolder folder, ConnectOptions connection);
  BoundCluster(const BoundCluster&) = delete;
  BoundCluster& operator=(const BoundCluster&) = delete;
  ~BoundCluster();

  /// With the capabilities that the server adds.
  const ClusterIdentity& identity() const { return identity_; }
  /// Whether the cluster has the capability without this server.
  bool has_own(Capability capability) const;
  const Credentials& login() const { return connection_.credentials; }
  Watcher& watcher() const { return *watcher_; }
  /// Null if the server may change nothing, or the cluster has jobs of its own.
  JobRunner* jobs() const { return jobs_.get(); }

  Result<Pool<PooledBackend>::Lease> lease(BackendUse use);
  /// Changes are made one at a time, as a controller makes them: two that pass their checks side by
  /// side might not pass them one after the other.
  Result<std::unique_lock<std::timed_mutex>> lock_for_change();
  /// Takes no more requests, and gives the change that is under way some seconds to finish.
  void close();

 private:
  Status start_parts();
  Result<std::unique_ptr<PooledBackend>> connect(BackendUse use) const;

  ServeFolder folder_;
  ConnectOptions connection_;
  ClusterIdentity identity_;
  Pool<PooledBackend> readers_;
  Pool<PooledBackend> changers_;
  std::timed_mutex change_mutex_;
  std::atomic<bool> closed_ = false;
  /// Each of the two calls the other. This guards the watcher's use of jobs_ while that is set and
  /// cleared.
  std::mutex jobs_mutex_;
  std::unique_ptr<JobRunner> jobs_;
  std::unique_ptr<Watcher> watcher_;
};

}  // namespace regent
