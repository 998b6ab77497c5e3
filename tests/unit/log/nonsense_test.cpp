// Stored bytes that no checksum rejects, and that no broker writes.

#include "cluster/log/checkpoint.h"
#include "cluster/log/files.h"
#include "tests/unit/log/log_rig.h"

namespace regent {
namespace {

TEST_CASE("a checkpoint that makes no sense is damaged, though its checksum matches") {
  const auto outcome = [](const Callback<Checkpoint&>& edit) {
    Checkpoint checkpoint;
    checkpoint.segment.end = {2, 150};
    checkpoint.epochs.starts = {{LeaderEpoch{1}, 0}};
    checkpoint.producers.producers[7].batches = {{0, 2, 0}};
    edit(checkpoint);
    return outcome_of(decode_checkpoint(
        encode_checkpoint(checkpoint.segment, checkpoint.epochs, checkpoint.producers), "file"));
  };
  CHECK_EQ(outcome([](Checkpoint&) {}), "ok");
  CHECK_EQ(outcome([](Checkpoint& it) { it.producers.producers[7].batches.clear(); }), "corrupt");
  CHECK_EQ(outcome([](Checkpoint& it) { it.segment.end.position = -1; }), "corrupt");
  CHECK_EQ(outcome([](Checkpoint& it) { it.segment.end.offset = INT64_MAX; }), "corrupt");
  CHECK_EQ(outcome([](Checkpoint& it) { it.segment.recheck_from = {1, 151}; }), "corrupt");
  CHECK_EQ(outcome([](Checkpoint& it) { it.segment.offset_index.stored_bytes = -8; }), "corrupt");
  CHECK_EQ(outcome([](Checkpoint& it) { it.epochs.starts.push_back({LeaderEpoch{0}, 1}); }),
           "corrupt");
}

TEST_CASE("a search by time that meets unreadable records fails, rather than verify for ever") {
  LogRig rig;
  Bytes batch = batch_of(2);
  batch[batch_layout::records] = '\x7f';
  stamp_batch(batch, 0, LeaderEpoch{0});
  seal_batch(batch);
  require_ok(rig.log().append_as_follower(batch));
  CHECK_EQ(outcome_of(rig.try_find_time(0)), "io_error");
}

TEST_CASE("a sound batch that runs past its segment's recorded end is damage in that segment") {
  LogRig rig({.segment_bytes = 250});
  rig.fill(6);
  rig.stop_cleanly();
  const std::string path = offset_path(orders_folder, 0, ".log");
  Bytes segment = rig.disk.contents(path);
  store_big_endian<std::int32_t>(&segment[batch_layout::last_offset_delta], 4);
  seal_batch(std::span(segment).first(BatchView::of(segment)->size()));
  require_ok(write_whole_file(rig.disk, path, segment));
  rig.start();
  CHECK_EQ(outcome_of(rig.read(0)), "corrupt");
  CHECK(rig.log().damaged_from() == 0);
}

TEST_CASE("a file named after an offset that no log can reach is not the log's") {
  CHECK(offset_in_name("00000000009000000000.start", ".start") == 9'000'000'000);
  CHECK_FALSE(offset_in_name("09223372036854775807.start", ".start"));
}

}  // namespace
}  // namespace regent
