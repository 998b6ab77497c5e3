#include <algorithm>

#include "cluster/base/text.h"
#include "cluster/controller/decisions.h"
#include "cluster/controller/impact.h"
#include "cluster/controller/leadership.h"
#include "cluster/controller/lookup.h"
#include "cluster/controller/settle.h"
#include "cluster/controller/voters.h"

namespace regent {
namespace {

/// Enough for `doctor` to tell a flapping broker.
constexpr std::size_t failures_remembered = 10;

void put_broker(Draft& draft, const BrokerRecord& broker, const Cause& cause, std::string detail) {
  draft.put(broker, draft.event(EventKind::broker, cause, std::move(detail)));
}

Reason start_reason(const BrokerRecord* known, const Registration& registration) {
  if (known == nullptr) return Reason::broker_start;
  if (known->run == registration.broker.run) return Reason::broker_rejoined;
  if (known->disk != registration.broker.disk) return Reason::disk_replaced;
  if (std::ranges::count(registration.intact_runs, known->run) > 0) return Reason::broker_start;
  const bool lacks_logs =
      registration.missing.any() && std::ranges::count(registration.complete_runs, known->run) == 0;
  return lacks_logs ? Reason::disk_replaced : Reason::unclean_restart;
}

/// Raises the level once the last broker of an older release has been upgraded or forgotten.
void raise_feature_level(Draft& draft) {
  ClusterRecord cluster = draft.metadata().cluster;
  FeatureLevel lowest = newest_level;
  for (const auto& [id, broker] : draft.metadata().brokers) {
    lowest = std::min(lowest, broker.feature_level);
  }
  if (std::exchange(cluster.feature_level, lowest) >= lowest) return;
  draft.put(std::move(cluster), draft.event(EventKind::config, {Reason::broker_start},
                                            fmt::format("feature level {}", lowest)));
}

/// Records the broker as up. Returns none if the metadata already says so.
std::optional<Cause> admit_broker(Draft& draft, const Registration& registration) {
  const BrokerRecord* known = draft.metadata().broker(registration.broker.id);
  Cause cause{start_reason(known, registration), registration.broker.id};
  BrokerRecord broker = registration.broker;
  if (cause.reason == Reason::broker_rejoined) {
    broker = *known;
    // A controller of an older release may not have recorded these.
    broker.feature_level = registration.broker.feature_level;
    broker.listeners = registration.broker.listeners;
    if (known->is_up()) {
      if (broker != *known) draft.put(std::move(broker));
      return std::nullopt;
    }
    broker.liveness = registration.broker.liveness;
    broker.disk_full = registration.broker.disk_full;
  } else {
    // Do this before admitting the broker, so that no partial commit relies on records it lost.
    if (cause.reason != Reason::broker_start) distrust_copies(draft, *known, registration, cause);
    for (auto& [partition, reports] : draft.log_reports()) reports.erase(broker.id);

    ClusterRecord cluster = draft.metadata().cluster;
    broker.incarnation = cluster.last_incarnation = next(cluster.last_incarnation);
    draft.put(std::move(cluster));
    broker.start_reason = cause.reason;
    broker.first_seen = known != nullptr ? known->first_seen : draft.now();
    if (known != nullptr) {
      broker.overrides = known->overrides;
      broker.drained = known->drained;
      broker.stop_reason = known->stop_reason;
      broker.recent_failures = known->recent_failures;
    }
    const bool is_empty = known == nullptr || cause.reason == Reason::disk_replaced;
    const bool is_unclean = is_empty || cause.reason == Reason::unclean_restart;
    broker.last_empty_start = is_empty ? broker.incarnation : known->last_empty_start;
    broker.last_unclean_start = is_unclean ? broker.incarnation : known->last_unclean_start;
  }
  broker.since = draft.now();
  put_broker(draft, broker, cause, "up");
  return cause;
}

void lose_brokers(Draft& draft, const std::map<BrokerId, Reason>& lost) {
  std::vector<Cause> causes;
  for (const auto& [id, reason] : lost) {
    if (!draft.metadata().is_up(id)) continue;
    BrokerRecord broker = *draft.metadata().broker(id);
    // The exit of a stopping broker looks like a crash from outside.
    const bool expected = broker.liveness == Liveness::stopping && reason == Reason::crash;
    broker.stop_reason = expected ? Reason::controlled_shutdown : reason;
    broker.told_up_to = draft.told_up_to(id);
    broker.liveness = Liveness::down;
    broker.since = draft.now();
    if (broker.stop_reason != Reason::controlled_shutdown) {
      auto& failures = broker.recent_failures;
      if (failures.size() == failures_remembered) failures.erase(failures.begin());
      failures.push_back(draft.now());
    }
    put_broker(draft, broker, causes.emplace_back(Cause{broker.stop_reason, id}), "down");
  }
  for (const Cause& cause : causes) settle_broker(draft, *cause.broker, cause);
}

}  // namespace

void update_membership(Draft& draft, const std::map<BrokerId, Reason>& absent,
                       const std::vector<Registration>& registrations) {
  std::map<BrokerId, Reason> lost = absent;
  for (const Registration& registration : registrations) {
    const BrokerRecord* known = draft.metadata().broker(registration.broker.id);
    if (known == nullptr) continue;
    lost.erase(known->id);
    if (known->run != registration.broker.run) lost[known->id] = Reason::crash;
  }
  lose_brokers(draft, lost);

  std::vector<Cause> causes;
  for (const Registration& registration : registrations) {
    std::optional<Cause> cause = admit_broker(draft, registration);
    draft.note_admitted(registration.broker.id);
    // Do this after admitting the broker, so that no partial commit relies on a disk not in use.
    if (reinstate_copies(draft, registration) && !cause) {
      cause = {Reason::broker_start, registration.broker.id};
    }
    if (cause) causes.push_back(std::move(*cause));
  }
  if (!registrations.empty()) raise_feature_level(draft);
  for (const Cause& cause : causes) settle_broker(draft, *cause.broker, cause);
  // An admitted broker's server.properties may have changed a cluster-wide default.
  if (!causes.empty()) settle_all(draft, {Reason::config_change});
}

Result<StopVerdict> decide(Draft& draft, const StopBrokers& request, const Principal& by) {
  if (request.brokers.empty()) return fail(ErrorCode::invalid_usage, "No broker is named.");
  for (const BrokerId id : request.brokers) REGENT_TRY(find_broker(draft.metadata(), id));

  const BrokerList running = among(draft.metadata().live_brokers(), request.brokers);
  StopVerdict verdict{.impact = impact_of_losing(draft.metadata(), running)};
  if (request.dry_run || !(verdict.impact.safe() || request.force)) return verdict;

  for (const BrokerId id : running) {
    BrokerRecord broker = *draft.metadata().broker(id);
    broker.liveness = Liveness::stopping;
    broker.since = draft.now();
    put_broker(draft, broker, {Reason::controlled_shutdown, id, by.name}, "stopping");
  }
  for (const BrokerId id : running) {
    settle_broker(draft, id, {Reason::controlled_shutdown, id, by.name});
  }
  verdict.stopping = true;
  return verdict;
}

Result<Drained> decide(Draft& draft, const DrainBroker& request, const Principal& by) {
  REGENT_TRY(find_broker(draft.metadata(), request.broker));
  Brokers brokers = draft.metadata().brokers;
  BrokerRecord& broker = brokers.at(request.broker);
  const Cause cause{Reason::drain, broker.id, by.name};
  const bool differs = std::exchange(broker.drained, request.drained) != request.drained;
  if (differs && !request.dry_run) {
    put_broker(draft, broker, cause, broker.drained ? "drained" : "undrained");
  }

  Drained outcome;
  draft.metadata().for_each_partition(
      [&](const Topic& topic, PartitionIndex index, const PartitionState& current) {
        if (!current.leader || !contains(current.isr, broker.id)) return;
        PartitionState state = current;
        if (!broker.drained && state.replicas.front() == broker.id &&
            !obstacle_to_preferred(state, brokers)) {
          state.leader = broker.id;
        }
        elect_cleanly(state, brokers);
        if (state.leader != current.leader) {
          outcome.leader_moves.push_back({topic.name, index, *current.leader, *state.leader});
        } else if (broker.drained && state.leader == broker.id) {
          outcome.still_leading.push_back({topic.name, index});
        }
        if (!request.dry_run) draft.update_partition(topic, index, std::move(state), cause);
      });
  return outcome;
}

Result<Done> decide(Draft& draft, const ForgetBroker& request, const Principal& by) {
  REGENT_ASSIGN(broker, find_broker(draft.metadata(), request.broker));
  REGENT_TRY(check_not_voter(draft.metadata(), request.broker));
  std::vector<std::string> held;
  draft.metadata().for_each_partition([&](const Topic& topic, PartitionIndex index,
                                          const PartitionState& state) {
    const bool awaited = state.reassignment && contains(state.reassignment->target, request.broker);
    if (awaited || contains(state.replicas, request.broker)) {
      held.push_back(to_string(TopicPartition{topic.name, index}));
    }
  });
  if (!held.empty()) {
    return fail(ErrorCode::unsafe, "Broker {} is still a replica of {}.", request.broker,
                join_some(held));
  }
  if (broker->is_up()) {
    return fail(ErrorCode::unsafe, "Broker {} is running; shut it down first.", request.broker);
  }
  if (request.dry_run) return Done{};
  const Cause cause{Reason::admin_request, request.broker, by.name};
  draft.put(BrokerRemoval{request.broker}, draft.event(EventKind::broker, cause, "forgotten"));
  raise_feature_level(draft);
  settle_all(draft, {Reason::config_change});
  return Done{};
}

}  // namespace regent
