#include "tests/unit/controller/controller_rig.h"

using namespace regent;

TEST_CASE("deleting by id spares a topic that has been created anew") {
  ControllerRig rig(1);
  rig.create({ids({1})});
  const DeleteTopics deletion{.topics = {"t"}, .ids = {rig.key().topic}};
  REQUIRE(rig.ask(deletion).ok());
  rig.create({ids({1})});
  CHECK(rig.ask(deletion).error().code == ErrorCode::unknown_topic);
  CHECK(rig.metadata().topic("t") != nullptr);
}

TEST_CASE("the offsets topic cannot grow") {
  ControllerRig rig(1);
  REQUIRE(rig.ask(CreateTopic{"__consumer_offsets"}).ok());
  CHECK(rig.ask(AddPartitions{"__consumer_offsets", 2}).error().code ==
        ErrorCode::invalid_partitions);
}
