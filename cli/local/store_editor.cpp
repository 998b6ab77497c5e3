#include "cli/local/store_editor.h"

#include "admin/backend/polling.h"
#include "cluster/controller/stored_keys.h"
#include "cluster/controller/stored_metadata.h"
#include "cluster/net/asio_runtime.h"
#include "cluster/store/open_store.h"

namespace regent {
namespace {

/// Runs the loop until the store operation that `begin` starts has ended, as each does in time.
template <class Outcome>
Outcome await_store(AsioRuntime& runtime, const std::function<void(Callback<Outcome>)>& begin) {
  std::optional<Outcome> outcome;
  begin([&](Outcome result) { outcome = std::move(result); });
  while (!outcome) runtime.run_until([&] { return outcome.has_value(); }, 1s);
  return std::move(*outcome);
}

Result<StoreContents> load_store(AsioRuntime& runtime, MetadataStore& store) {
  return await_store<Result<StoreContents>>(runtime, [&](const auto& done) { store.load(done); });
}

std::vector<Commit> commits_for(const StoredMetadata& stored, const Metadata& wanted) {
  std::vector<Step> steps;
  for (Change& change : as_changes(wanted)) steps.push_back({std::move(change)});
  return CommitWriter(stored, max_commit_bytes).write(steps);
}

Status take_a_turn(AsioRuntime& runtime, MetadataStore& store, ControllerEpoch seen,
                   const SeatHolder& holder, const std::function<Metadata(const Metadata&)>& edit) {
  REGENT_ASSIGN(epoch, await_store<Result<ControllerEpoch>>(
                           runtime, [&](const auto& done) { store.claim(seen, holder, done); }));
  REGENT_ASSIGN(contents, load_store(runtime, store));
  REGENT_ASSIGN(stored, decode_metadata(contents));
  for (const Commit& commit : commits_for(stored, edit(stored.metadata))) {
    REGENT_TRY(
        await_store<Status>(runtime, [&](const auto& done) { store.commit(epoch, commit, done); }));
  }
  return await_store<Status>(runtime, [&](const auto& done) { store.resign(epoch, done); });
}

/// Calls `attempt` with the store and its present seat until it succeeds, or fails for good.
Status with_store(const BrokerConfig& config, Duration timeout,
                  const std::function<Status(AsioRuntime&, MetadataStore&, const Seat&)>& attempt) {
  AsioRuntime runtime;
  std::optional<Seat> seat;
  std::optional<Error> unusable;
  REGENT_ASSIGN(store, open_store(config, runtime.loop()));
  store->start({.on_seat = [&](const Seat& now) { seat = now; },
                .on_session_expired = [](BrokerId) {},
                .on_unusable = [&](const Error& error) { unusable = error; }});
  return poll_until(real_clock(), {timeout, "the metadata store"}, [&]() -> Result<bool> {
    runtime.run_until([&] { return seat || unusable; }, 1s);
    if (unusable) return *unusable;
    if (!seat) return false;
    REGENT_TRY(attempt(runtime, *store, *seat));
    return true;
  });
}

}  // namespace

BrokerList forgotten_brokers(const BrokerConfig& config, const BrokerList& brokers) {
  BrokerList forgotten;
  const auto look = [&](AsioRuntime& runtime, MetadataStore& store, const Seat&) -> Status {
    REGENT_ASSIGN(contents, load_store(runtime, store));
    if (contents.empty()) return {};
    for (const BrokerId id : brokers) {
      if (!contents.contains(stored::broker_key(id))) forgotten.push_back(id);
    }
    return {};
  };
  (void)with_store(config, MetadataStore::operation_deadline, look);
  return forgotten;
}

Status rewrite_store(const BrokerConfig& config, Duration timeout,
                     const std::function<Metadata(const Metadata&)>& edit) {
  // A turn can be repeated, as it must be if a broker's claim was still on its way.
  const auto turn = [&](AsioRuntime& runtime, MetadataStore& store, const Seat& seat) {
    return take_a_turn(runtime, store, seat.epoch, {config.id, config.advertised}, edit);
  };
  return with_store(config, timeout, turn);
}

}  // namespace regent
