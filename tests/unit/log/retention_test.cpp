#include "cluster/log/disk/files.h"
#include "tests/unit/log/log_rig.h"

namespace regent {
namespace {

/// Fifty batches of 100 bytes, ten to a segment, all committed.
struct FilledRig : LogRig {
  FilledRig() : LogRig({.segment_bytes = 1000}) {
    fill(20, 102);
    fill(30, 102, 3);
    log().set_high_watermark(50);
  }

  void delete_below(Offset offset) {
    require_ok(log().advance_start(offset));
    settle();
  }
  Duration age_of(std::int64_t timestamp) {
    return loop->wall_time() - WallTime(Duration(timestamp));
  }
};

TEST_CASE("retention by size keeps at least that much, in whole segments") {
  FilledRig rig;
  CHECK(rig.log().expired_below({}) == 0);
  CHECK(rig.log().expired_below({.bytes = 4001}) == 0);
  CHECK(rig.log().expired_below({.bytes = 4000}) == 10);
  CHECK(rig.log().expired_below({.bytes = 1500}) == 30);
  CHECK(rig.log().expired_below({.bytes = 0}) == 50);
  rig.log().set_high_watermark(25);
  CHECK(rig.log().expired_below({.bytes = 0}) == 20);
}

TEST_CASE("retention by time goes by a segment's newest record, and stops at the first too young") {
  FilledRig rig;
  CHECK(rig.log().expired_below({.age = rig.age_of(9)}) == 0);
  CHECK(rig.log().expired_below({.age = rig.age_of(10)}) == 10);
  CHECK(rig.log().expired_below({.age = rig.age_of(49)}) == 40);
  CHECK(rig.log().expired_below({.age = 0ms}) == 50);

  rig.append(batch_of(1, Bytes(900, 'x'), INT64_MAX), 3);
  rig.append(batch_of(1, Bytes(900, 'x'), 1), 3);
  rig.log().set_high_watermark(52);
  CHECK(rig.log().expired_below({.age = 0ms}) == 50);
}

TEST_CASE("records without timestamps expire by when they were written") {
  LogRig rig({.segment_age = 10s});
  rig.append(batch_of(1, "r", no_timestamp));
  rig.log().set_high_watermark(1);
  rig.scheduler.run_for(14s);
  CHECK(rig.log().expired_below({.age = 5s}) == 0);
  rig.scheduler.run_for(2s);
  CHECK(rig.log().expired_below({.age = 5s}) == 1);
}

TEST_CASE("what is below the start is not served, and its files go") {
  FilledRig rig;
  rig.delete_below(25);
  for (const bool restarted : {false, true}) {
    CAPTURE(restarted);
    CHECK(rig.log().start_offset() == 25);
    CHECK(outcome_of(rig.read(24)) == "offset_out_of_range");
    CHECK(values_in(value_of(rig.read_to_end(25))).size() == 25);
    CHECK(rig.find_time(0)->offset == 25);
    CHECK(rig.files(".log").size() == 3);
    CHECK(rig.files("index") ==
          std::vector<std::string>{"/data/orders-0/00000000000000000020.timeindex",
                                   "/data/orders-0/00000000000000000030.timeindex"});
    CHECK(rig.log().size_bytes() == 3000);
    CHECK(rig.log().end_of_epoch(LeaderEpoch{2}).end_offset == 20);
    rig.cut_power();
    rig.start();
    CHECK(rig.log().high_watermark() == 25);
  }
  rig.settle();
  CHECK(rig.disk.files(".deleted").empty());
}

TEST_CASE("the start never passes the high watermark, nor goes back") {
  FilledRig rig;
  rig.log().set_high_watermark(12);
  rig.delete_below(40);
  CHECK(rig.log().start_offset() == 12);
  rig.delete_below(3);
  CHECK(rig.log().start_offset() == 12);
}

TEST_CASE("a log with nothing left keeps its end, epoch and producers") {
  FilledRig rig;
  const Bytes batch = batch_of(2, "p", 1, {7, 0, 0});
  rig.append(batch, 4);
  rig.log().set_high_watermark(52);
  rig.delete_below(52);
  const RunId run = rig.store->identity().run;
  rig.kill();
  rig.start();
  CHECK(rig.intact_since(run));
  CHECK(rig.log().size_bytes() == 0);
  CHECK(rig.log().end_offset() == 52);
  CHECK(rig.log().last_epoch() == LeaderEpoch{4});
  CHECK(rig.append(batch, 4).duplicate);
  CHECK(outcome_of(rig.try_append(batch_of(1, "p", 1, {7, 0, 3}), 4)) == "out_of_order_sequence");

  SUBCASE("and even without its checkpoints, its epoch") {
    rig.stop_cleanly();
    for (const std::string& path : rig.files(".checkpoint")) require_ok(rig.disk.remove(path));
    rig.start();
    CHECK(rig.intact_since(run));
    CHECK(rig.log().last_epoch() == LeaderEpoch{4});
    CHECK(rig.append(batch_of(1, "p", 1, {7, 0, 2}), 4).first_offset == 52);
  }
}

TEST_CASE("a search by time ignores deleted records, also inside a batch") {
  LogRig rig({.index_interval_bytes = 0});
  rig.append(BatchBuilder().add("a", 900).build());
  rig.append(BatchBuilder().add("b", 800).add("c", 10).build());
  rig.append(BatchBuilder().add("d", 30).build());
  rig.append(BatchBuilder().add("e", 20).build());
  rig.log().set_high_watermark(5);
  require_ok(rig.log().advance_start(2));
  CHECK(rig.find_time(5)->offset == 2);
  CHECK(rig.find_time(15)->offset == 3);
  CHECK_FALSE(rig.find_time(500).has_value());
  CHECK(rig.find_latest_time()->offset == 3);
  CHECK(rig.find_latest_time(3)->offset == 2);
}

TEST_CASE("a truncation below the start leaves an empty log there") {
  for (const Offset cut : {22, 15, 0}) {
    CAPTURE(cut);
    FilledRig rig;
    rig.delete_below(25);
    const auto aside = value_of(rig.log().truncate(cut, Keep::set_aside));
    CHECK(aside->first_offset == std::max<Offset>(cut, 20));
    rig.append(batch_of(40), 5);
    rig.kill();
    rig.start();
    CHECK(rig.log().start_offset() == cut);
    CHECK(rig.log().end_of_epoch(LeaderEpoch{4}).end_offset == cut);
    CHECK(values_in(value_of(rig.read_to_end(cut))).size() == 40);
  }
}

TEST_CASE("a replica restarted from a summary knows the epochs and producers before it") {
  FilledRig leader;
  const Bytes early = batch_of(1, "p", 1, {7, 0, 0});
  leader.append(early, 4);
  leader.append(batch_of(1, "q", 1, {8, 0, 0}), 4);

  LogRig follower;
  follower.fill(3);
  require_ok(follower.log().restart_after(leader.log().summary_below(51)));
  require_ok(follower.log().append_as_follower(value_of(leader.read(51))));
  follower.sync();
  follower.cut_power();
  follower.start();
  CHECK(follower.log().start_offset() == 51);
  CHECK(follower.log().epoch_at(19) == LeaderEpoch{0});
  CHECK(follower.append(early, 4).first_offset == 50);
  CHECK(follower.append(batch_of(1, "q", 1, {8, 0, 0}), 4).duplicate);
  CHECK(outcome_of(follower.log().restart_after("nonsense")) == "corrupt");
  CHECK(follower.log().end_offset() == 52);
}

TEST_CASE("a missing first segment is damage, not retention") {
  FilledRig rig;
  rig.delete_below(25);
  const RunId run = rig.store->identity().run;
  rig.stop_cleanly();
  require_ok(rig.disk.remove(rig.files(".log").front()));
  rig.start();
  CHECK_FALSE(rig.intact_since(run));
  CHECK(rig.log().end_offset() == 25);
  CHECK(rig.set_aside_segments().size() == 1);
}

TEST_CASE("a crash at any step of a deletion loses nothing that was to stay") {
  for (const Offset start : {25, 50}) {
    bool halted = true;
    for (std::int64_t changes = 0; halted; ++changes) {
      for (const bool power_cut : {false, true}) {
        CAPTURE(start);
        CAPTURE(changes);
        CAPTURE(power_cut);
        FilledRig rig;
        rig.sync();
        rig.disk.halt_after(changes);
        std::ignore = rig.log().advance_start(start);
        rig.settle();
        halted = rig.disk.halted();
        power_cut ? rig.cut_power() : rig.kill();
        rig.start();
        const Offset found = rig.log().start_offset();
        REQUIRE((found == 0 || found == start));
        REQUIRE(rig.log().last_epoch() == LeaderEpoch{3});
        REQUIRE(std::ssize(values_in(value_of(rig.read_to_end(found)))) == 50 - found);

        rig.log().set_high_watermark(50);
        rig.delete_below(start);
        REQUIRE(rig.log().size_bytes() == (start == 25 ? 3000 : 0));
        REQUIRE(rig.files("").front() >= offset_path(orders_folder, start == 25 ? 20 : 50, ""));
      }
    }
  }
}

}  // namespace
}  // namespace regent
