#include "admin/plan/load_balance.h"

#include <cmath>
#include <limits>
#include <numeric>

#include "admin/plan/closed_brokers.h"
#include "admin/plan/load_search.h"
#include "admin/wording/wording.h"
#include "cluster/base/readable.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

/// Sizes and rates wobble, so a cluster is left alone until it is this many bands from its shares.
constexpr double disk_tolerance = 10.0 / 9;
constexpr double traffic_tolerance = 11.0 / 9;
/// Changes that do not reach the band must remove this part of the excess, but between these two
/// amounts of it, in mean shares. Any less could be the wobble of the rates.
constexpr double relative_gain = 0.2;
constexpr double small_gain = 0.04;
constexpr double large_gain = 0.3;
constexpr int most_rounds = 6;
/// With less than this part of --max-bytes left, another search is not worth its time.
constexpr double spent_limit = 0.02;
constexpr int disk_measure = static_cast<int>(LoadMeasure::disk);

/// The bytes that each broker must be sent to get from `before` to `after`.
std::vector<double> incoming_bytes(const LoadModel& model, const Arrangement& before,
                                   const Arrangement& after) {
  std::vector<double> incoming(model.brokers.size());
  for (std::size_t each = 0; each < model.partitions.size(); ++each) {
    for (const int broker : after.holders[each]) {
      if (!holds(before.holders[each], broker)) incoming[broker] += model.partitions[each].bytes;
    }
  }
  return incoming;
}

double sum_of(const std::vector<double>& terms) { return std::reduce(terms.begin(), terms.end()); }

/// The present arrangement with only the changes that racks, factors and the broker list force.
/// Each new copy goes to the broker that is emptiest for its share, the largest copy first.
Result<Arrangement> with_forced_changes(const Problem& problem, const LoadModel& model,
                                        const std::vector<Assignment>& current) {
  constexpr int replicas = static_cast<int>(LoadMeasure::replicas);
  std::vector<Loads> loads = model.totals(model.present);
  std::vector<double> incoming(loads.size());
  const auto fullness = [&](int broker, int at) {
    return loads[broker][at] / std::max(1.0, model.brokers[broker].share[at]);
  };
  std::vector<int> largest_first(problem.partitions.size());
  std::iota(largest_first.begin(), largest_first.end(), 0);
  std::ranges::sort(largest_first, {},
                    [&](int each) { return std::pair(-model.partitions[each].bytes, each); });

  const Holders brokers = problem.every_broker();
  Arrangement start{Placement(largest_first.size()), model.present.leaders};
  for (const int each : largest_first) {
    const PartitionToPlace& given = problem.partitions[each];
    const PartitionLoad& load = model.partitions[each];
    Holders& holders = start.holders[each];
    problem.extend(given, holders, given.present, [&](int broker) {
      return std::pair(holds(given.stale, broker), fullness(broker, disk_measure));
    });
    const auto kept = std::ssize(holders);
    const auto overfills = [&](int broker, double room) {
      return incoming[broker] + load.bytes > room;
    };
    problem.extend(given, holders, brokers, [&](int broker) {
      return std::tuple(overfills(broker, model.brokers[broker].free_bytes),
                        overfills(broker, model.brokers[broker].room),
                        fullness(broker, load.bytes > 0 ? disk_measure : replicas));
    });
    for (const int broker : std::span(holders).subspan(kept)) {
      if (overfills(broker, model.brokers[broker].free_bytes)) {
        return fail(ErrorCode::unsafe,
                    "{} ({}) needs a new copy, and no broker that may hold it would have the disk "
                    "space. Add a broker or free some space",
                    printable(to_string(current[each].name())),
                    format_bytes(std::llround(load.bytes)));
      }
      incoming[broker] += load.bytes;
    }
    for (const int at : {disk_measure, replicas}) {
      for (const int broker : given.present) loads[broker][at] -= load.loads[at];
      for (const int broker : holders) loads[broker][at] += load.loads[at];
    }
    if (holds(holders, start.leaders[each])) continue;
    start.leaders[each] =
        std::ranges::min(holders, {}, [&](int broker) { return model.brokers[broker].drained; });
  }
  return start;
}

bool has_same_holders(const Arrangement& left, const Arrangement& right) {
  return std::ranges::equal(left.holders, right.holders, [](auto& one, auto& other) {
    return std::ranges::is_permutation(one, other);
  });
}

