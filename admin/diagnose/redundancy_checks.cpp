// Placements that one disk or one rack would bring down. They go by the assignment and not by the
// ISR, so a restart changes nothing here.

#include <algorithm>

#include "admin/diagnose/signal_checks.h"
#include "cluster/base/readable.h"
#include "cluster/base/text.h"
#include "cluster/model/topic_name.h"

namespace regent {
namespace {

constexpr std::int64_t usual_replication_factor = 3;

/// The replicas that the partition has once any move has ended.
const BrokerList& final_replicas(const PartitionState& state) {
  return state.reassignment ? state.reassignment->target : state.replicas;
}

/// The price of giving each partition of the topic `factor` replicas.
std::string cost_of_raising(const Examination& exam, const Topic& topic, std::int64_t factor) {
  std::int64_t bytes = 0;
  for (TopicPartition at{topic.name, 0}; at.partition < std::ssize(topic.partitions);
       ++at.partition) {
    const auto seen = exam.snapshot.observed.find(at);
    if (seen == exam.snapshot.observed.end() || !seen->second.size_bytes) {
      return "loses nothing, but copies data";
    }
    const std::int64_t missing = factor - topic.partitions[at.partition].replication_factor();
    bytes += *seen->second.size_bytes * std::max<std::int64_t>(missing, 0);
  }
  return "loses nothing, and copies " + format_bytes(bytes);
}

void offer_raising(const Examination& exam, const Topic& topic, std::int64_t factor,
                   Finding& finding) {
  if (finding.options.size() >= most_topic_remedies) return;
  // A topic's wider partitions must not lose replicas to this.
  for (const PartitionState& state : topic.partitions) {
    factor = std::max<std::int64_t>(factor, state.replication_factor());
  }
  WayOut way{.description = fmt::format("Raise {} to {} replicas", topic.name, factor),
             .cost = cost_of_raising(exam, topic, factor),
             .command = exam.remedies.move(topic, exam.targets(), factor)};
  if (!way.command) way.description += ", once it is in sync and has brokers to go to";
  finding.options.push_back(std::move(way));
}

std::string what_depends_on(std::string_view internal_topic) {
  if (internal_topic == offsets_topic) {
    return "the groups stored there can neither join nor commit, and a lost disk loses their "
           "offsets";
  }
  return internal_topic == "__transaction_state"
             ? "transactions stored there can neither begin nor end, and a lost disk leaves the "
               "open ones hanging"
             : "the share groups stored there cannot consume";
}

void report_single_copies(Examination& exam, Finding finding, bool internal) {
  if (finding.partitions.empty()) return;
  const std::vector<std::string> topics = topics_of(finding.partitions);
  std::ranges::sort(finding.brokers);
  finding.summary = fmt::format("{} {} a single copy, though the cluster has {} brokers",
                                capitalised(name_topics(topics)), agreeing(topics, "has", "have"),
                                exam.metadata.brokers.size());
  const std::string holders = name_brokers(finding.brokers, "or");
  if (!internal) {
    finding.evidence.push_back(fmt::format(
        "Stopping {} takes partitions offline, and a lost disk loses their records.", holders));
  }
  const std::int64_t factor =
      std::clamp<std::int64_t>(std::ssize(exam.targets()), 2, usual_replication_factor);
  for (const std::string& name : topics) {
    if (internal) {
      finding.evidence.push_back(
          fmt::format("While a broker of {} is down, {}.", name, what_depends_on(name)));
    }
    offer_raising(exam, *exam.metadata.topic(name), factor, finding);
  }
  exam.findings.push_back(std::move(finding));
}

void check_single_copies(Examination& exam) {
  if (exam.metadata.brokers.size() < 2) return;
  Finding internal{.code = FindingCode::single_copy};
  Finding other = internal;
  exam.metadata.for_each_partition(
      [&](const Topic& topic, PartitionIndex index, const PartitionState& state) {
        // One that is offline has a finding of its own.
        const BrokerList& replicas = final_replicas(state);
        if (replicas.size() > 1 || !state.leader || exam.ignores(other.code, topic.name)) return;
        Finding& finding = is_internal_topic(topic.name) ? internal : other;
        finding.partitions.push_back({topic.name, index});
        finding.brokers = united(std::move(finding.brokers), replicas);
      });
  report_single_copies(exam, std::move(internal), true);
  report_single_copies(exam, std::move(other), false);
}

/// The number of brokers in each rack.
using RackSizes = std::map<std::string, std::int64_t>;

/// Whether `factor` replicas can be placed so that any rack's loss leaves `needed`.
bool can_spare_a_rack(const RackSizes& racks, std::int64_t factor, std::int64_t needed) {
  std::int64_t room = 0;
  for (const auto& entry : racks) room += std::min(entry.second, factor - needed);
  return room >= factor;
}

/// The rack whose loss leaves fewer than `needed` of the brokers, where one broker's does not.
std::optional<std::string> indispensable_rack(const Examination& exam, const BrokerList& brokers,
                                              std::int64_t needed) {
  if (std::ssize(brokers) <= needed) return std::nullopt;
  for (const BrokerId id : brokers) {
    const std::optional<std::string>& rack = exam.broker(id).rack;
    const auto is_outside = [&](BrokerId other) { return exam.broker(other).rack != rack; };
    if (rack && std::ranges::count_if(brokers, is_outside) < needed) return rack;
  }
  return std::nullopt;
}

struct RackRisk {
  Finding finding{.code = FindingCode::rack_not_survivable};
  std::map<std::string, std::int64_t> stopped_by;  ///< Partitions, by the rack that stops them.
};

void offer_spreading(const Examination& exam, const RackSizes& racks, const Topic& topic,
                     Finding& finding) {
  const PartitionState& state = topic.partitions.front();
  const std::int64_t factor = state.replication_factor();
  if (finding.severity == Severity::warning) {
    finding.options.push_back({.description = fmt::format("Spread {} over the racks", topic.name),
                               .cost = "loses nothing, but copies data",
                               .command = exam.remedies.move(topic, exam.targets(), std::nullopt)});
    return;
  }
  for (std::int64_t more = factor + 1; more <= std::ssize(exam.targets()); ++more) {
    if (can_spare_a_rack(racks, more, state.min_isr)) {
      return offer_raising(exam, topic, more, finding);
    }
  }
}

void report_rack_risk(Examination& exam, const RackSizes& racks, RackRisk risk) {
  Finding& finding = risk.finding;
  if (finding.partitions.empty()) return;
  std::vector<std::string> names;
  for (const auto& [rack, count] : risk.stopped_by) {
    names.push_back(rack);
    finding.evidence.push_back(
        fmt::format("Without rack {}, {} would have fewer replicas than min ISR.", rack,
                    counted(count, "partition")));
  }
  finding.summary =
      fmt::format("Losing rack {} would stop acks=all writes to {}{}", in_words(names, 5, "or"),
                  names.size() > 1 ? "some of " : "", name_partitions(finding.partitions));
  if (finding.severity == Severity::note) {
    finding.evidence.emplace_back("No placement of as many replicas in these racks does better.");
    finding.options.push_back({.description = "Add brokers in another rack, and spread over it",
                               .cost = "loses nothing, but copies data"});
  }
  for (const std::string& name : topics_of(finding.partitions)) {
    if (finding.options.size() >= most_topic_remedies) break;
    offer_spreading(exam, racks, *exam.metadata.topic(name), finding);
  }
  exam.findings.push_back(std::move(finding));
}

/// A KRaft controller that is not also a broker tells no rack, and so counts as outside every one.
void check_voters_racks(Examination& exam, const RackSizes& racks) {
  const Snapshot& snapshot = exam.snapshot;
  BrokerList voters = snapshot.kraft ? snapshot.kraft->voters : BrokerList();
  if (snapshot.store && snapshot.store->quorum) voters = snapshot.store->quorum->counted();
  const std::int64_t majority = std::ssize(voters) / 2 + 1;
  const auto rack = indispensable_rack(exam, voters, majority);
  if (!rack) return;
  const bool avoidable = can_spare_a_rack(racks, std::ssize(voters), majority);
  std::erase_if(voters, [&](BrokerId id) { return exam.broker(id).rack != rack; });
  exam.findings.push_back(
      {.code = FindingCode::rack_not_survivable,
       .severity = avoidable ? Severity::warning : Severity::note,
       .summary =
           fmt::format("Losing rack {} would leave the metadata quorum without a majority", *rack),
       .evidence = {fmt::format("It holds the voters {}. Without them no leader would be replaced.",
                                to_string(voters))},
       .brokers = voters,
       .options = {{.description = avoidable ? "Give one of their votes to a node in another rack"
                                             : "Give one of their votes to a node in a new rack",
                    .cost = "loses nothing"}}});
}

void check_rack_loss(Examination& exam) {
  RackSizes racks;
  for (const auto& entry : exam.metadata.brokers) {
    if (entry.second.rack) ++racks[*entry.second.rack];
  }
  if (racks.size() < 2) return;
  RackRisk avoidable;
  RackRisk inherent;
  inherent.finding.severity = Severity::note;
  exam.metadata.for_each_partition([&](const Topic& topic, PartitionIndex index,
                                       const PartitionState& state) {
    if (state.reassignment) return;
    const auto rack = indispensable_rack(exam, state.replicas, state.min_isr);
    // A partition that is wholly in one rack is single_rack's.
    if (!rack || indispensable_rack(exam, state.replicas, 1)) return;
    if (exam.ignores(FindingCode::rack_not_survivable, topic.name)) return;
    RackRisk& risk =
        can_spare_a_rack(racks, std::ssize(state.replicas), state.min_isr) ? avoidable : inherent;
    risk.finding.partitions.push_back({topic.name, index});
    ++risk.stopped_by[*rack];
  });
  report_rack_risk(exam, racks, std::move(avoidable));
  report_rack_risk(exam, racks, std::move(inherent));
  check_voters_racks(exam, racks);
}

}  // namespace

void check_redundancy(Examination& exam) {
  check_single_copies(exam);
  check_rack_loss(exam);
}

}  // namespace regent
