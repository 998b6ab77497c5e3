#include "tests/sim/seeds/administrator.h"

#include "cluster/base/logging.h"
#include "cluster/config/settings.h"
#include "cluster/wire/alter_replica_log_dirs.h"

namespace regent::sim {

Administrator::Administrator(Cluster& cluster, const RunPlan& plan)
    : cluster_(cluster), plan_(plan), random_(cluster.random()), client_(cluster, "administrator") {
  create_missing_topics();
  cluster_.scheduler.after(500ms, lifetime_.guard([this] { act_and_rest(); }));
}

void Administrator::revive_lost_partitions() {
  if (!is_idle()) return;
  cluster_.stored().for_each_partition(
      [&](const Topic& topic, PartitionIndex index, const PartitionState& state) {
        if (state.leader || !state.elr.empty() || !state.last_known_elr.empty()) return;
        if (!cluster_.checker.may_lose({topic.id, index})) return;
        const std::vector<TopicPartition> lost{{topic.name, index}};
        submit("elect uncleanly", ElectLeaders{.type = ElectionType::unclean, .partitions = lost});
      });
}

void Administrator::act_and_rest() {
  using Self = Administrator;
  create_missing_topics();
  (this->*random_.pick({&Self::reassign, &Self::reassign, &Self::reassign, &Self::reassign,
                        &Self::cancel_reassignment, &Self::elect, &Self::elect,
                        &Self::change_config, &Self::change_config, &Self::stop_broker,
                        &Self::drain, &Self::look, &Self::add_partition, &Self::delete_topic,
                        &Self::undelete_topic}))();
  if (plan_.cluster.log_dirs.size() > 1) move_between_directories();
  // At times the next request races this one.
  const Micros gap = random_.between(0ms, random_.percent(20) ? 20ms : plan_.admin_gap);
  cluster_.scheduler.after(gap, lifetime_.guard([this] { act_and_rest(); }));
}

void Administrator::submit(std::string description, AdminRequest request) {
  const auto send = [description = std::move(description), request = std::move(request),
                     token = unanswered_, accepted = accepted_](Broker& broker) {
    log_info("administrator: {}", description);
    broker.submit(request, {"administrator"},
                  [description, token, accepted](const Result<AdminReply>& reply) {
                    log_info("administrator: {}: {}", description,
                             reply ? "done" : reply.error().message);
                    if (reply) ++*accepted;
                  });
  };
  cluster_.machine(random_.pick(cluster_.ids())).run(send);
}

BrokerList Administrator::some_replicas() {
  BrokerList replicas = cluster_.ids();
  random_.shuffle(replicas);
  const int wanted = random_.percent(60) ? 3 : random_.between(plan_.least_copies(), 4);
  replicas.resize(std::min<std::size_t>(wanted, replicas.size()));
  return replicas;
}

void Administrator::create_missing_topics() {
  std::map<std::string, CreateTopic> missing;
  for (const TopicPartition& partition : workload_partitions) {
    if (cluster_.stored().topic(partition.topic) != nullptr) continue;
    missing[partition.topic].topic = partition.topic;
    missing[partition.topic].assignment.push_back(some_replicas());
  }
  for (auto& [name, request] : missing) submit("create " + name, std::move(request));
}

void Administrator::delete_topic() {
  const std::string topic = workload_partitions.back().topic;
  submit("delete " + topic, DeleteTopics{{topic}});
}

void Administrator::undelete_topic() {
  cluster_.machine(random_.pick(cluster_.ids())).run(lifetime_.guard([this](Broker& broker) {
    const Metadata& metadata = broker.metadata();
    for (const auto& [id, topic] : metadata.deleted) {
      if (!topic.can_return() || random_.percent(30)) continue;
      const Topic* namesake = metadata.topic(topic.record.name);
      return submit(
          "bring back " + to_string(id),
          UndeleteTopic{topic.record.name, id,
                        namesake != nullptr ? std::optional(namesake->id) : std::nullopt});
    }
  }));
}

void Administrator::add_partition() {
  const std::string topic = workload_partitions.back().topic;
  submit("add a partition to " + topic, AddPartitions{topic, 2, {some_replicas()}});
}

void Administrator::reassign() {
  StartReassignment request{.additional = random_.percent(70)};
  std::string description = "move";
  const TopicPartition certain = random_.pick(workload_partitions);
  for (const TopicPartition& partition : workload_partitions) {
    if (partition != certain && random_.percent(60)) continue;
    request.partitions.push_back({partition.topic, partition.partition, some_replicas()});
    description += fmt::format(" {} to {}", to_string(partition),
                               to_string(request.partitions.back().replicas));
  }
  if (random_.percent(50)) request.throttle = random_.pick({15, 50}) * plan_.bytes_per_second();
  if (random_.percent(30)) request.max_concurrent = 1;
  submit(fmt::format("{}, throttle {}", description, request.throttle.value_or(-1)), request);
}

void Administrator::cancel_reassignment() {
  CancelReassignment request;
  if (random_.percent(50)) request.partitions = {{random_.pick(workload_partitions)}};
  submit("cancel moves", request);
}

void Administrator::move_between_directories() {
  const BrokerId broker = random_.pick(cluster_.ids());
  wire::AlterReplicaLogDirsRequest request;
  for (const TopicPartition& partition : workload_partitions) {
    const std::string directory = random_.pick(plan_.cluster.log_dirs);
    log_info("administrator: move {} to {} on broker {}", to_string(partition), directory, broker);
    request.directories.push_back({directory, {{partition.topic, {partition.partition}}}});
  }
  client_.call(broker, request, [](const wire::AlterReplicaLogDirsResponse*) {});
}

void Administrator::elect() {
  if (plan_.damage != Damage::unlimited || random_.percent(30))
    return submit("elect preferred leaders", ElectLeaders{});
  ElectLeaders request{.type = ElectionType::unclean};
  if (random_.percent(50)) request.broker = random_.pick(cluster_.ids());
  if (random_.percent(30)) {
    request.reset_empty = true;
    request.partitions = {{random_.pick(workload_partitions)}};
  }
  submit(request.reset_empty ? "reset a partition" : "elect uncleanly", request);
}

void Administrator::change_config() {
  std::vector<std::pair<std::string, std::string>> choices{
      {"min.insync.replicas", std::to_string(random_.between(plan_.least_copies(), 3))},
      {"min.insync.replicas", std::to_string(plan_.least_copies())},
      {"segment.bytes", random_.pick({"700", "100000"})}};
  if (plan_.damage != Damage::power_cuts_when_flushed) {
    choices.emplace_back("flush.messages", random_.pick({"1", "5", "1000000"}));
    choices.emplace_back("flush.ms", random_.pick({"0", "300"}));
  }
  if (plan_.damage == Damage::unlimited)
    choices.emplace_back("unclean.leader.election.enable", random_.pick({"true", "false"}));
  const auto [key, value] = random_.pick(choices);
  AlterConfigs request{.name = random_.pick(workload_partitions).topic,
                       .set = {{key, value}},
                       .force = random_.percent(70)};
  if (random_.percent(25)) request.expires_after_ms = 2s;
  if (key == min_isr_key && random_.percent(30)) {
    request.scope = ConfigScope::cluster;
    request.name.clear();
  }
  submit(fmt::format("set {}={} on {}", key, value,
                     request.name.empty() ? "the cluster" : request.name),
         request);
}

void Administrator::stop_broker() {
  const BrokerId broker = random_.pick(cluster_.ids());
  submit(fmt::format("stop broker {}", broker), StopBrokers{{broker}, random_.percent(50)});
}

void Administrator::look() {
  cluster_.machine(random_.pick(cluster_.ids())).run([token = unanswered_](Broker& broker) {
    broker.view({.statuses = true}, [token](const ClusterView&) {});
  });
}

void Administrator::drain() {
  const DrainBroker request{random_.pick(cluster_.ids()), random_.percent(60)};
  submit(fmt::format("{} broker {}", request.drained ? "drain" : "undrain", request.broker),
         request);
}

}  // namespace regent::sim
