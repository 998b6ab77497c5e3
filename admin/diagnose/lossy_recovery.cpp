// Options that recover a leaderless partition by giving up records, each with its cost.

#include <algorithm>

#include "admin/diagnose/examination.h"
#include "cluster/base/text.h"
#include "cluster/controller/loss.h"

namespace regent {
namespace {

/// Resetting takes a command for each partition; more than a few would bury the finding.
constexpr std::size_t most_resets_offered = 3;

bool has_replica_up(const Examination& exam, const TopicPartition& name) {
  return std::ranges::any_of(exam.metadata.partition(name)->replicas,
                             [&](BrokerId id) { return exam.rules->can_serve(name, id); });
}

/// The live replicas whose log ends are known, best first.
std::vector<Candidate> candidates_for(const Examination& exam, const TopicPartition& name) {
  const PartitionState& state = *exam.metadata.partition(name);
  std::map<BrokerId, LogEnd> logs;
  for (const BrokerId id : state.replicas) {
    const ReplicaStatus* replica = exam.snapshot.replica(name, id);
    if (replica != nullptr && exam.metadata.is_up(id)) logs[id] = replica->end;
  }
  return rank_candidates(state, logs);
}

/// What the replica that the cluster will elect loses, which need not be the best one.
std::optional<std::int64_t> loss_by_winner(const Examination& exam, const TopicPartition& name) {
  const std::vector<Candidate> candidates = candidates_for(exam, name);
  auto winner = candidates.begin();
  if (!exam.behaviour.elects_longest_log) {
    const BrokerList& replicas = exam.metadata.partition(name)->replicas;
    const auto first = std::ranges::find_if(
        replicas, [&](BrokerId id) { return exam.rules->can_serve(name, id); });
    winner = std::ranges::find(candidates, *first, &Candidate::broker);
  }
  return winner == candidates.end() ? std::nullopt : winner->records_lost;
}

WayOut lossy_way(const Examination& exam, std::string description, std::string cost,
                 std::optional<std::int64_t> lost, const std::string& flags) {
  return {.description = std::move(description),
          .cost = std::move(cost),
          .command = exam.commands.regent("elect --election-type unclean " + flags + " --yes"),
          .lossless = false,
          .records_lost = lost};
}

WayOut elect_best_logs(const Examination& exam, const std::vector<TopicPartition>& names) {
  std::int64_t lost = 0;
  std::int64_t unknown = 0;
  std::optional<WallTime> as_of;
  for (const TopicPartition& name : names) {
    const std::optional<std::int64_t> by_winner = loss_by_winner(exam, name);
    if (!by_winner) {
      ++unknown;
      continue;
    }
    lost += *by_winner;
    keep_earliest(as_of, exam.metadata.partition(name)->watermark->time);
  }
  std::string cost = "loses an unknown number of records";
  if (lost > 0) cost = fmt::format("loses at least {}", counted(lost, "record"));
  if (as_of) cost += ", as of " + exam.write_time()(*as_of);
  if (lost > 0 && unknown > 0) {
    cost += fmt::format(", and an unknown number in {}", counted(unknown, "partition"));
  }
  std::size_t leaderless = 0;
  exam.metadata.for_each_partition([&](const Topic&, PartitionIndex, const PartitionState& state) {
    if (!state.leader) ++leaderless;
  });
  return lossy_way(exam,
                   fmt::format("Elect the {} of {}",
                               exam.behaviour.elects_longest_log ? "most complete surviving log"
                                                                 : "first replica that is up",
                               name_partitions(names)),
                   std::move(cost), lost > 0 ? std::optional(lost) : std::nullopt,
                   election_selection(exam, names, leaderless));
}

void offer_elections(const Examination& exam, const std::vector<TopicPartition>& names,
                     Finding& finding) {
  if (!exam.behaviour.elects_longest_log) explain_kafka_winner(exam, names, finding);
  const bool choosing =
      finding.partitions.size() == 1 && exam.can(Capability::choose_unclean_winner);
  const TopicPartition& first = names.front();
  const auto candidates = choosing ? candidates_for(exam, first) : std::vector<Candidate>{};
  if (candidates.empty()) finding.options.push_back(elect_best_logs(exam, names));
  for (const Candidate& candidate : candidates) {
    finding.options.push_back(lossy_way(
        exam, fmt::format("Elect broker {}", candidate.broker),
        describe_loss(candidate, exam.metadata.partition(first)->watermark, exam.write_time()),
        candidate.records_lost,
        election_selection(exam, {first}, 1) + " " + flag("--broker", candidate.broker)));
  }
}

void offer_resets(const Examination& exam, const std::vector<TopicPartition>& names,
                  Finding& finding) {
  if (!exam.can(Capability::reset_empty) && !names.empty()) {
    finding.options.push_back({.description = fmt::format(
                                   "If no copy can come back, start an empty broker with the id of "
                                   "a replica of {}, and run this again",
                                   name_partitions(names)),
                               .cost = "loses every record there",
                               .lossless = false,
                               .records_lost = std::nullopt});
  }
  if (!exam.can(Capability::reset_empty)) return;
  const std::size_t offered = std::min(names.size(), most_resets_offered);
  for (std::size_t at = 0; at < offered; ++at) {
    const auto& watermark = exam.metadata.partition(names[at])->watermark;
    const bool counted_loss = watermark && watermark->offset > 0;
    std::string cost = "loses every record in it";
    if (counted_loss) {
      cost += fmt::format(" (at least {}, as of {})", watermark->offset,
                          exam.write_time()(watermark->time));
    }
    if (at + 1 == offered && offered < names.size()) {
      cost += fmt::format("; likewise for the other {}", names.size() - offered);
    }
    finding.options.push_back(lossy_way(
        exam, fmt::format("If no copy can come back, start {} again empty", to_string(names[at])),
        std::move(cost), counted_loss ? std::optional(watermark->offset) : std::nullopt,
        election_selection(exam, {names[at]}, 1) + " --reset-empty"));
  }
}

}  // namespace

void offer_lossy_recovery(const Examination& exam, Finding& finding) {
  std::vector<TopicPartition> electable;
  std::vector<TopicPartition> without_copy;
  for (const TopicPartition& name : finding.partitions) {
    (has_replica_up(exam, name) ? electable : without_copy).push_back(name);
  }
  if (!electable.empty()) offer_elections(exam, electable, finding);
  offer_resets(exam, without_copy, finding);
}

}  // namespace regent
