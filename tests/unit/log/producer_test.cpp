#include "cluster/log/segment/producer_table.h"
#include "tests/unit/log/log_rig.h"

namespace regent {
namespace {

Bytes sequenced(std::int32_t sequence, std::int16_t epoch = 0, std::int64_t id = 7) {
  return batch_of(2, "r", 1, {id, epoch, sequence});
}

TEST_CASE("a producer's last five batches are recognised, and gaps are refused") {
  LogRig rig;
  CHECK(outcome_of(rig.try_append(sequenced(2))) == "out_of_order_sequence");
  for (int sequence = 0; sequence < 12; sequence += 2) rig.append(sequenced(sequence));
  for (int sequence = 2; sequence < 12; sequence += 2) {
    const Appended retry = rig.append(sequenced(sequence));
    CHECK(retry.duplicate);
    CHECK(retry.first_offset == sequence);
    CHECK(retry.end_offset == sequence + 2);
  }
  CHECK(outcome_of(rig.try_append(sequenced(0))) == "out_of_order_sequence");
  CHECK(outcome_of(rig.try_append(sequenced(13))) == "out_of_order_sequence");
  CHECK(rig.log().end_offset() == 12);
}

TEST_CASE("a new producer epoch starts at 0 and fences the old") {
  LogRig rig;
  rig.append(sequenced(0));
  CHECK(outcome_of(rig.try_append(sequenced(2, 1))) == "out_of_order_sequence");
  CHECK(!rig.append(sequenced(0, 1)).duplicate);
  CHECK(outcome_of(rig.try_append(sequenced(2, 0))) == "stale_producer_epoch");
}

TEST_CASE("sequences wrap") {
  LogRig rig;
  Bytes last = sequenced(INT32_MAX);
  stamp_batch(last, 0, LeaderEpoch{0});
  require_ok(rig.log().append_as_follower(last));
  CHECK(outcome_of(rig.try_append(sequenced(1))) == "ok");
}

TEST_CASE("a retry across a failover and a restart is stored once") {
  LogRig leader;
  leader.append(sequenced(0));
  LogRig follower({.segment_bytes = 500});
  require_ok(follower.log().append_as_follower(value_of(leader.read(0))));
  follower.fill(30);
  follower.kill();
  follower.start();
  const Appended retry = follower.append(sequenced(0), 1);
  CHECK(retry.duplicate);
  CHECK(retry.first_offset == 0);
}

TEST_CASE("a truncated batch is appended anew, and the ones before it are remembered again") {
  LogRig rig({.segment_bytes = 300});
  for (int sequence = 0; sequence < 30; sequence += 2) rig.append(sequenced(sequence));
  require_ok(rig.log().truncate(4, Keep::nothing));
  rig.fill(40, 100, 1);
  SUBCASE("at once") {}
  SUBCASE("after a restart") {
    rig.kill();
    rig.start();
  }
  CHECK(rig.append(sequenced(0), 2).duplicate);
  const Appended again = rig.append(sequenced(4), 2);
  CHECK(!again.duplicate);
  CHECK(again.first_offset == 44);
}

TEST_CASE("a silent producer is forgotten, and may then go on from any sequence") {
  LogRig rig({.segment_age = 1h});
  rig.append(sequenced(0));
  rig.scheduler.run_for(ProducerTable::expiry + 1min);
  rig.fill(1);
  rig.stop_cleanly();
  rig.start();
  CHECK(outcome_of(rig.try_append(sequenced(10))) == "ok");
  CHECK(outcome_of(rig.try_append(sequenced(10, 0, 8))) == "out_of_order_sequence");
}

TEST_CASE("the number of producers is bounded, and the longest silent go first") {
  ProducerTable table;
  Bytes batch = sequenced(0);
  const auto count = static_cast<std::int64_t>(ProducerTable::max_producers) + 1;
  for (std::int64_t id = 0; id < count; ++id) {
    store_big_endian(&batch[batch_layout::producer_id], id);
    stamp_batch(batch, 2 * id, LeaderEpoch{0});
    table.note_batch(*BatchView::of(batch), {});
  }
  CHECK(table.producers.size() <= ProducerTable::max_producers);
  CHECK(table.producers.begin()->first == count / 10);
}

}  // namespace
}  // namespace regent
