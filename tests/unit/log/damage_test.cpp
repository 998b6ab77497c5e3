#include "cluster/log/disk/files.h"
#include "tests/unit/log/log_rig.h"

namespace regent {
namespace {

const std::string first_segment = offset_path(orders_folder, 0, ".log");

/// Forty 10 KB batches in each of three segments, on a broker that has stopped cleanly.
struct StoppedLog : LogRig {
  StoppedLog() : LogRig({.segment_bytes = 401'000}) {
    fill(120, 10'000);
    all = value_of(read_to_end());
    batch_bytes = std::ssize(all) / 120;
    run = store->identity().run;
    stop_cleanly();
  }

  Bytes all;
  std::int64_t batch_bytes = 0;
  RunId run;
};

TEST_CASE("a tail torn at any byte is cut back to the last whole batch") {
  const auto size = std::ssize(batch_of(2));
  for (std::int64_t cut = size; cut < 2 * size; ++cut) {
    LogRig rig;
    rig.append(batch_of(2));
    rig.append(batch_of(2));
    const RunId run = rig.store->identity().run;
    rig.kill();
    rig.disk.cut_file(first_segment, cut);
    rig.start();
    CHECK(!rig.intact_since(run));
    CHECK(values_in(rig.disk.contents(first_segment)).size() == 2);
    CHECK(rig.append(batch_of(1)).first_offset == 2);
  }
}

TEST_CASE("a write that the process never finished loses nothing") {
  LogRig rig;
  rig.fill(2);
  const RunId run = rig.store->identity().run;
  rig.disk.halt_after(0);
  CHECK(!rig.try_append(batch_of(50)));
  rig.kill();
  rig.start();
  CHECK(rig.intact_since(run));
  CHECK(rig.log().end_offset() == 2);
  CHECK(rig.set_aside_segments().empty());
}

TEST_CASE("a truncation that a crash interrupted is not undone by a later power cut") {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    LogRig rig({.segment_bytes = 500}, seed);
    rig.fill(8);
    rig.sync();
    rig.settle();
    rig.disk.halt_after(static_cast<std::int64_t>(seed % 15));
    std::ignore = rig.log().truncate(2, Keep::nothing);
    rig.kill();
    rig.start();
    const Offset end = rig.log().end_offset();
    rig.cut_power();
    rig.start();
    CHECK(rig.log().end_offset() == end);
  }
}

TEST_CASE("a start notices any flipped byte in a small log, and sets the rest aside") {
  const auto size = std::ssize(batch_of(2));
  for (std::int64_t position = size; position < 3 * size; ++position) {
    CAPTURE(position);
    LogRig rig;
    for (int count = 0; count < 3; ++count) rig.append(batch_of(2));
    const RunId run = rig.store->identity().run;
    rig.stop_cleanly();
    rig.disk.flip_byte(first_segment, position);
    const Bytes damaged = rig.disk.contents(first_segment);
    rig.start();
    CHECK(!rig.intact_since(run));
    CHECK(rig.log().end_offset() == position / size * 2);
    REQUIRE(rig.set_aside_segments().size() == 1);
    CHECK(rig.disk.contents(first_segment) + rig.disk.contents(rig.set_aside_segments()[0]) ==
          damaged);
  }
}

TEST_CASE("a start reads little of a large log, unless the power failed") {
  LogRig rig({.segment_bytes = 40 * mebibyte});
  rig.fill(700, 100'000);
  rig.settle();
  const auto read_by_start = [&] {
    const std::int64_t before = rig.disk.counters().bytes_read;
    rig.start();
    return rig.disk.counters().bytes_read - before;
  };
  rig.kill();
  CHECK(read_by_start() < 12 * mebibyte);
  CHECK(rig.log().synced_offset() < 700);
  rig.stop_cleanly();
  rig.disk.lose_power();
  CHECK(read_by_start() < mebibyte);
  CHECK(rig.log().synced_offset() == 700);
  rig.cut_power();
  CHECK(read_by_start() < mebibyte);
  CHECK(rig.log().end_offset() == 700);
}

TEST_CASE_FIXTURE(StoppedLog, "the tail is verified even when a checkpoint covers it") {
  disk.flip_byte(files(".log").back(), 39 * batch_bytes - 1);
  start();
  CHECK(!intact_since(run));
  CHECK(log().end_offset() == 118);
}

TEST_CASE_FIXTURE(StoppedLog, "an old segment that is short or missing ends the log") {
  SUBCASE("short") { disk.cut_file(files(".log")[1], 10); }
  SUBCASE("missing") { require_ok(disk.remove(files(".log")[1])); }
  start();
  CHECK(!intact_since(run));
  CHECK(log().end_offset() == 40);
  CHECK(disk.contents(set_aside_segments().at(0)).ends_with(all.substr(80 * batch_bytes)));
}

TEST_CASE_FIXTURE(StoppedLog, "a segment is verified before it is first read, and then recopied") {
  std::int64_t position = 20 * batch_bytes;
  SUBCASE("a record") { position += 500; }
  SUBCASE("an offset") { position += 7; }
  SUBCASE("a length") { position += 10; }
  SUBCASE("an epoch") { position += 15; }
  disk.flip_byte(first_segment, position);
  start();
  Bytes out;
  CHECK(value_of(log().read(0, 1, 1, true, out)) == Readiness::pending);
  CHECK(value_of(read(0)) == all.substr(0, 20 * batch_bytes));
  CHECK(outcome_of(read(20)) == "corrupt");
  CHECK(value_of(read_to_end(21)) == all.substr(21 * batch_bytes));
  settle();
  CHECK(damage_reports == 1);
  CHECK(log().damaged_from() == 20);

  require_ok(log().truncate(20, Keep::nothing));
  CHECK(!log().damaged_from());
  require_ok(log().append_as_follower(ByteView(all).substr(20 * batch_bytes)));
  CHECK(value_of(read_to_end()) == all);
}

TEST_CASE_FIXTURE(StoppedLog,
                  "new records are served without waiting for old ones to be verified") {
  start();
  fill(1);
  Bytes out;
  CHECK(value_of(log().read(120, 121, 1000, true, out)) == Readiness::ready);
  CHECK(values_in(out).size() == 1);
}

TEST_CASE_FIXTURE(StoppedLog, "damage that comes while running is never served") {
  start();
  require_ok(read_to_end());
  disk.flip_byte(first_segment, 5 * batch_bytes + 100);
  SUBCASE("met by a read") { CHECK(outcome_of(read(5)) == "corrupt"); }
  SUBCASE("found after distrust") {
    log().distrust(30);
    require_ok(read(30));
  }
  SUBCASE("met by a truncation") {
    CHECK(outcome_of(log().truncate(10, Keep::nothing)) == "corrupt");
    CHECK(log().end_offset() == 120);
  }
  CHECK(log().damaged_from() == 5);
}

TEST_CASE_FIXTURE(StoppedLog, "indexes and checkpoints that are missing or bad are rebuilt") {
  for (const char* extension : {".index", ".timeindex", ".checkpoint"}) {
    const std::string path = files(extension).at(extension[1] == 'c' ? 1 : 0);
    const Bytes good = disk.contents(path);
    for (int harm = 0; harm < 3; ++harm) {
      CAPTURE(path);
      CAPTURE(harm);
      if (harm == 0) require_ok(disk.remove(path));
      if (harm == 1) disk.cut_file(path, 13);
      if (harm == 2) disk.flip_byte(path, 30);
      start();
      CHECK(intact_since(run));
      CHECK(find_time(3)->offset == 3);
      CHECK(value_of(read_to_end(4)) == all.substr(4 * batch_bytes));
      CHECK(disk.contents(path).size() == good.size());
      if (extension[1] != 'c') CHECK(disk.contents(path) == good);
      stop_cleanly();
    }
  }
}

TEST_CASE_FIXTURE(StoppedLog, "an index that goes bad while running is mended") {
  start();
  require_ok(read(0));
  const std::string index = files(".index").front();
  disk.flip_byte(index, 10 * 8 + 6);
  CHECK(value_of(read(11, 12)) == all.substr(11 * batch_bytes, batch_bytes));
  CHECK(!log().damaged_from());
}

}  // namespace
}  // namespace regent
