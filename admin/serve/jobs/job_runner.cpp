#include "admin/serve/jobs/job_runner.h"

#include <algorithm>
#include <condition_variable>
#include <thread>

#include "admin/backend/partial_change.h"
#include "admin/records/leader_queries.h"
#include "admin/serve/jobs/job_view.h"
#include "admin/serve/jobs/move_jobs.h"
#include "admin/serve/jobs/timed_configs.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

/// The pause between steps. One with nothing to do asks nothing of the cluster.
constexpr Duration job_step_pause = 1s;
/// How long a request waits for a step, which in an outage lasts until its calls time out.
constexpr Duration job_request_wait = 15s;

/// Everything that needs a connection to the cluster.
struct ConnectedJobs {
  ConnectedJobs(std::unique_ptr<Backend> backend, JobStore& store, Callback<HistoryEvent> record)
      : kafka(std::move(backend)), context{*kafka, store, wall_time_now, std::move(record)} {}

  std::unique_ptr<Backend> kafka;
  JobContext context;
  MoveJobs moves{context};
  TimedConfigs configs{context};
};

class ThreadedJobRunner final : public JobRunner {
 public:
  ThreadedJobRunner(JobRunnerOptions options, std::unique_ptr<JobStore> store)
      : options_(std::move(options)), store_(std::move(store)) {
    options_.connection.throttle_journal = store_->throttle_journal();
    options_.connection.repeats_warnings = true;
    options_.connection.warn = [this](std::string_view warning) { warn_seldom(warning); };
    options_.connection.before_change = [this](std::string_view) { has_sent_change_ = true; };
    thread_ = std::thread([this] { run(); });
  }

  ~ThreadedJobRunner() override {
    {
      const std::scoped_lock lock(mutex_);
      stopping_ = true;
    }
    changed_.notify_all();
    thread_.join();
  }

  std::optional<Result<AdminReply>> submit(const AdminRequest& request,
                                           const Principal& user) override {
    if (const auto* start = std::get_if<StartReassignment>(&request)) {
      return in_turn(
          [&](ConnectedJobs& jobs) { return as_admin_reply(jobs.moves.start(*start, user)); });
    }
    if (const auto* cancel = std::get_if<CancelReassignment>(&request)) {
      return in_turn(
          [&](ConnectedJobs& jobs) { return as_admin_reply(jobs.moves.cancel(*cancel, user)); });
    }
    const auto* alter = std::get_if<AlterConfigs>(&request);
    if (alter == nullptr || !TimedConfigs::is_about_timers(*alter, *store_->read())) return {};
    return in_turn(
        [&](ConnectedJobs& jobs) { return as_admin_reply(jobs.configs.alter(*alter, user)); });
  }

  Result<ReleasedThrottles> release_throttles(std::vector<TopicPartition> partitions) override {
    return in_turn([&](ConnectedJobs& jobs) { return jobs.moves.release(std::move(partitions)); });
  }

  void enrich(Snapshot& snapshot, std::optional<JobId> job) const override {
    show_work(snapshot, *store_->read(), job);
  }

  void enrich(ConfigScope scope, const std::string& name,
              std::vector<ConfigEntry>& entries) const override {
    const auto work = store_->read();
    for (const TimedConfig& config : work->timed_configs) {
      if (config.scope != ConfigScope::cluster && (config.scope != scope || config.name != name)) {
        continue;
      }
      for (ConfigEntry& entry : entries) {
        if (entry.key == config.key && entry.source == source_of_overrides(config.scope) &&
            is_timed_value(config, entry.value)) {
          entry.expires = config.expiry.at;
        }
      }
    }
  }