/// Searches again from each result until that gains too little, as a second run would do. So a
/// second run plans nothing, even where the band is out of reach.
Arrangement search_until_stable(const Problem& problem, const LoadModel& model, Arrangement start,
                                double most_bytes, double lower_bound) {
  const std::vector<LoadLimits> band = model.limits();
  const std::vector<LoadLimits> tolerated = model.limits(disk_tolerance, traffic_tolerance);
  bool forced = !has_same_holders(start, model.present);
  for (int round = 0; round < most_rounds; ++round) {
    const std::vector<Loads> loads = model.totals(start);
    if (!forced && model.excess(loads, tolerated) == 0) break;
    SearchTask task{problem, model, forced ? model.present : start, start};
    const std::vector<double> incoming = incoming_bytes(model, model.present, task.origin);
    for (std::size_t broker = 0; broker < incoming.size(); ++broker) {
      task.room.push_back(model.brokers[broker].room - incoming[broker]);
    }
    task.most_bytes = most_bytes - sum_of(incoming);
    task.can_afford_band = lower_bound <= most_bytes;
    if (round > 0 && task.most_bytes < spent_limit * most_bytes) break;
    Arrangement found = search_for_balance(task);
    const double before = model.excess(loads, band);
    const double after = model.excess(model.totals(found), band);
    // A small limit is for balancing a little at a time, so any gain within it counts.
    const bool is_limited = 2 * sum_of(incoming_bytes(model, start, found)) > most_bytes;
    const bool gains =
        before - after >
        (is_limited ? 0 : std::clamp(relative_gain * before, small_gain, large_gain));
    if (!forced && after > 0 && !gains) break;
    start = std::move(found);
    forced = false;
  }
  return start;
}

/// Every byte by which a disk lies below the band must be copied to it. Every byte by which one
/// lies above must be copied from it, unless replicas are dropped.
double fewest_bytes_to_copy(const LoadModel& model, const Arrangement& start) {
  const std::vector<Loads> loads = model.totals(model.present);
  const std::vector<LoadLimits> band = model.limits();
  double lacking = 0;
  double surplus = 0;
  for (std::size_t broker = 0; broker < loads.size(); ++broker) {
    lacking += std::max(0.0, band[broker].low[disk_measure] - loads[broker][disk_measure]);
    surplus += std::max(0.0, loads[broker][disk_measure] - band[broker].high[disk_measure]);
  }
  for (std::size_t each = 0; each < model.partitions.size(); ++each) {
    const auto added = std::ssize(start.holders[each]) - std::ssize(model.present.holders[each]);
    surplus += static_cast<double>(added) * model.partitions[each].bytes;
  }
  return std::max({lacking, surplus, sum_of(incoming_bytes(model, model.present, start))});
}

std::vector<Deviation> deviations(const Problem& problem, const LoadModel& model,
                                  const std::vector<Loads>& loads, int at) {
  constexpr double precision = 1e4;
  std::vector<Deviation> all;
  for (int broker = 0; broker < std::ssize(loads); ++broker) {
    const double load = loads[broker][at];
    const double share = model.brokers[broker].share[at];
    const auto steps = share < 1 / precision ? 0 : std::llround(precision * (load / share - 1));
    all.push_back({problem.layout.id_of(broker), std::llround(load), std::llround(share),
                   static_cast<double>(steps) / precision});
  }
  return all;
}

Deviation furthest_broker(const Problem& problem, const LoadModel& model,
                          const std::vector<Loads>& loads, int at) {
  return std::ranges::max(deviations(problem, model, loads, at), {},
                          [](const Deviation& it) { return std::abs(it.distance); });
}

LoadReport report_on(const Problem& problem, const LoadModel& model, const Arrangement& found) {
  LoadReport report{.band = model.band,
                    .within_band = model.too_hot.empty(),
                    .by_capacity = model.by_capacity,
                    .too_hot = model.too_hot};
  const std::vector<Loads> before = model.totals(model.present);
  const std::vector<Loads> after = model.totals(found);
  const std::vector<LoadLimits> band = model.limits();
  for (int at = 0; at < measure_count; ++at) {
    if (!model.known[at]) continue;
    MeasureReport line{static_cast<LoadMeasure>(at), furthest_broker(problem, model, before, at),
                       furthest_broker(problem, model, after, at), true};
    for (std::size_t broker = 0; broker < after.size(); ++broker) {
      line.within_band &=
          after[broker][at] >= band[broker].low[at] && after[broker][at] <= band[broker].high[at];
    }
    report.within_band &= line.within_band;
    report.measures.push_back(line);
  }
  return report;
}

void warn_of_hot_partitions(const LoadReport& report, std::vector<std::string>& warnings) {
  constexpr std::size_t most_named = 10;
  std::set<TopicPartition> named;
  for (const HotPartition& hot : report.too_hot) {
    const TopicPartition name{hot.topic, hot.partition};
    if (!named.insert(name).second || named.size() > most_named) continue;
    warnings.push_back(fmt::format(
        "{} is too {} to fit on any broker: its {} is {}, and a broker's share is {}. Only more "
        "partitions or better spread keys can divide it",
        printable(to_string(name)), hot.measure == LoadMeasure::disk ? "large" : "hot",
        hot.measure == LoadMeasure::disk ? "size" : measure_in_words(hot.measure),
        amount_in_words(hot.measure, hot.load), amount_in_words(hot.measure, hot.share)));
  }
  if (named.size() > most_named) {
    warnings.push_back(fmt::format("{} more are too hot or too large; --output json lists them",
                                   named.size() - most_named));
  }
}

