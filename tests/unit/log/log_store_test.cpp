#include "cluster/log/directory/log_folder.h"
#include "cluster/log/disk/files.h"
#include "tests/unit/log/log_rig.h"

namespace regent {
namespace {

/// An admitted broker with ten records in "orders-0", of which five are committed.
struct Admitted : LogRig {
  Admitted() {
    admit();
    fill(10);
    log().set_high_watermark(5);
    run = store->identity().run;
  }

  void add_directory() {
    stop_cleanly();
    directories.emplace_back("/more/logs");
    start();
    Bytes batch = batch_of(1);
    require_ok(log(payments_key, "payments").append_as_leader(batch, LeaderEpoch{0}));
  }

  void put(const std::string& folder, std::string_view name, ByteView bytes) {
    require_ok(ensure_directory(disk, folder));
    require_ok(write_whole_file(disk, path_in(folder, name), bytes));
  }

  void check_refused(std::string_view code, std::string_view cause) {
    const Status started = try_start();
    REQUIRE(outcome_of(started) == code);
    CAPTURE(started.error().message);
    CHECK(started.error().message.find(cause) != std::string::npos);
  }

  RunId run;
};

TEST_CASE_FIXTURE(Admitted, "a restart that loses nothing is intact") {
  const DiskId disk_id = store->identity().disk;
  SUBCASE("the process died") { kill(); }
  SUBCASE("a clean stop and a reboot") {
    stop_cleanly();
    disk.lose_power();
  }
  start();
  CHECK(store->identity().intact_runs == std::vector{run, store->identity().run});
  CHECK(store->identity().disk == disk_id);
  CHECK(store->identity().starts == 2);
  CHECK(store->identity().cluster_id == "cluster-a");
  CHECK(log().high_watermark() == 5);
  admit();
  CHECK(store->identity().intact_runs == std::vector{store->identity().run});
}

TEST_CASE_FIXTURE(Admitted, "a restart that may have lost records is not intact, nor is the next") {
  SUBCASE("a power cut") { cut_power(); }
  SUBCASE("a power cut in the run after a clean stop") {
    stop_cleanly();
    start();
    cut_power();
  }
  SUBCASE("a log is missing") {
    stop_cleanly();
    require_ok(disk.remove("/data/orders-0"));
  }
  SUBCASE("a log's topic id is damaged") {
    stop_cleanly();
    disk.cut_file("/data/orders-0/partition.metadata", 20);
  }
  SUBCASE("the notes are missing") {
    kill();
    require_ok(disk.remove("/data/regent.notes"));
  }
  SUBCASE("one of two directories is wiped") {
    add_directory();
    stop_cleanly();
    require_ok(disk.remove("/more"));
  }
  SUBCASE("one of two directories is left out") {
    add_directory();
    stop_cleanly();
    directories.pop_back();
  }
  for (int restart = 0; restart < 2; ++restart) {
    start();
    CHECK(!intact_since(run));
    CHECK(log().high_watermark() == 0);
    kill();
  }
}

TEST_CASE("many logs are synced together at a clean stop, or one by one if that fails") {
  constexpr PartitionIndex logs = 100;
  LogRig rig;
  rig.admit();
  const RunId run = rig.store->identity().run;
  for (PartitionIndex index = 0; index < logs; ++index) {
    Bytes batch = batch_of(3);
    require_ok(rig.log({orders_key.topic, index}).append_as_leader(batch, LeaderEpoch{0}));
  }
  bool together = true;
  SUBCASE("together") {}
  SUBCASE("one by one") {
    rig.disk.fail_syncs(1);
    together = false;
  }
  const std::int64_t syncs_before = rig.disk.counters().syncs;
  rig.stop_cleanly();
  CHECK_EQ(rig.disk.counters().syncs - syncs_before < logs, together);
  rig.disk.lose_power();
  rig.start();
  CHECK(rig.intact_since(run));
  for (PartitionIndex index = 0; index < logs; ++index) {
    CHECK_EQ(rig.log({orders_key.topic, index}).end_offset(), 3);
  }
}

TEST_CASE("a read holds on to little more memory than it returns") {
  LogRig rig;
  rig.fill(1, 3000);
  rig.fill(1, 900'000);
  Bytes out;
  require_ok(rig.log().read(0, 2, 900'000, true, out));
  CHECK_EQ(values_in(out).size(), 1);
  CHECK(out.capacity() < 10'000);
}

TEST_CASE("a loss is not forgotten, wherever the start that finds it dies") {
  for (int harm = 0; harm < 3; ++harm) {
    for (std::int64_t steps = 0;; ++steps) {
      Admitted rig;
      rig.stop_cleanly();
      if (harm == 0) rig.disk.cut_file(rig.files(".log").front(), 550);
      if (harm > 0) require_ok(rig.disk.remove("/data/orders-0"));
      if (harm == 2) require_ok(rig.disk.remove("/data/regent.notes"));
      rig.disk.halt_after(steps);
      const bool finished = rig.try_start().ok();
      rig.kill();
      rig.start();
      REQUIRE(!rig.intact_since(rig.run));
      if (finished) break;
    }
  }
}

TEST_CASE_FIXTURE(Admitted, "a crash loop keeps the admitted run in a list of bounded length") {
  for (int restart = 0; restart < 50; ++restart) {
    kill();
    start();
  }
  CHECK(intact_since(run));
  CHECK(store->identity().intact_runs.size() == 32);
}

TEST_CASE_FIXTURE(Admitted, "a wiped disk has a new id and no cluster") {
  const DiskId old = store->identity().disk;
  kill();
  disk.wipe();
  start();
  CHECK(store->identity().disk != old);
  CHECK(store->identity().cluster_id.empty());
  CHECK(!intact_since(run));
}

TEST_CASE_FIXTURE(Admitted, "a directory can be added, and new logs go to the emptiest") {
  add_directory();
  CHECK(intact_since(run));
  CHECK(disk.list("/more/logs/payments-0").ok());
  CHECK(store->usage().size() == 2);
  kill();
  std::swap(directories[0], directories[1]);
  start();
  CHECK(intact_since(run));
  CHECK(store->partitions().size() == 2);
}

TEST_CASE("of two directories that were away in turn, the log that got further is served") {
  for (const int extra_starts : {0, 2}) {
    for (const auto& [batches, epoch, served] : {std::tuple{4, 1, 4}, {4, 0, 10}, {12, 0, 12}}) {
      Admitted rig;
      rig.add_directory();
      for (int start = 0; start <= extra_starts; ++start) {
        rig.kill();
        rig.directories = {"/data"};
        rig.start();
      }
      rig.kill();
      rig.directories = {"/more/logs"};
      rig.start();
      rig.fill(batches, 100, epoch);
      rig.kill();
      rig.directories = {"/data", "/more/logs"};
      for (int restart = 0; restart < 2; ++restart) {
        rig.start();
        CHECK_EQ(rig.log().end_offset(), served);
        CHECK(!rig.intact_since(rig.run));
        // The other copy is set aside, and the third log is that of "payments-0".
        CHECK_EQ(rig.disk.files(".log").size(), 3);
        rig.kill();
      }
    }
  }
}

TEST_CASE_FIXTURE(Admitted, "a directory that is not this broker's to use is refused by name") {
  const auto second = LogStore::open(*loop, disk, broker, directories, {});
  CHECK(outcome_of(second) == "in_use");
  CHECK(outcome_of(store->note_admitted("cluster-b")) == "wrong_cluster");
  stop_cleanly();
  SUBCASE("another broker's") {
    broker = BrokerId{2};
    check_refused("invalid_config", "/data belongs to broker 1, not to broker 2");
  }
  SUBCASE("another cluster's") {
    directories = {"/other"};
    start();
    require_ok(store->note_admitted("cluster-b"));
    stop_cleanly();
    directories = {"/data", "/other"};
    check_refused("wrong_cluster", "different clusters, cluster-a and cluster-b");
  }
  SUBCASE("Kafka's") {
    put("/kafka", "meta.properties", "version=1\n");
    directories = {"/kafka"};
    check_refused("invalid_config", "/kafka was written by Apache Kafka");
    CHECK(value_of(disk.list("/kafka")).size() == 1);
  }
  SUBCASE("named twice") {
    directories = {"/data", "/data"};
    check_refused("invalid_config", "names /data twice");
  }
  SUBCASE("with logs but no identity") {
    require_ok(disk.remove("/data/regent.identity"));
    check_refused("invalid_config", "holds partition orders-0 but no regent.identity");
  }
  SUBCASE("with a ruined identity") {
    disk.cut_file("/data/regent.identity", 60);
    check_refused("corrupt", "/data/regent.identity is damaged");
  }
  SUBCASE("with two copies of a log") {
    put("/data/copy-0", "partition.metadata", disk.contents("/data/orders-0/partition.metadata"));
    check_refused("invalid_config", "/data/copy-0 and /data/orders-0 are both");
  }
}

TEST_CASE("a directory belongs to a broker id only once it has been admitted") {
  LogRig rig;
  rig.kill();
  rig.broker = BrokerId{9};
  rig.start();
  rig.admit();
  rig.kill();
  rig.broker = BrokerId{1};
  CHECK(outcome_of(rig.try_start()) == "invalid_config");
}

TEST_CASE_FIXTURE(Admitted, "every newer format is refused by name") {
  fill(10, 10'000);
  stop_cleanly();
  const auto rewrite = [&](const std::string& path, const auto& edit) {
    Bytes bytes = disk.contents(path);
    edit(bytes);
    require_ok(write_whole_file(disk, path, bytes));
    check_refused("newer_format", path + " has format version 9");
  };
  SUBCASE("identity") {
    rewrite("/data/regent.identity", [](Bytes& bytes) { bytes[bytes.find("version=") + 8] = '9'; });
  }
  SUBCASE("notes") {
    rewrite("/data/regent.notes", [](Bytes& bytes) { bytes[11] = 9; });
  }
  SUBCASE("partition.metadata") {
    rewrite("/data/orders-0/partition.metadata", [](Bytes& bytes) { bytes[9] = '9'; });
  }
  SUBCASE("checkpoint") {
    rewrite(files(".checkpoint").at(0), [](Bytes& bytes) {
      bytes[15] = 9;
      bytes.resize(bytes.size() - 8);
      append_big_endian<std::int64_t>(bytes, crc32c(bytes));
    });
  }
}

TEST_CASE_FIXTURE(Admitted, "one damaged copy of the identity does no harm") {
  stop_cleanly();
  disk.flip_byte("/data/regent.identity", 70);
  start();
  CHECK(intact_since(run));
}

TEST_CASE_FIXTURE(Admitted, "what is not a log is left alone") {
  kill();
  for (const char* folder : {"lost+found", "regent-metadata", "backup-2024", "notes.deleted"}) {
    put(path_in("/data", folder), "kept.txt", "mine");
  }
  start();
  settle();
  CHECK(intact_since(run));
  CHECK(disk.files("kept.txt").size() == 4);
  // Even when a topic needs its name.
  Bytes batch = batch_of(1);
  require_ok(log({payments_key.topic, 2024}, "backup").append_as_leader(batch, LeaderEpoch{0}));
  CHECK(disk.files("kept.txt").size() == 4);
}

TEST_CASE_FIXTURE(Admitted, "a removed log's files go, and that is no loss") {
  bool synced = false;
  log().sync([&] { synced = true; });
  require_ok(store->remove(orders_key));
  CHECK(store->find(orders_key) == nullptr);
  SUBCASE("beside the loop") { settle(); }
  SUBCASE("or at the next start") {}
  kill();
  start();
  settle();
  CHECK(!synced);
  CHECK(failures.empty());
  CHECK(intact_since(run));
  CHECK(disk.files(".log").empty());
}

TEST_CASE("a re-created topic never sees the old one's records, wherever the power fails") {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    LogRig rig({.segment_bytes = 300}, seed);
    rig.fill(7);
    rig.sync();
    rig.disk.halt_after(static_cast<std::int64_t>(seed % 30));
    if (seed % 7 != 0) std::ignore = rig.store->remove(orders_key);
    Bytes batch = batch_of(1, "new");
    Log& recreated = rig.log(payments_key, "orders");
    bool synced = false;
    if (recreated.append_as_leader(batch, LeaderEpoch{0})) recreated.sync([&] { synced = true; });
    rig.settle();
    rig.cut_power();
    rig.start();
    const Offset end = rig.log(payments_key, "orders").end_offset();
    CHECK(end <= 1);
    CHECK(end >= (synced ? 1 : 0));
    if (rig.store->find(orders_key) != nullptr) CHECK(rig.log().end_offset() == 7);
  }
}

TEST_CASE("a folder that is no log's does not keep a deleted topic's log from being renamed") {
  LogRig rig;
  rig.fill(3);
  const std::string stray = "/data/" + stray_folder_name(orders_key);
  require_ok(rig.disk.make_directory(stray));
  require_ok(rig.disk.make_directory(stray + "/left over"));
  require_ok(rig.store->retire(orders_key));
  CHECK(rig.store->find(orders_key)->name() == stray_folder_name(orders_key));
}

}  // namespace
}  // namespace regent
