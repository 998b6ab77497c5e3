// Moving a log between two directories while it is in use.

#include "cluster/log/disk/files.h"
#include "tests/unit/log/log_rig.h"

namespace regent {
namespace {

/// A broker with /data and /more, and an "orders-0" of several segments in /data.
struct TwoDisks : LogRig {
  explicit TwoDisks(std::uint64_t seed = 1)
      : LogRig({.segment_bytes = 1000, .index_interval_bytes = 200}, seed) {
    stop_cleanly();
    directories.emplace_back("/more");
    start();
    admit();
    run = store->identity().run;
    for (int count = 0; count < 40; ++count) REQUIRE(write());
  }

  /// Appends a record unlike any other, and remembers it if that succeeds.
  bool write() {
    const std::string value = fmt::format("value {} ", ++writes);
    const std::string key = fmt::format("key {}", writes % 5);
    if (!try_append(BatchBuilder().add(Record{.timestamp = 1, .key = key, .value = value}).build(),
                    epoch))
      return false;
    written.push_back(value);
    log().set_high_watermark(log().end_offset());
    return true;
  }

  void move_to(const std::string& directory) { require_ok(store->move(orders_key, directory)); }
  bool is_moving() { return !log().future_directory().empty(); }
  void finish_move() {
    REQUIRE(scheduler.run_until([&] { return !is_moving(); }, 60s));
    settle();
  }
  void copy_some() {
    move_rate = 2000;
    move_to("/more");
    scheduler.run_for(700ms);
    REQUIRE(log().future_size_bytes() > 0);
    REQUIRE(log().future_size_bytes() < log().size_bytes());
  }

  std::vector<std::string> values() {
    return values_in(value_of(read_to_end(log().start_offset())));
  }
  /// The disk holds one copy, in this directory, and nothing else of it.
  void check_only_in(const std::string& directory) {
    CHECK(log().directory() == directory);
    CHECK(disk.files("partition.metadata") ==
          std::vector{directory + "/orders-0/partition.metadata"});
    for (const std::string& each : directories) {
      for (const DirectoryEntry& entry : value_of(disk.list(each))) {
        CAPTURE(entry.name);
        CHECK((!entry.is_directory || (each == directory && entry.name == "orders-0")));
      }
    }
  }
  std::map<std::string, Bytes> files_in(const std::string& folder) {
    std::map<std::string, Bytes> found;
    for (const DirectoryEntry& entry : value_of(disk.list(folder))) {
      found[entry.name] = disk.contents(path_in(folder, entry.name));
    }
    return found;
  }

