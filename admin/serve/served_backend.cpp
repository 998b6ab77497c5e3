#include "admin/serve/served_backend.h"

#include "admin/backend/partial_change.h"
#include "admin/backend/regent/controller_steps.h"
#include "admin/serve/change_guard.h"

namespace regent {
namespace {

class ServedBackend final : public Backend {
 public:
  ServedBackend(BoundCluster& cluster, Principal caller, BackendUse use,
                Callback<std::string_view> warn)
      : cluster_(cluster), caller_(std::move(caller)), use_(use), warn_(std::move(warn)) {}
  ServedBackend(const ServedBackend&) = delete;
  ServedBackend& operator=(const ServedBackend&) = delete;
  ~ServedBackend() override {
    if (lease_ != nullptr) lease_->warn = nullptr;
  }

  const ClusterIdentity& identity() const override { return cluster_.identity(); }

  Result<Snapshot> snapshot(const SnapshotRequest& request) override {
    JobRunner* const jobs = cluster_.jobs();
    SnapshotRequest passed_on = request;
    if (jobs != nullptr) passed_on.job.reset();
    REGENT_ASSIGN(backend, connected());
    REGENT_ASSIGN(taken, backend->snapshot(passed_on));
    taken.capabilities.insert(identity().capabilities.begin(), identity().capabilities.end());
    cluster_.watcher().enrich(taken);
    if (jobs != nullptr) jobs->enrich(taken, request.job);
    return std::move(taken);
  }

  void measure(const SnapshotRequest& request, Snapshot& taken) override {
    if (const Result<Backend*> backend = connected()) (*backend)->measure(request, taken);
  }

  Result<AdminReply> submit(const AdminRequest& request) override {
    REGENT_TRY(check_login_stays_private(request, cluster_.login()));
    REGENT_ASSIGN(backend, connected());
    if (!is_dry_run(request)) REGENT_TRY(check_may_change(path_for(request)));
    Backend& raw = *backend;
    return cluster_.watcher().submit(request, caller_, [&]() -> Result<AdminReply> {
      JobRunner* const jobs = cluster_.jobs();
      auto by_job = jobs != nullptr ? jobs->submit(request, caller_) : std::nullopt;
      Result<AdminReply> reply = by_job ? *std::move(by_job) : raw.submit(request);
      has_changed_ = has_changed_ || (reply && !is_dry_run(request));
      return with_doubt(std::move(reply));
    });
  }

  Result<std::vector<ConfigEntry>> describe_configs(ConfigScope scope,
                                                    const std::string& name) override {
    REGENT_ASSIGN(backend, connected());
    REGENT_ASSIGN(entries, backend->describe_configs(scope, name));
    if (const JobRunner* jobs = cluster_.jobs()) jobs->enrich(scope, name, entries);
    return std::move(entries);
  }

  Result<std::vector<HistoryEvent>> history(const HistoryFilter& filter) override {
    if (!cluster_.has_own(Capability::history)) return cluster_.watcher().history(filter);
    REGENT_ASSIGN(backend, connected());
    return backend->history(filter);
  }

  Result<std::vector<LogLine>> recent_log(BrokerId broker, std::optional<WallTime> since) override {
    REGENT_ASSIGN(backend, connected());
    return backend->recent_log(broker, since);
  }

  // Whoever runs the jobs, one gets a new throttle by being started again.
  Status throttle_moves(const std::vector<Assignment>& moves, std::int64_t rate) override {
    return with_doubt(throttle_controller_jobs(*this, moves, rate, warn_));
  }

  Result<ReleasedThrottles> release_throttles(
      const std::vector<TopicPartition>& partitions) override {
    REGENT_ASSIGN(backend, connected());
    REGENT_TRY(check_may_change("a release of throttles"));
    if (JobRunner* jobs = cluster_.jobs()) return jobs->release_throttles(partitions);
    return with_doubt(backend->release_throttles(partitions));
  }

  Result<bool> cordon(const Snapshot& snapshot, BrokerId broker) override {
    REGENT_ASSIGN(backend, connected());
    REGENT_TRY(check_may_change("a cordon"));
    return with_doubt(backend->cordon(snapshot, broker));
  }

  Result<std::unique_ptr<RunWatch>> watch_run(const Snapshot& snapshot, BrokerId broker) override {
    REGENT_ASSIGN(backend, connected());
    return backend->watch_run(snapshot, broker);
  }

  bool is_past(const BrokerRun& run, const BrokerRecord& now) const override {
    return run.seen_to_end || (lease_ != nullptr && lease_->backend->is_past(run, now));
  }

  Duration polling_interval() const override { return 500ms; }

  Result<std::shared_ptr<RecordsBackend>> records(const RecordsOptions& options) override {
    REGENT_ASSIGN(backend, connected());
    return backend->records(options);
  }

  Result<KafkaClient*> kafka_client() override {
    REGENT_ASSIGN(backend, connected());
    return backend->kafka_client();
  }

 private:
  /// A backend for changing takes its turn with its connection, and keeps both to its end. So no
  /// other change comes between what it reads and what it does.
  Result<Backend*> connected() {
    if (lease_ == nullptr) {
      REGENT_ASSIGN(leased, cluster_.lease(use_));
      if (use_ == BackendUse::changing) {
        REGENT_ASSIGN(turn, cluster_.lock_for_change());
        turn_ = std::move(turn);
      }
      lease_ = std::move(leased);
      lease_->has_sent_change = false;
      lease_->warn = warn_;
    }
    return lease_->backend.get();
  }

  /// The job runner has a connection of its own, so a read-only one here would not stop a change.
  Status check_may_change(std::string_view change) const {
    if (use_ == BackendUse::reading) return change_on_read_only(change);
    return {};
  }

  /// Regent's controller makes a change whole or not at all. On Kafka one has several steps.
  template <class Outcome>
  Outcome with_doubt(Outcome outcome) const {
    const bool has_begun = lease_ != nullptr && lease_->has_sent_change &&
                           identity().kind == ClusterKind::apache_kafka;
    if (has_changed_ || has_begun) return perhaps_partly_made(std::move(outcome));
    return outcome;
  }

  BoundCluster& cluster_;
  Principal caller_;
  BackendUse use_;
  Callback<std::string_view> warn_;
  Pool<PooledBackend>::Lease lease_;
  std::unique_lock<std::timed_mutex> turn_;
  bool has_changed_ = false;
};

}  // namespace

std::unique_ptr<Backend> make_served_backend(BoundCluster& cluster, Principal caller,
                                             BackendUse use, Callback<std::string_view> warn) {
  return std::make_unique<ServedBackend>(cluster, std::move(caller), use, std::move(warn));
}

}  // namespace regent
