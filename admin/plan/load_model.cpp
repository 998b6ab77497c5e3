#include "admin/plan/load_model.h"

#include <cmath>
#include <limits>
#include <numeric>

#include "admin/plan/fair_shares.h"
#include "admin/plan/log_dir_moves.h"
#include "admin/wording/wording.h"
#include "cluster/base/text.h"
#include "cluster/config/settings.h"

namespace regent {
namespace {

/// Differences below these are not worth a move, whatever their percentage.
constexpr double trivial_bytes = 1024 * 1024;
constexpr double trivial_rate = 4 * 1024;
/// Disks count as equal unless the largest is this many times the smallest.
constexpr double unequal_disks_ratio = 1.1;
/// The part of each disk that balancing leaves free.
constexpr double disk_reserve = 0.1;
/// The part of a broker's share that a partition counts as when it is too hot. The rest of the
/// band is for the light partitions that make up that broker's counts.
constexpr double hot_partition_share = 0.9;
/// Racks may force brokers this far into the band before their shares are adjusted.
constexpr double band_left_to_racks = 0.8;

double trivial_amount(LoadMeasure measure) {
  if (is_count(measure)) return 0;
  return is_traffic(measure) ? trivial_rate : trivial_bytes;
}

/// Any partition of the cluster, covered by the goal or not.
struct Surveyed {
  const Topic* topic = nullptr;
  PartitionIndex index = 0;
  const PartitionObservation* observed = nullptr;
  int covered = -1;  ///< Its number in the problem.
  int copies = 0;    ///< On the targets, afterwards.
  double bytes = 0;
  double bytes_in = 0;
  double bytes_out = 0;
  bool estimated = false;
  Loads loads{};

