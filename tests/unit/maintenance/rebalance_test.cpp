// The whole rebalance, on the fake Kafka.

#include "admin/operations/rebalance.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <filesystem>

#include "admin/input/input_files.h"
#include "tests/unit/maintenance/fake_kafka.h"

namespace regent {
namespace {

/// Eight equal partitions, all led by broker 1 and none on broker 4.
void skew(FakeKafka& kafka) {
  kafka.partitions().assign(8, PartitionState(kafka.partitions().front()));
  for (PartitionIndex index = 0; index < 8; ++index) {
    kafka.cluster.observed[{"orders", index}] = {.size_bytes = 100 * mebibyte,
                                                 .bytes_in_per_second = mebibyte,
                                                 .bytes_out_per_second = mebibyte};
  }
}

Status run_rebalance(FakeKafka& kafka, RebalanceReport& report, bool waits = true,
                     const RebalanceEvents& events = {}) {
  report = {};
  return rebalance(kafka,
                   {.goal = {.throttle = AutoThrottle::starting_rate},
                    .auto_throttle = true,
                    .max_concurrent = 3,
                    .runs = true,
                    .waits = waits},
                   events, report);
}

void check_even(FakeKafka& kafka) {
  std::map<BrokerId, int> held;
  std::map<BrokerId, int> led;
  for (const PartitionState& state : kafka.partitions()) {
    for (const BrokerId id : state.replicas) ++held[id];
    ++led[state.replicas.front()];
  }
  for (const BrokerId id : kafka.cluster.metadata.live_brokers()) {
    CHECK(held[id] == 6);
    CHECK(led[id] == 2);
  }
}

TEST_CASE_FIXTURE(StateFolder, "a rebalance that is cut short anywhere ends clean when run again") {
  with_every_fault([&](FakeKafka& kafka, Fault fault) {
    clear();
    skew(kafka);
    const BrokerList original = kafka.partitions().front().replicas;
    RebalanceReport report;
    run_to_the_end(kafka, [&] { return run_rebalance(kafka, report); });
    check_even(kafka);
    CHECK(kafka.throttled.empty());
    if (fault != Fault::bystander) CHECK(preferred_replicas_lead(kafka));
    CHECK_FALSE(std::filesystem::exists(path + "/regent/rebalance-fake.json"));

    const auto rollback = read_plan_file(path + "/regent/rebalance-rollback-fake.json");
    REQUIRE(rollback.ok());
    std::vector<PartitionState> undone = kafka.partitions();
    for (const Assignment& line : rollback->partitions)
      undone[line.partition].replicas = line.replicas;
    for (const PartitionState& state : undone) CHECK(state.replicas == original);
  });
}

TEST_CASE_FIXTURE(StateFolder,
                  "leaders change before anything is copied, and a second run is idle") {
  FakeKafka kafka(Fault::none, 0);
  skew(kafka);
  // With broker 4 gone for good, reordering is all that can help.
  kafka.cluster.metadata.brokers.erase(BrokerId{4});
  RebalanceReport report;
  std::int64_t reordered = 0;
  REQUIRE(run_rebalance(kafka, report, true,
                        {.reordered = [&](std::int64_t count) { reordered = count; }})
              .ok());
  CHECK(report.state == RebalanceState::done);
  CHECK(reordered == 5);
  CHECK(kafka.most_copies_into_a_broker == 0);
  CHECK(preferred_replicas_lead(kafka));
  REQUIRE(run_rebalance(kafka, report).ok());
  CHECK(report.state == RebalanceState::balanced);
}

TEST_CASE_FIXTURE(StateFolder, "a rebalance refuses a broken cluster, and waits for a busy one") {
  FakeKafka kafka(Fault::none, 0);
  skew(kafka);
  RebalanceReport report;
  const auto refusal = [&](bool waits) {
    const Status ended = run_rebalance(kafka, report, waits);
    CHECK(report.state == RebalanceState::refused);
    return ended ? "" : ended.error().message;
  };
  kafka.stop(BrokerId{3});
  CHECK(refusal(true).starts_with("broker 3 is down"));
  kafka.start(BrokerId{3});
  CHECK(refusal(false).find("are under-replicated") != std::string::npos);
  kafka.cluster.metadata.brokers.at(BrokerId{2}).drained = true;
  CHECK(refusal(true).starts_with("broker 2 is drained"));
  kafka.cluster.metadata.brokers.at(BrokerId{2}).drained = false;
  const BrokerList elsewhere{BrokerId{1}, BrokerId{2}, BrokerId{4}};
  REQUIRE(kafka.ask(StartReassignment{{{"orders", 0, elsewhere}}, 1000}).ok());
  CHECK(refusal(false).starts_with("orders-0 is being moved already"));

  REQUIRE(run_rebalance(kafka, report).ok());
  check_even(kafka);
  CHECK(kafka.throttled.empty());
}

TEST_CASE_FIXTURE(StateFolder,
                  "a plan is not run on a cluster that changed while the user read it") {
  FakeKafka kafka(Fault::none, 0);
  skew(kafka);
  Task meanwhile;
  SUBCASE("its partitions were reassigned") {
    meanwhile = [&] {
      for (PartitionState& state : kafka.partitions()) std::ranges::reverse(state.replicas);
    };
  }
  SUBCASE("one of a broker's disks has filled, and any copy may be put there") {
    meanwhile = [&] {
      constexpr std::int64_t size = 10'000 * mebibyte;
      kafka.cluster.statuses[BrokerId{4}].directories = {{"/a", size, size},
                                                         {"/b", size, size / 10}};
    };
  }
  SUBCASE("a disk has filled") {
    meanwhile = [&] {
      kafka.cluster.statuses[BrokerId{4}].directories = {{"/data", 1000 * mebibyte, mebibyte}};
    };
  }
  RebalanceReport report;
  const Status ended = run_rebalance(kafka, report, true, {.planned = [&] {
                                       meanwhile();
                                       return Status();
                                     }});
  REQUIRE_FALSE(ended.ok());
  CHECK(ended.error().code == ErrorCode::unsafe);
  CHECK(kafka.most_copies_into_a_broker == 0);
  CHECK(std::filesystem::is_empty(path + "/regent"));
}

TEST_CASE_FIXTURE(StateFolder, "a rerun takes over its moves, though their replicas lag") {
  FakeKafka kafka(Fault::none, 0);
  skew(kafka);
  kafka.time_to_catch_up = 1min;
  RebalanceReport report;
  REQUIRE_FALSE(rebalance(kafka, {.runs = true, .timeout = 5s}, {}, report).ok());
  CHECK(report.state == RebalanceState::running);
  for (PartitionState& state : kafka.partitions()) {
    if (state.reassignment)
      state.isr = united({*state.leader}, {without(state.isr, {*state.leader})[0]});
  }
  REQUIRE(run_rebalance(kafka, report, /*waits=*/false).ok());
  CHECK_FALSE(report.under_way.empty());
  check_even(kafka);
}

TEST_CASE_FIXTURE(StateFolder, "a rebalance is not done while a planned leader cannot be elected") {
  FakeKafka kafka(Fault::none, 0);
  skew(kafka);
  kafka.cluster.metadata.brokers.erase(BrokerId{4});
  RebalanceReport report;
  const Status ended =
      run_rebalance(kafka, report, true, {.began = [&] { kafka.stop(BrokerId{3}); }});
  REQUIRE_FALSE(ended.ok());
  CHECK(ended.error().message.find("planned leader") != std::string::npos);
  CHECK(report.state == RebalanceState::running);
}

}  // namespace
}  // namespace regent
