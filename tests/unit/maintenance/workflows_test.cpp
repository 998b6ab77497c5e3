// Roll, decommission and the foreground job, with every fault at every call that they make.

#include <doctest/doctest.h>

#include <algorithm>
#include <filesystem>

#include "admin/operations/decommission.h"
#include "admin/operations/reassignment.h"
#include "admin/operations/roll.h"
#include "admin/rules/rules.h"
#include "tests/unit/maintenance/fake_kafka.h"

namespace regent {
namespace {

constexpr BrokerId leaving{4};

Status run_roll(FakeKafka& kafka, const StateFolder& folder) {
  const std::string path = folder.path + "/roll.json";
  REGENT_ASSIGN(file, StateFile::lock(path, "roll"));
  REGENT_ASSIGN(state, load_roll_state(path, "fake", false));
  const RollOptions options{
      .command_for = [](const BrokerRecord&) { return std::string("restart"); },
      .prepare = [&](const std::string&,
                     const BrokerRecord& broker) { return kafka.restart_command(broker.id); },
      .waits = {5min, [] { return false; }, [](std::string_view) {}}};
  return Roll(options, std::move(state), kafka.cluster).run(kafka, *file);
}

TEST_CASE_FIXTURE(StateFolder, "a roll restarts each broker once, and never stops writes") {
  with_every_fault([&](FakeKafka& kafka, Fault fault) {
    run_to_the_end(kafka, [&] { return run_roll(kafka, *this); });
    CHECK_FALSE(kafka.restart_did_harm);
    for (const auto& entry : kafka.cluster.metadata.brokers)
      CHECK(kafka.restarts[entry.first] == 1);
    if (fault != Fault::bystander) CHECK(preferred_replicas_lead(kafka));
    CHECK_FALSE(std::filesystem::exists(path + "/roll.json"));
  });
}

TEST_CASE_FIXTURE(StateFolder, "a roll whose command restarts nothing counts no broker as done") {
  FakeKafka kafka(Fault::none, 0);
  kafka.commands_work = false;
  const Status ended = run_roll(kafka, *this);
  REQUIRE_FALSE(ended.ok());
  CHECK(ended.error().code == ErrorCode::timed_out);
  CHECK(load_roll_state(path + "/roll.json", "fake", false)->done.empty());
}

TEST_CASE_FIXTURE(StateFolder,
                  "a resumed roll does not take a silent broker for one it left down") {
  FakeKafka kafka(Fault::none, 0);
  kafka.commands_work = false;
  REQUIRE_FALSE(run_roll(kafka, *this).ok());
  kafka.cluster.unreachable =
      load_roll_state(path + "/roll.json", "fake", false)->restarting_brokers();
  kafka.after(20s, [&] { kafka.cluster.unreachable.clear(); });
  CHECK_FALSE(run_roll(kafka, *this).ok());
  CHECK(load_roll_state(path + "/roll.json", "fake", false)->done.empty());
}

Status run_decommission(FakeKafka& kafka, DecommissionState expected) {
  DecommissionReport report;
  REGENT_TRY(decommission(kafka, {.broker = leaving, .wait = true, .timeout = 10min}, {}, report));
  CHECK(report.state == expected);
  return {};
}

void check_emptied(FakeKafka& kafka) {
  for (const PartitionState& state : kafka.partitions()) {
    CHECK(state.replicas.size() == 3);
    CHECK_FALSE(contains(state.replicas, leaving));
  }
}

TEST_CASE_FIXTURE(StateFolder, "a live broker is cordoned and emptied") {
  with_every_fault([](FakeKafka& kafka, Fault) {
    run_to_the_end(kafka, [&] { return run_decommission(kafka, DecommissionState::emptied); });
    check_emptied(kafka);
    CHECK(is_cordoned(kafka.cluster, leaving));
  });
}

TEST_CASE_FIXTURE(StateFolder, "a dead broker is forgotten, but only once it is emptied") {
  with_every_fault([](FakeKafka& kafka, Fault) {
    kafka.stop(leaving);
    run_to_the_end(kafka, [&] { return run_decommission(kafka, DecommissionState::done); });
    check_emptied(kafka);
    CHECK(kafka.cluster.metadata.broker(leaving) == nullptr);
  });
}

/// Every partition goes to a fifth broker, in place of its first replica.
StartReassignment plan_for_newcomer(FakeKafka& kafka) {
  kafka.start(BrokerId{5});
  StartReassignment request{.throttle = 1000, .max_concurrent = 2};
  for (const PartitionState& state : kafka.partitions()) {
    const auto index = static_cast<PartitionIndex>(request.partitions.size());
    request.partitions.push_back({"orders", index, state.replicas});
    request.partitions.back().replicas.front() = BrokerId{5};
  }
  return request;
}

TEST_CASE("a foreground job keeps to its limit, and leaves no throttle") {
  with_every_fault([](FakeKafka& kafka, Fault) {
    const StartReassignment request = plan_for_newcomer(kafka);
    run_to_the_end(kafka, [&]() -> Status {
      REGENT_ASSIGN(progress,
                    see_reassignment_through(kafka, request, 10min, [](const Progress&) {}));
      CHECK(progress.state == MoveState::done);
      return {};
    });
    for (const Assignment& line : request.partitions) {
      CHECK(kafka.partitions()[line.partition].replicas == line.replicas);
    }
    CHECK(kafka.most_copies_into_a_broker == 2);
    CHECK(kafka.throttled.empty());
    CHECK(preferred_replicas_lead(kafka));
  });
}

TEST_CASE("a foreground job does not undo a change to a partition that was waiting its turn") {
  FakeKafka kafka(Fault::none, 0);
  const StartReassignment request = plan_for_newcomer(kafka);
  BrokerList changed = kafka.partitions().back().replicas;
  std::ranges::reverse(changed);
  kafka.after(1s, [&] { kafka.partitions().back().replicas = changed; });
  const auto progress = see_reassignment_through(kafka, request, 10min, [](const Progress&) {});
  REQUIRE(progress.ok());
  CHECK(progress->state == MoveState::mismatch);
  CHECK(kafka.partitions().back().replicas == changed);
  CHECK(kafka.throttled.empty());
}

TEST_CASE("a foreground job starts nothing more once someone has cancelled one of its moves") {
  FakeKafka kafka(Fault::none, 0);
  const PartitionState first = kafka.partitions().front();
  const PartitionState last = kafka.partitions().back();
  const StartReassignment request = plan_for_newcomer(kafka);
  kafka.after(1s, [&] { kafka.partitions().front() = first; });
  const auto progress = see_reassignment_through(kafka, request, 10min, [](const Progress&) {});
  REQUIRE(progress.ok());
  CHECK(progress->state == MoveState::mismatch);
  CHECK(kafka.partitions().back().replicas == last.replicas);
  CHECK(kafka.throttled.empty());
}

}  // namespace
}  // namespace regent
