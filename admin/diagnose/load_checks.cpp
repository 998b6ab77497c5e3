// Brokers that carry far more than their share, or nothing at all.

#include <algorithm>

#include "admin/diagnose/examination.h"
#include "admin/plan/load_balance.h"
#include "cluster/base/bytes.h"
#include "cluster/base/readable.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

/// A broker is overloaded this far above its share. That is well outside the planner's band, so the
/// finding does not come and go as rates wobble.
constexpr double overload_distance = 0.25;
/// Smaller excesses strain no broker, whatever their percentage.
constexpr std::int64_t least_excess_bytes = 1024 * mebibyte;
constexpr std::int64_t least_excess_rate = mebibyte / 4;
/// An empty broker is reported if its share would be this many replicas.
constexpr std::int64_t least_unused_share = 4;
/// An overload is reported only if a plan would take away this much of a share.
constexpr double least_relief = 0.1;
constexpr std::size_t most_overloads_listed = 6;

struct Overload {
  LoadMeasure measure = LoadMeasure::disk;
  Deviation deviation;
};

/// The worst first.
std::vector<Overload> overloads_in(const PresentLoad& present) {
  std::vector<Overload> found;
  for (const auto& [measure, brokers] : present) {
    // Traffic from producers is a part of traffic in, and counts alone overload nobody.
    if (is_count(measure) || measure == LoadMeasure::leader_bytes_in) continue;
    const std::int64_t least = is_traffic(measure) ? least_excess_rate : least_excess_bytes;
    for (const Deviation& each : brokers) {
      if (each.distance < overload_distance || each.load - each.share < least) continue;
      found.push_back({measure, each});
    }
  }
  std::ranges::sort(found, {}, [](const Overload& it) {
    return std::tuple(-it.deviation.distance, it.measure, it.deviation.broker);
  });
  return found;
}

std::vector<Deviation> empty_brokers_in(const PresentLoad& present) {
  std::vector<Deviation> found = present.at(LoadMeasure::replicas);
  std::erase_if(found, [](auto& it) { return it.load > 0 || it.share < least_unused_share; });
  std::ranges::sort(found, {}, &Deviation::broker);
  return found;
}

const BrokerChange& change_for(const Plan& remedy, BrokerId id) {
  return *std::ranges::find(remedy.summary.brokers, id, &BrokerChange::id);
}

bool relieves(const Plan& remedy, const Overload& overload) {
  const MeasureReport& line =
      *std::ranges::find(remedy.load->measures, overload.measure, &MeasureReport::measure);
  if (line.within_band) return true;
  const auto field = overload.measure == LoadMeasure::disk ? &BrokerLoad::bytes
                     : overload.measure == LoadMeasure::bytes_in
                         ? &BrokerLoad::bytes_in_per_second
                         : &BrokerLoad::bytes_out_per_second;
  const BrokerChange& change = change_for(remedy, overload.deviation.broker);
  const auto before = change.before.*field;
  const auto after = change.after.*field;
  if (!before || !after) {
    return std::abs(line.after.distance) <= overload.deviation.distance - least_relief;
  }
  return static_cast<double>(*before - *after) >=
         least_relief * static_cast<double>(overload.deviation.share);
}

void describe_overloads(const std::vector<Overload>& overloads, const LoadReport& report,
                        Finding& finding) {
  for (std::size_t at = 0; at < overloads.size(); ++at) {
    const auto& [measure, each] = overloads[at];
    if (!contains(finding.brokers, each.broker)) finding.brokers.push_back(each.broker);
    if (at >= most_overloads_listed) continue;
    const bool is_capped = std::ranges::count(report.too_hot, measure, &HotPartition::measure) > 0;
    finding.evidence.push_back(
        fmt::format("Broker {} is {:.0f}% above its share of {}: {} against {}{}.", each.broker,
                    100 * each.distance, measure_in_words(measure),
                    amount_in_words(measure, each.load), amount_in_words(measure, each.share),
                    is_capped ? ", counting a partition that fits on no broker as one share" : ""));
  }
  if (overloads.size() > most_overloads_listed) {
    finding.evidence.push_back(fmt::format("In all, {} are over {:.0f}% above a share.",
                                           counted(std::ssize(finding.brokers), "broker"),
                                           100 * overload_distance));
  }
}

