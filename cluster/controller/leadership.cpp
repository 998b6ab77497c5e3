#include "cluster/controller/leadership.h"

#include <fmt/core.h>

#include "cluster/controller/loss.h"

namespace regent {
namespace {

/// How good a leader a broker makes, best first.
enum class Fitness { fit, drained, disk_full, stopping, down };

Fitness fitness_of(const Brokers& brokers, BrokerId id) {
  const auto found = brokers.find(id);
  if (found == brokers.end() || !found->second.is_up()) return Fitness::down;
  const BrokerRecord& broker = found->second;
  if (broker.liveness == Liveness::stopping) return Fitness::stopping;
  if (broker.disk_full) return Fitness::disk_full;
  return broker.drained ? Fitness::drained : Fitness::fit;
}

/// The fittest of `members` that is no worse than `worst`; the sitting leader wins a tie.
std::optional<BrokerId> fittest(const PartitionState& partition, const BrokerList& members,
                                const Brokers& brokers, Fitness worst) {
  std::optional<BrokerId> best;
  Fitness best_fitness = Fitness::down;
  for (const BrokerId replica : partition.replicas) {
    if (!contains(members, replica)) continue;
    const Fitness fitness = fitness_of(brokers, replica);
    if (fitness > worst) continue;
    if (fitness < best_fitness || (fitness == best_fitness && replica == partition.leader)) {
      best = replica;
      best_fitness = fitness;
    }
  }
  return best;
}

std::optional<BrokerId> clean_winner(const PartitionState& partition, const Brokers& brokers) {
  for (const Fitness worst : {Fitness::drained, Fitness::disk_full}) {
    if (const auto member = fittest(partition, partition.isr, brokers, worst)) return member;
    if (const auto eligible = fittest(partition, partition.elr, brokers, worst)) return eligible;
  }
  const bool leader_is_up =
      partition.leader && fitness_of(brokers, *partition.leader) != Fitness::down;
  return leader_is_up ? partition.leader : std::nullopt;
}

/// The best log among `members`, once all of them have reported.
std::optional<BrokerId> best_log(const PartitionState& partition, const BrokerList& members,
                                 const std::map<BrokerId, LogEnd>& logs) {
  std::map<BrokerId, LogEnd> theirs;
  for (const BrokerId member : members) {
    const auto reported = logs.find(member);
    if (reported == logs.end()) return std::nullopt;
    theirs.insert(*reported);
  }
  if (theirs.empty()) return std::nullopt;
  return rank_candidates(partition, theirs).front().broker;
}

}  // namespace

void set_isr(PartitionState& partition, const BrokerList& isr) {
  if (std::ssize(isr) >= partition.min_isr) {
    partition.elr.clear();
    partition.last_known_elr.clear();
    partition.lost_copies.clear();
  } else {
    std::erase_if(partition.lost_copies,
                  [&](const LostCopy& copy) { return contains(isr, copy.broker); });
    partition.elr = without(united(partition.elr, partition.isr), isr);
    partition.last_known_elr = without(partition.last_known_elr, isr);
  }
  partition.isr = isr;
}

void disqualify(PartitionState& partition, BrokerId broker) {
  if (partition.leader == broker) partition.leader.reset();
  set_isr(partition, without(partition.isr, {broker}));
  if (std::erase(partition.elr, broker) > 0) partition.last_known_elr.push_back(broker);
}

void elect_cleanly(PartitionState& partition, const Brokers& brokers) {
  partition.leader = clean_winner(partition, brokers);
  BrokerList isr = partition.isr;
  std::erase_if(isr, [&](BrokerId member) {
    return member != partition.leader && fitness_of(brokers, member) > Fitness::drained;
  });
  if (partition.leader && !contains(isr, *partition.leader)) isr.push_back(*partition.leader);
  set_isr(partition, isr);
}

std::optional<std::string> obstacle_to_preferred(const PartitionState& partition,
                                                 const Brokers& brokers) {
  const BrokerId preferred = partition.replicas.front();
  const auto because = [&](std::string_view state) {
    return fmt::format("the preferred leader, broker {}, is {}", preferred, state);
  };
  switch (fitness_of(brokers, preferred)) {
    case Fitness::down:
      return because("down");
    case Fitness::stopping:
      return because("stopping");
    case Fitness::disk_full:
      return because("out of disk space");
    case Fitness::drained:
      return because("drained");
    case Fitness::fit:
      break;
  }
  if (!contains(partition.isr, preferred)) return because("not in sync");
  return std::nullopt;
}

BrokerList electable_replicas(const PartitionState& partition, const Brokers& brokers) {
  BrokerList electable = partition.replicas;
  std::erase_if(electable,
                [&](BrokerId id) { return fitness_of(brokers, id) >= Fitness::stopping; });
  return electable;
}

std::optional<LossyWinner> choose_lossy_winner(const PartitionState& partition,
                                               const Brokers& brokers,
                                               const std::map<BrokerId, LogEnd>& logs,
                                               bool unclean_allowed) {
  const BrokerList electable = electable_replicas(partition, brokers);
  if (partition.elr.empty() && without(partition.last_known_elr, electable).empty()) {
    if (const auto best = best_log(partition, partition.last_known_elr, logs)) {
      // A replica outside the last-known ELR competes only if its log ends in the same epoch. One
      // with a later epoch may lack earlier records that were committed after it left.
      const std::optional<LeaderEpoch> epoch = logs.at(*best).last_epoch;
      BrokerList contenders = electable;
      std::erase_if(contenders, [&](BrokerId id) {
        return epoch && logs.contains(id) && logs.at(id).last_epoch != epoch;
      });
      const auto winner = best_log(partition, contenders, logs);
      // An empty log leads only once no replica is left that could hold a record.
      if (winner && (logs.at(*winner).last_epoch || electable == partition.replicas)) {
        return LossyWinner{*winner, Reason::recovery_election};
      }
    }
  }
  if (!unclean_allowed) return std::nullopt;
  const auto best = best_log(partition, electable, logs);
  return best ? std::optional(LossyWinner{*best, Reason::unclean_election}) : std::nullopt;
}

void install_lossy_winner(PartitionState& partition, LossyWinner winner) {
  partition.leader = winner.broker;
  partition.elr.clear();
  partition.lost_copies.clear();
  // After a recovery election, keep the last-known ELR in case the winner fails again.
  if (winner.reason != Reason::recovery_election) partition.last_known_elr.clear();
  set_isr(partition, {winner.broker});
  partition.lossy_epoch = next(partition.leader_epoch);
  partition.watermark.reset();
}

}  // namespace regent
