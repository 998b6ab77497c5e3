#include "admin/serve/bound_cluster.h"

#include <algorithm>

namespace regent {
namespace {

// Each pooled backend keeps a connection to every broker.
constexpr std::size_t most_reading_backends = 8;
constexpr std::size_t most_changing_backends = 3;
/// Less than the tools wait for an answer, so that they learn that nothing was begun.
constexpr Duration longest_wait_for_turn = 15s;
constexpr Duration time_to_finish_change = 10s;

}  // namespace

Result<std::unique_ptr<BoundCluster>> BoundCluster::start(ServeFolder folder,
                                                          ConnectOptions connection) {
  auto cluster = std::make_unique<BoundCluster>(std::move(folder), std::move(connection));
  REGENT_TRY(cluster->start_parts());
  return cluster;
}

BoundCluster::BoundCluster(ServeFolder folder, ConnectOptions connection)
    : folder_(std::move(folder)),
      connection_(std::move(connection)),
      identity_(*folder_.cluster()),
      readers_(most_reading_backends, [this] { return connect(BackendUse::reading); }),
      changers_(most_changing_backends, [this] { return connect(BackendUse::changing); }) {
  connection_.expected_cluster_id = identity_.cluster_id;
}

BoundCluster::~BoundCluster() {
  std::unique_ptr<JobRunner> stopped;
  {
    const std::lock_guard lock(jobs_mutex_);
    stopped = std::move(jobs_);
  }
  stopped.reset();
  watcher_.reset();
}

Status BoundCluster::start_parts() {
  std::set<Capability> offered(identity_.capabilities.begin(), identity_.capabilities.end());
  REGENT_ASSIGN(history_folder, folder_.part("history"));
  REGENT_ASSIGN(jobs_folder, folder_.part("jobs"));
  WatchOptions watching{.connection = connection_, .folder = history_folder};
  watching.connection.read_only = true;
  watching.add_jobs = [this](Snapshot& snapshot) {
    snapshot.capabilities.insert(Capability::history);
    const std::lock_guard lock(jobs_mutex_);
    if (jobs_ != nullptr) jobs_->enrich(snapshot, std::nullopt);
  };
  REGENT_ASSIGN(watcher, Watcher::start(std::move(watching)));
  watcher_ = std::move(watcher);
  offered.insert(Capability::history);

  if (connection_.read_only) {
    REGENT_ASSIGN(unattended, unattended_work(jobs_folder, identity_.cluster_id));
    for (const std::string& warning : unattended) log_warning("{}", warning);
  } else if (!has_own(Capability::jobs)) {
    const auto record = [this](HistoryEvent event) {
      watcher_->record(std::move(event));
      watcher_->look_again();
    };
    const auto locate = [this](ConnectOptions& options) { watcher_->update_addresses(options); };
    REGENT_ASSIGN(runner, JobRunner::start({connection_, jobs_folder, record, locate}));
    const std::lock_guard lock(jobs_mutex_);
    jobs_ = std::move(runner);
    offered.insert({Capability::jobs, Capability::timed_configs});
  }
  identity_.capabilities.assign(offered.begin(), offered.end());
  return {};
}

bool BoundCluster::has_own(Capability capability) const {
  return std::ranges::count(folder_.cluster()->capabilities, capability) > 0;
}

Result<std::unique_ptr<PooledBackend>> BoundCluster::connect(BackendUse use) const {
  auto pooled = std::make_unique<PooledBackend>();
  ConnectOptions options = connection_;
  options.read_only = options.read_only || use == BackendUse::reading;
  watcher_->update_addresses(options);
  options.before_change = [owner = pooled.get()](std::string_view) {
    owner->has_sent_change = true;
  };
  options.repeats_warnings = true;
  options.warn = [owner = pooled.get()](std::string_view message) {
    if (owner->warn) owner->warn(message);
  };
  REGENT_ASSIGN(backend, connect_to_cluster(options));
  pooled->backend = std::move(backend);
  return pooled;
}

Result<Pool<PooledBackend>::Lease> BoundCluster::lease(BackendUse use) {
  return (use == BackendUse::reading ? readers_ : changers_).lease();
}

Result<std::unique_lock<std::timed_mutex>> BoundCluster::lock_for_change() {
  std::unique_lock lock(change_mutex_, longest_wait_for_turn);
  if (!lock) return fail(ErrorCode::unreachable, "another change is still under way; try again");
  if (closed_) return fail(ErrorCode::unreachable, "this server is stopping");
  return lock;
}

void BoundCluster::close() {
  // This comes first, since those who wait for their turn may get the lock before this thread.
  closed_ = true;
  readers_.close();
  changers_.close();
  std::unique_lock lock(change_mutex_, std::try_to_lock);
  if (lock) return;
  log_info("Waiting for the change that is under way");
  if (!lock.try_lock_for(time_to_finish_change)) {
    log_warning("Stopping in the middle of a change; `regent doctor` shows what it left");
  }
}

}  // namespace regent
