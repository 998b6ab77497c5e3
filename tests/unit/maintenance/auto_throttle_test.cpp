// --throttle auto: first its rules on snapshots alone, then as it paces moves on the fake Kafka.

#include <doctest/doctest.h>

#include <algorithm>

#include "admin/operations/pacer.h"
#include "admin/operations/reassignment.h"
#include "cluster/controller/moves.h"
#include "tests/unit/maintenance/fake_kafka.h"

namespace regent {
namespace {

constexpr BrokerId newcomer{5};

/// A move of partition `index` to the newcomer, in place of its last replica.
Assignment move_to_newcomer(FakeKafka& kafka, PartitionIndex index) {
  kafka.start(newcomer);
  Assignment line{"orders", index, kafka.partitions()[index].replicas};
  line.replicas.back() = newcomer;
  return line;
}

/// orders-0 is being copied from broker 1 to the newcomer, as fast as the throttle and a link
/// allow.
struct Copying {
  explicit Copying(std::int64_t written = 0, bool by_job = false,
                   ClusterKind kind = ClusterKind::apache_kafka) {
    if (by_job) cluster.capabilities = {Capability::jobs};
    cluster.kind = kind;
    cluster.observed[{"orders", 0}].bytes_in_per_second = written;
    throttle.emplace(cluster);
    claim_for_move(kafka.partitions()[0], JobId{}, plan[0].replicas);
    start_move(kafka.partitions()[0]);
    pass(1s);
  }

  void pass(Duration span) {
    for (const Instant end = now + span; now < end; now += 1s) {
      if (auto change = throttle->update(cluster, plan, {}, now)) changes.push_back(*change);
      cluster.observed[{"orders", 0}].replicas[newcomer].size_bytes += std::min(rate(), link);
    }
  }
  std::int64_t rate() const { return throttle->rate(); }
  ThrottleReason reason() const { return changes.back().reason; }
  void set_isr_size(int partition, int size) {
    PartitionState& state = kafka.partitions()[partition];
    state.isr = without(state.replicas, state.adding());
    state.isr.resize(size);
  }

