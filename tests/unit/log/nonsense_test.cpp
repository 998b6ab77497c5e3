// Stored bytes that no checksum rejects, and that no broker writes.

#include "cluster/log/directory/directory_identity.h"
#include "cluster/log/disk/files.h"
#include "cluster/log/segment/checkpoint.h"
#include "tests/unit/log/log_rig.h"

namespace regent {
namespace {

/// Makes one batch of a segment, counted from 0, claim to span more offsets.
void stretch_batch(LogRig& rig, Offset base, int number, std::int32_t last_offset_delta) {
  const std::string path = offset_path(orders_folder, base, ".log");
  Bytes segment = rig.disk.contents(path);
  ByteView rest = segment;
  for (; number > 0; --number) REQUIRE(take_batch(rest));
  const auto batch = std::span(segment).last(rest.size()).first(BatchView::of(rest)->size());
  store_big_endian(&batch[batch_layout::last_offset_delta], last_offset_delta);
  seal_batch(batch);
  require_ok(write_whole_file(rig.disk, path, segment));
}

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
  CHECK_EQ(outcome([](Checkpoint& it) { it.segment.end.offset = 3'000'000'000; }), "corrupt");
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
  stretch_batch(rig, 0, 0, 4);
  rig.start();
  CHECK_EQ(outcome_of(rig.read(0)), "corrupt");
  CHECK(rig.log().damaged_from() == 0);
}

TEST_CASE("compaction that is first to meet such a batch reports damage, and swaps nothing") {
  LogRig rig({.segment_bytes = 250});
  rig.fill(6, 200);
  rig.stop_cleanly();
  stretch_batch(rig, 0, 0, 4);
  rig.start();
  const std::string path = offset_path(orders_folder, 0, ".log");
  const Bytes segment = rig.disk.contents(path);
  rig.log().set_high_watermark(6);
  REQUIRE(rig.log().compact({.dirty_ratio = 0}, 6, [] {}));
  rig.settle();
  CHECK(rig.log().damaged_from() == 0);
  CHECK(rig.disk.contents(path) == segment);
}

TEST_CASE("a checkpoint is not believed if the batches before it end at another offset") {
  LogRig rig;
  rig.fill(2, 50'000);
  rig.stop_cleanly();
  REQUIRE_EQ(rig.files(".checkpoint").size(), 1);
  stretch_batch(rig, 0, 1, 4);
  rig.start();
  CHECK_EQ(rig.log().end_offset(), 6);
}

TEST_CASE("a batch that reaches further than a segment's indexes can is damage") {
  LogRig rig;
  rig.append(batch_of(1));
  rig.append(batch_of(1, "r", 1, {.id = 7, .epoch = 0, .base_sequence = 0}));
  rig.stop_cleanly();
  stretch_batch(rig, 0, 1, INT32_MAX);
  rig.start();
  CHECK_EQ(rig.log().end_offset(), 1);
  CHECK_EQ(rig.set_aside_segments().size(), 1);
}

TEST_CASE("two swaps of one segment are both settled before the log takes a record") {
  LogRig rig;
  rig.fill(2);
  rig.stop_cleanly();
  const Bytes segment = rig.disk.contents(offset_path(orders_folder, 0, ".log"));
  for (const Offset end : {1, 2}) {
    require_ok(write_whole_file(rig.disk, swap_path(orders_folder, 0, end), segment));
  }
  rig.start();
  rig.fill(1);
  rig.stop_cleanly();
  rig.start();
  CHECK_EQ(rig.log().end_offset(), 3);
}

TEST_CASE("an identity beyond the bounds that keep it in one page is damaged") {
  const auto outcome = [](const Callback<DirectoryIdentity&>& edit) {
    LogRig rig;
    rig.stop_cleanly();
    DirectoryIdentity identity = *value_of(read_identity(rig.disk, "/data"));
    edit(identity);
    require_ok(write_identity(rig.disk, "/data", identity));
    return outcome_of(rig.try_start());
  };
  CHECK_EQ(outcome([](DirectoryIdentity&) {}), "ok");
  CHECK_EQ(outcome([](DirectoryIdentity& it) { it.starts = INT64_MAX; }), "corrupt");
  CHECK_EQ(outcome([](DirectoryIdentity& it) { it.intact_runs.resize(33); }), "corrupt");
  CHECK_EQ(outcome([](DirectoryIdentity& it) { it.cluster_id.resize(256, 'c'); }), "corrupt");
  CHECK_EQ(outcome([](DirectoryIdentity& it) { it.cluster_id = "\x1b[2J"; }), "corrupt");
}

TEST_CASE("a file named after an offset that no log can reach is not the log's") {
  CHECK(offset_in_name("00000000009000000000.start", ".start") == 9'000'000'000);
  CHECK_FALSE(offset_in_name("09223372036854775807.start", ".start"));
}

}  // namespace
}  // namespace regent
