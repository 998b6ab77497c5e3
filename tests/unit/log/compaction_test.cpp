#include <map>

#include "cluster/base/text.h"
#include "tests/unit/log/log_rig.h"

namespace regent {
namespace {

struct CompactedRig : LogRig {
  explicit CompactedRig(std::uint64_t seed = 1) : LogRig({.segment_age = 1min}, seed) {}

  /// One batch. "a=1" is a record, and a bare "a" its tombstone.
  Bytes batch(std::string_view records, ProducerStamp producer = {}, Codec codec = Codec::none) {
    BatchBuilder builder(codec, producer);
    for (const std::string_view text : split(records, ' ')) {
      const std::size_t sign = text.find('=');
      Record record{.timestamp = loop->wall_time().time_since_epoch().count(),
                    .key = text.substr(0, sign)};
      if (sign != std::string_view::npos) record.value = text.substr(sign + 1);
      builder.add(record);
    }
    return builder.build();
  }

  void write(std::string_view records, int epoch = 0) { append(batch(records), epoch); }

  /// Lets the last segment grow old, and compacts for as long as the policy asks. Gives the passes.
  int compact(std::optional<Offset> committed = std::nullopt) {
    log().set_high_watermark(committed.value_or(log().end_offset()));
    scheduler.run_for(2min);
    int passes = 0;
    for (int idle = 0; idle < 2; ++idle) {
      if (log().compact(policy, held_by_all, [&passes] { ++passes; })) idle = -1;
      scheduler.run_for(10s);
    }
    return passes;
  }

  /// As in "3:a=1 4:b".
  std::string contents() {
    std::vector<std::string> records;
    const Bytes all = value_of(read_to_end(log().start_offset()));
    for (ByteView rest = all; const auto stored = take_batch(rest);) {
      require_ok(for_each_record(*stored, [&](const Record& record) {
        records.push_back(fmt::format("{}:{}{}{}", record.offset, record.key.value_or(""),
                                      record.value ? "=" : "", record.value.value_or("")));
      }));
    }
    return join(records, " ");
  }