  FakeKafka kafka{Fault::none, 0};
  Snapshot& cluster = kafka.cluster;
  std::vector<Assignment> plan{move_to_newcomer(kafka, 0)};
  std::optional<AutoThrottle> throttle;
  std::vector<ThrottleChange> changes;
  std::int64_t link = 100 * mebibyte;
  Instant now;
};

TEST_CASE("the throttle starts above the writes, as each kind of cluster counts them") {
  // Kafka's leader counts what it sends to two followers that are in sync, and to the new copy.
  const Copying on_kafka(8 * mebibyte);
  CHECK(on_kafka.rate() == 30 * mebibyte + AutoThrottle::starting_rate);
  CHECK(on_kafka.changes.at(0).message.ends_with("24.0 MiB/s out of broker 1"));
  // A job of `regent serve` is throttled by Kafka all the same.
  CHECK(Copying(8 * mebibyte, true).rate() == on_kafka.rate());
  CHECK(Copying(8 * mebibyte, true, ClusterKind::regent).rate() ==
        10 * mebibyte + AutoThrottle::starting_rate);
  CHECK(Copying().rate() == AutoThrottle::starting_rate);
}

TEST_CASE("the throttle follows writes that grow, and makes room for the moves about to start") {
  Copying copy;
  copy.cluster.observed[{"orders", 0}].replicas[BrokerId{1}].bytes_per_second = 20 * mebibyte;
  copy.pass(1s);
  CHECK(copy.reason() == ThrottleReason::write_rate);
  CHECK(copy.rate() > 75 * mebibyte);

  copy.cluster.observed[{"orders", 1}].replicas[BrokerId{2}].bytes_per_second = 50 * mebibyte;
  copy.plan.push_back(move_to_newcomer(copy.kafka, 1));
  CHECK_FALSE(copy.throttle->update(copy.cluster, copy.plan, {}, copy.now));
  CHECK(copy.throttle->update(copy.cluster, copy.plan, {copy.plan[1]}, copy.now)->rate >
        150 * mebibyte);
}

TEST_CASE("on Kafka, replicas that others have listed as throttled use up the rate too") {
  Copying copy;
  copy.cluster.observed[{"orders", 1}].replicas[BrokerId{2}].bytes_per_second = 20 * mebibyte;
  copy.pass(1s);
  CHECK(copy.rate() == AutoThrottle::starting_rate);
  copy.cluster.metadata.topics["orders"].overrides.values["leader.replication.throttled.replicas"] =
      "*";
  copy.pass(1s);
  CHECK(copy.rate() > 40 * mebibyte);
}

TEST_CASE("the throttle rises while the cluster is healthy, but not far past what copies use") {
  Copying copy;
  copy.pass(10s);
  CHECK(copy.rate() == AutoThrottle::starting_rate * 5 / 4);
  CHECK(copy.reason() == ThrottleReason::healthy);
  copy.pass(1h);
  CHECK(copy.rate() > copy.link);
  CHECK(copy.rate() < 2 * copy.link);
}

TEST_CASE("the throttle halves once for one burst of shrinking ISRs, and rises when all are back") {
  Copying copy;
  copy.pass(10min);
  const std::int64_t high = copy.rate();
  copy.set_isr_size(1, 2);
  copy.pass(2s);
  CHECK(copy.changes.back().message == "the ISR of orders-1 shrank");
  copy.set_isr_size(2, 2);
  copy.pass(10min);
  CHECK(copy.rate() == high / 2);
  copy.set_isr_size(3, 2);
  copy.pass(1s);
  CHECK(copy.rate() == high / 4);
  for (const int partition : {1, 2, 3}) copy.set_isr_size(partition, 3);
  copy.pass(55s);
  CHECK(copy.rate() == high / 4);
  copy.pass(10s);
  CHECK(copy.rate() == high / 4 + high / 40);
}

TEST_CASE("halving never takes the throttle below the writes") {
  Copying copy(8 * mebibyte);
  for (int times = 0; times < 5; ++times) {
    copy.set_isr_size(1, 2);
    copy.pass(10s);
    copy.set_isr_size(1, 3);
    copy.pass(10s);
  }
  CHECK(copy.rate() == 31 * mebibyte);
}

TEST_CASE("the throttle pauses below min ISR, and goes on at half its rate") {
  Copying copy;
  copy.set_isr_size(1, 1);
  copy.pass(10min);
  CHECK(copy.throttle->is_paused());
  CHECK(copy.rate() == AutoThrottle::paused_rate);
  CHECK(copy.changes.size() == 2);
  CHECK(copy.changes.back().message == "orders-1 is below min ISR");
  copy.set_isr_size(1, 2);
  copy.pass(1s);
  CHECK(copy.reason() == ThrottleReason::recovered);
  CHECK(copy.rate() == AutoThrottle::starting_rate / 2);
}

TEST_CASE("a moving partition's own ISR neither halves nor pauses the copy that would mend it") {
  Copying copy;
  copy.set_isr_size(0, 1);
  copy.pass(5s);
  CHECK(copy.changes.size() == 1);
  copy.set_isr_size(1, 1);
  copy.pass(5s);
  CHECK_FALSE(copy.throttle->is_paused());
}

TEST_CASE("on Kafka there is no pause that would starve the replica it is waiting for") {
  Copying copy;
  copy.cluster.metadata.topics["orders"].overrides.values["leader.replication.throttled.replicas"] =
      "1:2";
  copy.set_isr_size(1, 1);
  copy.pass(5s);
  CHECK_FALSE(copy.throttle->is_paused());
  CHECK(copy.rate() == AutoThrottle::starting_rate / 2);
}

TEST_CASE("a broker that was dead from the start does not keep the throttle from rising") {
  FakeKafka kafka(Fault::none, 0);
  kafka.stop(BrokerId{3});
  for (PartitionState& state : kafka.partitions()) state.min_isr = 3;
  std::vector<Assignment> plan;
  for (PartitionIndex index = 0; index < 3; ++index) {
    plan.push_back({"orders", index, kafka.partitions()[index].replicas});
    std::ranges::replace(plan.back().replicas, BrokerId{3}, newcomer);
  }
  kafka.start(newcomer);
  AutoThrottle throttle(kafka.cluster);
  CHECK(throttle.update(kafka.cluster, plan, plan, Instant())->reason == ThrottleReason::start);
  kafka.cluster.observed[{"orders", 0}].replicas[newcomer].size_bytes = 100 * mebibyte;
  CHECK(throttle.update(kafka.cluster, plan, {}, Instant() + 10s)->reason ==
        ThrottleReason::healthy);
}

Status run_paced(FakeKafka& kafka, const std::vector<Assignment>& plan,
                 std::vector<ThrottleChange>& changes) {
  Pacer pacer(kafka.cluster, [&](const ThrottleChange& change) { changes.push_back(change); });
  REGENT_ASSIGN(progress, see_reassignment_through(
                              kafka, {.partitions = plan, .max_concurrent = 1}, 1h,
                              [](const Progress&) {}, &pacer));
  CHECK(progress.state == MoveState::done);
  return {};
}

TEST_CASE("paced moves end with no throttle, wherever they are cut short") {
  with_every_fault([](FakeKafka& kafka, Fault) {
    const std::vector plan{move_to_newcomer(kafka, 0), move_to_newcomer(kafka, 3)};
    kafka.cluster.observed[{"orders", 3}].bytes_in_per_second = 20 * mebibyte;
    std::vector<ThrottleChange> changes;
    run_to_the_end(kafka, [&] { return run_paced(kafka, plan, changes); });
    CHECK(kafka.partitions()[3].replicas == plan[1].replicas);
    CHECK(std::ranges::max(kafka.rates) > 60 * mebibyte);
    CHECK(kafka.throttled.empty());
  });
}

TEST_CASE("a pause slows the running copy and starts no other, and every change is reported") {
  FakeKafka kafka(Fault::none, 0);
  const std::vector plan{move_to_newcomer(kafka, 0), move_to_newcomer(kafka, 3)};
  kafka.time_to_catch_up = 30s;
  kafka.partitions()[1].min_isr = 3;
  kafka.after(5s, [&] { kafka.stop(BrokerId{3}); });
  kafka.after(5min, [&] {
    CHECK(kafka.rates.back() == AutoThrottle::paused_rate);
    CHECK_FALSE(contains(kafka.partitions()[3].replicas, newcomer));
    kafka.start(BrokerId{3});
  });
  std::vector<ThrottleChange> changes;
  REQUIRE(run_paced(kafka, plan, changes).ok());
  REQUIRE(changes.size() == 3);
  CHECK(changes[1].reason == ThrottleReason::below_min_isr);
  CHECK(kafka.rates == std::vector{changes[0].rate, changes[1].rate, changes[2].rate});
  CHECK(kafka.throttled.empty());
}

}  // namespace
}  // namespace regent