  const PartitionState& state() const { return topic->partitions[index]; }
};

std::vector<Surveyed> survey(const Snapshot& snapshot, const Problem& problem,
                             const std::vector<Assignment>& current) {
  std::vector<Surveyed> all;
  int next = 0;
  snapshot.metadata.for_each_partition(
      [&](const Topic& topic, PartitionIndex index, const PartitionState& state) {
        Surveyed each{.topic = &topic, .index = index};
        if (next < std::ssize(current) && current[next].partition == index &&
            current[next].topic == topic.name) {
          each.copies = problem.partitions[next].factor;
          each.covered = next++;
        } else {
          for (const BrokerId id : eventual_replicas(state)) {
            if (problem.layout.number_of(id)) ++each.copies;
          }
        }
        each.observed = &observation_of(snapshot, {topic.name, index});
        if (each.copies > 0) all.push_back(each);
      });
  return all;
}

/// Copies one measured quantity into `all`, sizes first. Where it is unknown, it takes the mean of
/// the topic, or else of the cluster: for a rate, the mean for so many bytes. Gives false, and
/// changes nothing, if it is unknown for most partitions and for most bytes.
bool fill_in(std::vector<Surveyed>& all, std::optional<std::int64_t> PartitionObservation::* from,
             double Surveyed::* to) {
  struct Sample {
    double sum = 0;
    double count = 0;
    double bytes = 0;
  };
  Sample of_cluster;
  std::map<const Topic*, Sample> of_topics;
  double all_bytes = 0;
  for (const Surveyed& each : all) {
    all_bytes += each.bytes;
    const auto measured = each.observed->*from;
    if (!measured) continue;
    for (Sample* sample : {&of_cluster, &of_topics[each.topic]}) {
      sample->sum += static_cast<double>(*measured);
      sample->bytes += each.bytes;
      ++sample->count;
    }
  }
  if (2 * of_cluster.count < static_cast<double>(all.size()) && 2 * of_cluster.bytes <= all_bytes) {
    return false;
  }
  for (Surveyed& each : all) {
    if (const auto measured = each.observed->*from) {
      each.*to = static_cast<double>(*measured);
      continue;
    }
    const Sample& like = of_topics.contains(each.topic) ? of_topics[each.topic] : of_cluster;
    const bool by_size = &like == &of_cluster && like.bytes > 0;
    each.*to = std::ceil(like.sum * (by_size ? each.bytes / like.bytes : 1 / like.count));
    each.estimated = true;
  }
  return true;
}

Status weigh(std::vector<Surveyed>& all, const Problem& problem, LoadModel& model,
             std::vector<std::string>& warnings) {
  if (!fill_in(all, &PartitionObservation::size_bytes, &Surveyed::bytes)) {
    return fail(ErrorCode::invalid_input,
                "balancing load needs the partitions' sizes, and most are unknown. A snapshot "
                "gives them as size_bytes; --balance replicas needs none");
  }
  const bool in = fill_in(all, &PartitionObservation::bytes_in_per_second, &Surveyed::bytes_in);
  const bool out =
      in && fill_in(all, &PartitionObservation::bytes_out_per_second, &Surveyed::bytes_out);
  model.known = {true, in, true, out, in, true};
  if (!out) {
    warnings.push_back(fmt::format(
        "traffic{} is not balanced, because it is unknown for most partitions. A snapshot gives "
        "it as {}bytes_out_per_second",
        in ? " out" : "", in ? "" : "bytes_in_per_second and "));
  }
  std::vector<TopicPartition> estimated;
  for (Surveyed& each : all) {
    const auto factor = each.covered < 0 ? std::ssize(eventual_replicas(each.state()))
                                         : problem.partitions[each.covered].factor;
    const double sent = each.bytes_out + each.bytes_in * static_cast<double>(factor - 1);
    each.loads = {each.bytes, each.bytes_in, 1, out ? sent : 0, each.bytes_in, 1};
    if (each.estimated) estimated.push_back({each.topic->name, each.index});
  }
  if (!estimated.empty()) {
    warnings.push_back(fmt::format(
        "the size or traffic of {} is unknown, and is estimated from the rest of the topic or "
        "of the cluster",
        printable(list_partitions(estimated))));
  }
  return {};
}

/// Fills in a broker's room, and gives its capacity, or 0 if that is unknown. A broker chooses the
/// directory for a copy without regard to space, so all copies must fit in any one that is open.
double read_disks_of(const Snapshot& snapshot, const BrokerRecord& record,
                     BrokerAllowance& allowance) {
  allowance.room = allowance.free_bytes = std::numeric_limits<double>::infinity();
  if (record.disk_full) allowance.room = allowance.free_bytes = -1;
  const auto status = snapshot.statuses.find(record.id);
  if (status == snapshot.statuses.end()) return 0;
  double capacity = 0;
  std::set<std::pair<std::int64_t, std::int64_t>> seen;
  for (const DirectoryUsage& directory : status->second.directories) {
    if (directory.total_bytes <= 0 || is_log_dir_cordoned(record, directory.path)) continue;
    const auto total = static_cast<double>(directory.total_bytes);
    const auto unused = static_cast<double>(directory.free_bytes);
    allowance.room = std::min(allowance.room, std::max(0.0, unused - disk_reserve * total));
    allowance.free_bytes =
        std::min(allowance.free_bytes, static_cast<double>(room_for_copies(directory)));
    // Directories with the same figures are on one file system, unless they are both still empty.
    const bool is_new = seen.emplace(directory.total_bytes, directory.free_bytes).second;
    if (is_new || unused > (1 - disk_reserve) * total) capacity += total;
  }
  return capacity;
}

/// Fills in each broker's room, and gives the weights of their shares.
Result<std::vector<double>> read_disks(const Snapshot& snapshot, const RackLayout& layout,
                                       LoadModel& model, std::vector<std::string>& warnings) {
  std::vector<double> capacities;
  BrokerList unknown;
  for (int broker = 0; broker < layout.broker_count(); ++broker) {
    const BrokerRecord& record = *snapshot.metadata.broker(layout.id_of(broker));
    model.brokers[broker].drained = record.drained;
    const double capacity = read_disks_of(snapshot, record, model.brokers[broker]);
    if (capacity > 0) {
      capacities.push_back(capacity);
    } else {
      unknown.push_back(record.id);
    }
  }
  std::vector<double> equal(layout.broker_count(), 1);
  if (capacities.empty()) {
    if (!snapshot.statuses.empty()) {
      warnings.emplace_back(
          "no broker tells its disk space, so nothing checks that the copies fit");
    }
    return equal;
  }
  const auto [smallest, largest] = std::ranges::minmax(capacities);
  model.by_capacity = largest >= unequal_disks_ratio * smallest;
  if (!unknown.empty()) {
    if (model.by_capacity) {
      return fail(ErrorCode::unsafe,
                  "the brokers' disks differ in size, and the disk space of {} is unknown, so fair "
                  "shares cannot be told. Try again, or see regent doctor",
                  name_brokers(unknown));
    }
    for (const BrokerId id : unknown) model.brokers[*layout.number_of(id)].room = -1;
    warnings.push_back(fmt::format(
        "the disk space of {} is unknown, so only forced copies go there", name_brokers(unknown)));
  }
  if (!model.by_capacity) return equal;
  for (double& capacity : capacities) capacity /= largest;
  return capacities;
}

/// Names the partitions that no broker can take, and lowers their loads to about one share.
/// `largest` is the largest broker's part of the whole cluster.
void cap_hot_partitions(std::vector<Surveyed>& all, int at, double largest, LoadModel& model) {
  const auto measure = static_cast<LoadMeasure>(at);
  const auto copies = [&](const Surveyed& each) {
    return at < first_leader_measure ? each.copies : 1;
  };
  const auto exceeds = [&](const Surveyed& each, double share) {
    return each.loads[at] > share + std::max(model.band * share, trivial_amount(measure));
  };
  double rest = 0;
  std::vector<Surveyed*> hottest;
  for (Surveyed& each : all) {
    rest += each.loads[at] * copies(each);
    hottest.push_back(&each);
  }
  const auto end = hottest.begin() + std::min(std::ssize(hottest), std::ssize(model.brokers));
  std::ranges::partial_sort(hottest, end, {},
                            [&](Surveyed* each) { return std::pair(-each->loads[at], each); });
  hottest.erase(end, hottest.end());

  double share = rest * largest;
  for (const Surveyed* each : hottest) {
    if (!exceeds(*each, share)) break;
    model.too_hot.push_back({each->topic->name, each->index, measure, std::llround(each->loads[at]),
                             std::llround(share)});
  }
  // Where hot partitions take up most brokers, there is no rest to balance apart from them.
  double taken = 0;
  std::size_t capped = 0;
  for (; capped < hottest.size() && exceeds(*hottest[capped], share); ++capped) {
    taken += largest * copies(*hottest[capped]);
    if (taken > 0.501) break;
    rest -= hottest[capped]->loads[at] * copies(*hottest[capped]);
    share = std::max(0.0, rest) * largest / (1 - hot_partition_share * taken);
  }
  // Two of them on one broker must never look trivial.
  const double cap = std::max(hot_partition_share * share, trivial_amount(measure));
  for (std::size_t each = 0; each < capped; ++each) hottest[each]->loads[at] = cap;
}

bool is_unsettled(const RackLayout& layout, const PartitionState& state) {
  return state.reassignment || !state.leader ||
         std::ranges::any_of(state.replicas, [&](BrokerId id) {
           return !contains(state.isr, id) && layout.number_of(id);
         });
}

void file_partition(const Surveyed& each, const Snapshot& snapshot, const Problem& problem,
                    LoadModel& model) {
  const PartitionState& state = each.state();
  const BrokerList& replicas = eventual_replicas(state);
  if (each.covered >= 0) {
    model.partitions.push_back({each.loads, each.bytes,
                                !each.observed->size_bytes || is_unsettled(problem.layout, state),
                                each.estimated});
    model.present.holders.push_back(problem.partitions[each.covered].present);
    model.present.leaders.push_back(problem.layout.number_of(replicas.front()).value_or(-1));
  }
  if (each.covered >= 0 && !state.reassignment) return;
  for (const BrokerId id : replicas) {
    const auto broker = problem.layout.number_of(id);
    if (!broker) continue;
    BrokerAllowance& allowance = model.brokers[*broker];
    if (state.reassignment && !contains(state.reassignment->original, id)) {
      const ReplicaStatus* begun = snapshot.replica({each.topic->name, each.index}, id);
      const double arrived = begun == nullptr ? 0 : static_cast<double>(begun->size_bytes);
      allowance.room -= std::max(0.0, each.bytes - arrived);
      allowance.free_bytes -= std::max(0.0, each.bytes - arrived);
    }
    if (each.covered >= 0) continue;
    const int measures = id == replicas.front() ? measure_count : first_leader_measure;
    for (int at = 0; at < measures; ++at) allowance.fixed[at] += each.loads[at];
  }
}

void divide(const Problem& problem, int at, const std::vector<double>& weights, LoadModel& model) {
  // A drained broker's share of leadership is what it has now.
  constexpr double no_weight = 1e-6;
  Divisible load{.per_replica = at < first_leader_measure, .weights = weights};
  for (int broker = 0; broker < std::ssize(weights); ++broker) {
    load.fixed.push_back(model.brokers[broker].fixed[at]);
    if (!load.per_replica && model.brokers[broker].drained) load.weights[broker] = no_weight;
  }
  for (std::size_t each = 0; each < model.partitions.size(); ++each) {
    const int leader = model.present.leaders[each];
    const bool stays = !load.per_replica && leader >= 0 && model.brokers[leader].drained;
    load.partitions.push_back(stays ? 0 : model.partitions[each].loads[at]);
    if (stays) load.fixed[leader] += model.partitions[each].loads[at];
  }
  const std::vector<double> shares = fair_shares(problem, load, band_left_to_racks * model.band);
  for (std::size_t broker = 0; broker < shares.size(); ++broker) {
    model.brokers[broker].share[at] = shares[broker];
  }
}

}  // namespace

std::vector<LoadLimits> LoadModel::limits(double disk_scale, double traffic_scale) const {
  constexpr double rounding = 1e-6;
  std::vector<LoadLimits> all;
  for (const BrokerAllowance& broker : brokers) {
    auto& [low, high] = all.emplace_back();
    for (int at = 0; at < measure_count; ++at) {
      const auto measure = static_cast<LoadMeasure>(at);
      const double share = broker.share[at];
      const double width = std::max(band * share, trivial_amount(measure));
      if (is_count(measure)) {
        low[at] = std::min(std::ceil(share - width - rounding), std::floor(share + rounding));
        high[at] = std::max(std::floor(share + width + rounding), std::ceil(share - rounding));
      } else {
        const double scale = is_traffic(measure) ? traffic_scale : disk_scale;
        low[at] = share - scale * width;
        high[at] = share + scale * width;
      }
    }
  }
  return all;
}

std::vector<Loads> LoadModel::totals(const Arrangement& arrangement) const {
  std::vector<Loads> sums;
  sums.reserve(brokers.size());
  for (const BrokerAllowance& broker : brokers) sums.push_back(broker.fixed);
  for (std::size_t each = 0; each < partitions.size(); ++each) {
    for (const int broker : arrangement.holders[each]) {
      const bool leads = broker == arrangement.leaders[each];
      for (int at = 0; at < (leads ? measure_count : first_leader_measure); ++at) {
        sums[broker][at] += partitions[each].loads[at];
      }
    }
  }
  return sums;
}

Loads LoadModel::units() const {
  Loads means{};
  for (int at = 0; at < measure_count; ++at) {
    for (const BrokerAllowance& broker : brokers) means[at] += broker.share[at];
    means[at] = std::max({means[at] / static_cast<double>(brokers.size()), 1.0,
                          trivial_amount(static_cast<LoadMeasure>(at)) / default_load_band});
  }
  return means;
}

double LoadModel::excess(const std::vector<Loads>& loads,
                         const std::vector<LoadLimits>& bounds) const {
  const Loads unit = units();
  double sum = 0;
  for (std::size_t broker = 0; broker < loads.size(); ++broker) {
    for (int at = 0; at < measure_count; ++at) {
      const double load = loads[broker][at];
      sum +=
          std::max({0.0, load - bounds[broker].high[at], bounds[broker].low[at] - load}) / unit[at];
    }
  }
  return sum;
}

Result<LoadModel> model_load(const Snapshot& snapshot, const Goal& goal, const Problem& problem,
                             const std::vector<Assignment>& current,
                             std::vector<std::string>& warnings) {
  LoadModel model{.brokers = std::vector<BrokerAllowance>(problem.layout.broker_count()),
                  .band = goal.band.value_or(default_load_band)};
  std::vector<Surveyed> all = survey(snapshot, problem, current);
  REGENT_TRY(weigh(all, problem, model, warnings));
  REGENT_ASSIGN(weights, read_disks(snapshot, problem.layout, model, warnings));
  for (int at = 0; at < measure_count; ++at) {
    if (is_count(static_cast<LoadMeasure>(at))) continue;
    cap_hot_partitions(all, at, 1 / std::reduce(weights.begin(), weights.end()), model);
  }
  for (const Surveyed& each : all) file_partition(each, snapshot, problem, model);
  for (int at = 0; at < measure_count; ++at) divide(problem, at, weights, model);
  return model;
}

}  // namespace regent
