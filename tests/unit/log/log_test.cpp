#include "cluster/log/disk/file_cache.h"
#include "cluster/log/disk/files.h"
#include "tests/unit/log/log_rig.h"

namespace regent {
namespace {

using Values = std::vector<std::string>;

TEST_CASE("a log has no folder until its first append, and then Kafka's names") {
  LogRig rig;
  CHECK(value_of(rig.read(0)).empty());
  rig.sync();
  CHECK(rig.files("").empty());
  rig.append(batch_of(1));
  CHECK(rig.files("") ==
        Values{"/data/orders-0/00000000000000000000.log", "/data/orders-0/partition.metadata"});
  CHECK(rig.disk.contents("/data/orders-0/partition.metadata") ==
        "version: 0\ntopic_id: " + to_string(orders_key.topic));
}

TEST_CASE("an index has no file until it has an entry") {
  LogRig rig;
  rig.fill(1);
  rig.stop_cleanly();
  rig.start();
  CHECK(rig.files("index").empty());
  rig.fill(200);
  rig.stop_cleanly();
  CHECK(rig.files("index") == Values{"/data/orders-0/00000000000000000000.index",
                                     "/data/orders-0/00000000000000000000.timeindex"});
}

TEST_CASE("an append is one write and no sync, and a tail read takes only its own bytes") {
  LogRig rig;
  rig.fill(100);
  require_ok(rig.read_to_end());
  const auto before = rig.disk.counters();
  rig.fill(1);
  const Bytes tail = value_of(rig.read(100));
  CHECK(rig.disk.counters().writes == before.writes + 1);
  CHECK(rig.disk.counters().syncs == before.syncs);
  CHECK(rig.disk.counters().bytes_read == before.bytes_read + std::ssize(tail));
}

TEST_CASE("of a large batch that does not fit, only the header is read") {
  LogRig rig;
  rig.fill(4, 100'000);
  const auto before = rig.disk.counters();
  const Bytes two = value_of(rig.read(0, INT64_MAX, 290'000));
  CHECK(values_in(two).size() == 2);
  CHECK(rig.disk.counters().bytes_read - before.bytes_read == two.size() + batch_header_bytes);
}

TEST_CASE("a log keeps two checkpoints inside a segment, and starts from the later") {
  LogRig rig;
  rig.fill(40, 1'000'000);
  CHECK(rig.files(".checkpoint") == Values{"/data/orders-0/00000000000000000027.checkpoint",
                                           "/data/orders-0/00000000000000000036.checkpoint"});
  rig.kill();
  const auto before = rig.disk.counters();
  rig.start();
  CHECK(rig.log().end_offset() == 40);
  CHECK(rig.disk.counters().bytes_read - before.bytes_read < 9'000'000);
}

TEST_CASE("reads give whole batches within both limits") {
  LogRig rig;
  const std::size_t size = batch_of(2, "a").size();
  for (const char* prefix : {"a", "b", "c"}) rig.append(batch_of(2, prefix));
  CHECK(values_in(value_of(rig.read(3))) == Values{"b0", "b1", "c0", "c1"});
  CHECK(values_in(value_of(rig.read(0, 5))) == Values{"a0", "a1", "b0", "b1"});
  CHECK(values_in(value_of(rig.read(0, 6, 2 * size - 1))) == Values{"a0", "a1"});
  CHECK(values_in(value_of(rig.read(2, 6, 1, true))) == Values{"b0", "b1"});
  CHECK(value_of(rig.read(2, 6, size - 1, false)).empty());
  CHECK(value_of(rig.read(6)).empty());
  CHECK(outcome_of(rig.read(7)) == "offset_out_of_range");
  CHECK(outcome_of(rig.read(-1)) == "offset_out_of_range");
}

TEST_CASE("segments roll by size and by age, and a full one is synced unasked") {
  LogRig rig({.segment_bytes = 1000, .segment_age = 1h});
  rig.fill(25);
  CHECK(rig.files(".log").size() == 3);
  CHECK(rig.disk.contents(offset_path(orders_folder, 10, ".log")).size() <= 1000);
  rig.settle();
  CHECK(rig.log().synced_offset() >= 20);
  rig.scheduler.run_for(61min);
  rig.fill(1);
  CHECK(rig.files(".log").back() == offset_path(orders_folder, 25, ".log"));
  CHECK(value_of(rig.read(0)).size() == rig.log().size_bytes());
}

TEST_CASE("epochs end where the next begins") {
  LogRig rig;
  rig.append(batch_of(2), 2);
  rig.append(batch_of(3), 5);
  const auto end_of = [&](int epoch) {
    const EpochEnd end = rig.log().end_of_epoch(LeaderEpoch{epoch});
    return fmt::format("{} {}", raw(end.epoch.value_or(LeaderEpoch{-1})), end.end_offset);
  };
  CHECK(end_of(1) == "-1 0");
  CHECK(end_of(2) == "2 2");
  CHECK(end_of(4) == "2 2");
  CHECK(end_of(9) == "5 5");
  CHECK(rig.log().epoch_at(2) == LeaderEpoch{5});
  CHECK(!rig.log().epoch_at(5));
  CHECK(outcome_of(rig.try_append(batch_of(1), 4)) == "fenced");
}

TEST_CASE("a follower takes all of a leader's batches or none") {
  LogRig leader;
  leader.append(batch_of(2), 1);
  leader.append(batch_of(2), 2);
  const Bytes good = value_of(leader.read(0));
  const std::size_t second = good.size() / 2;
  Bytes flipped = good;
  flipped.back() ^= 1;
  Bytes falling = good;
  stamp_batch(std::span(falling).subspan(second), 2, LeaderEpoch{0});

  LogRig follower;
  for (const Bytes& bad : {flipped, falling, good.substr(second), good.substr(0, second + 70)}) {
    CHECK(outcome_of(follower.log().append_as_follower(bad)) == "corrupt");
    CHECK(follower.log().end_offset() == 0);
  }
  require_ok(follower.log().append_as_follower(good));
  CHECK(value_of(follower.read(0)) == good);
}

TEST_CASE("log append time replaces the producer's, also in the answer to a retry") {
  LogRig rig({.log_append_time = true});
  const Bytes batch = batch_of(2, "r", 5, {1, 0, 0});
  const WallTime then = rig.loop->wall_time();
  CHECK(rig.append(batch).log_append_time == then);
  rig.settle();
  CHECK(rig.append(batch).log_append_time == then);
  CHECK(rig.find_time(6)->timestamp == then.time_since_epoch().count());
  CHECK(values_in(value_of(rig.read(0))).size() == 2);
}

TEST_CASE("offsets by time look inside batches, and stay below the limit") {
  LogRig rig;
  rig.append(BatchBuilder(Codec::zstd).add("a", 10).add("b", 30).add("c", 20).build());
  rig.append(BatchBuilder().add("d", 15).add("e", 40).add("f", 40).build(), 1);
  CHECK(rig.find_time(0)->offset == 0);
  CHECK(rig.find_time(15)->offset == 1);
  CHECK(rig.find_time(31)->epoch == LeaderEpoch{1});
  CHECK(!rig.find_time(41));
  CHECK(!rig.find_time(31, 3));
  CHECK(rig.find_latest_time()->offset == 4);
  CHECK(rig.find_latest_time(3)->timestamp == 30);
  CHECK(!rig.find_latest_time(0));
}

TEST_CASE("a read that would wait for the disk is done beside the loop") {
  LogRig rig;
  rig.fill(10);
  rig.disk.set_cold_read_percent(100);
  Bytes out;
  const std::int64_t read_before = rig.disk.counters().bytes_read;
  CHECK(value_of(rig.log().read(0, 10, 5000, true, out)) == Readiness::pending);
  CHECK(out.empty());
  CHECK(rig.disk.counters().bytes_read == read_before);
  CHECK(values_in(value_of(rig.read(0))).size() == 10);
}

TEST_CASE("syncs are shared, and one that a truncation overtakes still covers the end") {
  LogRig rig;
  rig.fill(1);
  rig.sync();
  rig.fill(9);
  const std::int64_t syncs_before = rig.disk.counters().syncs;
  int done = 0;
  for (int caller = 0; caller < 5; ++caller) rig.log().sync([&] { ++done; });
  CHECK(rig.store->syncing_since() == rig.loop->now());
  rig.settle();
  CHECK(done == 5);
  CHECK(rig.disk.counters().syncs == syncs_before + 1);
  CHECK(!rig.store->syncing_since());

  rig.fill(5);
  rig.log().sync([&] { ++done; });
  require_ok(rig.log().truncate(8, Keep::nothing));
  CHECK(rig.log().synced_offset() == 8);
  rig.fill(7, 200, 1);
  rig.sync();
  CHECK(done == 6);
  rig.cut_power();
  rig.start();
  CHECK(rig.log().end_offset() == 15);
}

TEST_CASE("truncated records are set aside in a file that outlasts the log") {
  LogRig rig({.segment_bytes = 200});
  for (const char* prefix : {"a", "b", "c", "d", "e"}) rig.append(batch_of(2, prefix));
  rig.log().set_high_watermark(10);
  const SetAside aside = *value_of(rig.log().truncate(3, Keep::set_aside));
  CHECK(rig.log().end_offset() == 2);
  CHECK(rig.log().high_watermark() == 2);
  CHECK(aside.first_offset == 2);
  CHECK(aside.records == 8);
  CHECK(!value_of(rig.log().truncate(2, Keep::set_aside)));
  require_ok(rig.store->remove(orders_key));
  rig.cut_power();
  rig.start();
  CHECK(values_in(rig.disk.contents(aside.path)) ==
        Values{"b0", "b1", "c0", "c1", "d0", "d1", "e0", "e1"});
}

TEST_CASE("what is too much to copy is set aside as whole segments") {
  LogRig rig({.segment_bytes = 30 * mebibyte});
  rig.fill(70, 1'000'000);
  const std::int64_t size = rig.log().size_bytes();
  CHECK(value_of(rig.log().truncate(1, Keep::set_aside))->records == 69);
  rig.cut_power();
  rig.start();
  std::int64_t kept = rig.log().size_bytes();
  for (const auto& path : rig.set_aside_segments()) kept += std::ssize(rig.disk.contents(path));
  CHECK(rig.set_aside_segments().size() == 2);
  CHECK(kept == size);
}

TEST_CASE("open files are bounded, and none stays open while idle") {
  LogRig rig;
  const std::int64_t at_rest = rig.disk.counters().open_files;
  for (PartitionIndex index = 0; index < 600; ++index) {
    Bytes batch = batch_of(1);
    require_ok(rig.log({orders_key.topic, index}).append_as_leader(batch, LeaderEpoch{0}));
  }
  CHECK(rig.disk.counters().open_files == at_rest + FileCache::capacity);
  rig.scheduler.run_for(2 * FileCache::idle_period + 1s);
  CHECK(rig.disk.counters().open_files == at_rest);
  const RunId run = rig.store->identity().run;
  rig.kill();
  rig.start();
  CHECK(rig.intact_since(run));
  CHECK(rig.store->partitions().size() == 600);
}

}  // namespace
}  // namespace regent
