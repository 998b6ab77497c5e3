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

TEST_CASE("a name collides with another that differs only in its dots and underscores") {
  ControllerRig rig(1);
  for (const char* name : {"a.b_c.d", "a_b.x", "a.b.c"}) REQUIRE(rig.ask(CreateTopic{name}).ok());
  CHECK_EQ(rig.ask(CreateTopic{"a_b.c_d"}).error().message,
           "Topic 'a_b.c_d' collides with existing topic: a.b_c.d");
  CHECK_FALSE(rig.ask(CreateTopic{"a.b_x"}).ok());
  CHECK(rig.ask(CreateTopic{"a_b.c_"}).ok());
  CHECK(rig.ask(CreateTopic{std::string(249, '_')}).ok());
}

TEST_CASE("the counts that placement keeps follow growth, moves and deletion") {
  ControllerRig rig(4);
  const auto counts_are_right = [&] {
    const auto in_use = [](auto counts) {
      std::erase_if(counts, [](const auto& entry) { return entry.second == 0; });
      return counts;
    };
    const PlacementCounts& kept = *rig.state.placement;
    const PlacementCounts fresh(rig.metadata());
    return kept.partitions == fresh.partitions && in_use(kept.replicas) == fresh.replicas &&
           in_use(kept.preferred_leaders) == fresh.preferred_leaders &&
           in_use(kept.successions) == fresh.successions;
  };
  rig.create({ids({1, 2}), ids({1, 3})});
  REQUIRE(rig.ask(CreateTopic{.topic = "u", .partitions = 5}).ok());
  REQUIRE(rig.ask(AddPartitions{"t", 4}).ok());
  CHECK(counts_are_right());
  REQUIRE(rig.ask(StartReassignment{{{"t", 0, ids({4, 2})}}}).ok());
  CHECK(counts_are_right());
  REQUIRE(rig.ask(DeleteTopics{{"t"}}).ok());
  CHECK(counts_are_right());
}
