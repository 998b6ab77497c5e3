// One mistake by a person erases nothing.

#include "tests/sim/scenarios/story.h"

namespace regent::sim {
namespace {

const ConfigMap quick_checks{{"log.retention.check.interval.ms", "500"}};
const ConfigMap one_copy_will_do{{"min.insync.replicas", "1"}};

void restart(Story& story, BrokerId broker) {
  story[broker].kill();
  story[broker].start();
  await_recovery(story);
}

/// One by one, so that the last is the only one left eligible under min ISR 1.
void stop_in_turn(Story& story, const BrokerList& brokers) {
  for (const BrokerId broker : brokers) {
    story[broker].terminate();
    story.until([&] { return !story[broker].is_running() && !story.stored().is_up(broker); });
  }
}

void start_and_wait(Story& story, const BrokerList& brokers) {
  for (const BrokerId broker : brokers) {
    story[broker].start();
    story.wait(3s);
  }
}

bool holds_files(Story& story, BrokerId broker) {
  return !story[broker].disk().files(".log").empty();
}

TEST_CASE("one broker's clock or file deletes nothing") {
  Story story({.settings = quick_checks});
  story.write("a b");
  BrokerId broker = A;
  SUBCASE("the leader's clock") { story[A].set_clock_error(8 * 24h); }
  SUBCASE("the controller's clock") { story[broker = D].set_clock_error(8 * 24h); }
  SUBCASE("a follower's clock") { story[broker = C].set_clock_error(8 * 24h); }
  SUBCASE("the leader's file") { story[A].file()["log.retention.ms"] = "168"; }
  SUBCASE("a follower's file") { story[broker = C].file()["log.retention.bytes"] = "0"; }
  restart(story, broker);
  story.ask(ElectLeaders{});
  story.until("leader A, ISR ABC");
  story.wait(5s);
  CHECK_EQ(story.ending(), "a b");
}

TEST_CASE("nor does the clock of a broker that is alone with a full disk") {
  Story story({.replicas = {A}, .settings = quick_checks});
  story.write("a");
  for (Machine& machine : story.machines()) machine.kill();
  story[A].set_clock_error(8 * 24h);
  story[A].start();
  story.wait(3s);
  story[A].disk().set_capacity(0);
  story.send_to(A, {.values = {"b"}});
  story.until([&] { return story.stored().broker(A)->disk_full; });
  story[A].disk().set_capacity(story[A].disk().used_bytes() + 1000);  // Too little to rejoin.
  story.wait(5s);
  CHECK_EQ(story.log(A)->start_offset(), 0);
}

TEST_CASE("one clock that is behind does not stop retention") {
  Story story(
      {.settings = {{"log.retention.check.interval.ms", "500"}, {"log.retention.ms", "2000"}},
       .cleaning = {.deletes = true}});
  story[A].set_clock_error(-8 * 24h);
  restart(story, A);
  story.ask(ElectLeaders{});
  story.until("leader A, ISR ABC");
  story.write("a");
  story.until([&] { return story.log(C)->start_offset() == 1; });
}

TEST_CASE("of two clocks, the one that is behind dates nothing") {
  Story story({.replicas = {A, B},
               .settings = {{"log.retention.check.interval.ms", "500"},
                            {"log.message.timestamp.type", "LogAppendTime"}}});
  story[A].set_clock_error(-8 * 24h);
  restart(story, A);
  story.ask(ElectLeaders{});
  stop_in_turn(story, {C, D, E});
  story.wait(2s);
  story.write("a");
  await_recovery(story);
  story.wait(5s);
  CHECK_EQ(story.ending(), "a");
}

TEST_CASE("a clock that is behind does not make a broker forget producers") {
  Story story({.settings = {{"log.segment.bytes", "100"}}});
  const Write x{.values = {"x"}, .producer = {.id = 7, .epoch = 0, .base_sequence = 0}};
  REQUIRE_EQ(story.write_to(A, x).error, KafkaError::none);
  story[A].set_clock_error(-8 * 24h);
  restart(story, A);
  story.ask(ElectLeaders{});
  story.until("leader A, ISR ABC");
  story.write("a");
  story.write("b");
  REQUIRE_EQ(story.write_to(A, x).error, KafkaError::none);
  CHECK_EQ(story.ending(), "x a b");
}

TEST_CASE("a lowered retention can be undone for one check interval") {
  Story story(
      {.settings = {{"log.retention.check.interval.ms", "10000"}}, .cleaning = {.deletes = true}});
  story.write("a");
  story.wait(15s);
  story.ask(AlterConfigs{.name = "orders", .set = {{"retention.ms", "7"}}});
  story.wait(9s);
  SUBCASE("it is") {
    story.ask(AlterConfigs{.name = "orders", .remove = {"retention.ms"}});
    story.wait(25s);
    CHECK_EQ(story.ending(), "a");
  }
  SUBCASE("it is not") {
    CHECK_EQ(story.log(A)->start_offset(), 0);
    story.until([&] { return story.log(C)->start_offset() == 1; });
  }
}

TEST_CASE("no broker runs on a store that is older than its disks") {
  Story story;
  const StoreContents copy = story.store.contents();
  story.ask(CreateTopic{.topic = "later", .assignment = {{A, B}}});
  story.write("a");
  story.wait(1s);
  verify_old_store_is_refused(story, copy);
  CHECK(story[A].last_exit().error().message.find("old copy") != std::string::npos);
  CHECK_EQ(story.ending(), "a");
}

TEST_CASE("a log that has gone missing is not elected") {
  Story story({.settings = one_copy_will_do, .loss = Loss::only_if_recorded});
  story.write("a b");
  stop_in_turn(story, {A, B, C});
  REQUIRE(story[C].disk().remove("/data/orders-0").ok());
  start_and_wait(story, {C, A, B});
  CHECK_EQ(story.roles(), "no leader");
  story.ask(ElectLeaders{.type = ElectionType::unclean});
  CHECK_EQ(story.ending(), "a b");
}

TEST_CASE("a log that a power cut has emptied waits for every other replica") {
  Story story({.settings = one_copy_will_do, .loss = Loss::only_if_recorded});
  story.write("a b");
  stop_in_turn(story, {A, B});
  story.lose_unsynced_records(C);
  start_and_wait(story, {C});
  CHECK_EQ(story.roles(), "no leader");
  CHECK_EQ(story.ending(), "a b");
}

TEST_CASE("a disk that comes back is counted on again, with no election that may lose records") {
  Story story;
  story.write("a b");
  stop_in_turn(story, {A, B, C});
  for (const BrokerId broker : {A, B, C}) REQUIRE(story[broker].unmount("/data"));
  start_and_wait(story, {A, B, C});
  REQUIRE_EQ(story.roles(), "no leader");
  CHECK_EQ(story.ending(), "a b");
  CHECK_FALSE(story.state().lossy_epoch);
}

TEST_CASE("a planned handover keeps what only the leader had") {
  Story story;
  story.write("a");
  for (const BrokerId follower : {B, C}) story[follower].pause();
  // More than is sent unasked, so that some of it is on no follower's connection.
  for (const char* value : {"b", "c", "d"}) {
    REQUIRE_EQ(story.write_to(A, {.values = {value}, .acks = 1}).error, KafkaError::none);
  }
  SUBCASE("drain") { story.ask(DrainBroker{A}); }
  SUBCASE("shutdown") { story.ask(StopBrokers{{A}}); }
  SUBCASE("move") { story.move_to({B, C}); }
  SUBCASE("two in a row") {
    story.ask(DrainBroker{A});
    story.ask(DrainBroker{B});
  }
  story.wait(100ms);
  for (const BrokerId follower : {B, C}) story[follower].resume();
  CHECK_EQ(story.ending(), "a b c d");
}

TEST_CASE("a handover does not wait for ever for a leader that cannot be reached") {
  Story story;
  story.write("a");
  story.set_cut(A, {B, C}, true);
  story.ask(DrainBroker{A});
  CHECK_EQ(story.write("b"), 1);
}

TEST_CASE("a state that a handover held back commits nothing once min ISR has been raised") {
  Story story({.replicas = {A, B, C, E}, .settings = one_copy_will_do});
  for (const BrokerId follower : {C, E}) story[follower].kill();
  story.until("leader A, ISR AB");
  story.send("a");
  story.until([&] { return story.log_end(B) == 1; });
  story.cut(A, B);
  story.move_to({B, C, E});
  story.until("leader B, ISR B");
  story.move_to({B, C});
  story.ask(AlterConfigs{.name = "orders", .set = {{"min.insync.replicas", "2"}}, .force = true});
  story.network.mend();
  story.wait(500ms);
  CHECK_EQ(story.watermark(B), 0);
  CHECK_EQ(story.ending(), "a");
}

TEST_CASE("a deleted topic comes back whole") {
  Story story;
  story.write("a b");
  const TopicId id = story.stored().topic("orders")->id;
  story.ask(DeleteTopics{{"orders"}});
  UndeleteTopic request{"orders"};
  SUBCASE("at once") {}
  SUBCASE("after every broker has restarted") {
    for (Machine& machine : story.machines()) machine.kill();
    await_recovery(story);
  }
  SUBCASE("though its leader's disk was replaced") {
    story[A].kill();
    story[A].disk().wipe();
    await_recovery(story);
  }
  SUBCASE("in place of a new one") {
    request.replaces = story.ask(CreateTopic{.topic = "orders", .assignment = {{A, B, C}}}).id;
    story.wait(100ms);
    story.write_to(A, {.values = {"new"}});
    CHECK_EQ(story.try_to(UndeleteTopic{"orders"}).error().code, ErrorCode::topic_exists);
  }
  CHECK_EQ(story.ask(request).id, id);
  CHECK_EQ(story.ending(), "a b");
  CHECK_FALSE(story.state().lossy_epoch);
}

TEST_CASE("a deleted topic's logs go after the grace period, also from a broker that was away") {
  Story story({.settings = {{"regent.deleted.topic.retention.ms", "10000"}}});
  story.write("a");
  story[C].kill();
  story.ask(DeleteTopics{{"orders"}});
  story.wait(5s);
  CHECK(holds_files(story, A));
  story.wait(200s);
  CHECK_FALSE(holds_files(story, A));
  CHECK_EQ(story.try_to(UndeleteTopic{"orders"}).error().code, ErrorCode::unknown_topic);
  start_and_wait(story, {C});
  CHECK_FALSE(holds_files(story, C));
  story.wait(65s);
  CHECK(story[A].broker().metadata().deleted.empty());
}

TEST_CASE("a filling disk gives up deleted topics") {
  Story story;
  story.write("a");
  story.ask(DeleteTopics{{"orders"}});
  story.wait(5s);
  REQUIRE(holds_files(story, B));
  const std::int64_t used = story[B].disk().used_bytes();
  story[B].disk().set_capacity(used + used / 20);
  story.until([&] { return !holds_files(story, B); });
  CHECK_EQ(story.history(EventKind::topic).back().reason, Reason::disk_full);
  CHECK_FALSE(story.stored().broker(B)->disk_full);
}

}  // namespace
}  // namespace regent::sim
