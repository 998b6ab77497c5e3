#include "admin/diagnose/impact_report.h"

#include <algorithm>

#include "admin/diagnose/examination.h"
#include "admin/diagnose/topic_remedies.h"
#include "admin/wording/wording.h"
#include "cluster/base/text.h"
#include "cluster/config/settings.h"

namespace regent {
namespace {

/// A fix takes a command for each topic; more than a few would bury the verdict.
constexpr std::size_t most_topic_fixes = 3;

/// The partitions that one obstacle holds back.
struct ObstacleGroup {
  std::vector<TopicPartition> partitions;
  BrokerList waiting_for;
};

std::string explain_obstacle(Obstacle obstacle, const ObstacleGroup& group,
                             const BrokerList& lost) {
  const BrokerList& awaited = group.waiting_for;
  switch (obstacle) {
    case Obstacle::catching_up:
      return fmt::format("{} {} still catching up. Waiting will help.",
                         capitalised(name_brokers(awaited)), agreeing(awaited, "is", "are"));
    case Obstacle::replica_down:
      return fmt::format("{} {} down, stopping or out of space. Bring {} back first.",
                         capitalised(name_brokers(awaited)), agreeing(awaited, "is", "are"),
                         agreeing(awaited, "it", "them"));
    case Obstacle::log_dir_failed:
      return fmt::format(
          "The copy on {} is in a log directory that has failed. Waiting cannot help; "
          "`regent doctor` says what does.",
          name_brokers(awaited));
    case Obstacle::no_other_copy:
      return fmt::format("There is no copy outside {}. Waiting cannot help.", name_brokers(lost));
    default:
      return "Fewer replicas than min ISR would be left. Waiting cannot help.";
  }
}

/// Commands that give a topic enough replicas outside the lost brokers, or lower its min ISR.
std::string fixes_for(const std::string& topic, const ImpactReport& report,
                      const Metadata& metadata, const TopicRemedies& remedies) {
  const Topic* found = metadata.topic(topic);
  if (found == nullptr) return {};
  const BrokerList live = metadata.live_brokers();
  const std::int64_t min_isr = topic_policy(metadata, *found).min_isr;
  std::int64_t factor = 0;
  std::int64_t fewest_left = min_isr;
  for (const PartitionState& state : found->partitions) {
    factor = std::max<std::int64_t>(factor, state.replication_factor());
    fewest_left = std::min(fewest_left, std::ssize(without(state.replicas, report.brokers)));
  }
  std::string text;
  const std::int64_t wanted = min_isr + std::ssize(report.brokers);
  const bool raises = wanted > factor && wanted <= std::ssize(live);
  const BrokerList rest = without(live, report.brokers);
  if (const auto command = raises ? remedies.move(*found, live, wanted)
                                  : remedies.move(*found, rest, std::nullopt)) {
    text += raises
                ? fmt::format("    Raise {} to {} replicas:\n      {}\n", topic, wanted, *command)
                : fmt::format("    Move {} to the other brokers:\n      {}\n", topic, *command);
  }
  const auto lower = fewest_left > 0 && fewest_left < min_isr
                         ? remedies.lower_min_isr(*found, static_cast<std::int32_t>(fewest_left))
                         : std::nullopt;
  if (lower) {
    text += fmt::format("    {} its min ISR, accepting writes that have {}:\n      {}\n",
                        text.empty() ? "For " + topic + ", lower" : "Or lower",
                        counted(fewest_left, "copy", "copies"), *lower);
  }
  if (!text.empty()) return text;
  return remedies.is_at_rest(*found, live)
             ? fmt::format("    {} needs more brokers than are up.\n", topic)
             : fmt::format("    {} can be moved once it is in sync and at rest.\n", topic);
}

std::string describe_affected(const std::vector<AffectedPartition>& affected, std::string_view fate,
                              const ImpactReport& report, const Metadata& metadata,
                              const TopicRemedies& remedies) {
  if (affected.empty()) return {};
  constexpr std::size_t most_listed = 20;
  std::map<Obstacle, ObstacleGroup> groups;
  for (const AffectedPartition& partition : affected) {
    ObstacleGroup& group = groups[partition.obstacle];
    group.partitions.push_back({partition.topic, partition.partition});
    group.waiting_for = united(group.waiting_for, partition.waiting_for);
  }
  std::string text =
      fmt::format("{} would {}:\n", counted(std::ssize(affected), "partition"), fate);
  for (auto& [obstacle, group] : groups) {
    std::ranges::sort(group.waiting_for);
    text += fmt::format("  {}\n    {}\n", list_partitions(group.partitions, most_listed),
                        explain_obstacle(obstacle, group, report.brokers));
    if (obstacle != Obstacle::no_other_copy && obstacle != Obstacle::min_isr_too_high) continue;
    const std::vector<std::string> topics = topics_of(group.partitions);
    for (std::size_t at = 0; at < std::min(topics.size(), most_topic_fixes); ++at) {
      text += fixes_for(topics[at], report, metadata, remedies);
    }
    if (topics.size() > most_topic_fixes) {
      text += fmt::format("    Likewise for {}.\n",
                          in_words({topics.begin() + most_topic_fixes, topics.end()}));
    }
  }
  return text;
}

std::string describe_landing(const ImpactReport& report) {
  if (report.leader_moves.empty()) return "No leadership would move.\n";
  std::map<BrokerId, std::vector<TopicPartition>> gains;
  for (const LeaderMove& move : report.leader_moves) {
    gains[move.to].push_back({move.topic, move.partition});
  }
  std::string text =
      fmt::format("{} would move{}:\n", counted(std::ssize(report.leader_moves), "leadership"),
                  report.quorum_lost ? ", but only in a controlled shutdown" : "");
  for (const LeaderLoad& load : report.leaders) {
    const auto gained = gains.find(load.broker);
    if (gained == gains.end()) continue;
    text += fmt::format("  to broker {}: {} (it would lead {}, up from {})\n", load.broker,
                        list_partitions(gained->second), load.after, load.before);
  }
  return text;
}

}  // namespace

ImpactReport report_impact(const Metadata& metadata, const BrokerList& lost, LossVerdict verdict) {
  Impact& impact = verdict.impact;
  std::map<BrokerId, std::int64_t> before;
  metadata.for_each_partition([&](const Topic&, PartitionIndex, const PartitionState& state) {
    if (state.leader) ++before[*state.leader];
  });
  std::map<BrokerId, std::int64_t> after = before;
  for (const LeaderMove& move : impact.leader_moves) {
    --after[move.from];
    ++after[move.to];
  }
  ImpactReport report{verdict.safe(), lost, impact.waiting_helps()};
  report.doubts = std::move(verdict.doubts);
  report.offline = std::move(impact.offline);
  report.under_min_isr = std::move(impact.under_min_isr);
  report.leader_moves = std::move(impact.leader_moves);
  report.quorum_lost = std::move(impact.quorum_lost);
  for (const auto& [id, record] : metadata.brokers) {
    if (!record.is_up()) continue;
    report.leaders.push_back({id, before[id], contains(lost, id) ? 0 : after[id]});
  }
  return report;
}

std::string describe_impact(const ImpactReport& report, const Snapshot& snapshot,
                            const CommandWriter& commands) {
  const Metadata& metadata = snapshot.metadata;
  const std::string whom = name_brokers(report.brokers);
  if (report.safe) {
    return fmt::format(
        "Safe: without {}, no partition goes offline or stops taking acks=all writes.\n{}", whom,
        describe_landing(report));
  }
  std::string doubts;
  for (const std::string& doubt : report.doubts) doubts += fmt::format("  {}\n", printable(doubt));
  if (report.offline.empty() && report.under_min_isr.empty() && !report.quorum_lost) {
    const std::string so_far =
        snapshot.described
            ? "No partition in the text would go offline or stop taking acks=all writes.\n" +
                  describe_landing(report)
            : "";
    return fmt::format("Cannot tell whether the cluster can do without {}:\n{}{}", whom, doubts,
                       so_far);
  }
  const auto rules = rules_of(snapshot);
  const TopicRemedies remedies(snapshot, *rules, commands);
  const std::string verdict = fmt::format("Not safe{}: the cluster cannot do without {}.\n",
                                          report.waiting_helps ? " yet" : "", whom);
  return verdict + describe_quorum_loss(report.quorum_lost, metadata.quorum.has_value()) +
         describe_affected(report.offline, "go offline", report, metadata, remedies) +
         describe_affected(report.under_min_isr, "be under min ISR and refuse acks=all writes",
                           report, metadata, remedies) +
         (doubts.empty() ? describe_landing(report) : "It may be worse than that:\n" + doubts);
}

}  // namespace regent
