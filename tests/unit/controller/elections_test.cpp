#include "tests/unit/controller/controller_rig.h"

using namespace regent;
using Disk = ControllerRig::Disk;

TEST_CASE("a dead leader is followed by the first ISR member in assignment order") {
  ControllerRig rig(3);
  rig.create({ids({1, 3, 2})});
  rig.crash({1});
  CHECK(rig.show() == "leader=3 isr=3,2");
  CHECK(rig.partition().leader_epoch == LeaderEpoch{1});
  const HistoryEvent event = rig.last_event(EventKind::leader);
  CHECK(event.reason == Reason::crash);
  CHECK(event.broker == BrokerId{1});
  CHECK_FALSE(event.possible_loss);
}

TEST_CASE("only those who leave below min ISR stay eligible") {
  ControllerRig rig(3);
  rig.create({ids({1, 2, 3})}, 2);
  rig.crash({3});
  rig.crash({2});
  rig.crash({1});
  CHECK(rig.show() == "leader=-1 elr=2,1");
  rig.start(3);
  rig.report_log(3, 0, 5);
  rig.wait(1h);
  CHECK(rig.show() == "leader=-1 elr=2,1");
  rig.start(2);
  CHECK(rig.show() == "leader=2 isr=2 elr=1");
  rig.propose(ids({2, 3}));
  CHECK(rig.show() == "leader=2 isr=2,3");
}

TEST_CASE("lowering min ISR empties the ELR only where the high watermark can move again") {
  ControllerRig rig(3);
  rig.create({ids({1, 2, 3}), ids({2, 3})}, 2);
  rig.crash({2, 3});
  REQUIRE(rig.ask(AlterConfigs{.name = "t", .set = {{"min.insync.replicas", "1"}}}).ok());
  CHECK(rig.show(0) == "leader=1 isr=1");
  CHECK(rig.show(1) == "leader=-1 elr=2,3");
}

TEST_CASE("after a total power cut, recovery waits for all and takes the best log") {
  ControllerRig rig(3);
  rig.create({ids({1, 2, 3})}, 2);
  rig.crash({1, 2, 3});
  rig.start(1, Disk::power_lost);
  rig.start(2, Disk::power_lost);
  rig.report_log(1, 0, 90);
  rig.report_log(2, 1, 7);
  CHECK(rig.show() == "leader=-1 elr=3 known=1,2");
  rig.start(3, Disk::power_lost);
  CHECK_FALSE(rig.partition().leader);
  rig.report_log(3, 1, 5);
  CHECK(rig.show() == "leader=2 isr=2 known=1,3");
  CHECK(rig.last_event(EventKind::leader).reason == Reason::recovery_election);
  CHECK(rig.last_event(EventKind::leader).possible_loss);
}

TEST_CASE("the last in-sync replica comes back with less than a stale one") {
  ControllerRig rig(2);
  rig.create({ids({1, 2})});
  rig.propose(ids({1}));
  rig.crash({1});

  SUBCASE("with a wiped disk, it does not lead") {
    rig.report_log(2, 0, 5);
    rig.start(1, Disk::wiped);
    rig.report(1, LogReport{rig.key(), rig.partition().leader_epoch, {}});
    CHECK(rig.show() == "leader=-1");
  }
  SUBCASE("a stale log that extends its log wins") {
    rig.report_log(2, 0, 5);
    rig.start(1, Disk::power_lost);
    rig.report_log(1, 0, 3);
    CHECK(rig.partition().leader == BrokerId{2});
  }
  SUBCASE("a stale log with a later epoch does not") {
    rig.report_log(2, 1, 5);
    rig.start(1, Disk::power_lost);
    rig.report_log(1, 0, 3);
    CHECK(rig.partition().leader == BrokerId{1});
  }
}

TEST_CASE("an unclean election takes the best log and prices it") {
  ControllerRig rig(3);
  rig.create({ids({1, 2, 3})});
  rig.propose(ids({1}));
  rig.report(1, WatermarkReport{rig.key(), LeaderEpoch{0}, 10});
  rig.crash({1});
  rig.report_log(2, 0, 3);
  ElectLeaders request{.type = ElectionType::unclean, .dry_run = true};
  CHECK(rig.ask(request)->partitions.at(0).result == ElectionResult::no_candidate);
  rig.report_log(3, 0, 5);

  SUBCASE("on request") {
    const ElectionOutcome priced = rig.ask(request)->partitions.at(0);
    CHECK(priced.leader == BrokerId{3});
    CHECK(priced.candidates.at(0).records_lost == 5);
    CHECK(priced.candidates.at(1).records_lost == 7);
    CHECK_FALSE(rig.partition().leader);
    request.dry_run = false;
    request.broker = BrokerId{2};
    REQUIRE(rig.ask(request).ok());
    CHECK(rig.show() == "leader=2 isr=2");
    CHECK(rig.last_event(EventKind::leader).records == 7);
    CHECK(rig.last_event(EventKind::leader).requested_by == "tester");
  }
  SUBCASE("by the toggle, after a wait, and the toggle then expires") {
    const ConfigMap on{{"unclean.leader.election.enable", "true"}};
    REQUIRE(rig.ask(AlterConfigs{.name = "t", .set = on, .expires_after_ms = 10min}).ok());
    CHECK_FALSE(rig.partition().leader);
    rig.wait(2s);
    CHECK(rig.show() == "leader=3 isr=3");
    CHECK(rig.partition().lossy_epoch == rig.partition().leader_epoch);
    rig.wait(10min);
    CHECK_FALSE(topic_policy(rig.metadata(), *rig.metadata().topic("t")).unclean_election);
  }
}

TEST_CASE("a proposal naming an earlier incarnation is refused, and the version still moves") {
  ControllerRig rig(2);
  rig.create({ids({1, 2})});
  const Incarnation earlier = rig.metadata().broker(BrokerId{2})->incarnation;
  rig.start(2, Disk::wiped);
  const PartitionVersion version = rig.partition().version;
  rig.report(1, IsrProposal{rig.key(), version, {{BrokerId{1}}, {BrokerId{2}, earlier}}});
  CHECK(rig.show() == "leader=1 isr=1");
  CHECK(rig.partition().version == next(version));
}

TEST_CASE("a damaged replica is counted on no more, in a new epoch") {
  ControllerRig rig(3);
  rig.create({ids({1, 2, 3})}, 2);
  rig.report(3, DamageReport{rig.key(), LeaderEpoch{0}, 4});
  CHECK(rig.show() == "leader=1 isr=1,2");
  rig.report(1, DamageReport{rig.key(), LeaderEpoch{1}, 4});
  CHECK(rig.show() == "leader=2 isr=2 known=1");
}