void warn_of_full_disks(const Problem& problem, const LoadModel& model, const Arrangement& found,
                        std::vector<std::string>& warnings) {
  const std::vector<double> incoming = incoming_bytes(model, model.present, found);
  BrokerList filled;
  for (int broker = 0; broker < std::ssize(incoming); ++broker) {
    const BrokerAllowance& allowance = model.brokers[broker];
    if (incoming[broker] > std::max(0.0, allowance.room) && std::isfinite(allowance.free_bytes)) {
      filled.push_back(problem.layout.id_of(broker));
    }
  }
  if (filled.empty()) return;
  warnings.push_back(fmt::format(
      "the copies that the broker list, the racks or the replication factor force may leave a disk "
      "of {} over 90% full",
      name_brokers(filled)));
}

void warn_of_shortfall(const Goal& goal, const Problem& problem, const LoadModel& model,
                       const Arrangement& found, Plan& plan) {
  const std::vector<Loads> loads = model.totals(found);
  if (model.excess(loads, model.limits(disk_tolerance, traffic_tolerance)) == 0) return;
  std::vector<std::string> missed;
  for (const MeasureReport& line : plan.load->measures) {
    if (line.within_band) continue;
    missed.push_back(fmt::format("{} (broker {}, {:+.1f}%)", measure_in_words(line.measure),
                                 line.after.broker, 100 * line.after.distance));
  }
  const std::vector<double> incoming = incoming_bytes(model, model.present, found);
  BrokerList cramped;
  for (int broker = 0; broker < std::ssize(incoming); ++broker) {
    const BrokerAllowance& allowance = model.brokers[broker];
    if (allowance.room - incoming[broker] < model.band * allowance.share[disk_measure]) {
      cramped.push_back(problem.layout.id_of(broker));
    }
  }
  std::vector<std::string> causes;
  if (goal.max_bytes) causes.push_back("--max-bytes " + format_bytes(*goal.max_bytes));
  if (!cramped.empty()) causes.push_back("the free disk space of " + name_brokers(cramped));
  if (goal.topics) {
    causes.emplace_back("the topics left out");
  } else if (std::ranges::any_of(problem.fixed, [](auto& it) { return it.replicas > 0; })) {
    causes.emplace_back("partitions that stay because a broker of theirs takes no new replicas");
  }
  if (std::ranges::any_of(model.partitions, &PartitionLoad::pinned)) {
    causes.emplace_back("partitions that are moving, out of sync or of unknown size");
  }
  if (causes.empty()) causes.emplace_back("the size of single partitions");
  plan.warnings.push_back(fmt::format("still outside the band: {}. The plan is limited by {}",
                                      in_words(missed, measure_count), in_words(causes)));
}

}  // namespace

std::string_view measure_in_words(LoadMeasure measure) {
  constexpr std::array<std::string_view, measure_count> words{
      "disk", "traffic in", "replicas", "traffic out", "traffic from producers", "leaders"};
  return words[static_cast<int>(measure)];
}

std::string amount_in_words(LoadMeasure measure, std::int64_t amount) {
  if (is_count(measure)) return std::to_string(amount);
  return is_traffic(measure) ? format_rate(amount) : format_bytes(amount);
}

Result<PresentLoad> present_load(const Snapshot& snapshot, const Goal& goal) {
  Plan unused;
  REGENT_ASSIGN(open, without_closed_brokers(snapshot, goal, unused.warnings));
  REGENT_ASSIGN(problem, pose_problem(snapshot, open.goal, open.kept, unused));
  REGENT_ASSIGN(model, model_load(snapshot, open.goal, problem, unused.current, unused.warnings));
  const std::vector<Loads> loads = model.totals(model.present);
  PresentLoad present;
  for (int at = 0; at < measure_count; ++at) {
    if (!model.known[at]) continue;
    present[static_cast<LoadMeasure>(at)] = deviations(problem, model, loads, at);
  }
  return present;
}

Result<Arrangement> balance_load(const Snapshot& snapshot, const Goal& goal, const Problem& problem,
                                 Plan& plan) {
  REGENT_ASSIGN(model, model_load(snapshot, goal, problem, plan.current, plan.warnings));
  REGENT_ASSIGN(start, with_forced_changes(problem, model, plan.current));
  const double most_bytes = goal.max_bytes ? static_cast<double>(*goal.max_bytes)
                                           : std::numeric_limits<double>::infinity();
  if (const double forced = sum_of(incoming_bytes(model, model.present, start));
      forced > most_bytes) {
    return fail(ErrorCode::unsafe,
                "the broker list, the racks and the replication factor alone need {} copied, "
                "which is more than --max-bytes {}",
                format_bytes(std::llround(forced)), format_bytes(*goal.max_bytes));
  }
  const double lower_bound = fewest_bytes_to_copy(model, start);
  Arrangement found =
      search_until_stable(problem, model, std::move(start), most_bytes, lower_bound);
  plan.load = report_on(problem, model, found);
  plan.load->lower_bound_bytes = static_cast<std::int64_t>(lower_bound);
  warn_of_hot_partitions(*plan.load, plan.warnings);
  warn_of_full_disks(problem, model, found, plan.warnings);
  warn_of_shortfall(goal, problem, model, found, plan);
  return found;
}

}  // namespace regent
