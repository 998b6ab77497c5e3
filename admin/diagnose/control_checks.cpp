// The metadata store and the controller, without which nothing is elected.

#include "admin/diagnose/examination.h"
#include "cluster/base/readable.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

/// A healthy store answers in milliseconds; at a second it delays every failover noticeably.
constexpr Duration slow_store = 1s;

/// What the brokers that answered say of the store.
struct StoreViews {
  const StoreHealth* failing = nullptr;
  const StoreHealth* slowest = nullptr;
  BrokerList cut_off;
  bool someone_reaches_it = false;
};

StoreViews store_views(const Snapshot& snapshot) {
  StoreViews views;
  const auto take = [&](std::optional<BrokerId> broker, const StoreHealth& health) {
    if (health.kind.empty()) return;
    if (!health.reachable) {
      if (views.failing == nullptr) views.failing = &health;
      if (broker) views.cut_off = united(views.cut_off, {*broker});
      return;
    }
    views.someone_reaches_it = true;
    if (views.slowest == nullptr || health.latency_ms > views.slowest->latency_ms) {
      views.slowest = &health;
    }
  };
  for (const auto& [id, status] : snapshot.statuses) take(id, status.store);
  if (snapshot.store) take(snapshot.answered_by, *snapshot.store);
  return views;
}

std::string name_store(const StoreHealth& store) {
  return fmt::format("{} at {}", store.kind == "zookeeper" ? "ZooKeeper" : store.kind + " store",
                     store.location);
}

bool controller_works(const Snapshot& snapshot) { return snapshot.controller && !snapshot.stale; }

/// Adds a caveat to the finding if the snapshot is stale.
void note_staleness(const Examination& exam, Finding& finding) {
  const Snapshot& snapshot = exam.snapshot;
  if (!snapshot.answered_by || !snapshot.stale) return;
  finding.evidence.push_back(
      exam.metadata.cluster.id.empty()
          ? fmt::format("Broker {} has not reached a controller since it started, so the state of "
                        "topics and other brokers is unknown.",
                        *snapshot.answered_by)
          : fmt::format("This report rests on broker {}'s last copy of the metadata, which may be "
                        "out of date.",
                        *snapshot.answered_by));
}

Finding unreachable_store(const Examination& exam, const StoreViews& views) {
  const StoreHealth& store = *views.failing;
  // With no commit seen, the quorum may not be lost but still forming, which needs every voter.
  if (!views.someone_reaches_it && store.quorum && store.quorum->committed > 0 &&
      store.quorum->spare() < 0) {
    return lost_quorum(exam, store);
  }
  const bool partial = views.someone_reaches_it && controller_works(exam.snapshot) &&
                       !contains(views.cut_off, *exam.snapshot.controller);
  Finding finding{.code = FindingCode::store_unreachable,
                  .severity = partial ? Severity::warning : Severity::critical,
                  .since = store.unreachable_since,
                  .brokers = views.cut_off};
  finding.summary = fmt::format("The metadata store ({}) cannot be reached", name_store(store));
  if (views.someone_reaches_it && !views.cut_off.empty()) {
    finding.summary += " from " + name_brokers(views.cut_off);
  }
  if (!store.problem.empty()) finding.evidence.push_back("The error: " + store.problem);
  finding.evidence.emplace_back(
      partial ? "The controller does reach it, but a broker that cannot is unable to take over."
              : nothing_is_decided);
  finding.options.push_back(
      {.description = store.kind == "zookeeper"
                          ? "Start ZooKeeper, or restore its majority or the network to it"
                      : store.quorum
                          ? "Start the voters, or restore the network between them"
                          : fmt::format("Make {} readable and writable again", store.location),
       .cost = "loses nothing; the brokers resume without a restart"});
  return finding;
}

Finding slow_store_finding(const Examination& exam, const StoreHealth& store) {
  const bool stuck = !controller_works(exam.snapshot) || !exam.awaiting_election.empty();
  return {.code = FindingCode::store_slow,
          .severity = stuck ? Severity::critical : Severity::warning,
          .summary = fmt::format("The metadata store ({}) is slow: {} for one round trip",
                                 name_store(store), format_duration(*store.latency_ms)),
          .evidence = {"A healthy store answers in milliseconds. Every election, ISR change and "
                       "admin request waits for it."},
          .options = {{.description = store.kind == "zookeeper"
                                          ? "Relieve ZooKeeper's disk, heap or network"
                                          : "Relieve the disk that holds " + store.location,
                       .cost = "loses nothing"}}};
}

