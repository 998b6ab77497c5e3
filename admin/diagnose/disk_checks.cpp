// Disks that are full or nearly so, and logs that are damaged or were cut short.

#include "admin/diagnose/examination.h"
#include "admin/plan/disk_balance.h"
#include "cluster/base/readable.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

/// How long to keep reporting an election that may have lost records.
constexpr Duration lossy_election_news = 1h;

bool is_nearly_full(const DirectoryUsage& usage) {
  return usage.total_bytes > 0 && usage.free_bytes < low_space_bytes(usage);
}

/// Offers to even out these brokers' own directories, where that relieves one that is nearly full.
void offer_other_disks(const Examination& exam, const BrokerList& brokers, Finding& finding) {
  BrokerList relieved;
  std::int64_t bytes = 0;
  for (const BrokerId id : brokers) {
    if (exam.only_topic() || exam.broker(id).log_dirs.size() < 2) continue;
    const Result<DiskPlan> made = plan_disks(exam.snapshot, {.brokers = BrokerList{id}});
    if (!made) continue;
    bool helps = false;
    bool harms = false;
    for (const LogDirChange& change : made->summary.directories) {
      const DirectoryUsage* usage = usage_of(exam.snapshot, id, change.path);
      if (usage == nullptr) continue;
      const std::int64_t more = change.bytes_after - change.bytes_before;
      helps = helps || (more < 0 && is_nearly_full(*usage));
      harms = harms || (more > 0 && usage->free_bytes - more < low_space_bytes(*usage));
    }
    if (!helps || harms) continue;
    relieved.push_back(id);
    bytes += made->summary.bytes;
  }
  if (relieved.empty()) return;
  finding.options.insert(
      finding.options.begin(),
      {.description = fmt::format("Move replicas to the log directories of {} that have room",
                                  name_brokers(relieved)),
       .cost = fmt::format("loses nothing; copies {} from disk to disk", format_bytes(bytes)),
       .command = exam.commands.reassign("--balance disks " +
                                         flag("--broker-list", to_string(relieved)))});
}

void describe_tight_directories(const Examination& exam, BrokerId id, Finding& finding) {
  const auto status = exam.snapshot.statuses.find(id);
  if (status == exam.snapshot.statuses.end()) return;
  for (const DirectoryUsage& usage : status->second.directories) {
    if (!is_nearly_full(usage)) continue;
    finding.evidence.push_back(fmt::format("{} on broker {} has {} free of {}.", usage.path, id,
                                           format_bytes(usage.free_bytes),
                                           format_bytes(usage.total_bytes)));
  }
}

WayOut freeing_space() {
  return {.description = "Grow the disk, or remove files that are not the broker's from it",
          .cost = "loses nothing, and needs no restart"};
}

Finding full_disk(const Examination& exam, BrokerId id) {
  Finding finding{.code = FindingCode::disk_full,
                  .summary = fmt::format("Broker {}'s disk is full", id),
                  .evidence = {"It stays out of every ISR that it can leave until it has space."},
                  .brokers = {id},
                  .options = {freeing_space()}};
  describe_tight_directories(exam, id, finding);
  offer_other_disks(exam, {id}, finding);
  Shortfall shortfall;
  std::vector<TopicPartition> led;
  exam.metadata.for_each_partition(
      [&](const Topic& topic, PartitionIndex index, const PartitionState& state) {
        if (state.leader == id) led.push_back({topic.name, index});
        if (!contains(state.replicas, id) || contains(state.isr, id)) return;
        shortfall.add({topic.name, index}, state);
        keep_earliest(finding.since, state.isr_since);
      });
  shortfall.describe_in(finding);
  if (led.empty()) return finding;
  finding.severity = Severity::critical;
  finding.evidence.push_back(
      fmt::format("No other broker can lead {}, so writes there fail.", list_partitions(led)));
  finding.partitions.insert(finding.partitions.end(), led.begin(), led.end());
  return finding;
}

