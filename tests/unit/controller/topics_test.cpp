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

TEST_CASE("a topic has at most 100,000 partitions, and a cluster 500,000") {
  ControllerRig rig(1);
  rig.create({ids({1})});
  CHECK_EQ(rig.ask(AddPartitions{"t", 100'001}).error().message,
           "Topic 't' would have 100001 partitions; the limit for one topic is 100000.");
  rig.state.metadata.topics.at("t").partitions.resize(499'999);
  rig.state.placement.reset();
  CHECK_EQ(rig.ask(CreateTopic{.topic = "u", .partitions = 2}).error().message,
           "The cluster would have 500001 partitions; the limit is 500000.");
}
