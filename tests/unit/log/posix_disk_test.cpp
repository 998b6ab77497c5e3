#include "cluster/log/disk/posix_disk.h"

#include <sys/resource.h>

#include <csignal>
#include <filesystem>

#include "cluster/log/disk/files.h"
#include "tests/unit/log/log_rig.h"

namespace regent {
namespace {

struct RealDirectory {
  RealDirectory() { REQUIRE(::mkdtemp(path.data()) != nullptr); }
  RealDirectory(const RealDirectory&) = delete;
  ~RealDirectory() { std::filesystem::remove_all(path); }

  Result<std::unique_ptr<LogStore>> open_store() {
    return LogStore::open(loop, *disk, BrokerId{1}, {path + "/a/b"}, {});
  }

  std::string path = std::filesystem::temp_directory_path() / "regent-log-XXXXXX";
  std::unique_ptr<Disk> disk = make_posix_disk();
  sim::Scheduler scheduler{1};
  sim::SimLoop loop{scheduler};
};

void check_disk_contract(Disk& disk, const std::string& root) {
  const std::string folder = root + "/folder";
  CHECK(outcome_of(disk.open(folder + "/file", IfMissing::create)) == "not_found");
  require_ok(disk.make_directory(folder));
  CHECK(outcome_of(disk.make_directory(folder)) == "already_exists");
  CHECK(outcome_of(disk.open(folder + "/file", IfMissing::fail)) == "not_found");

  const auto file = value_of(disk.open(folder + "/file", IfMissing::create));
  require_ok(file->write_at(2, "cdef"));
  require_ok(file->truncate(5));
  value_of(file->map(1))->data()[0] = 'a';
  require_ok(file->sync());
  Bytes bytes(6, '.');
  CHECK(!file->read_cached_at(0, bytes));
  file->forget_cached();
  CHECK(value_of(file->read_at(0, bytes)) == 5);
  CHECK(bytes == Bytes("a\0cde.", 6));

  require_ok(disk.make_directory(root + "/other"));
  CHECK(outcome_of(disk.rename(root + "/other", folder)) == "already_exists");
  require_ok(disk.rename(folder, root + "/other/moved"));
  CHECK(value_of(disk.list(root + "/other/moved")).at(0).size == 5);

  auto lock = value_of(disk.lock(root));
  CHECK(outcome_of(disk.lock(root)) == "in_use");
  lock.reset();
  require_ok(disk.lock(root));
  CHECK(!disk.mount_id(root).empty());

  for (int twice = 0; twice < 2; ++twice) require_ok(disk.remove(root + "/other"));
  CHECK(value_of(disk.list(root)).empty());
}

TEST_CASE_FIXTURE(RealDirectory, "the real disk and the simulated one keep the same contract") {
  check_disk_contract(*disk, path);
  sim::SimDisk simulated(1);
  require_ok(simulated.make_directory("/root"));
  check_disk_contract(simulated, "/root");
}

TEST_CASE_FIXTURE(RealDirectory, "a sync of one file system does not vouch for another") {
  std::filesystem::create_directory_symlink("/proc", path + "/elsewhere");
  CHECK(!value_of(disk->lock(path))->sync_together({path, path + "/elsewhere"}));
}

TEST_CASE_FIXTURE(RealDirectory, "on a real disk, logs outlast their process") {
  auto store = value_of(open_store());
  CHECK(outcome_of(open_store()) == "in_use");
  const RunId run = store->identity().run;
  // More logs than the first page of notes holds.
  for (PartitionIndex index = 0; index < 70; ++index) {
    Log& log = store->open_log({orders_key.topic, index}, "orders");
    Bytes batch = batch_of(3);
    require_ok(log.append_as_leader(batch, LeaderEpoch{1}));
    log.set_high_watermark(3);
  }
  SUBCASE("after a crash") {}
  SUBCASE("after a clean stop") {
    for (PartitionIndex index = 1; index < 60; ++index) {
      require_ok(store->remove({orders_key.topic, index}));
    }
    require_ok(store->close());
  }
  store.reset();
  store = value_of(open_store());
  CHECK(store->identity().intact_runs.front() == run);
  Log& last = *store->find({orders_key.topic, 69});
  CHECK(last.high_watermark() == 3);
  Bytes out;
  CHECK(scheduler.run_until(
      [&] { return value_of(last.read(0, 3, 1000, true, out)) == Readiness::ready; }, 10s));
  CHECK(values_in(out).size() == 3);
}

TEST_CASE_FIXTURE(RealDirectory, "a real write that is cut short is rolled back") {
  const auto store = value_of(open_store());
  Log& log = store->open_log(orders_key, "orders");
  Bytes batch = batch_of(3);
  require_ok(log.append_as_leader(batch, LeaderEpoch{0}));

  rlimit usual{};
  REQUIRE(::getrlimit(RLIMIT_FSIZE, &usual) == 0);
  const rlimit tight{batch.size() + 10, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  ::setrlimit(RLIMIT_FSIZE, &tight);
  const auto refused = log.append_as_leader(batch, LeaderEpoch{0});
  ::setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);

  CHECK(outcome_of(refused) == "disk_full");
  CHECK(std::filesystem::file_size(offset_path(path + "/a/b/orders-0", 0, ".log")) == batch.size());
  CHECK(value_of(log.append_as_leader(batch, LeaderEpoch{0})).first_offset == 3);
}

}  // namespace
}  // namespace regent
