#pragma once

#include <filesystem>
#include <memory>

#include "admin/backend/connect.h"

namespace regent {

struct JobRunnerOptions {
  /// With expected_cluster_id set. The runner makes its own connection, and sets throttle_journal.
  ConnectOptions connection;
  std::filesystem::path folder;  ///< It exists, and nobody else writes in it.
  /// Receives each job and config event, from any thread.
  Callback<HistoryEvent> record = [](const HistoryEvent&) {};
  /// Called before connecting, to put in the addresses that the brokers have now.
  Callback<ConnectOptions&> update_addresses = [](ConnectOptions&) {};
};

/// Gives Apache Kafka the `jobs` and `timed_configs` capabilities: a thread that carries out what
/// the folder says is still to do. Every method may be called from any thread.
class JobRunner {
 public:
  /// Does not wait for the cluster. Fails only if the folder holds what it cannot read.
  static Result<std::unique_ptr<JobRunner>> start(JobRunnerOptions options);
  /// Waits for the step that is under way. Nothing is unsaved at any time.
  virtual ~JobRunner() = default;

  /// Answers the requests about moves and timed configs, dry runs too. None for any other request,
  /// which the caller then sends to the cluster. A job's first moves have started when it returns.
  virtual std::optional<Result<AdminReply>> submit(const AdminRequest& request,
                                                   const Principal& user) = 0;

  /// As Backend::release_throttles(), but it leaves the moves of running jobs to those.
  virtual Result<ReleasedThrottles> release_throttles(std::vector<TopicPartition> partitions) = 0;

  /// Adds the capabilities, the jobs, their queued moves and the configs' expiries to a snapshot of
  /// the cluster. `job` is as in SnapshotRequest. It never waits for the cluster.
  virtual void enrich(Snapshot& snapshot, std::optional<JobId> job) const = 0;
  /// Adds the expiries to what describe_configs() gave.
  virtual void enrich(ConfigScope scope, const std::string& name,
                      std::vector<ConfigEntry>& entries) const = 0;
};

/// For a server that may change nothing: one warning for each job, timed config or throttle in
/// `folder` that will therefore not be seen to its end.
Result<std::vector<std::string>> unattended_work(const std::filesystem::path& folder,
                                                 const std::string& cluster_id);

}  // namespace regent
