#include "tests/sim/cluster/recovery.h"

#include <algorithm>

#include "cluster/base/logging.h"
#include "cluster/base/text.h"
#include "cluster/controller/stored_metadata.h"
#include "cluster/log/log.h"
#include "cluster/model/topic_name.h"
#include "tests/sim/checks/violation.h"
#include "tests/sim/cluster/consumer.h"

namespace regent::sim {

namespace {

constexpr Duration recovery_poll_interval = 50ms;

std::optional<std::string> broker_problem(Cluster& cluster, Machine& machine) {
  if (!machine.is_running())
    return machine.last_exit() ? "is not running"
                               : "is not running: " + machine.last_exit().error().message;
  if (!machine.broker().ready() || !cluster.checker.is_admitted(machine.id()))
    return "is not admitted";
  if (!cluster.stored().broker(machine.id())->can_follow()) return "is stored as unable to follow";
  const Metadata& own = machine.broker().metadata();
  if (own.topics != cluster.stored().topics || own.brokers != cluster.stored().brokers)
    return "differs from the store";
  return std::nullopt;
}

std::optional<std::string> partition_problem(Cluster& cluster, const PartitionKey& key,
                                             const PartitionState& state, Offset committed) {
  if (!state.leader) return "has no leader";
  if (state.reassignment) return "is still moving";
  if (state.under_replicated()) return fmt::format("has only {} in its ISR", to_string(state.isr));
  for (Machine& machine : cluster.machines()) {
    const Log* log = machine.broker().log_of(key);
    const Offset due = contains(state.replicas, machine.id()) ? committed : 0;
    const Offset end = log != nullptr ? log->end_offset() : 0;
    if (end != due)
      return fmt::format("ends at {} on broker {}, not at {}", end, machine.id(), due);
  }
  return std::nullopt;
}

Bytes stored_bytes(Machine& machine, const TopicPartition& partition) {
  Bytes bytes;
  for (const std::string& path : segment_files(machine, partition))
    bytes += machine.disk().contents(path);
  return bytes;
}

void check_whole(Cluster& cluster, const TopicPartition& name, ByteView batches, Offset start) {
  cluster.checker.ledger(name).check_whole(batches, cluster.cleaning.deletes ? start : 0,
                                           cluster.cleaning.compacts);
}

Bytes read_back(Cluster& cluster, const TopicPartition& name) {
  const Consumer consumer(cluster, "auditor", name);
  await(cluster, [&]() -> std::optional<std::string> {
    if (consumer.position() >= cluster.checker.ledger(name).end()) return std::nullopt;
    return fmt::format("a new consumer of {} is stuck at {}", to_string(name), consumer.position());
  });
  check_whole(cluster, name, consumer.batches(), consumer.start());
  return consumer.batches();
}

std::vector<std::string> values_of(ByteView batches) {
  std::vector<std::string> values;
  while (const std::optional<BatchView> batch = take_batch(batches)) {
    REGENT_CHECK(for_each_record(*batch, [&](const Record& record) {
                   values.emplace_back(*record.value);
                 }).ok());
  }
  return values;
}

// Damage in a segment is found when the segment is first read, which on a follower may be never.
void read_every_batch(Machine& machine, const PartitionKey& key) {
  machine.run([key](Broker& broker) {
    Log* log = broker.log_of(key);
    if (log == nullptr) return;
    for (Offset offset = log->start_offset(); offset < log->end_offset(); ++offset) {
      Bytes ignored;
      if (!log->read(offset, log->end_offset(), 1, true, ignored)) return;
    }
  });
}

/// Replicas that clean do so each in its own time, so their files are held to the ledger instead.
bool holds_cleaned(Cluster& cluster, Machine& machine, const TopicPartition& name) {
  const Log* log =
      machine.broker().log_of({cluster.stored().topic(name.topic)->id, name.partition});
  try {
    check_whole(cluster, name, stored_bytes(machine, name),
                log != nullptr ? log->start_offset() : 0);
    return true;
  } catch (const Violation& violation) {
    log_info("broker {}: {}", machine.id(), violation.what());
    return false;
  }
}

std::optional<std::string> differing_replica(Cluster& cluster, const TopicPartition& name,
                                             ByteView expected) {
  const BrokerList& replicas = cluster.stored().partition(name)->replicas;
  for (Machine& machine : cluster.machines()) {
    if (!machine.is_running()) return fmt::format("broker {} is not running", machine.id());
    const bool is_replica = contains(replicas, machine.id());
    const bool cleans = is_replica && (cluster.cleaning.deletes || cluster.cleaning.compacts);
    if (cleans ? holds_cleaned(cluster, machine, name)
               : stored_bytes(machine, name) == (is_replica ? expected : ""))
      continue;
    read_every_batch(machine, {cluster.stored().topic(name.topic)->id, name.partition});
    return fmt::format("the files of {} on broker {} are not what they should be", to_string(name),
                       machine.id());
  }
  return std::nullopt;
}

std::optional<std::string> differing_from_store(Cluster& cluster) {
  if (auto problem = unrecovered(cluster)) return problem;
  const Result<StoredMetadata> decoded = decode_metadata(cluster.store.contents());
  if (!decoded) return decoded.error().message;
  for (const auto& [id, job] : decoded->metadata.jobs) {
    if (job.record.state == JobState::running) return fmt::format("job {} is still running", id);
  }
  for (Machine& machine : cluster.machines()) {
    if (machine.broker().metadata() != decoded->metadata)
      return fmt::format("broker {} differs from the store", machine.id());
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> unrecovered(Cluster& cluster) {
  for (Machine& machine : cluster.machines()) {
    if (const auto problem = broker_problem(cluster, machine))
      return fmt::format("broker {} {}", machine.id(), *problem);
  }
  std::optional<std::string> found;
  cluster.stored().for_each_partition(
      [&](const Topic& topic, PartitionIndex index, const PartitionState& state) {
        const Offset committed = cluster.checker.ledger({topic.name, index}).end();
        if (const auto problem = partition_problem(cluster, {topic.id, index}, state, committed))
          found = fmt::format("{}-{} {}", topic.name, index, *problem);
      });
  return found;
}

void await(Cluster& cluster, const std::function<std::optional<std::string>()>& problem) {
  const Micros deadline = cluster.scheduler.now() + recovery_bound;
  while (const std::optional<std::string> remaining = problem()) {
    if (cluster.scheduler.now() > deadline)
      violate(Invariant::recovers, "{} s after the last fault, {}", recovery_bound / 1s,
              *remaining);
    for (Machine& machine : cluster.machines()) machine.start();
    cluster.scheduler.run_for(recovery_poll_interval);
  }
}

void await_recovery(Cluster& cluster) {
  await(cluster, [&] { return unrecovered(cluster); });
}

std::map<TopicPartition, std::vector<std::string>> verify_everything(Cluster& cluster) {
  await_recovery(cluster);
  std::map<TopicPartition, std::vector<std::string>> values;
  cluster.stored().for_each_partition([&](const Topic& topic, PartitionIndex index, const auto&) {
    if (topic.name != offsets_topic) values[{topic.name, index}];
  });
  for (auto& entry : values) {
    const Bytes batches = read_back(cluster, entry.first);
    entry.second = values_of(batches);
    for (const std::string& value : entry.second) cluster.checker.check_not_refused(value);
    await(cluster, [&] { return differing_replica(cluster, entry.first, batches); });
  }
  await(cluster, [&] { return differing_from_store(cluster); });
  return values;
}

void verify_old_store_is_refused(Cluster& cluster, const StoreContents& copy) {
  if (copy == cluster.store.contents()) return;
  for (Machine& machine : cluster.machines()) machine.kill();
  cluster.scheduler.run_for(SimStore::longest_straggle);
  StoreContents current = cluster.store.swap_contents(copy);
  for (Machine& machine : cluster.machines()) machine.start();
  const bool refused = cluster.scheduler.run_until(
      [&] { return std::ranges::none_of(cluster.machines(), &Machine::is_running); },
      recovery_bound);
  if (cluster.store.swap_contents(std::move(current)) != copy || !refused) {
    violate(Invariant::stale_messages_change_nothing, "a broker ran on an old copy of the store");
  }
}

std::vector<std::string> segment_files(Machine& machine, const TopicPartition& partition) {
  std::vector<std::string> paths = machine.disk().files(".log");
  std::erase_if(paths, [folder = to_string(partition)](const std::string& path) {
    const auto parts = split(path, '/');  // "/LOG_DIR/FOLDER/FILE"
    return parts.at(2) != folder || parts.at(1).ends_with(".unmounted");
  });
  return paths;
}

}  // namespace regent::sim
