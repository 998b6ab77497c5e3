#include "admin/server/restart_watches.h"

#include "cluster/controller/lookup.h"
#include "cluster/security/crypto.h"

namespace regent {
namespace {

/// A roll polls ten times a second, so a watch that is left this long has lost its roll.
constexpr Duration abandoned_watch_age = 2min;
/// More than the brokers of any rack, which a roll restarts together.
constexpr std::size_t most_restart_watches = 500;
constexpr std::size_t watch_id_bytes = 12;

}  // namespace

Result<RestartProgress> RestartWatches::poll(const ApiCall& call, const WatchRestart& request) {
  const std::lock_guard lock(mutex_);
  const Instant now = std::chrono::steady_clock::now();
  std::erase_if(entries_, [&](const auto& each) {
    return each.first != request.watch && now - each.second.polled > abandoned_watch_age;
  });
  const auto found = entries_.find(request.watch.value_or(""));
  if (found == entries_.end() || found->second.broker != request.broker) {
    return begin(call, request.broker);
  }
  Entry& entry = found->second;
  entry.polled = now;
  if (entry.watch != nullptr && entry.watch->has_ended()) {
    entry.watch.reset();
    entry.backend.reset();
  }
  return RestartProgress{found->first, entry.watch == nullptr};
}

Result<RestartProgress> RestartWatches::begin(const ApiCall& call, BrokerId broker) {
  if (entries_.size() >= most_restart_watches) {
    return fail(ErrorCode::in_use, "{} restarts are being watched already", entries_.size());
  }
  // The watches share a backend, so that they take one connection from the pool however many
  // they are. It outlives this request, and so cannot add warnings to the response.
  Entry entry{broker, std::chrono::steady_clock::now()};
  for (const auto& other : entries_) {
    if (other.second.backend != nullptr) entry.backend = other.second.backend;
  }
  if (entry.backend == nullptr) {
    REGENT_ASSIGN(made, call.cluster.backend_for(call.caller, BackendUse::reading, [](auto) {}));
    entry.backend = std::move(made);
  }
  // The broker's address comes from the cluster, and never from the caller.
  REGENT_ASSIGN(snapshot, entry.backend->snapshot({.brief = true}));
  REGENT_ASSIGN(record, find_broker(snapshot.metadata, broker));
  if (!record->is_up()) {
    return fail(ErrorCode::broker_down, "broker {} is down, so its restart could not be followed",
                broker);
  }
  REGENT_ASSIGN(watch, entry.backend->watch_run(snapshot, broker));
  if (watch == nullptr) return RestartProgress{};
  entry.watch = std::move(watch);
  std::string id = to_base64(secure_random(watch_id_bytes));
  entries_.emplace(id, std::move(entry));
  return RestartProgress{std::move(id)};
}

}  // namespace regent