  Compaction policy{.dirty_ratio = 0, .tombstone_retention = 1h};
  Offset held_by_all = INT64_MAX;
};

TEST_CASE("compaction keeps the latest record of each key, at its offset") {
  CompactedRig rig;
  rig.write("a=1 b=1 c=1");
  rig.write("a=2");
  rig.write("b=2", 1);
  rig.write("a=3 b=3", 2);
  CHECK(rig.compact() == 1);
  rig.write("c=2", 2);
  for (const bool restarted : {false, true}) {
    CAPTURE(restarted);
    CHECK(rig.contents() == "2:c=1 5:a=3 6:b=3 7:c=2");
    CHECK(rig.log().end_of_epoch(LeaderEpoch{1}).end_offset == 5);
    CHECK(BatchView::of(value_of(rig.read(4)))->end_offset() == 5);
    CHECK(rig.find_time(0)->offset == 2);
    rig.stop_cleanly();
    for (const std::string& path : rig.files(".checkpoint")) require_ok(rig.disk.remove(path));
    rig.start();
  }
}

TEST_CASE("a compacted batch keeps its codec, headers and timestamps") {
  for (const Codec codec : {Codec::gzip, Codec::snappy, Codec::lz4, Codec::zstd}) {
    CompactedRig rig;
    rig.append(BatchBuilder(codec)
                   .add({.timestamp = 90, .key = "a", .value = "1"})
                   .add({.timestamp = 70, .key = "a", .value = "2", .headers = {{"h", "v"}}})
                   .add({.timestamp = 80, .key = "gone"})
                   .build());
    rig.compact();
    const Bytes bytes = value_of(rig.read(0));
    const BatchView batch = *BatchView::of(bytes);
    CHECK(batch.codec() == codec);
    CHECK(batch.max_timestamp() == 80);
    std::vector<std::string> seen;
    require_ok(for_each_record(batch, [&](const Record& record) {
      seen.push_back(
          fmt::format("{} {} {}", record.offset, record.timestamp, record.headers.size()));
    }));
    CHECK(seen == std::vector<std::string>{"1 70 1", "2 80 0"});
  }
}

TEST_CASE("a record does not give way to one that is uncommitted or too young") {
  CompactedRig rig;
  rig.write("a=1");
  rig.compact();
  rig.write("a=2");
  CHECK(rig.compact(1) == 0);
  rig.policy.min_lag = 1h;
  CHECK(rig.compact() == 0);
  rig.scheduler.run_for(1h);
  CHECK(rig.compact() == 1);
  CHECK(rig.contents() == "1:a=2");
}

TEST_CASE("compaction waits for the dirty ratio or the longest lag, also after a restart") {
  CompactedRig rig;
  rig.policy.dirty_ratio = 0.5;
  rig.write("a=1 b=" + Bytes(500, 'x'));
  CHECK(rig.compact() == 1);
  rig.kill();
  rig.start();
  rig.write("a=2");
  CHECK(rig.compact() == 0);
  rig.policy.max_lag = 3min;
  CHECK(rig.compact() == 1);
}

TEST_CASE("a tombstone stays for its time, and until every replica has it") {
  CompactedRig rig;
  rig.write("a=1 b=1");
  rig.write("a");
  rig.held_by_all = 2;
  rig.compact();
  CHECK(rig.contents() == "1:b=1 2:a");
  CHECK(rig.compact() == 0);

  rig.scheduler.run_for(1h);
  CHECK(rig.compact() == 1);
  CHECK(rig.contents() == "1:b=1 2:a");
  CHECK(rig.compact() == 0);
  rig.held_by_all = 3;
  CHECK(rig.compact() == 1);
  CHECK(rig.contents() == "1:b=1");
  CHECK(rig.log().end_offset() == 3);
}

TEST_CASE("a compacted topic refuses a record with no key, and keeps those it has") {
  CompactedRig rig;
  rig.append(batch_of(2));
  rig.options.needs_keys = true;
  CHECK(outcome_of(rig.try_append(batch_of(1))) == "invalid_record");
  rig.compact();
  CHECK(rig.contents() == "0:=r0 1:=r1");
}

TEST_CASE("a log of the same few keys stays small, however long it is written to") {
  CompactedRig rig;
  rig.options.segment_bytes = 1000;
  for (int round = 0; round < 30; ++round) {
    for (int count = 0; count < 50; ++count) rig.write(fmt::format("k{}={}", count % 3, round));
    rig.compact();
    REQUIRE(rig.log().size_bytes() < 400);
    REQUIRE(rig.files("").size() <= 16);
  }
  CHECK(rig.contents() == "1497:k2=29 1498:k0=29 1499:k1=29");
}

TEST_CASE("old records expire from a compacted log that is still written to") {
  CompactedRig rig;
  rig.options.expires = true;
  rig.write("old=1");
  for (int round = 0; round < 10; ++round) {
    rig.compact();
    rig.write(fmt::format("new={}", round));
    require_ok(rig.log().advance_start(rig.log().expired_below({.age = 10min})));
    rig.settle();
  }
  CHECK(rig.contents() == "9:new=8 10:new=9");
}

TEST_CASE("a record without a timestamp does not take the age of those it is merged with") {
  CompactedRig rig;
  rig.write("a=1");
  rig.compact();
  rig.scheduler.run_for(1h);
  rig.append(BatchBuilder().add({.timestamp = no_timestamp, .key = "a", .value = "2"}).build());
  rig.compact();
  CHECK(rig.log().expired_below({.age = 10min}) == 0);
}

TEST_CASE("the epochs and producers of compacted, then deleted records outlast a power cut") {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    CAPTURE(seed);
    CompactedRig rig(seed);
    const Bytes batch = rig.batch("a=1 a=2", {7, 0, 0});
    rig.options = {.segment_bytes = 100};
    rig.append(batch, 1);
    rig.write("b=1", 2);
    rig.compact(2);
    require_ok(rig.log().advance_start(2));
    rig.settle();
    rig.cut_power();
    rig.start();
    REQUIRE(rig.log().epoch_at(1) == LeaderEpoch{1});
    REQUIRE(rig.append(batch, 2).duplicate);
  }
}

TEST_CASE("with too little memory for the keys, compaction takes several passes") {
  CompactedRig rig;
  rig.policy.key_memory_bytes = 150;
  for (const char* record : {"a=1", "b=1", "c=1", "a=2", "b=2", "c=2"}) rig.write(record);
  CHECK(rig.compact() == 3);
  CHECK(rig.contents() == "3:a=2 4:b=2 5:c=2");
}

TEST_CASE("a follower copies a compacted log from wherever it stopped, and learns its producers") {
  CompactedRig leader;
  CompactedRig follower;
  std::vector<Bytes> sent;
  for (int sequence = 0; sequence < 9; ++sequence) {
    leader.append(sent.emplace_back(leader.batch("a=old", {7, 0, sequence})));
  }
  require_ok(follower.log().append_as_follower(value_of(leader.read(0, 2))));
  leader.write("a=new");
  leader.compact();
  CHECK(leader.contents() == "9:a=new");

  require_ok(follower.log().append_as_follower(value_of(leader.read(2))));
  CHECK(follower.contents() == "0:a=old 1:a=old 9:a=new");
  CHECK(follower.append(sent[4]).first_offset == 4);
  CHECK(follower.append(follower.batch("b=1", {7, 0, 9})).first_offset == 10);
}

TEST_CASE("a producer that was forgotten may go on at a replica copied since") {
  CompactedRig leader;
  leader.append(leader.batch("a=1", {7, 0, 0}));
  leader.append(leader.batch("b=1", {7, 0, 1}));
  leader.scheduler.run_for(25h);
  leader.write("b=2");
  leader.compact();

  CompactedRig follower;
  require_ok(follower.log().append_as_follower(value_of(leader.read_to_end())));
  CHECK(follower.append(follower.batch("c=1", {7, 0, 2})).first_offset == 3);
  CHECK(outcome_of(follower.try_append(follower.batch("c=1", {8, 0, 2}))) ==
        "out_of_order_sequence");
}

TEST_CASE("compaction keeps the sequence of a producer whose latest batches may yet be truncated") {
  CompactedRig leader;
  const auto send = [&](int sequence) {
    return leader.append(leader.batch("a=1", {7, 0, sequence}));
  };
  for (int sequence = 0; sequence < 3; ++sequence) send(sequence);
  leader.scheduler.run_for(2min);
  for (int sequence = 3; sequence < 9; ++sequence) send(sequence);
  REQUIRE(leader.compact(3) == 1);

  CompactedRig follower;
  require_ok(follower.log().append_as_follower(value_of(leader.read(0, 3))));
  CHECK(follower.append(follower.batch("a=1", {7, 0, 2})).duplicate);
  CHECK(follower.append(follower.batch("a=1", {7, 0, 3})).first_offset == 3);
}

TEST_CASE("a log knows how far it has compacted, though a crash came before the pass had ended") {
  CompactedRig rig;
  rig.write("a=1");
  rig.write("a=2");
  rig.compact();
  rig.kill();
  require_ok(rig.disk.remove(rig.files(".compacted").at(0)));
  rig.start();
  CHECK(rig.log().has_compacted_past(1));
  CHECK_FALSE(rig.log().has_compacted_past(2));
}

TEST_CASE("compaction reports damage and rewrites nothing") {
  CompactedRig rig;
  rig.write("a=1");
  rig.write("a=2");
  rig.disk.flip_byte(rig.files(".log").front(), rig.log().size_bytes() - 2);
  const Bytes before = rig.disk.contents(rig.files(".log").front());
  rig.compact();
  CHECK(rig.log().damaged_from() == 1);
  CHECK(rig.damage_reports == 1);
  CHECK(rig.disk.contents(rig.files(".log").front()) == before);
}

TEST_CASE("compaction gives way to a lack of space, a truncation and a removal") {
  CompactedRig rig;
  rig.write("a=1 b=" + Bytes(5000, 'x'));
  rig.write("a=2");
  const std::string before = rig.contents();
  rig.compact(0);
  rig.log().set_high_watermark(3);
  bool ended = false;
  REQUIRE(rig.log().compact(rig.policy, 0, [&] { ended = true; }));
  SUBCASE("space") {
    rig.disk.set_capacity(rig.disk.used_bytes() + 6000);
    rig.settle();
    CHECK(rig.contents() == before);
  }
  SUBCASE("truncation") {
    require_ok(rig.log().truncate(2, Keep::nothing));
    rig.settle();
    CHECK(rig.contents().starts_with("0:a=1 1:b="));
  }
  SUBCASE("removal") {
    require_ok(rig.store->remove(orders_key));
    rig.settle();
  }
  CHECK(ended);
  CHECK(rig.failures.empty());
  CHECK(rig.disk.files(".compacting").empty());
}

TEST_CASE("a crash at any step of a compaction leaves each key its latest record") {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    bool halted = true;
    for (std::int64_t changes = 0; halted; ++changes) {
      CAPTURE(seed);
      CAPTURE(changes);
      CompactedRig rig(seed * 1000 + changes);
      rig.options.segment_bytes = 400;
      for (int count = 0; count < 20; ++count) {
        rig.append(rig.batch(fmt::format("k{}={}", count < 4 ? count : 9, count), {7, 0, count}),
                   count / 8);
      }
      rig.sync();
      const RunId run = rig.store->identity().run;
      rig.disk.halt_after(changes);
      rig.compact();
      halted = rig.disk.halted();
      const bool power_cut = seed > 0;
      power_cut ? rig.cut_power() : rig.kill();
      rig.start();
      REQUIRE(rig.intact_since(run) != power_cut);
      REQUIRE(rig.log().end_offset() == 20);
      REQUIRE(rig.append(rig.batch("k9=15", {7, 0, 15}), 2).first_offset == 15);
      rig.compact();
      REQUIRE(rig.contents() == "0:k0=0 1:k1=1 2:k2=2 3:k3=3 19:k9=19");
      REQUIRE(rig.disk.files(".compacting").empty());
      REQUIRE(rig.set_aside_segments().empty());
    }
  }
}

}  // namespace
}  // namespace regent