WayOut rebalancing(const Examination& exam, const Plan& remedy) {
  const PlanSummary& summary = remedy.summary;
  std::string cost = "loses nothing, and copies nothing";
  if (summary.copies > 0) {
    cost = fmt::format("loses nothing, but copies {}{}",
                       summary.bytes ? format_bytes(*summary.bytes) + " in " : "",
                       counted(summary.copies, "replica"));
  }
  return {.description = remedy.load->within_band
                             ? fmt::format("Bring every broker within {:g}% of its share",
                                           100 * remedy.load->band)
                             : "Even out the load as far as it can be",
          .cost = std::move(cost),
          .command = exam.commands.regent("rebalance --yes --wait")};
}

/// Why the load of the moment says little about the cluster, if it does.
std::optional<std::string> reason_to_wait(const Examination& exam) {
  if (exam.targets().size() < exam.metadata.brokers.size())
    return "left until every broker is well";
  for (const auto& [id, broker] : exam.metadata.brokers) {
    if (broker.drained) return fmt::format("left until broker {} is undrained", id);
  }
  bool is_moving = false;
  exam.metadata.for_each_partition([&](const Topic&, PartitionIndex, const PartitionState& state) {
    is_moving |= state.reassignment.has_value();
  });
  if (is_moving) return "left until the moves have ended";
  return std::nullopt;
}

}  // namespace

void check_load(Examination& exam) {
  const Snapshot& snapshot = exam.snapshot;
  if (exam.only_topic() || exam.metadata.brokers.size() < 2 || exam.metadata.topics.empty()) return;
  const bool has_rates = std::ranges::any_of(
      snapshot.observed, [](const auto& it) { return it.second.bytes_in_per_second.has_value(); });
  if (!has_rates) exam.skip_unmeasured(FindingCode::load_skewed);
  // A quick look at a live cluster, such as the status page takes every second, plans nothing.
  if (!has_rates && snapshot.answered_by && !snapshot.signals) return;
  if (auto reason = reason_to_wait(exam)) {
    if (has_rates) exam.skip(FindingCode::load_skewed, *std::move(reason));
    return;
  }

  const Goal goal{.brokers = exam.targets(), .balance = Balance::load};
  const Result<PresentLoad> present = present_load(snapshot, goal);
  if (!present) {
    if (has_rates) exam.skip(FindingCode::load_skewed, present.error().message);
    return;
  }
  std::vector<Overload> overloads = overloads_in(*present);
  std::vector<Deviation> empty = empty_brokers_in(*present);
  if (overloads.empty() && empty.empty()) return;

  // Only what the remedy would mend is reported, so that running it clears the finding.
  const Result<Plan> remedy = plan(snapshot, goal);
  if (!remedy) return exam.skip(FindingCode::load_skewed, remedy.error().message);
  std::erase_if(overloads, [&](const Overload& it) { return !relieves(*remedy, it); });
  std::erase_if(empty,
                [&](auto& it) { return change_for(*remedy, it.broker).after.replicas == 0; });
  if (remedy->summary.partitions_changed == 0 || (overloads.empty() && empty.empty())) return;

  Finding finding{.code = FindingCode::load_skewed};
  BrokerList unused;
  std::int64_t unused_share = 0;
  for (const Deviation& each : empty) {
    unused.push_back(each.broker);
    unused_share += each.share;
  }
  if (!unused.empty()) {
    finding.evidence.push_back(
        fmt::format("The other brokers carry the {} that would be the share of {}.",
                    counted(unused_share, "replica"), name_brokers(unused)));
  }
  describe_overloads(overloads, *remedy->load, finding);
  finding.summary =
      unused.empty()
          ? fmt::format("Load is skewed: broker {} is {:.0f}% above its share of {}",
                        overloads[0].deviation.broker, 100 * overloads[0].deviation.distance,
                        measure_in_words(overloads[0].measure))
          : fmt::format("Load is skewed: {} {} no replicas", name_brokers(unused),
                        agreeing(unused, "holds", "hold"));
  finding.brokers = united(finding.brokers, unused);
  std::ranges::sort(finding.brokers);
  finding.options.push_back(rebalancing(exam, *remedy));
  exam.findings.push_back(std::move(finding));
}

}  // namespace regent
