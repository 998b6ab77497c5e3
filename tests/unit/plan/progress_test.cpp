#include "admin/plan/progress.h"

#include <doctest/doctest.h>

#include "tests/unit/plan/clusters.h"

namespace regent::plan_test {
namespace {

/// Job 1 moves three partitions of 1,000 bytes from brokers 1,2 to 1,3 at 100 bytes a second. The
/// first has arrived, the second has 400 bytes, and the third is queued.
struct MovingCluster {
  MovingCluster() {
    Job& job = snapshot.metadata.jobs[JobId{1}];
    job.record = {.id = JobId{1}, .throttle = 100, .max_concurrent = 1};
    for (const BrokerList& replicas : {ids({1, 3}), ids({1, 3, 2}), ids({1, 2})}) {
      const auto index = static_cast<PartitionIndex>(wanted.size());
      PartitionState& state = add_partition(snapshot, "t", replicas, 1000);
      state.last_job = JobId{1};
      if (index > 0) {
        state.reassignment = {JobId{1}, ids({1, 2}), ids({1, 3}), index == 2};
        state.isr = ids({1, 2});
      }
      job.moves.push_back({{snapshot.metadata.topic("t")->id, index}, ids({1, 2}), ids({1, 3})});
      wanted.push_back({"t", index, ids({1, 3})});
    }
    replica(3).size_bytes = 400;
  }

  ReplicaStatus& replica(int broker) {
    return snapshot.observed[{"t", 1}].replicas[BrokerId{broker}];
  }
  BrokerRecord& broker(int id) { return snapshot.metadata.brokers[BrokerId{id}]; }
  PartitionState& copying() { return snapshot.metadata.topics["t"].partitions[1]; }
  Progress progress() const { return progress_of(snapshot, wanted); }

  void check_blocked_by(MoveBlocker cause, const BrokerList& brokers) const {
    const Progress read = progress();
    REQUIRE(read.state == MoveState::blocked);
    CHECK(read.partitions[1].blocked_by->cause == cause);
    CHECK(read.partitions[1].blocked_by->brokers == brokers);
    CHECK_FALSE(read.time_left_ms);
  }

  Snapshot snapshot = cluster_of("---");
  std::vector<Assignment> wanted;
};

TEST_CASE_FIXTURE(MovingCluster, "bytes cover the whole job, and writes lengthen the time left") {
  CHECK(progress().state == MoveState::running);
  CHECK(progress().bytes_total == 3000);
  CHECK(progress().bytes_done == 1400);
  replica(3).bytes_per_second = 100;
  CHECK(progress().time_left_ms == 16s);
  replica(1).bytes_per_second = 50;
  CHECK(progress().time_left_ms == 32s);

  const Progress listed = moves_in_progress(snapshot);
  CHECK(listed.partitions.size() == 2);
  CHECK(listed.partitions[1].queued);
  CHECK(listed.bytes_done == 1400);
}

TEST_CASE_FIXTURE(MovingCluster, "only a move that is gaining has a time left") {
  CHECK_FALSE(progress().time_left_ms);
  replica(1).bytes_per_second = 50;
  replica(3).bytes_per_second = 50;
  CHECK_FALSE(progress().time_left_ms);
  replica(3).bytes_per_second = 60;
  CHECK(progress().time_left_ms == 160s);
}

TEST_CASE_FIXTURE(MovingCluster, "without a throttle the time left follows the measured rate") {
  snapshot.metadata.jobs[JobId{1}].record.throttle.reset();
  CHECK_FALSE(progress().time_left_ms);
  replica(3).bytes_per_second = 800;
  CHECK(progress().time_left_ms == 2s);
}

TEST_CASE_FIXTURE(MovingCluster, "an unknown size is not zero") {
  snapshot.observed.erase({"t", 2});
  CHECK_FALSE(progress().bytes_total);
  CHECK_FALSE(progress().time_left_ms);
}

TEST_CASE_FIXTURE(MovingCluster, "what blocks a move is named") {
  SUBCASE("a dead source does not") {
    broker(2).liveness = Liveness::down;
    CHECK(progress().state == MoveState::running);
  }
  SUBCASE("a dead target") {
    broker(3).liveness = Liveness::down;
    check_blocked_by(MoveBlocker::target_down, ids({3}));
  }
  SUBCASE("a dead replica that stays, only when min ISR needs it") {
    broker(1).liveness = Liveness::down;
    copying().leader = BrokerId{2};
    copying().isr = ids({2});
    CHECK(progress().state == MoveState::running);
    copying().min_isr = 2;
    check_blocked_by(MoveBlocker::target_down, ids({1}));
  }
  SUBCASE("a full disk") {
    broker(3).disk_full = true;
    check_blocked_by(MoveBlocker::target_disk_full, ids({3}));
  }
  SUBCASE("no leader") {
    copying().leader.reset();
    check_blocked_by(MoveBlocker::no_leader, {});
  }
  SUBCASE("a throttle below the write rate") {
    replica(1).bytes_per_second = 150;
    check_blocked_by(MoveBlocker::throttle_too_low, ids({3}));
  }
}

TEST_CASE_FIXTURE(MovingCluster, "another order, another target or no such partition mismatch") {
  const Progress read =
      progress_of(snapshot, {{"t", 0, ids({3, 1})}, {"t", 1, ids({1, 2})}, {"gone", 0, ids({1})}});
  CHECK(read.count(MoveState::mismatch) == 3);
  CHECK(read.state == MoveState::mismatch);
}

}  // namespace
}  // namespace regent::plan_test
