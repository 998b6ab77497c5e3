#include "admin/serve/watch/merging.h"

#include "admin/backend/measuring/load_meter.h"
#include "admin/serve/record/partition_change.h"

namespace regent {
namespace {

void merge_listed_brokers(Snapshot& snapshot, const Snapshot& listing) {
  for (const auto& [id, listed] : listing.metadata.brokers) {
    BrokerRecord& record = snapshot.metadata.brokers.try_emplace(id, listed).first->second;
    if (!listed.is_up()) continue;
    record.liveness = Liveness::live;
    record.endpoint = listed.endpoint;
    record.rack = listed.rack;
  }
  for (auto& [id, record] : snapshot.metadata.brokers) {
    if (listing.metadata.is_up(id)) continue;
    record.liveness = Liveness::down;
    snapshot.statuses.erase(id);
    snapshot.failed_log_dirs.erase(id);
    std::erase(snapshot.unreachable, id);
    std::erase(snapshot.without_listener, id);
  }
}

void merge_listed_partition(PartitionState& state, const PartitionState& listed, bool has_elr) {
  if (state.leader_epoch == listed.leader_epoch && state.leader == listed.leader &&
      state.isr == listed.isr && state.replicas == listed.replicas) {
    return;
  }
  PartitionState now = listed;
  if (BrokerList known = among(listed.replicas, united(state.replicas, listed.isr));
      !known.empty()) {
    now.replicas = std::move(known);
  }
  now.min_isr = std::min(state.min_isr, static_cast<std::int32_t>(now.replicas.size()));
  if (now.replicas.size() >= state.replicas.size()) now.min_isr = state.min_isr;
  if (now.replicas == state.replicas) now.reassignment = state.reassignment;
  if (has_elr) now.elr = eligible_after(state.isr, state.elr, now, now.min_isr);
  if (has_elr && now.isr.empty()) {
    now.last_known_elr = state.leader ? among({*state.leader}, now.replicas) : state.last_known_elr;
  }
  state = std::move(now);
}

void drop_outdated_observations(Snapshot& snapshot) {
  std::erase_if(snapshot.observed,
                [&](const auto& entry) { return !snapshot.metadata.partition(entry.first); });
  for (auto& [name, observed] : snapshot.observed) {
    const BrokerList& replicas = snapshot.metadata.partition(name)->replicas;
    std::erase_if(observed.replicas, [&](const auto& entry) {
      return !snapshot.metadata.is_up(entry.first) || !contains(replicas, entry.first);
    });
  }
}

}  // namespace

void merge_listing(Snapshot& snapshot, const Snapshot& listing) {
  Metadata& metadata = snapshot.metadata;
  snapshot.taken_at = std::max(snapshot.taken_at, listing.taken_at);
  merge_listed_brokers(snapshot, listing);
  for (auto entry = metadata.topics.begin(); entry != metadata.topics.end();) {
    Topic& topic = entry->second;
    const Topic* listed = listing.metadata.topic(topic.id);
    if (listed == nullptr) {
      metadata.topic_names.erase(topic.id);
      entry = metadata.topics.erase(entry);
      continue;
    }
    for (std::size_t at = 0; at < std::min(topic.partitions.size(), listed->partitions.size());
         ++at) {
      merge_listed_partition(topic.partitions[at], listed->partitions[at],
                             snapshot.kafka.eligible_replicas == true);
    }
    ++entry;
  }
  drop_outdated_observations(snapshot);
}

void merge_offsets(Snapshot& snapshot, const OffsetReading& reading) {
  for (const LogFigures& log : reading.logs) {
    if (snapshot.metadata.partition(PartitionKey{log.topic_id, log.name.partition}) == nullptr)
      continue;
    PartitionObservation& observed = snapshot.observed[log.name];
    observed.start_offset = log.start;
    observed.end_offset = log.end;
    observed.records_in_per_second = log.records_per_second;
    observed.bytes_in_per_second = log.bytes_per_second;
  }
  const auto is_gone = [&](const GroupProgress& progress) {
    const Topic* topic = snapshot.metadata.topic(progress.topic);
    return topic == nullptr || progress.partition >= std::ssize(topic->partitions);
  };
  snapshot.activity = reading.activity;
  if (std::ranges::any_of(*reading.activity->groups, [&](const GroupActivity& group) {
        return std::ranges::any_of(group.offsets, is_gone);
      })) {
    Activity trimmed = *reading.activity;
    for (GroupActivity& group : *trimmed.groups) std::erase_if(group.offsets, is_gone);
    snapshot.activity = std::make_shared<const Activity>(std::move(trimmed));
  }
  add_bytes_out(snapshot, *snapshot.activity);
}

const std::set<FindingCode>& measured_codes() {
  using enum FindingCode;
  static const std::set codes{consumer_losing_records,
                              open_transaction,
                              consumer_stalled,
                              offsets_expiring,
                              disk_filling,
                              certificate_expiring,
                              cleaner_stalled,
                              future_timestamps,
                              producer_flood,
                              clock_skew,
                              load_skewed};
  return codes;
}

void merge_warnings(Diagnosis& diagnosis, const Diagnosis& measured) {
  const auto is_measured = [](const auto& item) { return measured_codes().contains(item.code); };
  std::erase_if(diagnosis.findings, is_measured);
  std::erase_if(diagnosis.not_checked, is_measured);
  std::ranges::copy_if(measured.findings, std::back_inserter(diagnosis.findings), is_measured);
  std::ranges::copy_if(measured.not_checked, std::back_inserter(diagnosis.not_checked),
                       is_measured);
  std::ranges::stable_sort(diagnosis.findings, {}, [](const Finding& finding) {
    return std::pair(finding.severity, finding.code);
  });
  std::ranges::sort(diagnosis.not_checked);
}

}  // namespace regent
