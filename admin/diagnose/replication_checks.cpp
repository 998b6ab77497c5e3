// Followers that are up and yet out of sync.

#include <algorithm>

#include "admin/diagnose/examination.h"
#include "cluster/base/readable.h"
#include "cluster/base/text.h"
#include "cluster/config/settings.h"

namespace regent {
namespace {

constexpr std::string_view refill_throttle_key = "regent.refill.throttled.rate";

/// One follower's lag over all the partitions in which it is out of sync.
struct Lag {
  Shortfall shortfall;
  std::optional<WallTime> since;
  std::int64_t measured = 0;  ///< Partitions in which both log ends are known.
  std::int64_t records = 0;
  std::int64_t bytes = 0;
  std::int64_t worst_records = -1;
  TopicPartition worst;
};

void measure_lag(const Examination& exam, const TopicPartition& name, const PartitionState& state,
                 BrokerId follower, Lag& lag) {
  lag.shortfall.add(name, state);
  keep_earliest(lag.since, state.isr_since);
  const ReplicaStatus* ahead = exam.snapshot.replica(name, *state.leader);
  const ReplicaStatus* behind = exam.snapshot.replica(name, follower);
  if (ahead == nullptr || behind == nullptr) return;
  const std::int64_t records = std::max<Offset>(ahead->end.end_offset - behind->end.end_offset, 0);
  ++lag.measured;
  lag.records += records;
  lag.bytes += std::max<std::int64_t>(ahead->size_bytes - behind->size_bytes, 0);
  if (records > lag.worst_records) {
    lag.worst_records = records;
    lag.worst = name;
  }
}

std::string describe_lag(const Lag& lag) {
  if (lag.measured == 0) return "How far it is behind is unknown.";
  const std::int64_t unmeasured = std::ssize(lag.shortfall.partitions) - lag.measured;
  if (lag.records == 0 && unmeasured == 0) return "It has caught up, and should rejoin in moments.";
  std::string text =
      fmt::format("It is {} ({}) behind", counted(lag.records, "record"), format_bytes(lag.bytes));
  if (lag.measured > 1) {
    text += fmt::format(", {} of them in {}", lag.worst_records, to_string(lag.worst));
  }
  if (unmeasured > 0) text += fmt::format("; the lag of {} more is unknown", unmeasured);
  return text + ".";
}

/// Adds what is known of why it fell behind, or is slow to catch up.
void explain_lag(const Examination& exam, const Lag& lag, Finding& finding) {
  const BrokerRecord& record = exam.broker(finding.brokers.front());
  if (lag.since && record.since >= *lag.since) {
    finding.evidence.push_back(fmt::format("It came back{}{}.", exam.at(record.since),
                                           record.start_reason == Reason::disk_replaced
                                               ? " with an empty disk, and is refilling"
                                               : ""));
  }
  const auto throttle =
      broker_settings(exam.metadata, record.id, record.file_configs).refill_throttle;
  if (!throttle) return;
  finding.evidence.push_back(
      fmt::format("{} limits it to {}.", refill_throttle_key, format_rate(*throttle)));
  if (!record.overrides.values.contains(std::string(refill_throttle_key))) return;
  finding.options.push_back({.description = "Lift its throttle",
                             .cost = "loses nothing, but loads the leaders and the network",
                             .command = exam.commands.regent(
                                 fmt::format("configs --alter {} --delete-config {}",
                                             flag("--broker", record.id), refill_throttle_key))});
}

FindingCode code_of_shortfall(const PartitionState& state) {
  if (state.under_min_isr()) return FindingCode::under_min_isr;
  return std::ssize(state.isr) == state.min_isr ? FindingCode::at_min_isr
                                                : FindingCode::under_replicated;
}

Finding lagging_follower(const Examination& exam, BrokerId id, const Lag& lag) {
  Finding finding{.code = lag.shortfall.under_min_isr > 0 ? FindingCode::under_min_isr
                          : lag.shortfall.at_min_isr > 0  ? FindingCode::at_min_isr
                                                          : FindingCode::under_replicated,
                  .summary = fmt::format("Broker {} is up but out of sync", id),
                  .since = lag.since,
                  .evidence = {describe_lag(lag)},
                  .brokers = {id}};
  lag.shortfall.describe_in(finding);
  finding.options.push_back({.description = "Let it catch up, and see that the lag falls",
                             .cost = "loses nothing",
                             .command = exam.commands.regent("doctor")});
  exam.offer_log(finding, id);
  explain_lag(exam, lag, finding);
  return finding;
}

}  // namespace

void check_replication(Examination& exam) {
  std::map<BrokerId, Lag> lags;
  exam.metadata.for_each_partition(
      [&](const Topic& topic, PartitionIndex index, const PartitionState& state) {
        // Skip a leader that does not answer: nobody can follow it, and it has its own finding.
        if (!state.leader || !state.under_replicated() || !exam.answers(*state.leader)) return;
        for (const BrokerId id : without(without(state.replicas, state.isr), state.adding())) {
          if (!exam.answers(id) || !exam.broker(id).can_follow()) continue;
          if (!exam.rules->can_serve({topic.name, index}, id)) continue;
          if (exam.ignores(code_of_shortfall(state), topic.name)) continue;
          measure_lag(exam, {topic.name, index}, state, id, lags[id]);
        }
      });
  for (const auto& [id, lag] : lags) exam.findings.push_back(lagging_follower(exam, id, lag));
}

}  // namespace regent
