#include "tests/unit/controller/controller_rig.h"

using namespace regent;

namespace {
JobState state_of_job(const ControllerRig& rig, int job) {
  return rig.metadata().jobs.at(JobId{job}).record.state;
}
}  // namespace

TEST_CASE("a move finishes in one write once the new replica is in sync") {
  ControllerRig rig(3);
  rig.create({ids({1, 2})}, 2);
  const StartReassignment plan{{{"t", 0, ids({3, 2})}}};
  CHECK(rig.ask(plan)->current.at(0).replicas == ids({1, 2}));
  CHECK(rig.partition().replicas == ids({3, 2, 1}));
  CHECK(rig.partition().adding() == ids({3}));
  CHECK(rig.partition().removing() == ids({1}));
  CHECK(rig.ask(plan)->reattached);

  rig.propose(ids({1, 2, 3}));
  CHECK(rig.partition().replicas == ids({3, 2}));
  CHECK(rig.show() == "leader=3 isr=2,3");
  CHECK(state_of_job(rig, 1) == JobState::done);
}

TEST_CASE("a move does not give up an in-sync copy while the target is below min ISR") {
  ControllerRig rig(3);
  rig.create({ids({1, 2})}, 2);
  REQUIRE(rig.ask(StartReassignment{{{"t", 0, ids({3, 2})}}}).ok());
  rig.crash({2});
  rig.propose(ids({1, 3}));
  CHECK(rig.partition().replicas == ids({3, 2, 1}));

  SUBCASE("and nor does cancelling") {
    CHECK(rig.ask(CancelReassignment{})->pending.size() == 1);
    rig.start(2);
    rig.propose(ids({1, 3, 2}));
    CHECK(rig.partition().replicas == ids({1, 2}));
    CHECK(state_of_job(rig, 1) == JobState::cancelled);
  }
}

TEST_CASE("no more than max_concurrent copies run into a broker") {
  ControllerRig rig(3);
  rig.create({ids({1}), ids({1}), ids({1})});
  REQUIRE(rig.ask(StartReassignment{
                      .partitions = {{"t", 0, ids({2})}, {"t", 1, ids({2})}, {"t", 2, ids({3})}},
                      .max_concurrent = 1})
              .ok());
  CHECK(rig.partition(1).reassignment->queued);
  CHECK(rig.partition(1).replicas == ids({1}));
  CHECK(rig.partition(2).adding() == ids({3}));
  rig.propose(ids({1, 2}), 0);
  CHECK(rig.partition(1).adding() == ids({2}));
}

TEST_CASE("a second job may retarget a move, which keeps its original replicas") {
  ControllerRig rig(3);
  rig.create({ids({1})});
  REQUIRE(rig.ask(StartReassignment{{{"t", 0, ids({2})}}}).ok());
  StartReassignment other{{{"t", 0, ids({3})}}};
  CHECK(rig.ask(other).error().code == ErrorCode::reassignment_in_progress);
  other.additional = true;
  CHECK(rig.ask(other)->current.at(0).replicas == ids({1}));
  CHECK(rig.partition().replicas == ids({3, 1}));
  CHECK(state_of_job(rig, 1) == JobState::cancelled);
}

TEST_CASE("a plan with one bad line changes nothing") {
  ControllerRig rig(3);
  rig.create({ids({1}), ids({1})});
  rig.crash({3});
  const Metadata before = rig.metadata();
  const auto refusal = [&](const Assignment& bad) {
    return rig.ask(StartReassignment{{{"t", 0, ids({2})}, bad}}).error().code;
  };
  CHECK(refusal({"u", 0, ids({2})}) == ErrorCode::unknown_topic);
  CHECK(refusal({"t", 2, ids({2})}) == ErrorCode::unknown_partition);
  CHECK(refusal({"t", 1, ids({9})}) == ErrorCode::unknown_broker);
  CHECK(refusal({"t", 1, ids({3})}) == ErrorCode::broker_down);
  CHECK(refusal({"t", 1, ids({2, 2})}) == ErrorCode::invalid_assignment);
  CHECK(refusal({"t", 0, ids({1})}) == ErrorCode::invalid_assignment);
  CHECK(rig.metadata() == before);
}

TEST_CASE("queued moves start in the plan's order, as each broker has room and each has a leader") {
  ControllerRig rig(4);
  rig.create({ids({1}), ids({4}), ids({1}), ids({1}), ids({1})});
  rig.crash({4});
  const auto to = [](PartitionIndex index, int broker) {
    return Assignment{"t", index, ids({broker})};
  };
  REQUIRE(
      rig.ask(StartReassignment{.partitions = {to(0, 2), to(1, 2), to(2, 3), to(3, 3), to(4, 2)},
                                .max_concurrent = 1})
          .ok());
  const auto copying = [&] {
    std::string text;
    for (PartitionIndex index = 0; index < 5; ++index) {
      if (!rig.partition(index).adding().empty()) text += std::to_string(index);
    }
    return text;
  };
  CHECK_EQ(copying(), "02");
  rig.propose(ids({1, 2}), 0);
  CHECK_EQ(copying(), "24");
  rig.start(4);
  rig.propose(ids({1, 3}), 2);
  CHECK_EQ(copying(), "34");
  rig.propose(ids({1, 2}), 4);
  CHECK_EQ(copying(), "13");
  rig.propose(ids({4, 2}), 1);
  rig.propose(ids({1, 3}), 3);
  CHECK(state_of_job(rig, 1) == JobState::done);
}
