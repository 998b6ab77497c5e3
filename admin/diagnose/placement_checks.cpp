// Where leaders and copies are.

#include <algorithm>

#include "admin/diagnose/examination.h"
#include "admin/plan/plan.h"
#include "admin/rules/draining.h"
#include "cluster/base/text.h"
#include "cluster/controller/leadership.h"

namespace regent {
namespace {

/// Kafka's threshold: a broker may fail to lead one in ten of the partitions that prefer it.
constexpr std::int64_t tolerated_one_in = 10;
/// An assignment is lopsided if a broker has 1.5 times its share of preferred leaderships and also
/// 5 more than that share. The second limit tolerates a few hand-placed partitions.
constexpr double lopsided_ratio = 1.5;
constexpr double lopsided_excess = 5;

struct Leaderships {
  std::int64_t now = 0;
  std::int64_t restored = 0;  ///< After a preferred election.
  std::int64_t preferred = 0;
  double share = 0;  ///< Its expected count if each partition chose a replica at random.
};

std::string topic_flags(const std::vector<std::string>& topics) {
  constexpr std::size_t most_topics_spelt_out = 50;
  if (topics.size() > most_topics_spelt_out) return "--all-topics";
  std::vector<std::string> flags;
  flags.reserve(topics.size());
  for (const std::string& topic : topics) flags.push_back(flag("--topic", topic));
  return join(flags, " ");
}

void report_displaced(Examination& exam, const std::map<BrokerId, Leaderships>& counts,
                      std::size_t displaced, Finding finding) {
  std::int64_t unevenness_removed = 0;
  for (const auto& [id, count] : counts) {
    unevenness_removed += count.now * count.now - count.restored * count.restored;
    if ((count.restored - count.now) * tolerated_one_in <= count.restored) continue;
    finding.brokers.push_back(id);
    finding.evidence.push_back(fmt::format("Broker {} leads {}, and should lead {}.", id,
                                           counted(count.now, "partition"), count.restored));
  }
  if (finding.brokers.empty() || unevenness_removed <= 0) return;
  finding.summary =
      fmt::format("Leaders are skewed: {} {} not led by the preferred replica",
                  name_partitions(finding.partitions), agreeing(finding.partitions, "is", "are"));
  const std::string selection = election_selection(exam, finding.partitions, displaced);
  finding.options.push_back(
      {.description = "Elect the preferred leaders, which are in sync",
       .cost = "loses nothing",
       .command = exam.commands.regent("elect --election-type preferred " + selection),
       .requests = {ElectLeaders{.partitions = finding.partitions}}});
  exam.findings.push_back(std::move(finding));
}

bool is_lopsided(std::int64_t preferred, double fair) {
  return static_cast<double>(preferred) >= std::max(fair * lopsided_ratio, fair + lopsided_excess);
}

/// Reports only imbalance that reordering replicas can fix, so that the remedy clears the finding.
void report_lopsided(Examination& exam, const std::map<BrokerId, Leaderships>& counts) {
  const auto seems_so = [](const auto& it) {
    return is_lopsided(it.second.preferred, it.second.share);
  };
  if (std::ranges::none_of(counts, seems_so)) return;
  const Result<Plan> evened =
      plan(exam.snapshot, {.brokers = exam.targets(), .balance = Balance::leaders});
  if (!evened) return;
  Finding finding{.code = FindingCode::leaders_skewed};
  for (const BrokerChange& broker : evened->summary.brokers) {
    if (!is_lopsided(broker.before.leaders, static_cast<double>(broker.after.leaders))) continue;
    finding.brokers.push_back(broker.id);
    finding.evidence.push_back(
        fmt::format("Broker {} is listed first for {} partitions; its share would be {}.",
                    broker.id, broker.before.leaders, broker.after.leaders));
  }
  if (finding.brokers.empty()) return;
  finding.summary =
      "Leaders are skewed: the assignment itself favours " + name_brokers(finding.brokers);
  exam.metadata.for_each_partition(
      [&](const Topic& topic, PartitionIndex index, const PartitionState& state) {
        if (!contains(finding.brokers, state.replicas.front())) return;
        finding.partitions.push_back({topic.name, index});
      });

  finding.options.push_back(
      {.description = "Reorder the replica lists",
       .cost = "loses nothing, and copies nothing",
       .command = exam.commands.reassign(
           (exam.only_topic() ? flag("--topic", *exam.only_topic()) : "--all-topics") +
           " --balance leaders " + exam.target_list())});
  exam.findings.push_back(std::move(finding));
}

void check_leaders(Examination& exam) {
  std::map<BrokerId, Leaderships> counts;
  Finding restorable{.code = FindingCode::leaders_skewed};
  std::size_t displaced = 0;
  exam.metadata.for_each_partition(
      [&](const Topic& topic, PartitionIndex index, const PartitionState& state) {
        const BrokerId preferred = state.replicas.front();
        if (state.leader != preferred) ++displaced;
        if (!state.leader || state.reassignment) return;
        for (const BrokerId id : state.replicas) {
          counts[id].share += 1.0 / static_cast<double>(state.replicas.size());
        }
        ++counts[preferred].preferred;
        ++counts[*state.leader].now;
        const bool would_move = state.leader != preferred && exam.answers(preferred) &&
                                exam.rules->can_serve({topic.name, index}, preferred) &&
                                !obstacle_to_preferred(state, exam.metadata.brokers) &&
                                !exam.ignores(restorable.code, topic.name);
        ++counts[would_move ? preferred : *state.leader].restored;
        if (!would_move) return;
        restorable.partitions.push_back({topic.name, index});
        keep_earliest(restorable.since, state.leader_since);
      });
  report_displaced(exam, counts, displaced, std::move(restorable));
  // A drain by reordering makes the assignment lopsided on purpose.
  if (drains_by_reordering(exam.snapshot) && !drained_brokers(exam.metadata).empty()) return;
  // With a broker down the counts are partial, and the remedy would also move its replicas.
  if (exam.targets().size() == exam.metadata.brokers.size()) report_lopsided(exam, counts);
}

void check_racks(Examination& exam) {
  std::set<std::string> racks;
  for (const auto& [id, record] : exam.metadata.brokers) {
    if (record.rack) racks.insert(*record.rack);
  }
  if (racks.size() < 2) return;
  Finding finding{.code = FindingCode::single_rack};
  std::map<std::string, std::int64_t> by_rack;
  exam.metadata.for_each_partition(
      [&](const Topic& topic, PartitionIndex index, const PartitionState& state) {
        if (state.replicas.size() < 2 || state.reassignment) return;
        const auto& rack = exam.broker(state.replicas.front()).rack;
        const auto shares_it = [&](BrokerId id) { return exam.broker(id).rack == rack; };
        if (!rack || !std::ranges::all_of(state.replicas, shares_it)) return;
        if (exam.ignores(finding.code, topic.name)) return;
        finding.partitions.push_back({topic.name, index});
        ++by_rack[*rack];
      });
  if (finding.partitions.empty()) return;
  finding.summary = fmt::format("Every copy of {} is in one rack, though the cluster has {}",
                                name_partitions(finding.partitions), racks.size());
  for (const auto& [rack, count] : by_rack) {
    finding.evidence.push_back(
        fmt::format("Losing rack {} would take {} offline.", rack, counted(count, "partition")));
  }
  std::vector<std::string> topics = topics_of(finding.partitions);
  std::erase_if(topics, [&](const std::string& name) {
    const Topic& topic = *exam.metadata.topic(name);
    return !exam.remedies.is_at_rest(topic, exam.targets()) ||
           exam.remedies.min_isr_while_moving(topic);
  });
  std::set<std::optional<std::string>> open_racks;
  for (const BrokerId id : exam.targets()) {
    if (!closed_to_new_replicas(exam.snapshot, id)) open_racks.insert(exam.broker(id).rack);
  }
  WayOut spread{.description = "Spread them over the racks",
                .cost = "loses nothing, but copies data"};
  if (topics.empty() || open_racks.size() < 2) {
    spread.description +=
        ", once they are in sync, have as many replicas as min ISR, and have brokers to go to";
  } else {
    spread.command =
        exam.commands.reassign(topic_flags(topics) + " --balance none " + exam.target_list());
  }
  finding.options.push_back(std::move(spread));
  exam.findings.push_back(std::move(finding));
}

}  // namespace

void check_placement(Examination& exam) {
  check_leaders(exam);
  check_racks(exam);
}

}  // namespace regent
