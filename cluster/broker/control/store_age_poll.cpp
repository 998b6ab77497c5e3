#include "cluster/broker/control/store_age_poll.h"

#include "cluster/broker/peer_query.h"

namespace regent {
namespace {

/// A cold start waits this long for a machine that does not answer at all.
constexpr Duration store_age_wait = 250ms;

/// Fails if a running broker uses a different store. Older or newer, that store is the one in use.
Status check_same_store(const BrokerContext& context, const ClusterRecord& ours,
                        const peer::StoreAge& theirs) {
  if (theirs.cluster_id != ours.id || theirs.imported_at == ours.imported_at) return {};
  const std::string location = context.store.health().location;
  if (theirs.imported_at < ours.imported_at) {
    return fail(ErrorCode::unsafe,
                "broker {} is running on the store from before the import into {}. Name one store "
                "in every file; if that is to be this one, stop every broker, and export and "
                "import again",
                theirs.broker, location);
  }
  return fail(ErrorCode::unsafe,
              "the metadata store at {} is retired: broker {} uses one that was imported at {}. "
              "Name that store in this broker's file",
              location, theirs.broker, to_string(theirs.imported_at));
}

}  // namespace

StoreAgePoll::StoreAgePoll(BrokerContext& context, const Metadata& stored, Callback<Status> done)
    : finish_(context.loop, [this, done = std::move(done)] { done(Status(outcome_)); }),
      deadline_(context.loop.after(store_age_wait, [this] { finish_.schedule(); })) {
  for (const auto& [id, broker] : stored.brokers) {
    if (id == context.self()) continue;
    asking_[id] = peer::query<peer::StoreAge>(
        context.network, broker.endpoint, peer::StoreAgeQuery{stored.cluster.id},
        [this, &context, asked = id, cluster = stored.cluster](std::optional<peer::StoreAge> age) {
          if (age && outcome_) outcome_ = check_same_store(context, cluster, *age);
          if (asking_.size() == 1) finish_.schedule();
          asking_.erase(BrokerId(asked));
        });
  }
  if (asking_.empty()) finish_.schedule();
}

}  // namespace regent
