#include "cluster/controller/admission.h"
#include "tests/unit/controller/controller_rig.h"

using namespace regent;

TEST_CASE("of two administrators stopping a broker each, only the first passes") {
  ControllerRig rig(3);
  rig.create({ids({1, 2, 3})}, 2);
  CHECK(rig.ask(StopBrokers{ids({1})})->stopping);
  CHECK(rig.show() == "leader=2 isr=2,3");

  const StopVerdict second = *rig.ask(StopBrokers{ids({2})});
  CHECK_FALSE(second.stopping);
  CHECK(second.impact.under_min_isr.at(0).obstacle == Obstacle::replica_down);
  CHECK(rig.metadata().live_brokers() == ids({2, 3}));

  rig.propose(ids({2, 3, 1}));
  CHECK(rig.show() == "leader=2 isr=2,3");
  rig.crash({1});
  CHECK(rig.metadata().broker(BrokerId{1})->stop_reason == Reason::controlled_shutdown);
  rig.start(1);
  CHECK(rig.ask(StopBrokers{ids({2})})->impact.waiting_helps());
}

TEST_CASE("waiting cannot help a single copy, or a min ISR at the replication factor") {
  ControllerRig rig(2);
  rig.create({ids({1}), ids({1, 2})}, 2);
  const Impact impact = rig.ask(StopBrokers{ids({1})})->impact;
  CHECK(impact.offline.at(0).obstacle == Obstacle::no_other_copy);
  CHECK(impact.under_min_isr.at(0).obstacle == Obstacle::min_isr_too_high);
  CHECK_FALSE(impact.waiting_helps());
}

TEST_CASE("a drained broker leads only where nobody else can, across a restart") {
  ControllerRig rig(2);
  rig.create({ids({1, 2}), ids({1})});
  const Drained drained = *rig.ask(DrainBroker{BrokerId{1}});
  CHECK(drained.still_leading == std::vector<TopicPartition>{{"t", 1}});
  rig.start(1);
  rig.propose(ids({2, 1}));
  rig.run(elect_all_preferred);
  CHECK(rig.show(0) == "leader=2 isr=2,1");
  CHECK(rig.show(1) == "leader=1 isr=1");
  REQUIRE(rig.ask(DrainBroker{BrokerId{1}, false}).ok());
  CHECK(rig.show(0) == "leader=1 isr=2,1");
}

TEST_CASE("a broker is forgotten only when it is down and holds nothing") {
  ControllerRig rig(2);
  rig.create({ids({1})});
  CHECK(rig.ask(ForgetBroker{BrokerId{2}}).error().code == ErrorCode::unsafe);
  rig.crash({1, 2});
  CHECK(rig.ask(ForgetBroker{BrokerId{1}}).error().code == ErrorCode::unsafe);
  CHECK(rig.ask(ForgetBroker{BrokerId{2}}).ok());
  CHECK(rig.metadata().brokers.size() == 1);
}

TEST_CASE("a restart supersedes at once; a second process with the id is refused") {
  const ControllerRig rig(1);
  Registration newcomer{.broker = *rig.metadata().broker(BrokerId{1}), .starts = 2};
  newcomer.broker.run = {{9, 9}};
  CHECK(judge_admission(rig.metadata(), newcomer, RegisteredBroker{1, true}) == Admission::admit);
  CHECK(judge_admission(rig.metadata(), newcomer, RegisteredBroker{3, true}) ==
        Admission::id_in_use);
  newcomer.broker.disk = {{9, 9}};
  CHECK(judge_admission(rig.metadata(), newcomer, RegisteredBroker{1, false}) == Admission::wait);
  CHECK(judge_admission(rig.metadata(), newcomer, RegisteredBroker{1, true}) ==
        Admission::id_in_use);
  CHECK(judge_admission(rig.metadata(), newcomer, std::nullopt) == Admission::admit);
  newcomer.broker.endpoint.port = 1;
  CHECK(judge_admission(rig.metadata(), newcomer, std::nullopt) == Admission::wait);
}
