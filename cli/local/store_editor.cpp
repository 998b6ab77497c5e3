#include "cli/local/store_editor.h"

#include "admin/operations/polling.h"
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

std::vector<Commit> commits_for(const StoredMetadata& stored, const Metadata& wanted) {
  std::vector<Step> steps;
  for (Change& change : as_changes(wanted)) steps.push_back({std::move(change)});
  return CommitWriter(stored, MetadataStore::commit_limit).write(steps);
}

Status take_a_turn(AsioRuntime& runtime, MetadataStore& store, ControllerEpoch seen,
                   const SeatHolder& holder, const std::function<Metadata(const Metadata&)>& edit) {
  REGENT_ASSIGN(epoch, await_store<Result<ControllerEpoch>>(
                           runtime, [&](const auto& done) { store.claim(seen, holder, done); }));
  REGENT_ASSIGN(contents, await_store<Result<StoreContents>>(
                              runtime, [&](const auto& done) { store.load(done); }));
  REGENT_ASSIGN(stored, decode_metadata(contents));
  for (const Commit& commit : commits_for(stored, edit(stored.metadata))) {
    REGENT_TRY(
        await_store<Status>(runtime, [&](const auto& done) { store.commit(epoch, commit, done); }));
  }
  return await_store<Status>(runtime, [&](const auto& done) { store.resign(epoch, done); });
}

}  // namespace

Status rewrite_store(const BrokerConfig& config, Duration timeout,
                     const std::function<Metadata(const Metadata&)>& edit) {
  AsioRuntime runtime;
  std::optional<Seat> seat;
  std::optional<Error> unusable;
  REGENT_ASSIGN(store, open_store(config, runtime.loop()));
  store->start({.on_seat = [&](const Seat& now) { seat = now; },
                .on_session_expired = [](BrokerId) {},
                .on_unusable = [&](const Error& error) { unusable = error; }});
  // A turn can be repeated, as it must be if a broker's claim was still on its way.
  return poll_until({timeout, "the metadata store"}, [&]() -> Result<bool> {
    runtime.run_until([&] { return seat || unusable; }, 1s);
    if (unusable) return *unusable;
    if (!seat) return false;
    REGENT_TRY(take_a_turn(runtime, *store, seat->epoch, {config.id, config.advertised}, edit));
    return true;
  });
}

}  // namespace regent
