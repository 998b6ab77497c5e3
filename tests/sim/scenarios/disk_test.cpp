#include <algorithm>

#include "tests/sim/scenarios/story.h"

namespace regent::sim {
namespace {

TEST_CASE("scenario 25: full disk") {
  Story story;
  story.write("before");
  const RunId run = story.stored().broker(A)->run;
  story[A].disk().set_capacity(story[A].disk().used_bytes() + 30);  // Half a batch.

  story.send("x");
  story.until([&, writes = story[A].disk().counters().writes] {
    return story[A].disk().counters().writes > writes;
  });
  story[A].disk().set_capacity(0);  // Something else takes what A has freed from its reserve.
  story.wait(5s);
  CHECK(story.acknowledged("x") == 1);
  CHECK_EQ(story.roles(), "leader B, ISR BC");
  CHECK(story.stored().broker(A)->disk_full);

  story[A].disk().set_capacity(std::nullopt);
  story.until("leader B, ISR ABC");
  CHECK(story.stored().broker(A)->run == run);
  CHECK_EQ(story.ending(), "before x");
}

TEST_CASE("scenario 26: failed fsync") {
  Story story({.settings = {{"log.flush.interval.messages", "1"}}});
  story.write("before");
  story[A].disk().fail_syncs(1);
  story.write("x");
  story.until([&] { return !story[A].is_running(); });
  CHECK_FALSE(story[A].last_exit().ok());

  story[A].start();
  story.until([&] { return story.checker.is_admitted(A); });
  CHECK_EQ(story.stored().broker(A)->start_reason, Reason::unclean_restart);
  story.until("leader B, ISR ABC");
  story[A].lose_power();  // Shows up any record that only its cache held.
  CHECK_EQ(story.ending(), "before x");
}

TEST_CASE("with flush.messages=1, an acknowledged record is synced on every in-sync replica") {
  Story story;
  story.ask(AlterConfigs{.name = story.partition.topic, .set = {{"flush.messages", "1"}}});
  story.wait(100ms);
  story[C].stall_disk(true);
  story.send("x");
  story.wait(1s);
  CHECK_FALSE(story.acknowledged("x").has_value());

  story[C].stall_disk(false);
  story.until([&] { return story.acknowledged("x").has_value(); });
  for (const BrokerId broker : {A, B, C}) CHECK_EQ(story.log(broker)->synced_offset(), 1);
  for (Machine& machine : story.machines()) machine.lose_power();
  CHECK_EQ(story.ending(), "x");
}

TEST_CASE("with flush.ms, a record is synced that long after it is written") {
  Story story({.settings = {{"log.flush.interval.ms", "2000"}}});
  story.write("x");
  story.wait(1s);
  CHECK_EQ(story.log(A)->synced_offset(), 0);
  story.wait(1500ms);
  for (const BrokerId broker : {A, B, C}) CHECK_EQ(story.log(broker)->synced_offset(), 1);
}

TEST_CASE("a batch whose epoch is damaged does not win an election") {
  Story story({.settings = {{"log.flush.interval.messages", "1"}}});
  story.write("x");
  story.write("y");
  for (Machine& machine : story.machines()) machine.lose_power();

  // No checksum covers the epoch. C's short log now seems the most recent of all.
  const std::string segment = segment_files(story[C], story.partition).at(0);
  story[C].disk().cut_file(segment, std::ssize(story[C].disk().contents(segment)) / 2);
  story[C].disk().flip_byte(segment, batch_layout::epoch + 1);
  CHECK_EQ(story.ending(), "x y");
}

TEST_CASE("a broker with a damaged epoch dies as it is admitted") {
  Story story({.settings = {{"log.flush.interval.messages", "1"}}});
  story.write("x");
  story[C].lose_power();
  story[C].disk().flip_byte(segment_files(story[C], story.partition).at(0),
                            batch_layout::epoch + 1);
  story[C].start();
  story[C].disk().halt_after(0);
  story.until([&] { return !story[C].is_running(); });
  CHECK_EQ(story.ending(), "x");
}

TEST_CASE("corruption in the middle of a leader's log does not spread") {
  Story story({.replicas = {A, B}, .settings = {{"log.segment.bytes", "100"}}});
  for (const char* value : {"x", "y", "z"}) story.write(value);
  story[A].terminate();
  story.until([&] { return !story[A].is_running(); });
  story[A].disk().flip_byte(segment_files(story[A], story.partition).at(1), batch_header_bytes + 2);
  story[A].start();
  story.until("leader B, ISR AB");
  story.ask(ElectLeaders{});

  story.move_to({A, B, C});
  story.until([&] { return story.log_end(C) == 3; });
  CHECK_EQ(story.ending(), "x y z");
  const std::vector<HistoryEvent> elections = story.history(EventKind::leader);
  CHECK_EQ(std::ranges::count(elections, Reason::log_damaged, &HistoryEvent::reason), 1);
}

}  // namespace
}  // namespace regent::sim
