#include "tests/unit/diagnose/scene.h"

#include "cluster/base/text.h"
#include "cluster/controller/leadership.h"

namespace regent {

BrokerList ids(std::initializer_list<int> numbers) {
  BrokerList list;
  for (const int number : numbers) list.push_back(BrokerId{number});
  return list;
}

Scene::Scene(int brokers) {
  snapshot.metadata.cluster.id = "prod";
  snapshot.taken_at = parse_wall_time("2025-01-31T09:14:00Z");
  snapshot.answered_by = snapshot.controller = BrokerId{brokers};
  snapshot.store = StoreHealth{"zookeeper", "zk:2181", true, std::nullopt, 2ms};
  snapshot.capabilities = {Capability::history, Capability::logs, Capability::drain,
                           Capability::choose_unclean_winner, Capability::reset_empty};
  options.connection = "--bootstrap-server b:9092";
  options.write_time = [](WallTime time) { return to_string(time).substr(11, 8); };
  for (int id = 1; id <= brokers; ++id) add_broker(id);
}

BrokerRecord& Scene::add_broker(int id) {
  return snapshot.metadata.brokers[BrokerId{id}] = {
             .id = BrokerId{id},
             .endpoint = {fmt::format("host{}", id), 9092},
             .log_dirs = {"/data"},
             .file_configs = {{"broker.id", std::to_string(id)}},
             .since = now(),
             .first_seen = now()};
}

void Scene::add_topic(const std::string& name, const std::vector<BrokerList>& assignment,
                      int min_isr) {
  Topic& added = snapshot.metadata.topics[name] = {name, {{1, snapshot.metadata.topics.size()}}};
  snapshot.metadata.topic_names[added.id] = name;
  added.overrides.values["min.insync.replicas"] = std::to_string(min_isr);
  for (const BrokerList& replicas : assignment) {
    PartitionState& state = added.partitions.emplace_back(
        PartitionState{.replicas = replicas, .leader = replicas.front(), .isr = replicas});
    state.min_isr = state.capped_min_isr(min_isr);
  }
}

ReplicaStatus& Scene::set_log(const std::string& name, int broker, Offset end, int epoch,
                              int index) {
  ReplicaStatus& replica = snapshot.observed[{name, index}].replicas[BrokerId{broker}];
  replica.end = {end > 0 ? std::optional(LeaderEpoch{epoch}) : std::nullopt, end};
  replica.size_bytes = end * 1024;
  return replica;
}

void Scene::stop(int id, Reason reason) {
  *snapshot.taken_at += 1s;
  BrokerRecord& record = broker(id);
  record.liveness = Liveness::down;
  record.stop_reason = reason;
  record.since = now();
  if (reason != Reason::controlled_shutdown) record.recent_failures.push_back(now());
  settle(reason, [](PartitionState&) {});
}

void Scene::start(int id, Reason reason) {
  *snapshot.taken_at += 1s;
  BrokerRecord& record = broker(id);
  record.liveness = Liveness::live;
  record.start_reason = reason;
  record.since = now();
  settle(reason, [&](PartitionState& state) {
    if (reason != Reason::broker_start) disqualify(state, record.id);
    if (reason == Reason::disk_replaced) std::erase(state.last_known_elr, record.id);
  });
}

void Scene::catch_up(int id) {
  *snapshot.taken_at += 1s;
  settle(Reason::follower_caught_up, [&](PartitionState& state) {
    if (!state.leader || !contains(state.replicas, BrokerId{id})) return;
    set_isr(state, united(state.isr, ids({id})));
  });
}

void Scene::settle(Reason reason, const std::function<void(PartitionState&)>& change) {
  for (auto& [name, each] : snapshot.metadata.topics) {
    for (PartitionState& state : each.partitions) {
      const PartitionState before = state;
      change(state);
      elect_cleanly(state, snapshot.metadata.brokers);
      if (state.isr != before.isr) state.isr_since = now();
      if (state.leader == before.leader) continue;
      if (before.leader) state.previous_leader = before.leader;
      state.leader_reason = reason;
      state.leader_since = now();
    }
  }
}

std::string Scene::codes() const {
  std::vector<std::string> names;
  for (const Finding& finding : findings()) names.emplace_back(name_of(finding.code));
  return join(names, " ");
}

Finding Scene::only(FindingCode code) const {
  REQUIRE(codes() == std::string(name_of(code)));
  return findings().front();
}

std::string words_of(const Finding& finding) {
  std::string words = finding.summary + "\n" + join(finding.evidence, "\n");
  for (const WayOut& way : finding.options) {
    words += fmt::format("\n{}: {}\n{}", way.description, way.cost, way.command.value_or(""));
  }
  return words;
}

}  // namespace regent
