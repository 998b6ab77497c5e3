#include "tests/unit/maintenance/fake_kafka.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <utility>

#include "admin/rules/draining.h"
#include "admin/rules/rules.h"
#include "cluster/controller/moves.h"

namespace regent {
namespace {

constexpr BrokerId bystander{3};

/// Like a service manager's, it returns before the broker is back.
class FakeRestart final : public RestartCommand {
 public:
  explicit FakeRestart(Task act) : act_(std::move(act)) {}
  const ProcessMark& mark() const override { return mark_; }
  void release() override { act_(); }
  bool poll(const Callback<std::string_view>&) override { return true; }
  std::optional<std::string> failure() const override { return std::nullopt; }

 private:
  Task act_;
  ProcessMark mark_;
};

class FakeWatch final : public RunWatch {
 public:
  explicit FakeWatch(const int& restarts) : restarts_(restarts), before_(restarts) {}
  bool has_ended() override { return restarts_ > before_; }

 private:
  const int& restarts_;
  int before_;
};

}  // namespace

FakeKafka::FakeKafka(Fault fault, int at_call) : fault_(fault), fault_at_(at_call) {
  cluster.kind = ClusterKind::apache_kafka;
  cluster.kafka.cordons = true;
  cluster.kraft = KraftQuorum{.voters = {BrokerId{9}}};
  cluster.controller = BrokerId{9};
  Topic& topic = cluster.metadata.topics["orders"] = {"orders", {{1, 1}}};
  cluster.metadata.topic_names[topic.id] = topic.name;
  topic.overrides.values["min.insync.replicas"] = "2";
  for (int first = 0; first < 4; ++first) {
    const BrokerId id{first + 1};
    cluster.metadata.brokers[id].id = id;
    const BrokerList replicas{id, BrokerId{(first + 1) % 4 + 1}, BrokerId{(first + 2) % 4 + 1}};
    topic.partitions.push_back({.replicas = replicas, .leader = id, .isr = replicas, .min_isr = 2});
  }
}

void FakeKafka::rest() {
  killed_ = false;
  sleep_until(now_ + 2min);
}

void FakeKafka::sleep_until(Instant time) {
  REQUIRE_MESSAGE(time < Instant() + 24h, "an operation waits for ever");
  while (now_ < time) {
    now_ = std::min<Instant>(time, now_ + 1s);
    while (!events_.empty() && events_.begin()->first <= now_) {
      events_.extract(events_.begin()).mapped()();
    }
    replicate();
  }
}

void FakeKafka::stop(BrokerId broker) {
  cluster.metadata.brokers.at(broker).liveness = Liveness::down;
  saw_every_stop_ = false;
  for (PartitionState& state : partitions()) {
    if (state.isr != BrokerList{broker}) std::erase(state.isr, broker);
    if (state.leader == broker) state.leader.reset();
  }
  replicate();
}

void FakeKafka::start(BrokerId broker) {
  BrokerRecord& record = cluster.metadata.brokers[broker];
  record.id = broker;
  record.liveness = Liveness::live;
}

void FakeKafka::replicate() {
  const BrokerList up = cluster.metadata.live_brokers();
  std::erase_if(catching_up_, [&](const auto& entry) { return !contains(up, entry.first.second); });
  for (PartitionIndex index = 0; index < std::ssize(partitions()); ++index) {
    PartitionState& state = partitions()[index];
    const BrokerList able = among(among(state.replicas, state.isr), up);
    if (!state.leader && !able.empty()) state.leader = able.front();
    if (!state.leader) continue;
    for (const BrokerId id : without(among(state.replicas, up), state.isr)) {
      const auto due = catching_up_.try_emplace({index, id}, now_ + time_to_catch_up).first;
      if (due->second > now_) continue;
      state.isr.push_back(id);
      catching_up_.erase(due);
    }
    if (state.reassignment) finish_move(state, cluster.metadata.brokers, 2);
  }
}

std::unique_ptr<RestartCommand> FakeKafka::restart_command(BrokerId broker) {
  return std::make_unique<FakeRestart>([this, broker] {
    if (!commands_work || killed_) return;
    const bool could_know = saw_every_stop_;
    const auto stopped = [&] {
      return std::ranges::count_if(partitions(), [](const PartitionState& state) {
        return !state.leader || state.under_min_isr();
      });
    };
    const auto before = stopped();
    stop(broker);
    restart_did_harm = restart_did_harm || (could_know && stopped() > before);
    ++restarts[broker];
    after(3s, [this, broker] { start(broker); });
  });
}

Status FakeKafka::call(const Task& act) {
  before_call(calls);
  const Fault fault = calls++ == fault_at_ ? fault_ : Fault::none;
  const Error death{ErrorCode::failed, "killed"};
  if (fault == Fault::no_controller) no_controller_until_ = now_ + 10s;
  if (fault == Fault::bystander && cluster.metadata.is_up(bystander)) {
    had_bystander = true;
    stop(bystander);
    after(1min, [this] { start(bystander); });
  }
  killed_ = killed_ || fault == Fault::killed;
  if (killed_) return death;
  if (fault == Fault::unreachable) return Error{ErrorCode::unreachable, "no broker answers"};
  act();
  killed_ = fault == Fault::killed_after;
  if (killed_) return death;
  if (fault == Fault::reply_lost) return Error{ErrorCode::outcome_unknown, "the reply was lost"};
  return {};
}

Result<Snapshot> FakeKafka::snapshot(const SnapshotRequest&) {
  REGENT_TRY(call([] {}));
  saw_every_stop_ = true;
  Snapshot seen = cluster;
  seen.stale = now_ < no_controller_until_;
  show_throttles(seen.metadata);
  return seen;
}

void FakeKafka::show_throttles(Metadata& metadata) {
  for (const PartitionIndex index : throttled) {
    const PartitionState& state = partitions()[index];
    for (const BrokerId id : state.replicas) {
      const std::string side = contains(state.adding(), id) ? "follower" : "leader";
      std::string& list =
          metadata.topics["orders"].overrides.values[side + ".replication.throttled.replicas"];
      list += fmt::format("{}{}:{}", list.empty() ? "" : ",", index, id);
      if (rates.empty() || !metadata.brokers.contains(id)) continue;
      metadata.brokers[id].overrides.values[side + ".replication.throttled.rate"] =
          std::to_string(rates.back());
    }
  }
}

void FakeKafka::cancel_move(PartitionIndex index) {
  PartitionState& state = partitions()[index];
  // As on Kafka, the replicas that stay keep the order that the move gave them.
  state.replicas = without(state.replicas, state.adding());
  state.reassignment.reset();
  state.isr = among(state.isr, state.replicas);
  std::erase_if(catching_up_, [&](const auto& entry) { return entry.first.first == index; });
}

void FakeKafka::start_moves(const StartReassignment& request) {
  for (const Assignment& line : request.partitions) {
    PartitionState& state = partitions()[line.partition];
    if (!state.reassignment && std::ranges::is_permutation(state.replicas, line.replicas)) {
      state.replicas = line.replicas;
    } else if (eventual_replicas(state) != line.replicas) {
      claim_for_move(state, JobId{}, line.replicas);
      start_move(state);
    }
    if (request.throttle == -1) throttled.erase(line.partition);
    if (request.throttle.value_or(-1) == -1 || !state.reassignment) continue;
    throttled.insert(line.partition);
    note_rate(*request.throttle);
  }
  std::map<BrokerId, std::int64_t> copies;
  for (const PartitionState& state : partitions()) {
    for (const BrokerId id : without(state.adding(), state.isr)) {
      most_copies_into_a_broker = std::max(most_copies_into_a_broker, ++copies[id]);
    }
  }
}

void FakeKafka::note_rate(std::int64_t rate) {
  if (rates.empty() || rates.back() != rate) rates.push_back(rate);
}

Status FakeKafka::throttle_moves(const std::vector<Assignment>& moves, std::int64_t rate) {
  return call([&] {
    for (const Assignment& line : moves) {
      if (!partitions()[line.partition].reassignment) continue;
      throttled.insert(line.partition);
      note_rate(rate);
    }
  });
}

void FakeKafka::alter_configs(const AlterConfigs& request) {
  if (request.scope == ConfigScope::topic) {
    ConfigMap& values = cluster.metadata.topics.at(request.name).overrides.values;
    for (const auto& [key, value] : request.set) values[key] = value;
    for (const std::string& key : request.remove) values.erase(key);
  }
  for (auto& [id, broker] : cluster.metadata.brokers) {
    const std::string key = drain_mark_key(id);
    if (request.set.contains(key)) broker.drained = true;
    if (std::ranges::count(request.remove, key) > 0) broker.drained = false;
  }
}

Result<AdminReply> FakeKafka::submit(const AdminRequest& request) {
  Result<AdminReply> reply = Error{ErrorCode::no_controller, "there is no controller"};
  REGENT_TRY(call([&] {
    if (now_ < no_controller_until_) return;
    reply = rules_of(cluster)->answer(request);
    if ((refuses_configs && std::holds_alternative<AlterConfigs>(request)) ||
        (refuses_moves && std::holds_alternative<StartReassignment>(request))) {
      reply = Error{ErrorCode::not_authorized, "permission denied"};
    }
    if (!reply || std::visit([](const auto& it) { return it.dry_run; }, request)) return;
    if (const auto* moves = std::get_if<StartReassignment>(&request)) start_moves(*moves);
    if (const auto* configs = std::get_if<AlterConfigs>(&request)) alter_configs(*configs);
    if (const auto* forget = std::get_if<ForgetBroker>(&request)) {
      cluster.metadata.brokers.erase(forget->broker);
    }
    if (const auto* cancelled = std::get_if<Cancelled>(&*reply)) {
      for (const TopicPartition& name : cancelled->partitions) cancel_move(name.partition);
    }
    if (const auto* elections = std::get_if<Elections>(&*reply)) {
      for (const ElectionOutcome& each : elections->partitions) {
        if (each.result == ElectionResult::elected)
          partitions()[each.partition].leader = each.leader;
      }
    }
  }));
  return reply;
}

Result<ReleasedThrottles> FakeKafka::release_throttles(const std::vector<TopicPartition>& names) {
  REGENT_TRY(call([&] {
    for (const TopicPartition& name : names) {
      if (!partitions()[name.partition].reassignment) throttled.erase(name.partition);
    }
  }));
  return ReleasedThrottles{};
}

Result<bool> FakeKafka::cordon(const Snapshot&, BrokerId broker) {
  Overrides& overrides = cluster.metadata.brokers.at(broker).overrides;
  REGENT_TRY(call([&] { overrides.values[std::string(cordon_key)] = "*"; }));
  return true;
}

Result<std::unique_ptr<RunWatch>> FakeKafka::watch_run(const Snapshot&, BrokerId broker) {
  if (!call([] {})) return Error{ErrorCode::broker_down, "it does not answer"};
  return {std::make_unique<FakeWatch>(restarts[broker])};
}

void run_to_the_end(FakeKafka& kafka, const std::function<Status()>& run) {
  Status ended = run();
  if (!ended &&
      (kafka.is_killed() || kafka.had_bystander || ended.error().code == ErrorCode::broker_down)) {
    kafka.rest();
    ended = run();
  }
  REQUIRE_MESSAGE(ended.ok(), (ended ? "" : ended.error().message));
}

bool preferred_replicas_lead(FakeKafka& kafka) {
  return std::ranges::all_of(kafka.partitions(), [](const PartitionState& state) {
    return state.leader == state.replicas.front();
  });
}

StateFolder::StateFolder() {
  REQUIRE(mkdtemp(path.data()) != nullptr);
  setenv("XDG_STATE_HOME", path.c_str(), 1);
}

StateFolder::~StateFolder() {
  unsetenv("XDG_STATE_HOME");
  std::filesystem::remove_all(path);
}

void StateFolder::clear() const { std::filesystem::remove_all(path + "/regent"); }

void with_every_fault(const std::function<void(FakeKafka&, Fault)>& scenario) {
  FakeKafka untroubled(Fault::none, 0);
  scenario(untroubled, Fault::none);
  REQUIRE(untroubled.calls > 3);
  for (const Fault fault : every_fault) {
    for (int call = 0; call < untroubled.calls; ++call) {
      INFO(std::string(name_of(fault)), " at call ", call);
      FakeKafka kafka(fault, call);
      scenario(kafka, fault);
    }
  }
}

}  // namespace regent