 private:
  /// Runs `action` while no step or other request is running, connecting first if need be.
  template <class Action>
  std::invoke_result_t<Action, ConnectedJobs&> in_turn(const Action& action) {
    std::unique_lock lock(mutex_);
    if (!changed_.wait_for(lock, job_request_wait, [this] { return !busy_; })) {
      return fail(ErrorCode::no_controller,
                  "Kafka has not answered this server's jobs for a while, so nothing was changed; "
                  "see regent doctor");
    }
    busy_ = true;
    lock.unlock();
    const Status connected = connect();
    has_sent_change_ = false;
    auto reply = connected ? action(*jobs_) : connected.error();
    if (has_sent_change_) reply = perhaps_partly_made(std::move(reply));
    lock.lock();
    busy_ = false;
    changed_.notify_all();
    return reply;
  }

  Status connect() {
    if (jobs_ != nullptr) return {};
    options_.update_addresses(options_.connection);
    REGENT_ASSIGN(kafka, connect_to_cluster(options_.connection));
    jobs_ = std::make_unique<ConnectedJobs>(std::move(kafka), *store_, [this](HistoryEvent event) {
      log_info("{}{}", event.topic ? fmt::format("topic {}: ", printable(*event.topic)) : "",
               printable(event.detail));
      options_.record(std::move(event));
    });
    return {};
  }

  void step() {
    const auto work = store_->read();
    const bool has_work =
        std::ranges::any_of(work->jobs, [](const auto& job) { return job.second->is_running(); }) ||
        !work->timed_configs.empty() || store_->has_throttles();
    if (jobs_ == nullptr && !has_work) return;
    const auto report = [this](const Status& outcome) {
      if (!outcome) warn_seldom("jobs and timed configs must wait: " + outcome.error().message);
    };
    if (const Status connected = connect(); !connected) return report(connected);
    report(jobs_->configs.step());
    report(jobs_->moves.step());
  }

  void run() {
    std::unique_lock lock(mutex_);
    do {
      changed_.wait(lock, [this] { return !busy_; });
      busy_ = true;
      lock.unlock();
      step();
      lock.lock();
      busy_ = false;
      changed_.notify_all();
    } while (!changed_.wait_for(lock, job_step_pause, [this] { return stopping_; }));
  }

  /// A step is repeated every second, and its warnings with it.
  void warn_seldom(std::string_view warning) {
    const Instant now = real_clock().now();
    std::erase_if(warned_, [&](const auto& entry) { return now - entry.second > 5min; });
    if (warned_.emplace(warning, now).second) log_warning("{}", warning);
  }

  JobRunnerOptions options_;
  const std::unique_ptr<JobStore> store_;
  // These three belong to whoever has set `busy_`.
  std::unique_ptr<ConnectedJobs> jobs_;
  std::map<std::string, Instant> warned_;
  bool has_sent_change_ = false;

  std::mutex mutex_;
  std::condition_variable changed_;
  bool busy_ = false;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace

Result<std::unique_ptr<JobRunner>> JobRunner::start(JobRunnerOptions options) {
  REGENT_ASSIGN(store, JobStore::open(options.folder, options.connection.expected_cluster_id));
  // A crash in the middle of a save leaves its draft behind.
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(options.folder, ignored)) {
    if (entry.path().extension() == ".tmp") std::filesystem::remove(entry.path(), ignored);
  }
  const auto work = store->read();
  for (const auto& [id, job] : work->jobs) {
    if (job->is_running()) log_info("resuming job {}", id);
  }
  return {std::make_unique<ThreadedJobRunner>(std::move(options), std::move(store))};
}

Result<std::vector<std::string>> unattended_work(const std::filesystem::path& folder,
                                                 const std::string& cluster_id) {
  REGENT_ASSIGN(store, JobStore::open(folder, cluster_id));
  std::vector<std::string> warnings = describe_unattended(*store->read(), wall_time_now());
  if (store->has_throttles()) {
    warnings.emplace_back(
        "brokers have throttle rates that this server set, and removes only with --allow-changes; "
        "regent doctor shows those that no move needs");
  }
  return warnings;
}

}  // namespace regent
