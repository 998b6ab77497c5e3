// The watcher's threads. Each kind of reading has its own, and its own connections, so that a
// frozen broker which holds up one kind delays no other.

#include "admin/serve/watch/watcher.h"

#include <malloc.h>

#include <algorithm>
#include <atomic>

#include "admin/http/api.h"
#include "admin/operations/checkup.h"
#include "admin/serve/record/requests.h"
#include "admin/serve/watch/composer.h"
#include "admin/serve/watch/metadata_poller.h"
#include "admin/serve/watch/repeater.h"
#include "admin/serve/watch/watermark_reading.h"
#include "cluster/base/logging.h"
#include "cluster/base/text.h"
#include "cluster/sys/socket.h"

namespace regent {
namespace {

/// A pause that is longer than the usual one by this much is a gap in the history.
constexpr Duration longest_poll_delay = 10s;
constexpr Duration least_poll_pause = 200ms;
/// Long enough for a poll that has to leave a frozen broker.
constexpr Duration fresh_poll_wait = 6s;
constexpr Duration failed_reading_pause = 5s;
constexpr Duration request_save_wait = 1s;

/// What a client may be told. A refusal's text can name serve's login or its provider of tokens.
std::string problem_for_clients(const Error& error) {
  const bool is_of_login =
      error.code == ErrorCode::not_authorized || error.code == ErrorCode::invalid_config;
  return is_of_login ? "the cluster refuses this server's login; its log says why" : error.message;
}

/// A backend that is connected when it is needed, and again after a failure.
struct WatchConnection {
  std::unique_ptr<Backend> backend;
  Endpoint first_address;
};

class ThreadedWatcher final : public Watcher {
 public:
  ThreadedWatcher(WatchOptions options, std::unique_ptr<HistoryStore> store,
                  HistoryStore::Contents saved);
  ThreadedWatcher(const ThreadedWatcher&) = delete;
  ThreadedWatcher& operator=(const ThreadedWatcher&) = delete;
  ~ThreadedWatcher() override;

  std::shared_ptr<const WatchedCluster> latest() const override;
  std::vector<HistoryEvent> history(const HistoryFilter& filter, std::size_t most) const override {
    return recorder_->history(filter, most);
  }
  void update_addresses(ConnectOptions& connection) const override {
    const std::lock_guard lock(mutex_);
    connection.bootstrap_servers = addresses_;
    connection.admin_urls = admin_urls_;
  }
  void enrich(Snapshot& snapshot) override;
  Result<AdminReply> submit(const AdminRequest& request, const Principal& user,
                            const std::function<Result<AdminReply>()>& send) override;
  void record(HistoryEvent event) override {
    recorder_->record(std::move(event));
    recorder_->store().wait_until_saved(request_save_wait);
  }
  void look_again() override {
    for (Repeater* loop : {&metadata_loop_, &details_loop_, &offsets_loop_}) loop->wake();
  }

 private:
  Result<Backend*> connected(WatchConnection& connection) const;
  Result<KafkaClient*> client_of(WatchConnection& connection) const;
  /// Call these two with the lock held.
  void note_success(Freshness& part, std::string_view what, WallTime time) const;
  void note_failure(Freshness& part, std::string_view what, const Error& error) const;
  /// A least pause that grows with the cluster, since the cost of a reading does.
  Duration pause_for_size(Duration per_thousand_partitions) const {
    return per_thousand_partitions * partitions_.load() / 1000;
  }
  Recency recency_of(const Metadata& metadata) const {
    return recorder_->ask([&](const Recorder& recorder) { return recorder.compare(metadata); });
  }
  bool has_just_looked();

  Repeater::Pause poll_metadata();
  Repeater::Pause poll_watermarks();
  Repeater::Pause read_details();
  Repeater::Pause read_offsets();
  Repeater::Pause read_warnings();
  Repeater::Pause compose();
  Result<Snapshot> take_details();
  void learn_addresses(const Metadata& metadata);