  RunId run;
  int writes = 0;
  int epoch = 0;
  std::vector<std::string> written;
};

TEST_CASE_FIXTURE(TwoDisks, "a log moves under writes, at its throttle, and the broker is intact") {
  move_rate = 2000;
  const sim::Micros began = scheduler.now();
  move_to("/more");
  CHECK(log().future_directory() == "/more");
  while (is_moving()) {
    REQUIRE(write());
    CHECK(values() == written);
    scheduler.run_for(200ms);
  }
  const std::chrono::duration<double> took = scheduler.now() - began;
  CHECK(took.count() > static_cast<double>(log().size_bytes()) / 2000 - 1);
  REQUIRE(write());
  settle();
  check_only_in("/more");
  kill();
  start();
  CHECK(intact_since(run));
  CHECK(values() == written);
  CHECK(log().high_watermark() == log().end_offset());
}

TEST_CASE("a crash or power cut at any step of a move leaves one whole log, and the move goes on") {
  for (const bool power_cut : {false, true}) {
    for (const std::string to : {"/more", "/data"}) {
      for (std::int64_t step = 0;; ++step) {
        CAPTURE(power_cut);
        CAPTURE(to);
        CAPTURE(step);
        TwoDisks rig(step);
        if (to == "/data") {  // Startup meets the two copies in the other order.
          rig.move_to("/more");
          rig.finish_move();
        }
        rig.sync();
        std::size_t synced = rig.written.size();
        rig.move_to(to);
        rig.disk.halt_after(step);
        for (int turn = 0; turn < 12 && rig.write(); ++turn) {
          rig.log().sync([&synced, count = rig.written.size()] { synced = count; });
          rig.scheduler.run_for(1ms);
        }
        rig.settle();
        if (!rig.disk.halted()) {
          CHECK(step > 60);
          break;
        }
        power_cut ? rig.cut_power() : rig.kill();
        rig.start();
        CHECK(rig.intact_since(rig.run) == !power_cut);
        std::vector<std::string> found = rig.values();
        REQUIRE(found.size() >= (power_cut ? synced : rig.written.size()));
        // The append that the crash interrupted may be there too.
        const std::size_t common = std::min(found.size(), rig.written.size());
        CHECK(std::equal(found.begin(), found.begin() + common, rig.written.begin()));
        if (power_cut) rig.move_to(to);  // The request itself may have been lost.
        rig.finish_move();
        CHECK(rig.values() == found);
        std::ignore = rig.disk.remove("/data/regent-set-aside");
        std::ignore = rig.disk.remove("/more/regent-set-aside");
        rig.check_only_in(to);
      }
    }
  }
}

TEST_CASE("whatever happens to a log in mid-copy, its files arrive as they are") {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    TwoDisks rig(seed);
    sim::Random& random = rig.scheduler.random();
    rig.sync();
    if (random.percent(50)) rig.log().compact({}, 0, [] {});
    rig.move_rate = random.pick({3000, 10'000, 30'000});
    rig.move_to("/more");
    std::map<std::string, Bytes> last_in_source;
    rig.loop->after_each_task = [&] {
      if (rig.log().directory() == "/data") {
        last_in_source = rig.files_in("/data/orders-0");
      } else if (!last_in_source.empty()) {
        CHECK(rig.files_in("/more/orders-0") == std::exchange(last_in_source, {}));
      }
    };
    for (int turn = 0; turn < 8 && rig.is_moving(); ++turn) {
      Log& log = rig.log();
      if (random.percent(40)) {
        require_ok(
            log.truncate(std::max(log.start_offset(), log.end_offset() - 12), Keep::nothing));
        ++rig.epoch;
      } else if (random.percent(30)) {
        require_ok(log.advance_start(log.start_offset() + 7));
      }
      for (int count = random.between(0, 15); count > 0; --count) REQUIRE(rig.write());
      rig.loop->after_each_task();
      rig.scheduler.run_for(random.between(1ms, 150ms));
    }
    rig.finish_move();
    rig.loop->after_each_task = nullptr;
    const std::vector<std::string> served = rig.values();
    rig.check_only_in("/more");
    rig.kill();
    rig.start();
    CHECK(rig.intact_since(rig.run));
    CHECK(rig.values() == served);
    CHECK(rig.failures.empty());
  }
}

TEST_CASE_FIXTURE(TwoDisks, "a move that cannot end, or is cancelled, leaves the log as it was") {
  copy_some();
  SUBCASE("it is cancelled") { move_to("/data"); }
  SUBCASE("the destination fills") { disk.set_capacity(disk.used_bytes() + 500); }
  SUBCASE("a write there fails") { disk.fail_writes(1); }
  SUBCASE("a sync there fails") { disk.fail_syncs(1); }
  finish_move();
  disk.heal();
  REQUIRE(write());
  check_only_in("/data");
  CHECK(failures.empty());
  kill();
  start();
  CHECK(!is_moving());
  CHECK(intact_since(run));
  CHECK(values() == written);
}

TEST_CASE_FIXTURE(TwoDisks, "a move ends with its log") {
  copy_some();
  SUBCASE("removed") { require_ok(store->remove(orders_key)); }
  SUBCASE("kept for undeleting") { require_ok(store->retire(orders_key)); }
  SUBCASE("set aside") { require_ok(store->set_aside(orders_key)); }
  scheduler.run_for(10s);
  for (const DirectoryEntry& entry : value_of(disk.list("/more"))) CHECK(!entry.is_directory);
  CHECK(failures.empty());
}

TEST_CASE_FIXTURE(TwoDisks, "a move goes on after a clean stop, and waits at a rate of zero") {
  copy_some();
  stop_cleanly();
  disk.lose_power();
  move_rate = 0;
  start();
  scheduler.run_for(10s);
  CHECK(log().future_directory() == "/more");
  move_rate.reset();
  finish_move();
  check_only_in("/more");
  CHECK(intact_since(run));
  CHECK(values() == written);
}

TEST_CASE_FIXTURE(TwoDisks, "a log that begins again stays in the directory chosen for it") {
  const Bytes summary = log().summary_below(log().end_offset());
  SUBCASE("in mid-copy") { copy_some(); }
  SUBCASE("after its move") {
    move_to("/more");
    finish_move();
  }
  require_ok(log().restart_after(summary));
  finish_move();
  REQUIRE(write());
  check_only_in("/more");
  CHECK(values() == std::vector{written.back()});
}

TEST_CASE_FIXTURE(TwoDisks, "a log without records is made where it was asked for") {
  CHECK(outcome_of(store->move(payments_key, "/nowhere")) == "not_found");
  SUBCASE("before it exists") {}
  SUBCASE("while it is empty") { log(payments_key, "payments"); }
  require_ok(store->move(payments_key, "/data"));
  Bytes batch = batch_of(1);
  require_ok(log(payments_key, "payments").append_as_leader(batch, LeaderEpoch{0}));
  CHECK(log(payments_key, "payments").directory() == "/data");
}

TEST_CASE_FIXTURE(TwoDisks,
                  "naming a directory for a log whose disk is away does not displace it") {
  move_to("/more");
  finish_move();
  stop_cleanly();
  directories.pop_back();
  start();
  REQUIRE(log().end_offset() == 0);
  move_to("/data");
  stop_cleanly();
  directories.emplace_back("/more");
  start();
  CHECK(values() == written);
}

TEST_CASE_FIXTURE(TwoDisks, "only a directory that was emptied may leave log.dirs unmissed") {
  move_to("/more");
  finish_move();
  stop_cleanly();
  bool lost_nothing = false;
  SUBCASE("the empty one") {
    directories = {"/more"};
    lost_nothing = true;
  }
  SUBCASE("the other") { directories = {"/data"}; }
  start();
  CHECK(intact_since(run) == lost_nothing);
  CHECK(store->identity().lacks_unknown_logs == !lost_nothing);
}

TEST_CASE("a failed sync of the destination directory stops the logs, and no original is deleted") {
  SUBCASE("at the first step") {
    TwoDisks rig;
    rig.settle();
    rig.move_to("/more");
    rig.disk.fail_syncs(1);
    rig.settle();
    CHECK(rig.failures.size() == 1);
  }
  SUBCASE("while switching over") {
    TwoDisks rig;
    rig.settle();
    // Once all is copied, the next sync on the loop is that of the directory.
    rig.loop->after_each_task = [&] {
      if (!rig.disk.files("/copy/partition.metadata").empty()) rig.disk.fail_syncs(1);
    };
    rig.move_to("/more");
    rig.settle();
    REQUIRE(rig.failures.size() == 1);
    rig.disk.heal();
    rig.kill();
    rig.start();
    CHECK(rig.log().directory() == "/more");
    CHECK(rig.values() == rig.written);
    CHECK(rig.set_aside_segments().size() == rig.disk.files(".log").size() / 2);
  }
}

}  // namespace
}  // namespace regent
