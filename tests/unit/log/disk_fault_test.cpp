#include "tests/unit/log/log_rig.h"

namespace regent {
namespace {

TEST_CASE("a full disk rolls the append back, and the broker still starts and is admitted") {
  LogRig rig;
  rig.fill(5);
  const Bytes before = value_of(rig.read_to_end());
  const RunId run = rig.store->identity().run;
  rig.disk.set_capacity(rig.disk.used_bytes() + 30);
  CHECK(outcome_of(rig.try_append(batch_of(3, "r", 1, {1, 0, 0}))) == "disk_full");
  CHECK(rig.disk.contents(rig.files(".log").front()) == before);
  CHECK(rig.store->usage().front().free_bytes >= 4 * mebibyte);

  rig.disk.set_capacity(0);
  CHECK(!rig.store->has_space());
  rig.kill();
  rig.start();
  rig.admit();
  rig.log().set_high_watermark(5);
  CHECK(outcome_of(rig.try_append(batch_of(1))) == "disk_full");
  Bytes batch = batch_of(1);
  CHECK(outcome_of(rig.log(payments_key, "payments").append_as_leader(batch, {})) == "disk_full");
  CHECK(outcome_of(rig.log().truncate(4, Keep::set_aside)) == "disk_full");
  CHECK(value_of(rig.read_to_end()) == before);
  require_ok(rig.log().truncate(4, Keep::nothing));
  rig.stop_cleanly();
  rig.start();
  CHECK(rig.store->identity().intact_runs.size() == 2);
  CHECK(!rig.intact_since(run));  // Only because a later run was admitted.

  rig.disk.heal();
  CHECK(rig.store->has_space());
  CHECK(!rig.append(batch_of(3, "r", 1, {1, 0, 0})).duplicate);
  CHECK(rig.failures.empty());
}

TEST_CASE("wherever space runs out, nothing is half done") {
  for (std::int64_t room = 0; room < 1500; room += 13) {
    CAPTURE(room);
    LogRig rig({.segment_bytes = 300, .index_interval_bytes = 0});
    const RunId run = rig.store->identity().run;
    rig.disk.set_capacity(rig.disk.used_bytes() + room);
    Offset end = 0;
    while (rig.try_append(batch_of(1))) ++end;
    rig.disk.heal();
    CHECK(rig.append(batch_of(1)).first_offset == end);
    rig.kill();
    rig.start();
    CHECK(rig.intact_since(run));
    CHECK(values_in(value_of(rig.read_to_end())).size() == end + 1);
  }
}

TEST_CASE("the first failed write stops every log, and the next start is not intact") {
  LogRig rig;
  rig.fill(3);
  const RunId run = rig.store->identity().run;
  rig.disk.fail_writes(1);
  CHECK(outcome_of(rig.try_append(batch_of(1))) == "io_error");
  CHECK(rig.failures.empty());
  Bytes batch = batch_of(1);
  CHECK(outcome_of(rig.log(payments_key, "payments").append_as_leader(batch, {})) == "io_error");
  CHECK(outcome_of(rig.store->close()) == "io_error");
  rig.settle();
  CHECK(rig.failures.size() == 1);
  rig.kill();
  rig.start();
  CHECK(!rig.intact_since(run));
  CHECK(rig.log().end_offset() == 3);
}

TEST_CASE("after a failed sync, the pages that it dropped are not trusted") {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    LogRig rig({}, seed);
    rig.fill(3);
    rig.sync();
    rig.fill(3);
    const RunId run = rig.store->identity().run;
    rig.disk.fail_syncs(1);
    bool synced = false;
    rig.log().sync([&] { synced = true; });
    rig.settle();
    rig.log().sync([&] { synced = true; });
    rig.settle();
    CHECK(!synced);
    CHECK(rig.failures.size() == 1);
    rig.kill();
    rig.start();
    CHECK(!rig.intact_since(run));
    CHECK(rig.log().end_offset() == 3);
  }
}

TEST_CASE("a sync that fails while closing leaves no clean marker") {
  LogRig rig;
  rig.fill(3);
  const RunId run = rig.store->identity().run;
  rig.disk.fail_syncs(1);
  CHECK(outcome_of(rig.store->close()) == "io_error");
  rig.kill();
  rig.start();
  CHECK(!rig.intact_since(run));
}

TEST_CASE("closed logs take nothing, so that the clean marker stays true") {
  LogRig rig;
  rig.fill(1);
  require_ok(rig.store->close());
  CHECK(outcome_of(rig.try_append(batch_of(1))) == "io_error");
  CHECK(outcome_of(rig.log().truncate(0, Keep::nothing)) == "io_error");
}

}  // namespace
}  // namespace regent
