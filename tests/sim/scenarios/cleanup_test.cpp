#include <algorithm>

#include "tests/sim/scenarios/story.h"

namespace regent::sim {
namespace {

const Stage deleting{.settings = {{"log.segment.bytes", "200"}}, .cleaning = {.deletes = true}};
const Stage large_segments{.settings = {{"log.segment.bytes", "100000"}},
                           .cleaning = {.deletes = true}};
const Stage compacting{.settings = {{"log.cleanup.policy", "compact"},
                                    {"log.cleaner.backoff.ms", "100"},
                                    {"log.cleaner.max.compaction.lag.ms", "200"},
                                    {"log.cleaner.delete.retention.ms", "500"}},
                       .cleaning = {.compacts = true}};

bool stores(Story& story, BrokerId broker, std::string_view text) {
  return std::ranges::any_of(segment_files(story[broker], story.partition), [&](const auto& path) {
    return story[broker].disk().contents(path).find(text) != Bytes::npos;
  });
}

void overfill(Story& story, BrokerId broker) {
  story[broker].disk().set_capacity(story[broker].disk().used_bytes());
  for (int count = 0; count < 150; ++count) story.write(fmt::format("{:x>50000}", count));
  story.wait(5s);
}

/// Kills the in-sync replicas, and starts one that is behind to lead in their place.
void elect_uncleanly(Story& story, BrokerId behind) {
  for (const BrokerId broker : BrokerList(story.state().isr)) story[broker].kill();
  story[behind].start();
  story.until([&] { return !story.state().leader && story.stored().is_up(behind); });
  story.wait(500ms);
  story.ask(ElectLeaders{.type = ElectionType::unclean, .partitions = {{story.partition}}});
  story.wait(500ms);
}

TEST_CASE("deleted records stay deleted through a failover") {
  Story story(deleting);
  story.write("a b c");
  story.write("d");
  CHECK_EQ(story.delete_below(5).error, KafkaError::offset_out_of_range);
  CHECK_EQ(story.delete_below(3).low_watermark, 3);
  story[A].kill();
  story.until("leader B, ISR BC");
  story.wait(100ms);
  CHECK_EQ(story.fetch_error(B, 2, story.state().leader_epoch), KafkaError::offset_out_of_range);
  CHECK_EQ(story.ending(), "d");
}

TEST_CASE("a deletion waits for every in-sync replica") {
  Story story(deleting);
  story.write("a b");
  story.cut(A, C);
  CHECK_EQ(story.delete_below(1).error, KafkaError::request_timed_out);
  story.heal();
  CHECK_EQ(story.delete_below(1).low_watermark, 1);
  CHECK_EQ(story.log(C)->start_offset(), 1);
}

TEST_CASE("a follower behind the leader's start recovers, and still knows a retry") {
  Story story(deleting);
  story.write("a");
  story[C].kill();
  const Write once{.values = {"b"}, .producer = {7, 0, 0}};
  story.until("leader A, ISR AB");
  CHECK_EQ(story.write_to(A, once).base_offset, 1);
  story.write("c");
  CHECK_EQ(story.delete_below(wire::up_to_high_watermark).low_watermark, 3);

  story[C].start();
  story.until("leader A, ISR ABC");
  CHECK_EQ(story.log(C)->size_bytes(), 0);
  story.move_to({C, D});
  story.until("leader C, ISR CD");
  story.wait(100ms);
  CHECK_EQ(story.write_to(C, once).base_offset, 1);
  CHECK_EQ(story.write("d"), 3);
  CHECK_EQ(story.ending(), "d");
}

TEST_CASE("an unclean election can take a replica back below its start") {
  Stage stage = deleting;
  stage.loss = Loss::only_if_recorded;
  Story story(stage);
  story.write("a");
  story[C].kill();
  story.until("leader A, ISR AB");
  for (const char* value : {"b", "c", "d", "e", "f"}) story.write(value);
  story.delete_below(5);
  story.wait(1s);
  elect_uncleanly(story, C);
  story.write_to(C, {.values = {"x"}, .acks = 1});
  CHECK_EQ(story.ending(), "a x");
  CHECK_EQ(story.log(A)->start_offset(), 1);
}

TEST_CASE("retention lets a broker with a full disk back in") {
  Story story(large_segments);
  overfill(story, C);
  REQUIRE_EQ(story.roles(), "leader A, ISR AB");
  SUBCASE("while it runs") {}
  SUBCASE("after a power cut took its high watermark") {
    story[C].lose_power();
    story[C].start();
    story.wait(5s);
    REQUIRE_EQ(story.roles(), "leader A, ISR AB");
  }
  story.ask(AlterConfigs{.name = story.partition.topic, .set = {{"retention.ms", "1000"}}});
  story.until("leader A, ISR ABC");
  story.write("after");
  CHECK_EQ(story.ending(), "after");
}

TEST_CASE("a deletion reaches a broker with a full disk") {
  Story story(large_segments);
  overfill(story, C);
  story.delete_below(wire::up_to_high_watermark);
  story.until("leader A, ISR ABC");
}

TEST_CASE("a replica that was away learns of a tombstone before it goes") {
  Stage stage = compacting;
  stage.settings["log.cleaner.delete.retention.ms"] = "5000";
  Story story(stage);
  story.write_to(A, {.values = {"old"}, .key = "doomed"});
  SUBCASE("it never had it") {
    story[C].kill();
    story.until("leader A, ISR AB");
    story.write_to(A, {.key = "doomed"});
  }
  SUBCASE("a power cut took it") {
    story.wait(1s);
    story.write_to(A, {.key = "doomed"});
    story[C].lose_power();
    story[C].disk().cut_file(segment_files(story[C], story.partition).back(), 0);
  }
  story.wait(15s);
  CHECK(stores(story, A, "doomed"));
  CHECK(stores(story, B, "doomed"));

  story[C].start();
  story.until("leader A, ISR ABC");
  story.until([&] {
    return !stores(story, A, "doomed") && !stores(story, B, "doomed") &&
           !stores(story, C, "doomed");
  });
}

TEST_CASE("a value that gave way to one which an unclean election lost is copied again") {
  Stage stage = compacting;
  stage.loss = Loss::only_if_recorded;
  Story story(stage);
  story.write_to(A, {.values = {"first"}, .key = "k"});
  story[C].kill();
  story.until("leader A, ISR AB");
  story.write_to(A, {.values = {"second"}, .key = "k"});
  story.until([&] { return !stores(story, A, "first"); });
  elect_uncleanly(story, C);
  story[A].start();
  story.until("leader C, ISR AC");
  CHECK(stores(story, A, "first"));
  CHECK_FALSE(stores(story, A, "second"));
}

TEST_CASE("so is one that had given way before the replica copied the log") {
  Stage stage = compacting;
  stage.loss = Loss::only_if_recorded;
  stage.settings["min.insync.replicas"] = "1";
  stage.settings["replica.fetch.max.bytes"] = "1";
  Story story(stage);
  story[B].kill();
  story.until("leader A, ISR AC");
  story.write_to(A, {.values = {"first"}, .key = "k"});
  story[C].kill();
  story.until("leader A, ISR A");
  story.write_to(A, {.values = {"second"}, .key = "k"});
  story.until([&] { return !stores(story, A, "first"); });
  // From here on nothing is compacted, so B has only its leader's gaps.
  story.ask(
      AlterConfigs{.name = story.partition.topic, .set = {{"max.compaction.lag.ms", "86400000"}}});

  SUBCASE("the copy was whole") {
    story[B].start();
    story.until("leader A, ISR AB");
  }
  bool is_full = false;
  SUBCASE("the copy had not reached the later value") {
    SUBCASE("with room to set it aside") {}
    SUBCASE("with no room at first") { is_full = true; }
    story.withhold("second", B);
    story[B].start();
    story.until([&] { return story.log_end(B) == 1; });
    story.wait(100ms);
    story[B].kill();
  }
  elect_uncleanly(story, C);
  story.heal();
  story[B].start();
  if (is_full) {
    story[B].disk().set_capacity(0);
    story.until([&] { return story.stored().broker(B)->disk_full; });
    story.wait(2s);
    story[B].disk().set_capacity(std::nullopt);
  }
  story.until("leader C, ISR BC");
  CHECK(stores(story, B, "first"));
  CHECK_FALSE(stores(story, B, "second"));
}

}  // namespace
}  // namespace regent::sim
