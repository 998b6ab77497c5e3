#include "admin/plan/plan.h"

#include <cmath>

#include "admin/plan/byte_balance.h"
#include "admin/plan/closed_brokers.h"
#include "admin/plan/leaders.h"
#include "admin/plan/load_balance.h"
#include "admin/plan/problem.h"
#include "admin/plan/replica_network.h"
#include "cluster/base/readable.h"
#include "cluster/base/scramble.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

/// Any valid placement would do to start from; one near the present leaves the least to solve.
Placement starting_placement(const Problem& problem) {
  const Holders brokers = problem.every_broker();
  Placement placement;
  placement.reserve(problem.partitions.size());
  for (const PartitionToPlace& partition : problem.partitions) {
    Holders& holders = placement.emplace_back();
    const auto any_order = [&](int broker) { return scramble(placement.size(), broker); };
    problem.extend(partition, holders, partition.present, any_order);
    problem.extend(partition, holders, brokers, any_order);
  }
  return placement;
}

Placement balance_counts(const Problem& problem, Balance balance) {
  if (balance == Balance::leaders) {
    Placement unchanged;
    unchanged.reserve(problem.partitions.size());
    for (const PartitionToPlace& each : problem.partitions) unchanged.push_back(each.present);
    return unchanged;
  }
  ReplicaNetwork network(problem, starting_placement(problem));
  if (std::ranges::any_of(problem.partitions, [](auto& each) { return !each.stale.empty(); })) {
    network.keep_in_sync_copies();
  }
  if (balance == Balance::none) network.minimise_copies();
  network.even_topics();
  network.even_brokers();
  if (balance != Balance::none) {
    network.minimise_copies();
    network.prefer_small_copies();
  }
  return network.placement();
}

/// `holders` in the order of `current`, with each newcomer in the place of one that left.
Holders in_current_order(const RackLayout& layout, const BrokerList& current,
                         const Holders& holders) {
  Holders newcomers;
  std::ranges::copy_if(holders, std::back_inserter(newcomers),
                       [&](int broker) { return !contains(current, layout.id_of(broker)); });
  // Shuffle the new replicas, or the first rack would always be first in line for leadership.
  std::ranges::sort(newcomers, {}, [&](int broker) {
    return std::pair(scramble(scramble(holders.front(), holders.back()), broker), broker);
  });
  Holders list;
  for (const BrokerId id : current) {
    const auto broker = layout.number_of(id);
    if (broker && holds(holders, *broker)) {
      list.push_back(*broker);
    } else if (!newcomers.empty()) {
      list.push_back(newcomers.back());
      newcomers.pop_back();
    }
  }
  list.insert(list.end(), newcomers.begin(), newcomers.end());
  return list;
}

BrokerList ids_of(const RackLayout& layout, const Holders& list) {
  BrokerList ids;
  ids.reserve(list.size());
  for (const int broker : list) ids.push_back(layout.id_of(broker));
  return ids;
}

std::vector<Assignment> ordered_lists(const Problem& problem, Balance balance,
                                      const std::vector<Assignment>& current, Placement lists) {
  std::vector<Reordering> reorderings;
  reorderings.reserve(lists.size());
  for (std::size_t at = 0; at < lists.size(); ++at) {
    const BrokerList& before = current[at].replicas;
    lists[at] = in_current_order(problem.layout, before, lists[at]);
    if (problem.layout.id_of(lists[at].front()) != before.front()) {
      const auto is_drained = [&](int broker) { return holds(problem.drained, broker); };
      std::ranges::rotate(lists[at], std::ranges::find_if_not(lists[at], is_drained));
    }
    const BrokerList after = ids_of(problem.layout, lists[at]);
    if (after.front() != before.front()) {
      reorderings.push_back(Reordering::free);
    } else if (balance == Balance::none) {
      reorderings.push_back(Reordering::forbidden);
    } else {
      reorderings.push_back(after == before ? Reordering::major : Reordering::minor);
    }
  }
  even_leaders(problem, reorderings, lists);

  std::vector<Assignment> proposed = current;
  for (std::size_t at = 0; at < lists.size(); ++at) {
    proposed[at].replicas = ids_of(problem.layout, lists[at]);
  }
  return proposed;
}

std::vector<Assignment> with_replacements(const RackLayout& layout, BrokerId leaving,
                                          std::vector<Assignment> lists,
                                          const Placement& newcomers) {
  for (std::size_t at = 0; at < lists.size(); ++at) {
    std::ranges::replace(lists[at].replicas, leaving, layout.id_of(newcomers[at].front()));
  }
  return lists;
}

