#include "admin/diagnose/kafka_checks.h"

#include "cluster/base/text.h"

namespace regent {
namespace {

/// Those that the active controller misses, and those that are brokers too and are down.
BrokerList absent_voters(const Snapshot& snapshot) {
  BrokerList absent = snapshot.kraft->voters;
  std::erase_if(absent, [&](BrokerId id) {
    const BrokerRecord* broker = snapshot.metadata.broker(id);
    return !contains(snapshot.kraft->absent, id) && (broker == nullptr || broker->is_up());
  });
  return absent;
}

std::int64_t majority_of(const KraftQuorum& quorum) { return std::ssize(quorum.voters) / 2 + 1; }

/// The replicas that could win an unclean election, in the order in which Kafka takes them.
BrokerList unclean_contenders(const Examination& exam, const TopicPartition& name) {
  BrokerList contenders = exam.metadata.partition(name)->replicas;
  std::erase_if(contenders, [&](BrokerId id) { return !exam.can_serve(name, id); });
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
      .evidence = {std::string(nothing_is_decided),
                   "This report rests on a broker's last copy of the metadata, which may be out of "
                   "date."},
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
  const BrokerList absent = absent_voters(exam.snapshot);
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

Finding failed_kafka_directory(const Examination& exam, BrokerId id,
                               std::vector<TopicPartition> partitions) {
  Finding finding{
      .code = FindingCode::log_damaged,
      .summary = fmt::format("A log directory of broker {} has failed, with its copy of {}", id,
                             name_partitions(partitions)),
      .evidence = {"Kafka does not use that directory again until the broker restarts."},
      .brokers = {id},
      .partitions = std::move(partitions),
      .options = {exam.restart(id, "loses nothing; it refills from the others")}};
  finding.options[0].description =
      fmt::format("Mend or replace the disk, then restart broker {}", id);
  return finding;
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

std::optional<QuorumLoss> kraft_quorum_loss(const Snapshot& snapshot, const BrokerList& lost) {
  if (!snapshot.kraft || among(snapshot.kraft->voters, lost).empty()) return std::nullopt;
  const BrokerList staying = without(snapshot.kraft->voters, lost);
  QuorumLoss loss{.voters = snapshot.kraft->voters,
                  .left = without(staying, absent_voters(snapshot)),
                  .majority = majority_of(*snapshot.kraft)};
  if (std::ssize(loss.left) >= loss.majority) return std::nullopt;
  if (std::ssize(staying) < loss.majority) {
    loss.obstacle = Obstacle::no_other_copy;
  } else {
    loss.waiting_for = without(staying, loss.left);
  }
  return loss;
}

}  // namespace regent