  const Interrupt stop_;
  std::atomic<bool> is_stopping_ = false;
  const WatchOptions options_;
  /// Whether the cluster is known to be Apache Kafka, which keeps no history of its own.
  std::atomic<bool> records_;
  std::atomic<std::int64_t> partitions_ = 0;
  const std::unique_ptr<SharedRecorder> recorder_;

  mutable std::mutex mutex_;
  WatchedCluster view_;
  LatestReadings readings_;
  std::vector<Endpoint> addresses_;
  std::vector<std::string> admin_urls_;

  // Each of these belongs to one thread.
  MetadataPoller poller_;
  Composer composer_;
  OffsetMeter meter_;
  WatchConnection watermarks_connection_, details_connection_, offsets_connection_;

  Repeater metadata_loop_, watermarks_loop_, details_loop_, offsets_loop_, warnings_loop_,
      compose_loop_;
};

WatchOptions for_watching(WatchOptions options, const Interrupt& stop) {
  options.connection.read_only = true;
  options.connection.stop = &stop;
  options.connection.warn = [](std::string_view) {};
  return options;
}

ThreadedWatcher::ThreadedWatcher(WatchOptions options, std::unique_ptr<HistoryStore> store,
                                 HistoryStore::Contents saved)
    : options_(for_watching(std::move(options), stop_)),
      records_(saved.memory.seen_at && options_.connection.admin_urls.empty()),
      recorder_(std::make_unique<SharedRecorder>(
          std::move(store),
          Recorder(std::move(saved.memory), options_.pace.metadata + longest_poll_delay))),
      addresses_(options_.connection.bootstrap_servers),
      admin_urls_(options_.connection.admin_urls),
      poller_(options_.connection, [this](const Metadata& listed) { return recency_of(listed); }),
      composer_(*recorder_, options_.add_jobs, saved.trend) {
  view_.metadata.period = options_.pace.metadata;
  view_.details.period = options_.pace.details;
  view_.offsets.period = options_.pace.offsets;
  view_.warnings.period = options_.pace.warnings;
  composer_.publish_in(view_);
  compose_loop_.start([this] { return compose(); });
  watermarks_loop_.start([this] { return poll_watermarks(); });
  offsets_loop_.start([this] { return read_offsets(); });
  warnings_loop_.start([this] { return read_warnings(); });
  metadata_loop_.start([this] { return poll_metadata(); });
  details_loop_.start([this] { return read_details(); });
}

ThreadedWatcher::~ThreadedWatcher() {
  is_stopping_ = true;
  stop_.raise();
  recorder_->save_now();
  recorder_->store().wait_until_saved(request_save_wait);
  for (Repeater* loop : {&metadata_loop_, &watermarks_loop_, &details_loop_, &offsets_loop_,
                         &warnings_loop_, &compose_loop_}) {
    loop->stop();
  }
}

std::shared_ptr<const WatchedCluster> ThreadedWatcher::latest() const {
  std::unique_lock lock(mutex_);
  auto view = std::make_shared<WatchedCluster>(view_);
  lock.unlock();
  view->decisions = recorder_->decisions();
  view->last_possible_loss = recorder_->store().last_possible_loss();
  view->storage_problem = recorder_->store().problem();
  return view;
}

void ThreadedWatcher::enrich(Snapshot& snapshot) {
  if (!records_) return;
  // Whoever asks just after a failure should not see it without its time.
  if (recency_of(snapshot.metadata) == Recency::ahead) metadata_loop_.run_now(1s);
  recorder_->enrich(snapshot);
}

bool ThreadedWatcher::has_just_looked() {
  if (!metadata_loop_.run_now(fresh_poll_wait)) return false;
  const std::lock_guard lock(mutex_);
  return !view_.metadata.failing_since;
}

Result<AdminReply> ThreadedWatcher::submit(const AdminRequest& request, const Principal& user,
                                           const std::function<Result<AdminReply>()>& send) {
  const auto* election = std::get_if<ElectLeaders>(&request);
  const bool changes = !is_dry_run(request);
  std::map<TopicPartition, Watermark> watermarks;
  // The look also keeps earlier elections from being put down to this user.
  const bool has_looked = records_ && election != nullptr &&
                          (changes || election->type == ElectionType::unclean) && has_just_looked();
  if (has_looked) {
    watermarks = recorder_->ask(std::mem_fn(&Recorder::leaderless_watermarks));
  }
  std::optional<Result<AdminReply>> reply;
  if (!records_ || !changes) {
    reply = send();
  } else {
    const HistoryEvent asked = request_event(request, user);
    record(asked);
    const Task send_and_look = [&] {
      reply = send();
      if (!*reply) return record(failure_event(asked, reply->error()));
      metadata_loop_.run_now(election != nullptr ? fresh_poll_wait : 1s);
    };
    has_looked ? recorder_->attribute(*election, user, send_and_look) : send_and_look();
  }
  if (changes) look_again();
  if (*reply && election != nullptr) add_prices(std::get<Elections>(**reply), watermarks);
  return *std::move(reply);
}

Result<Backend*> ThreadedWatcher::connected(WatchConnection& connection) const {
  ConnectOptions options = options_.connection;
  update_addresses(options);
  // The poller has left its broker, which may be cut off and would tell the others stale things
  // too.
  const Endpoint first =
      options.bootstrap_servers.empty() ? Endpoint() : options.bootstrap_servers[0];
  if (std::exchange(connection.first_address, first) != first) connection.backend.reset();
  if (!connection.backend) {
    REGENT_ASSIGN(backend, connect_to_cluster(options));
    connection.backend = std::move(backend);
  }
  return connection.backend.get();
}

Result<KafkaClient*> ThreadedWatcher::client_of(WatchConnection& connection) const {
  REGENT_ASSIGN(backend, connected(connection));
  return backend->kafka_client();
}

void ThreadedWatcher::note_success(Freshness& part, std::string_view what, WallTime time) const {
  if (part.failing_since && !is_stopping_) log_info("The cluster's {} can be read again", what);
  part = {.period = part.period, .read_at = time};
}

void ThreadedWatcher::note_failure(Freshness& part, std::string_view what,
                                   const Error& error) const {
  if (is_stopping_) return;
  if (!part.failing_since) {
    log_warning("The cluster's {} cannot be read: {}", what, error.message);
    part.failing_since = wall_time_now();
  }
  part.problem = problem_for_clients(error);
}

Repeater::Pause ThreadedWatcher::poll_metadata() {
  const Instant began = real_clock().now();
  if (!records_) return {options_.pace.metadata, 0ms};
  Result<Snapshot> read = poller_.read();
  if (!read) {
    if (!is_stopping_) recorder_->see_outage();
    const std::lock_guard lock(mutex_);
    note_failure(view_.metadata, "metadata", read.error());
    return {options_.pace.metadata, 1s};
  }
  const auto listing = std::make_shared<const Snapshot>(*std::move(read));
  MetadataReading reading{listing->metadata, *listing->taken_at, wall_time_now()};
  reading.epoch_ends = poller_.ask_epoch_ends(
      recorder_->ask([&](const Recorder& recorder) { return recorder.doubtful_leaders(reading); }));
  // Only this thread writes the listing, so it may read it without the lock.
  const bool has_changed = !readings_.listing || readings_.listing->metadata != listing->metadata;
  const bool is_news = recorder_->see_metadata(reading, has_changed) || has_changed;
  {
    const std::lock_guard lock(mutex_);
    readings_.listing = listing;
    if (is_news) ++readings_.listing_changes;
    addresses_ = poller_.addresses();
    note_success(view_.metadata, "metadata", reading.answered);
  }
  if (is_news) {
    for (Repeater* loop : {&compose_loop_, &watermarks_loop_, &details_loop_}) loop->wake();
  }
  const bool has_newer_source = poller_.cross_check();
  const Duration left = options_.pace.metadata - real_clock().since(began);
  return {has_newer_source ? least_poll_pause : std::max(left, least_poll_pause), least_poll_pause};
}

Repeater::Pause ThreadedWatcher::poll_watermarks() {
  const Repeater::Pause pause{options_.pace.metadata, least_poll_pause + pause_for_size(100ms)};
  const auto questions = recorder_->ask(std::mem_fn(&Recorder::watermarks_wanted));
  if (questions.empty() || latest()->metadata.failing_since) return pause;
  const Result<KafkaClient*> client = client_of(watermarks_connection_);
  if (!client) return pause;
  const std::vector<WatermarkReading> readings = read_watermarks(**client, questions);
  // A leader that gave nothing may have another address by now.
  if (readings.size() < questions.size()) (void)(*client)->metadata(std::vector<std::string>());
  recorder_->see_watermarks(readings);
  return pause;
}

Result<Snapshot> ThreadedWatcher::take_details() {
  REGENT_ASSIGN(backend, connected(details_connection_));
  records_ = backend->identity().kind == ClusterKind::apache_kafka &&
             !backend->can(Capability::history) && options_.connection.admin_urls.empty();
  // The recorder takes details only of what it has seen listed.
  if (records_ && latest()->metadata.is_stale(wall_time_now())) has_just_looked();
  Result<Snapshot> details = backend->snapshot({.statuses = true});
  // On Apache Kafka the poller learns them. Another `regent serve` must not be gone around.
  if (details && !records_ && backend->identity().answered_by) learn_addresses(details->metadata);
  return details;
}

void ThreadedWatcher::learn_addresses(const Metadata& metadata) {
  std::vector<Endpoint> ports = options_.connection.bootstrap_servers;
  std::vector<std::string> urls = options_.connection.admin_urls;
  const auto add = [](auto& all, const auto& address) {
    if (std::ranges::count(all, address) == 0) all.push_back(address);
  };
  // The login may be good only for the kind of address that was given.
  for (const auto& [id, broker] : metadata.brokers) {
    if (urls.empty() && !broker.endpoint.host.empty()) add(ports, broker.endpoint);
    if (!urls.empty() && !broker.admin_url.empty()) add(urls, broker.admin_url);
  }
  const std::lock_guard lock(mutex_);
  addresses_ = std::move(ports);
  admin_urls_ = std::move(urls);
}

Repeater::Pause ThreadedWatcher::read_details() {
  Result<Snapshot> read = take_details();
  // Regent's brokers are not polled apart, so there the details are the metadata too.
  const bool stands_for_metadata = !records_;
  const Duration least = 500ms + pause_for_size(1s);
  if (!read) {
    details_connection_.backend.reset();
    const std::lock_guard lock(mutex_);
    note_failure(view_.details, "configs and sizes", read.error());
    if (stands_for_metadata) note_failure(view_.metadata, "metadata", read.error());
    return {options_.pace.metadata, 500ms};
  }
  auto details = std::make_shared<const Snapshot>(*std::move(read));
  if (records_) recorder_->see_details(*details);
  std::int64_t count = 0;
  for (const auto& entry : details->metadata.topics) count += std::ssize(entry.second.partitions);
  partitions_ = count;
  const bool is_troubled = details->stale || details->unreachable != details->without_listener;
  const Duration usual = stands_for_metadata ? options_.pace.metadata + least
                         : is_troubled       ? std::max(failed_reading_pause, least)
                                             : options_.pace.details;
  {
    const std::lock_guard lock(mutex_);
    // The old one is freed after the lock is released.
    readings_.details.swap(details);
    note_success(view_.details, "configs and sizes", wall_time_now());
    if (stands_for_metadata) {
      view_.metadata.period = usual;
      note_success(view_.metadata, "metadata", wall_time_now());
    }
  }
  compose_loop_.wake();
  return {usual, least};
}

Repeater::Pause ThreadedWatcher::read_offsets() {
  const std::shared_ptr<const WatchedCluster> view = latest();
  if (!view->snapshot) return {least_poll_pause, least_poll_pause};
  const Result<KafkaClient*> client = view->metadata.failing_since
                                          ? Error{ErrorCode::unreachable, view->metadata.problem}
                                          : client_of(offsets_connection_);
  Result<OffsetReading> read = client ? meter_.read(**client, *view->snapshot) : client.error();
  if (!read) {
    offsets_connection_.backend.reset();
    const std::lock_guard lock(mutex_);
    note_failure(view_.offsets, "offsets", read.error());
    return {options_.pace.metadata, 1s};
  }
  {
    const std::lock_guard lock(mutex_);
    note_success(view_.offsets, "offsets", read->time);
    readings_.offsets = std::make_shared<const OffsetReading>(*std::move(read));
  }
  compose_loop_.wake();
  // Snapshots are many small blocks, which malloc would keep for ever after one large request.
  ::malloc_trim(0);
  // Rates need two readings, so the second comes early.
  return {view->offsets.read_at ? options_.pace.offsets : options_.pace.metadata,
          1s + pause_for_size(500ms)};
}

Repeater::Pause ThreadedWatcher::read_warnings() {
  std::unique_lock lock(mutex_);
  if (!readings_.details) return {1s, 1s};
  // Each silent broker would cost the measurements seconds, as it would the doctor.
  const bool is_troubled = view_.metadata.failing_since || readings_.details->stale ||
                           readings_.details->unreachable != readings_.details->without_listener;
  lock.unlock();
  const auto measure = [&]() -> Result<Diagnosis> {
    if (is_troubled) {
      return Error{ErrorCode::unreachable, "left until every broker and the controller answer"};
    }
    WatchConnection connection;
    REGENT_ASSIGN(backend, connected(connection));
    REGENT_ASSIGN(snapshot, backend->snapshot(everything_for_checks(std::nullopt)));
    return diagnosis_of(snapshot, {.why_unmeasured = "the cluster did not tell what it takes"});
  };
  Result<Diagnosis> measured = measure();
  const bool succeeded = measured.ok();
  lock.lock();
  if (succeeded) {
    note_success(view_.warnings, "early warnings", wall_time_now());
    readings_.warnings = std::make_shared<const Diagnosis>(*std::move(measured));
  } else {
    note_failure(view_.warnings, "early warnings", measured.error());
    readings_.why_no_warnings = view_.warnings.problem;
    if (wall_time_now() - view_.warnings.read_at.value_or(WallTime()) >
        3 * options_.pace.warnings) {
      readings_.warnings.reset();
    }
  }
  lock.unlock();
  compose_loop_.wake();
  const Duration pause = succeeded     ? options_.pace.warnings
                         : is_troubled ? failed_reading_pause
                                       : options_.pace.warnings / 5;
  return {pause, pause};
}

Repeater::Pause ThreadedWatcher::compose() {
  std::unique_lock lock(mutex_);
  const LatestReadings readings = readings_;
  const Freshness metadata = view_.metadata;
  // The old snapshot is freed after the lock is released.
  const std::shared_ptr<const Snapshot> outdated = view_.snapshot;
  lock.unlock();
  // After a restart, findings would lose their times if they were made before the first listing.
  if (readings.listing || !records_) {
    composer_.update(readings,
                     metadata.is_stale(wall_time_now()) ? std::nullopt : metadata.read_at);
  }
  lock.lock();
  composer_.publish_in(view_);
  lock.unlock();
  return {Trend::fine_step / 2, pause_for_size(100ms)};
}

}  // namespace

Result<std::unique_ptr<Watcher>> Watcher::start(WatchOptions options) {
  HistoryStore::Contents saved;
  REGENT_ASSIGN(store, HistoryStore::open(options.folder, saved));
  return std::unique_ptr<Watcher>(
      std::make_unique<ThreadedWatcher>(std::move(options), std::move(store), std::move(saved)));
}

}  // namespace regent
