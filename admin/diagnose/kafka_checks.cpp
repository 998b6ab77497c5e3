#include "admin/diagnose/examination.h"

#include "admin/rules/kafka_rules.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

std::int64_t majority_of(const KraftQuorum& quorum) { return std::ssize(quorum.voters) / 2 + 1; }

/// The replicas that could win an unclean election, in the order in which Kafka takes them.
BrokerList unclean_contenders(const Examination& exam, const TopicPartition& name) {
  BrokerList contenders = exam.metadata.partition(name)->replicas;
  std::erase_if(contenders, [&](BrokerId id) { return !exam.rules->can_serve(name, id); });
  return contenders;
}

/// A contender whose log is known to be longer than the first one's.
std::optional<BrokerId> longer_log_than_first(const Examination& exam, const TopicPartition& name,
                                              const BrokerList& contenders) {
  const ReplicaStatus* longest = exam.snapshot.replica(name, contenders.front());
  std::optional<BrokerId> holder;
  for (const BrokerId id : contenders) {
    const ReplicaStatus* replica = exam.snapshot.replica(name, id);
    if (longest == nullptr || replica == nullptr || replica->end <= longest->end) continue;
    longest = replica;
    holder = id;
  }
  return holder;
}

}  // namespace

Finding missing_kafka_controller(const Examination& exam) {
  const bool kraft = exam.snapshot.kraft.has_value();
  Finding finding{
      .code = FindingCode::no_controller,
      .severity = Severity::critical,
      .summary = "The cluster has no controller that answers",
      .evidence = {std::string(nothing_is_decided)},
      .brokers = exam.snapshot.unreachable,
      .options = {{.description = "If the controller is only changing, look again in a few seconds",
                   .cost = "loses nothing",
                   .command = exam.commands.regent("doctor")},
                  {.description = kraft ? "Start the KRaft controllers, or restore the network to "
                                          "them, until a majority is running"
                                        : "See that ZooKeeper has its majority and that the "
                                          "brokers reach it",
                   .cost = "loses nothing"}}};
  for (const BrokerId id : finding.brokers) {
    finding.evidence.push_back(fmt::format("Broker {} does not answer either.", id));
    finding.options.push_back(exam.restart(id, "loses nothing"));
  }
  return finding;
}

void check_kraft_quorum(Examination& exam) {
  if (!exam.snapshot.kraft) return;
  const KraftQuorum& quorum = *exam.snapshot.kraft;
  const BrokerList absent = KafkaRules(exam.snapshot).absent_voters();
  if (absent.empty()) return;
  const std::int64_t present = std::ssize(quorum.voters) - std::ssize(absent);
  const std::int64_t spare = present - majority_of(quorum);
  Finding finding{.code = FindingCode::quorum_degraded,
                  .summary = fmt::format(
                      "The KRaft quorum has {} of its {} controllers, without {}, and can spare {}",
                      present, quorum.voters.size(), to_string(absent),
                      spare <= 0 ? "no more" : fmt::format("{} more", spare)),
                  .brokers = absent};
  for (const BrokerId id : absent) {
    finding.options.push_back(
        {.description = fmt::format("Restart controller {}", id), .cost = "loses nothing"});
  }
  exam.findings.push_back(std::move(finding));
}

void check_failed_log_dirs(Examination& exam) {
  std::map<BrokerId, std::vector<TopicPartition>> lost;
  for (const auto& entry : exam.snapshot.failed_log_dirs) lost[entry.first];
  for (const auto& [name, observed] : exam.snapshot.observed) {
    for (const auto& [id, replica] : observed.replicas) {
      const bool is_told = exam.explained.contains(id) && !lost.contains(id);
      if (exam.answers(id) && !exam.rules->can_serve(name, id) && !is_told)
        lost[id].push_back(name);
    }
  }
  for (auto& [id, partitions] : lost) {
    const std::vector<std::string>& paths = failed_log_dirs_of(exam.snapshot, id);
    Finding finding{
        .code = FindingCode::log_dir_failed,
        .summary = fmt::format(
            "Broker {}'s log {}{} {} failed", id, paths.size() > 1 ? "directories" : "directory",
            paths.empty() ? "" : " " + in_words(paths), paths.size() > 1 ? "have" : "has"),
        .evidence = {"Kafka does not use a failed directory again until the broker restarts, so "
                     "waiting does not help."},
        .brokers = {id}};
    Shortfall shortfall;
    bool has_other_copies = true;
    std::vector<TopicPartition> led;
    for (const TopicPartition& name : partitions) {
      const PartitionState& state = *exam.metadata.partition(name);
      shortfall.add(name, state);
      has_other_copies = has_other_copies && state.leader && state.leader != id &&
                         exam.rules->can_serve(name, *state.leader);
      if (state.leader == id) led.push_back(name);
    }
    if (!partitions.empty()) finding.summary += ", with its copy of " + name_partitions(partitions);
    if (!shortfall.partitions.empty()) finding.evidence.push_back(shortfall.in_words() + ".");
    if (!led.empty()) {
      finding.severity = Severity::critical;
      finding.evidence.push_back(fmt::format("It is still the leader of {}, which it cannot serve.",
                                             name_partitions(led)));
    }
    finding.partitions = std::move(partitions);
    finding.options.push_back(
        {.description = fmt::format("Mend {}the disk, then restart broker {}",
                                    has_other_copies ? "or replace " : "", id),
         .cost = has_other_copies ? "loses nothing; it refills from the others"
                                  : "loses nothing that the disk still holds",
         .command = exam.restart(id, "").command});
    exam.findings.push_back(std::move(finding));
  }
}

void explain_kafka_winner(const Examination& exam, const std::vector<TopicPartition>& names,
                          Finding& finding) {
  std::vector<std::string> shortchanged;
  for (const TopicPartition& name : names) {
    const BrokerList contenders = unclean_contenders(exam, name);
    if (const auto longer = longer_log_than_first(exam, name, contenders)) {
      shortchanged.push_back(fmt::format("broker {} for {}, though broker {} has more",
                                         contenders.front(), to_string(name), *longer));
    }
  }
  if (shortchanged.empty()) return;
  finding.evidence.push_back(fmt::format(
      "An unclean election takes the first replica that is up, not the longest log: {}. "
      "To have the longer log win, stop the brokers listed before it first.",
      join_some(shortchanged, 3)));
}

}  // namespace regent