std::vector<Assignment> with_leaders(const RackLayout& layout, std::vector<Assignment> lists,
                                     const Arrangement& arrangement) {
  for (std::size_t at = 0; at < lists.size(); ++at) {
    Holders list = in_current_order(layout, lists[at].replicas, arrangement.holders[at]);
    const auto leader = std::ranges::find(list, arrangement.leaders[at]);
    std::rotate(list.begin(), leader, leader + 1);
    lists[at].replicas = ids_of(layout, list);
  }
  return lists;
}

Result<std::vector<Assignment>> propose(const Snapshot& snapshot, const Goal& goal,
                                        const Problem& problem, Plan& plan) {
  if (goal.balance == Balance::load) {
    REGENT_ASSIGN(arrangement, balance_load(snapshot, goal, problem, plan));
    return with_leaders(problem.layout, plan.current, arrangement);
  }
  Placement placement = goal.balance == Balance::bytes
                            ? balance_bytes(problem, goal.band.value_or(default_byte_band))
                            : balance_counts(problem, goal.balance);
  if (goal.only_on)
    return with_replacements(problem.layout, *goal.only_on, plan.current, placement);
  return ordered_lists(problem, goal.balance, plan.current, std::move(placement));
}

Status check_byte_limit(const Goal& goal, const PlanSummary& summary) {
  if (!goal.max_bytes) return {};
  if (!summary.bytes) {
    return fail(ErrorCode::invalid_input,
                "--max-bytes cannot be kept, because the plan copies partitions of unknown size");
  }
  if (*summary.bytes <= *goal.max_bytes) return {};
  return fail(ErrorCode::unsafe,
              "the plan would copy {}, which is more than --max-bytes {}. --balance load does the "
              "best that a limit allows",
              format_bytes(*summary.bytes), format_bytes(*goal.max_bytes));
}

void add_unchanged(const Metadata& metadata, const std::set<TopicPartition>& names, Plan& plan) {
  if (names.empty()) return;
  for (std::vector<Assignment>* lines : {&plan.current, &plan.proposed}) {
    for (const TopicPartition& name : names) {
      lines->push_back({name.topic, name.partition, eventual_replicas(*metadata.partition(name))});
    }
    std::ranges::sort(*lines);
  }
}

void warn_of_byte_skew(const Goal& goal, Plan& plan) {
  std::vector<double> loads;
  double mean = 0;
  for (const BrokerChange& broker : plan.summary.brokers) {
    if (!contains(goal.brokers, broker.id)) continue;
    if (!broker.after.bytes) return;
    loads.push_back(static_cast<double>(*broker.after.bytes));
    mean += loads.back() / static_cast<double>(goal.brokers.size());
  }
  const auto [least, most] = std::ranges::minmax(loads);
  const double furthest = std::max(most - mean, mean - least);
  if (furthest <= goal.band.value_or(default_byte_band) * mean) return;
  plan.warnings.push_back(
      fmt::format("a broker ends {:.1f}% from the mean size: racks, partition sizes or the topics "
                  "left out stood in the way",
                  100 * furthest / mean));
}

void warn_of_missing_sources(const Metadata& metadata, Plan& plan) {
  std::vector<std::string> leaderless;
  for (const Assignment& line : plan.changes()) {
    if (metadata.partition(line.name())->leader) continue;
    leaderless.push_back(printable(to_string(line.name())));
  }
  if (leaderless.empty()) return;
  plan.warnings.push_back(
      fmt::format("without a leader there is nothing to copy from, which blocks the move of {}",
                  join_some(leaderless)));
}

}  // namespace

std::vector<Assignment> Plan::changes() const {
  std::vector<Assignment> changed;
  for (std::size_t at = 0; at < proposed.size(); ++at) {
    if (proposed[at].replicas != current[at].replicas) changed.push_back(proposed[at]);
  }
  return changed;
}

Result<Plan> plan(const Snapshot& snapshot, const Goal& asked) {
  REGENT_CHECK(asked.balance != Balance::disks);
  Plan made;
  REGENT_TRY(check_names(snapshot.metadata, asked));
  REGENT_ASSIGN(open, without_closed_brokers(snapshot, asked, made.warnings));
  const Goal& goal = open.goal;
  REGENT_ASSIGN(problem, pose_problem(snapshot, goal, open.kept, made));
  REGENT_ASSIGN(proposed, propose(snapshot, goal, problem, made));
  made.proposed = std::move(proposed);
  add_unchanged(snapshot.metadata, open.kept, made);
  made.summary = summarise(snapshot, made.proposed, goal.throttle);
  REGENT_TRY(check_byte_limit(goal, made.summary));
  if (goal.balance == Balance::bytes) warn_of_byte_skew(goal, made);
  warn_of_missing_sources(snapshot.metadata, made);
  std::ranges::move(warnings_about(snapshot, made.proposed), std::back_inserter(made.warnings));
  return made;
}

}  // namespace regent
