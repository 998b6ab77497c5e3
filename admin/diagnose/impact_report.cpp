#include "admin/diagnose/impact_report.h"

#include <algorithm>

#include "admin/diagnose/kafka_checks.h"
#include "admin/diagnose/quorum_checks.h"
#include "admin/diagnose/wording.h"
#include "admin/snapshot/capabilities.h"
#include "cluster/base/text.h"
#include "cluster/controller/impact.h"
#include "cluster/model/settings.h"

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
    case Obstacle::no_other_copy:
      return fmt::format("There is no copy outside {}. Waiting cannot help.", name_brokers(lost));
    default:
      return "Fewer replicas than min ISR would be left. Waiting cannot help.";
  }
}

/// Commands that give a topic enough replicas outside the lost brokers, or else ask for fewer.
std::string fixes_for(const std::string& topic, const ImpactReport& report,
                      const Metadata& metadata, const CommandWriter& commands) {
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
  if (wanted > factor && wanted <= std::ssize(live)) {
    text += fmt::format(
        "    Raise {} to {} replicas:\n      {}\n", topic, wanted,
        commands.reassign(fmt::format("{} --replication-factor {} {}", flag("--topic", topic),
                                      wanted, flag("--broker-list", to_string(live)))));
  } else if (const BrokerList rest = without(live, report.brokers); factor <= std::ssize(rest)) {
    text +=
        fmt::format("    Move {} to the other brokers:\n      {}\n", topic,
                    commands.reassign(fmt::format("{} --balance none {}", flag("--topic", topic),
                                                  flag("--broker-list", to_string(rest)))));
  }
  if (fewest_left > 0 && fewest_left < min_isr) {
    text += fmt::format(
        "    {} its min ISR, accepting writes that have {}:\n      {}\n",
        text.empty() ? "For " + topic + ", lower" : "Or lower",
        counted(fewest_left, "copy", "copies"),
        commands.set_topic_config(topic, fmt::format("{}={}", min_isr_key, fewest_left)));
  }
  return text.empty() ? fmt::format("    {} needs more brokers than are up.\n", topic) : text;
}

std::string describe_affected(const std::vector<AffectedPartition>& affected, std::string_view fate,
                              const ImpactReport& report, const Metadata& metadata,
                              const CommandWriter& commands) {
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
    if (obstacle == Obstacle::catching_up || obstacle == Obstacle::replica_down) continue;
    const std::vector<std::string> topics = topics_of(group.partitions);
    for (std::size_t at = 0; at < std::min(topics.size(), most_topic_fixes); ++at) {
      text += fixes_for(topics[at], report, metadata, commands);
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

Result<Impact> foresee_loss(const Snapshot& snapshot, const BrokerList& lost) {
  REGENT_TRY(require_known(snapshot, Withheld::topic_configs));
  // Kafka's clean election is Regent's too: the first replica that is up and in sync, or else
  // eligible. Where its min ISR differs, the snapshot has Kafka's.
  Impact impact = impact_of_losing(snapshot.metadata, lost);
  if (snapshot.kraft) impact.quorum_lost = kraft_quorum_loss(snapshot, lost);
  return impact;
}

ImpactReport report_impact(const Metadata& metadata, const BrokerList& lost, Impact impact) {
  std::map<BrokerId, std::int64_t> before;
  metadata.for_each_partition([&](const Topic&, PartitionIndex, const PartitionState& state) {
    if (state.leader) ++before[*state.leader];
  });
  std::map<BrokerId, std::int64_t> after = before;
  for (const LeaderMove& move : impact.leader_moves) {
    --after[move.from];
    ++after[move.to];
  }
  ImpactReport report{impact.safe(), lost, impact.waiting_helps()};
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

std::string describe_impact(const ImpactReport& report, const Metadata& metadata,
                            const CommandWriter& commands) {
  const std::string whom = name_brokers(report.brokers);
  const std::string verdict =
      report.safe ? fmt::format(
                        "Safe: without {}, no partition goes offline or stops taking acks=all "
                        "writes.\n",
                        whom)
                  : fmt::format("Not safe{}: the cluster cannot do without {}.\n",
                                report.waiting_helps ? " yet" : "", whom);
  return verdict + describe_quorum_loss(report.quorum_lost, metadata.quorum.has_value()) +
         describe_affected(report.offline, "go offline", report, metadata, commands) +
         describe_affected(report.under_min_isr, "be under min ISR and refuse acks=all writes",
                           report, metadata, commands) +
         describe_landing(report);
}

}  // namespace regent
