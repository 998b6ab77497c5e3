#include "cluster/store/store_worker.h"

#include <poll.h>

#include <algorithm>

#include "cluster/base/logging.h"

namespace regent {
namespace {

/// Polling keeps the health current, and finds changes where notifications do not work.
constexpr Duration idle_refresh = 1s;
constexpr Duration retry_refresh = 200ms;

Instant steady_now() { return std::chrono::steady_clock::now(); }
Duration elapsed_since(Instant start) { return std::chrono::round<Duration>(steady_now() - start); }
WallTime wall_now() { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

}  // namespace

StoreWorker::StoreWorker(std::unique_ptr<StoreBackend> backend, StoreHealth health,
                         Callback<Event> report)
    : backend_(std::move(backend)), report_(std::move(report)), health_(std::move(health)) {}

void StoreWorker::run() {
  std::unique_lock lock(mutex_);
  while (report_) {
    if (to_announce_) {
      backend_->announce(*std::exchange(to_announce_, std::nullopt));
      refresh_due_ = {};
    }
    lock.unlock();
    if (steady_now() >= refresh_due_) refresh();
    if (const auto operation = take(false)) perform(*operation);
    wait(std::chrono::ceil<Duration>(refresh_due_ - steady_now()));
    lock.lock();
  }
  lock.unlock();
  backend_.reset();
  lock.lock();
  finished_ = true;
  ended_.notify_all();
}

bool StoreWorker::stop(Duration timeout) {
  std::unique_lock lock(mutex_);
  report_ = nullptr;
  backend_->interrupt();
  wakeup_.signal();
  return ended_.wait_for(lock, timeout, [this] { return finished_; });
}

void StoreWorker::submit(Operation operation) {
  const std::lock_guard lock(mutex_);
  queue_.push_back(std::move(operation));
  wakeup_.signal();
}

StoreWorker::Stage StoreWorker::withdraw(std::uint64_t id) {
  const std::lock_guard lock(mutex_);
  if (std::erase_if(queue_, [&](const Operation& queued) { return queued.id == id; }) > 0) {
    return Stage::withdrawn;
  }
  const bool answered_lately =
      !waiting_since_ || elapsed_since(*waiting_since_) < MetadataStore::operation_deadline;
  return loading_ == id && answered_lately ? Stage::progressing : Stage::stalled;
}

void StoreWorker::announce(const SeatHolder& broker) {
  const std::lock_guard lock(mutex_);
  to_announce_ = broker;
  wakeup_.signal();
}

StoreHealth StoreWorker::health() const {
  const std::lock_guard lock(mutex_);
  StoreHealth health = health_;
  if (!waiting_since_ || health.unreachable_since) return health;
  const Duration waited = elapsed_since(*waiting_since_);
  if (waited > health.latency_ms.value_or(0ms)) health.latency_ms = waited;
  if (waited > MetadataStore::operation_deadline) {
    health.reachable = false;
    health.unreachable_since = wall_now() - waited;
    health.problem = fmt::format("{} has not answered for {} s", health.location, waited / 1s);
  }
  return health;
}

std::optional<StoreWorker::Operation> StoreWorker::take(bool only_sign_of_life) {
  const std::lock_guard lock(mutex_);
  if (!report_ || queue_.empty()) return std::nullopt;
  if (only_sign_of_life && queue_.front().kind != Kind::sign_of_life) return std::nullopt;
  Operation operation = std::move(queue_.front());
  queue_.pop_front();
  if (operation.kind == Kind::load) loading_ = operation.id;
  return operation;
}

void StoreWorker::perform(const Operation& operation) {
  if (const StoreHealth known = health(); known.unreachable_since) {
    return report(Finished{operation.id, Error{ErrorCode::store_unavailable, known.problem}});
  }
  begin_round_trip();
  Result<Value> result =
      operation.run(*backend_, [this] { serve_during_load(); }, operation.deadline);
  if (result || result.error().code == ErrorCode::fenced) {
    note_outcome({});
  } else {
    // One failure does not make the store unhealthy; force a refresh to find out.
    refresh_due_ = {};
    note_if_unusable(result.error());
    if (unusable_) result = Error{ErrorCode::store_unavailable, unusable_->message};
  }
  // Report the result first, so that a claimant knows it has won before it sees the new seat.
  report(Finished{operation.id, std::move(result)});
  publish_news();
}

void StoreWorker::serve_during_load() {
  note_outcome({});
  wait(0ms);
  if (steady_now() >= refresh_due_) refresh();
  while (const auto operation = take(true)) perform(*operation);
  begin_round_trip();
}

void StoreWorker::refresh() {
  Status status;
  if (unusable_) {
    status = *unusable_;
  } else {
    begin_round_trip();
    status = backend_->refresh(steady_now() + MetadataStore::operation_deadline);
  }
  note_outcome(status);
  if (!status) note_if_unusable(status.error());
  refresh_due_ = steady_now() + (status || unusable_ ? idle_refresh : retry_refresh);
  publish_news();
}

void StoreWorker::wait(Duration limit) {
  std::array<pollfd, 2> sources{pollfd{wakeup_.number(), POLLIN},
                                pollfd{backend_->change_event().number(), POLLIN}};
  {
    // An earlier wait may have drained the wake-up for work that is still pending.
    const std::lock_guard lock(mutex_);
    if (!report_ || to_announce_ || !queue_.empty()) limit = 0ms;
  }
  ::poll(sources.data(), sources.size(), static_cast<int>(std::max(limit, 0ms).count()));
  if (sources[0].revents != 0) wakeup_.drain();
  if (sources[1].revents != 0) {
    backend_->change_event().drain();
    refresh_due_ = {};
  }
}

void StoreWorker::begin_round_trip() {
  const std::lock_guard lock(mutex_);
  // After a failed operation keep the earlier start, since the store has still not answered.
  if (!waiting_since_) waiting_since_ = steady_now();
}

void StoreWorker::note_outcome(const Status& status) {
  std::unique_lock lock(mutex_);
  if (!report_) return;
  const bool was_unreachable = health_.unreachable_since.has_value();
  const Duration waited = waiting_since_ ? elapsed_since(*waiting_since_) : 0ms;
  waiting_since_.reset();
  health_.reachable = status.ok();
  health_.problem = status ? "" : status.error().message;
  health_.latency_ms = status ? std::optional(waited) : std::nullopt;
  if (status) health_.unreachable_since.reset();
  if (!status && !was_unreachable) health_.unreachable_since = wall_now() - waited;
  lock.unlock();

  if (status && was_unreachable) log_info("the metadata store is reachable again");
  if (!status && !was_unreachable) {
    log_warning("the metadata store is unreachable: {}", status.error().message);
  }
}

void StoreWorker::note_if_unusable(const Error& error) {
  const bool final = error.code == ErrorCode::wrong_cluster || error.code == ErrorCode::corrupt ||
                     error.code == ErrorCode::newer_format;
  if (!final || unusable_) return;
  unusable_ = error;
  report(error);
}

void StoreWorker::publish_news() {
  if (unusable_) return;
  if (const auto seat = backend_->seat(); seat && seat != published_) {
    published_ = seat;
    report(*seat);
  }
  for (const BrokerId broker : backend_->take_expired()) report(broker);
}

void StoreWorker::report(Event event) {
  const std::lock_guard lock(mutex_);
  if (report_) report_(std::move(event));
}

}  // namespace regent