void check_space(Examination& exam) {
  Finding tight{.code = FindingCode::disk_nearly_full, .options = {freeing_space()}};
  for (const auto& [id, record] : exam.metadata.brokers) {
    if (!record.is_up()) continue;
    if (record.disk_full) {
      exam.findings.push_back(full_disk(exam, id));
      continue;
    }
    const std::size_t before = tight.evidence.size();
    describe_tight_directories(exam, id, tight);
    if (tight.evidence.size() > before) tight.brokers.push_back(id);
  }
  if (tight.brokers.empty()) return;
  tight.summary = "A disk is nearly full on " + name_brokers(tight.brokers);
  offer_other_disks(exam, tight.brokers, tight);
  if (!without(exam.targets(), tight.brokers).empty()) {
    tight.options.push_back(
        {.description = "See a plan that evens out bytes over the brokers",
         .cost = "changes nothing",
         .command = exam.commands.regent("reassign --generate --all-topics --balance bytes " +
                                         exam.target_list())});
  }
  exam.findings.push_back(std::move(tight));
}

void check_damage(Examination& exam) {
  std::map<BrokerId, std::vector<TopicPartition>> damaged;
  for (const auto& [name, observed] : exam.snapshot.observed) {
    const PartitionState* state = exam.metadata.partition(name);
    if (state == nullptr || !state->leader) continue;
    for (const auto& [id, replica] : observed.replicas) {
      if (replica.damaged && !exam.ignores(FindingCode::log_damaged, name.topic)) {
        damaged[id].push_back(name);
      }
    }
  }
  for (auto& [id, partitions] : damaged) {
    Finding finding{
        .code = FindingCode::log_damaged,
        .summary =
            fmt::format("Broker {}'s copy of {} is damaged", id, name_partitions(partitions)),
        .evidence = {"Records failed their checksums. The broker copies them again from a healthy "
                     "replica by itself, if there is one; its disk may be failing."},
        .brokers = {id},
        .partitions = std::move(partitions)};
    exam.offer_log(finding, id);
    exam.findings.push_back(std::move(finding));
  }
}

void check_lossy_elections(Examination& exam) {
  Finding finding{.code = FindingCode::possible_data_loss, .severity = Severity::note};
  exam.metadata.for_each_partition(
      [&](const Topic& topic, PartitionIndex index, const PartitionState& state) {
        const bool lossy = state.leader_reason == Reason::recovery_election ||
                           state.leader_reason == Reason::unclean_election ||
                           state.leader_reason == Reason::reset_empty;
        if (!state.leader || !lossy || !exam.within(lossy_election_news, state.leader_since))
          return;
        if (exam.ignores(finding.code, topic.name)) return;
        finding.partitions.push_back({topic.name, index});
        keep_earliest(finding.since, state.leader_since);
      });
  if (finding.partitions.empty()) return;
  finding.summary = fmt::format("{} came back through an election that may have lost records",
                                name_partitions(finding.partitions));
  const bool sets_aside = exam.behaviour.sets_lost_records_aside;
  finding.evidence.push_back(fmt::format(
      "A replica that returns with more {}. Consumers that had read further must be moved back.",
      sets_aside ? "sets the difference aside in a file"
                 : "deletes the difference, so copy its log before you start it"));
  if (exam.can(Capability::history)) {
    const std::vector<std::string> topics = topics_of(finding.partitions);
    finding.options.push_back(
        {.description = sets_aside ? "See what was elected, and what has been set aside"
                                   : "See what was elected, and what it lost",
         .cost = "changes nothing",
         .command = exam.commands.regent(
             "history --since 1h" + (topics.size() == 1 ? " " + flag("--topic", topics[0]) : ""))});
  }
  exam.findings.push_back(std::move(finding));
}

}  // namespace

void check_disks(Examination& exam) {
  check_space(exam);
  if (exam.behaviour.mends_damaged_logs) check_damage(exam);
  check_lossy_elections(exam);
}

}  // namespace regent