/// The controller's identity is unknown here, so every unreachable broker is a suspect.
Finding missing_controller(const Examination& exam) {
  const BrokerList& silent = exam.snapshot.unreachable;
  Finding finding{.code = FindingCode::no_controller,
                  .severity = Severity::critical,
                  .summary = "The cluster has no working controller",
                  .evidence = {std::string(nothing_is_decided)},
                  .brokers = silent};
  finding.options.push_back(
      {.description = "Wait for a broker to take over, which takes broker.session.timeout.ms",
       .cost = "loses nothing",
       .command = exam.commands.regent("doctor")});
  if (silent.empty()) return finding;
  finding.summary +=
      fmt::format(", and {} {} not answer", name_brokers(silent), agreeing(silent, "does", "do"));
  finding.evidence.push_back(
      fmt::format("{} dead, frozen or cut off, and may hold the controller's seat.",
                  agreeing(silent, "That broker is", "Each of those brokers is")));
  exam.metadata.for_each_partition(
      [&](const Topic& topic, PartitionIndex index, const PartitionState& state) {
        if (state.leader && !exam.answers(*state.leader)) {
          finding.partitions.push_back({topic.name, index});
        }
      });
  if (!finding.partitions.empty()) {
    finding.evidence.push_back(fmt::format("{} {}, which clients cannot use meanwhile.",
                                           agreeing(silent, "It leads", "They lead"),
                                           name_partitions(finding.partitions)));
  }
  for (const BrokerId id : silent) finding.options.push_back(exam.restart(id, "loses nothing"));
  return finding;
}

/// The finding for leaderless partitions that a working controller should be about to fix.
Finding undecided_partitions(const Examination& exam) {
  Finding finding{.code = FindingCode::no_leader,
                  .severity = Severity::critical,
                  .partitions = exam.awaiting_election};
  finding.summary =
      fmt::format("{} {} no leader (leader=-1), though no needed replica is down",
                  name_partitions(finding.partitions), agreeing(finding.partitions, "has", "have"));
  finding.evidence.emplace_back(
      "The controller elects within moments, unless the replicas are stopping or do not answer "
      "it.");
  for (const TopicPartition& name : finding.partitions) {
    keep_earliest(finding.since, exam.metadata.partition(name)->leader_since);
  }
  finding.options.push_back({.description = "Look again in a few seconds",
                             .cost = "loses nothing",
                             .command = exam.commands.regent("doctor")});
  if (exam.snapshot.controller) exam.offer_log(finding, *exam.snapshot.controller);
  offer_lossy_recovery(exam, finding);
  return finding;
}

std::optional<Finding> control_fault(const Examination& exam) {
  if (exam.snapshot.is_kafka()) {
    return exam.snapshot.stale ? std::optional(missing_kafka_controller(exam)) : std::nullopt;
  }
  const StoreViews views = store_views(exam.snapshot);
  if (views.failing != nullptr) return unreachable_store(exam, views);
  if (views.slowest != nullptr && views.slowest->latency_ms >= slow_store) {
    return slow_store_finding(exam, *views.slowest);
  }
  if (!controller_works(exam.snapshot)) return missing_controller(exam);
  return std::nullopt;
}

}  // namespace

void check_control(Examination& exam) {
  std::optional<Finding> fault = control_fault(exam);
  exam.supervised = !fault || fault->severity != Severity::critical;
  std::vector<TopicPartition>& waiting = exam.awaiting_election;
  std::erase_if(waiting, [&](const TopicPartition& name) {
    return exam.supervised && exam.ignores(FindingCode::no_leader, name.topic);
  });
  if (!waiting.empty() && !exam.supervised) {
    fault->evidence.push_back(fmt::format("That is why {} {} no leader (leader=-1).",
                                          name_partitions(waiting),
                                          agreeing(waiting, "has", "have")));
    fault->partitions.insert(fault->partitions.end(), waiting.begin(), waiting.end());
  } else if (!waiting.empty()) {
    exam.findings.push_back(undecided_partitions(exam));
  }
  if (!fault) return;
  if (fault->code == FindingCode::no_controller || fault->code == FindingCode::quorum_lost) {
    for (const BrokerId id : fault->brokers) exam.explained.try_emplace(id, exam.findings.size());
  }
  note_staleness(exam, *fault);
  if (exam.snapshot.answered_by) exam.offer_log(*fault, *exam.snapshot.answered_by);
  exam.findings.push_back(std::move(*fault));
}

}  // namespace regent
