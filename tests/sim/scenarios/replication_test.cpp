#include "tests/sim/cluster/consumer.h"
#include "tests/sim/scenarios/story.h"

namespace regent::sim {
namespace {

// Has the values acknowledged, while B never hears that they were committed.
void write_behind_the_back_of_b(Story& story, std::string_view values) {
  const Offset before = story.log_end(A);
  story.until(
      [&] { return story.log_end(B) == before && (before == 0 || story.watermark(B) == before); });
  story.send(values);
  story.until([&] { return story.log_end(B) > before; });
  story.cut(A, B);
  story.until([&] { return story.watermark(A) > before; });
  story.wait(10ms);
  REQUIRE_EQ(story.watermark(B), before);
}

TEST_CASE("scenario 01: cutting to the high watermark") {
  Story story({.replicas = {A, B}});
  write_behind_the_back_of_b(story, "x");
  CHECK(story.acknowledged("x") == 0);

  story[B].kill();
  story[B].start();
  story[A].kill();
  story.until("leader B, ISR B, ELR A");
  CHECK_EQ(story.log_end(B), 1);
  CHECK_EQ(story.ending(), "x");
}

TEST_CASE("scenario 02: rapid elections") {
  Story story({.replicas = {A, B}});
  story.set_cut(A, {B}, true);
  CHECK_EQ(story.write_to(A, {.values = {"x"}, .acks = 1}).base_offset, 0);

  story[A].kill();
  story.until("leader B, ISR B, ELR A");
  story.wait(100ms);
  CHECK_EQ(story.write_to(B, {.values = {"y"}, .acks = 1}).base_offset, 0);

  story[B].kill();
  story[A].start();
  story.until("leader A, ISR A, ELR B");
  story.wait(100ms);
  CHECK_EQ(story.write_to(A, {.values = {"z"}, .acks = 1}).base_offset, 1);
  CHECK_EQ(story.ending(), "x z");
}

TEST_CASE("scenario 03: zombie leader") {
  Story story;
  story.write("before");
  story.set_cut(A, {B, C, D, E}, true);
  story.store.set_reachable(A, false);
  story.until("leader B, ISR BC");

  CHECK_NE(story.write_to(A, {{"ghost"}}).error, KafkaError::none);
  story.wait(10s);  // Far past the lag limit, at which A would like to drop B and C.
  CHECK_NE(story.write_to(A, {{"another"}}).error, KafkaError::none);
  CHECK_EQ(story.watermark(A), 1);
  story.write("after");
  CHECK_EQ(story.ending(), "before after");
}

TEST_CASE("scenario 04: offsets run backwards") {
  Story story;
  story.write("0 1 2 3 4");
  write_behind_the_back_of_b(story, "5 6 7 8 9");
  CHECK_EQ(story.latest_offset(A).offset, 10);

  story.set_cut(B, {C}, true);
  story[A].kill();
  story.until("leader B, ISR BC");
  story.wait(100ms);
  CHECK_EQ(story.watermark(B), 5);
  CHECK_EQ(story.latest_offset(B).error, KafkaError::offset_not_available);
  CHECK_NE(story.fetch_error(B, 10, story.state().leader_epoch), KafkaError::offset_out_of_range);

  story.network.mend();
  story.until([&] { return story.watermark(B) == 10; });
  CHECK_EQ(story.latest_offset(B).offset, 10);
  CHECK_EQ(story.ending(), "0 1 2 3 4 5 6 7 8 9");
}

TEST_CASE("scenario 05: joining on a stale high watermark") {
  Story story;
  story.write("0 1 2 3 4");
  story[C].kill();
  story.until("leader A, ISR AB");
  write_behind_the_back_of_b(story, "5 6 7 8 ninth");
  story[A].kill();
  story.until("leader B, ISR B, ELR A");

  story.withhold("ninth", C);
  story[C].start();
  story.wait(2s);
  CHECK_EQ(story.log_end(C), story.watermark(B));
  CHECK_EQ(story.roles(), "leader B, ISR B, ELR A");

  story[B].kill();
  story.wait(5s);
  CHECK_EQ(story.roles(), "no leader, ELR AB");
  CHECK_EQ(story.ending(), "0 1 2 3 4 5 6 7 8 ninth");
}

TEST_CASE("scenario 06: ISR change in flight") {
  Story story;
  story.write("before");
  story[C].kill();
  story.until("leader A, ISR AB");
  story[C].start();
  story.until("leader A, ISR ABC");
  story.cut(D, A);
  story.cut(A, C);

  const Story::Reply reply = story.send_to(A, {{"x"}});
  story.wait(500ms);
  CHECK_FALSE(contains(story[A].broker().metadata().partition(story.partition)->isr, C));
  CHECK_EQ(story.log_end(B), 2);
  CHECK_FALSE(reply->has_value());

  story[B].kill();
  story.until("leader A, ISR AC");
  story[A].kill();
  story.until("leader C, ISR C, ELR A");
  CHECK_EQ(story.ending(), "before");
}

TEST_CASE("scenario 07: late proposal") {
  Story story({.settings = {{"broker.session.timeout.ms", "20000"}}});
  story[B].kill();
  story.until("leader A, ISR AC");
  story.write("needed");

  story.cut(A, D);
  story[B].start();
  story.until([&] { return story.log_end(B) == 1; });
  story.wait(1s);  // A has asked to add B, and the request is stuck.
  const PartitionVersion asked_at = story.state().version;

  story[B].kill();
  story[B].disk().wipe();
  story[B].start();
  story.until([&] { return story.checker.is_admitted(B); });
  story.network.mend();
  story.withhold("needed", B);
  story.until([&] { return story.state().version != asked_at; });
  story.wait(2s);
  CHECK_EQ(story.roles(), "leader A, ISR AC");
  CHECK_EQ(story.ending(), "needed");
}

TEST_CASE("scenario 08: last replica standing") {
  Story story;
  story[C].kill();
  story.write("x");
  story[B].kill();
  story.until("leader A, ISR A, ELR B");
  story.wait(100ms);
  CHECK_EQ(story.write_to(A, {{"refused"}}).error, KafkaError::not_enough_replicas);
  story.write_to(A, {.values = {"unreplicated"}, .acks = 1});
  CHECK_EQ(story.watermark(A), 1);

  story.lose_unsynced_records(A);
  story[A].start();
  story.wait(5s);
  CHECK_EQ(story.roles(), "no leader, ELR B");

  story[B].start();
  story.until("leader B, ISR AB");
  CHECK_EQ(story.ending(), "x");
}

TEST_CASE("scenario 09: everyone crashes") {
  Story story({.settings = {{"log.flush.interval.messages", "1"}}});
  story.write("x");
  story.write("y");
  story.lose_unsynced_records(C);
  for (const BrokerId broker : {A, B, D, E}) story[broker].lose_power();

  story[C].start();
  story.wait(10s);
  CHECK_FALSE(story.state().leader.has_value());

  story[A].start();
  story[B].start();
  story.until([&] { return story.state().leader.has_value(); });
  CHECK_NE(*story.state().leader, C);
  const HistoryEvent election = story.history(EventKind::leader).back();
  CHECK_EQ(election.reason, Reason::recovery_election);
  CHECK(election.possible_loss);
  CHECK_EQ(story.ending(), "x y");
}

TEST_CASE("scenario 10: wiped disk, same id") {
  Story story;
  story.write("x");
  story.set_store_reachable(false);
  for (const BrokerId broker : {D, A, B}) story[broker].kill();
  story[B].disk().wipe();
  story[B].start();
  story.wait(1s);

  story.set_store_reachable(true);
  story.until([&] { return story.state().leader && story.state().leader != A; });
  CHECK_EQ(*story.state().leader, C);
  story.until("leader C, ISR BC");
  CHECK_EQ(story.stored().broker(B)->start_reason, Reason::disk_replaced);
  CHECK_EQ(story.ending(), "x");
}

TEST_CASE("scenario 11: unclean election") {
  Story story({.settings = {{"min.insync.replicas", "1"}}, .loss = Loss::only_if_recorded});
  const Consumer reader(story, "reader", story.partition);
  story.write("0 1 2 3 4");
  story[C].kill();
  story.write("a b c d e");
  story.until([&] { return reader.position() == 10; });

  story.network.set_cut("reader", story[C].host(), true);
  story[A].kill();
  story[B].kill();
  story[C].start();
  story.wait(10s);
  CHECK_FALSE(story.state().leader.has_value());

  story.ask(ElectLeaders{.type = ElectionType::unclean});
  CHECK_EQ(story.roles(), "leader C, ISR C");
  CHECK(story.history(EventKind::leader).back().possible_loss);
  story.write_to(C, {{"5", "6", "7", "8", "9", "10", "11"}});

  story.network.mend();
  story.until([&] { return reader.position() == 12; });
  CHECK(reader.truncated_at() == 5);
  CHECK_EQ(story.ending(), "0 1 2 3 4 5 6 7 8 9 10 11");
}

TEST_CASE("scenario 12: slow leader") {
  Story story({.settings = {{"log.flush.interval.messages", "1"},
                            {"replica.lag.time.max.ms", "1000"},
                            {"regent.disk.stall.timeout.ms", "5000"}}});
  story.write("before");
  story[A].stall_disk(true);
  story.send("x");

  story.until([&] { return story.roles() != "leader A, ISR ABC"; });
  CHECK_EQ(story.roles(), "leader B, ISR BC");
  CHECK_EQ(story.ending(), "before x");
}

}  // namespace
}  // namespace regent::sim
