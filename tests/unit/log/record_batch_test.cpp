#include "cluster/log/produced_batch.h"
#include "tests/unit/log/log_rig.h"

namespace regent {
namespace {

constexpr std::array real_codecs{Codec::gzip, Codec::snappy, Codec::lz4, Codec::zstd};

std::string accept_outcome(Bytes batch) {
  return outcome_of(accept_produced_batch(batch, {.max_batch_bytes = 1000}, WallTime()));
}

template <class T>
Bytes with_field(Bytes batch, std::size_t position, T value) {
  store_big_endian(&batch[position], value);
  seal_batch(batch);
  return batch;
}

Bytes xerial_frames(const std::vector<Bytes>& blocks) {
  Bytes framed("\x82SNAPPY\0\0\0\0\1\0\0\0\1", 16);
  for (const Bytes& block : blocks) {
    const Bytes packed = compress(Codec::snappy, block);
    append_big_endian(framed, static_cast<std::int32_t>(packed.size()));
    framed += packed;
  }
  return framed;
}

TEST_CASE("records come back as they were added, under every codec") {
  for (const Codec codec : {Codec::none, Codec::gzip, Codec::snappy, Codec::lz4, Codec::zstd}) {
    const Bytes large(300'000, 'v');
    Bytes bytes = BatchBuilder(codec)
                      .add({.timestamp = 50, .key = "k", .headers = {{"h", "x"}, {"n", {}}}})
                      .add(large, 7)
                      .build();
    stamp_batch(bytes, 100, LeaderEpoch{3});
    const BatchView batch = *BatchView::of(bytes);
    CHECK(batch.checksum_matches());
    CHECK(batch.end_offset() == 102);
    CHECK(batch.max_timestamp() == 50);
    std::string seen;
    require_ok(for_each_record(batch, [&](const Record& record) {
      seen += fmt::format("{}@{} {}={};", record.offset, record.timestamp,
                          record.key.value_or("null"), record.value == large);
      for (const auto& [key, value] : record.headers) {
        seen += fmt::format("{}:{};", key, value.value_or("null"));
      }
    }));
    CHECK(seen == "100@50 k=false;h:x;n:null;101@7 null=true;");
  }
}

TEST_CASE("a record is laid out as Kafka's protocol says") {
  const Bytes batch = BatchBuilder().add({.key = "k", .value = "vv"}).build();
  CHECK(batch.substr(batch_header_bytes) == Bytes("\x12\0\0\0\x02k\x04vv\0", 10));
}

TEST_CASE("snappy is read in xerial's frames too") {
  const Bytes framed = xerial_frames({"first ", "second"});
  CHECK(value_of(decompress(Codec::snappy, framed)) == "first second");
  CHECK(outcome_of(decompress(Codec::snappy, framed.substr(0, framed.size() - 1))) == "corrupt");
  CHECK(outcome_of(decompress(Codec::snappy, framed, 11)) == "record_too_large");
}

TEST_CASE("decompression stops at its limit") {
  const Bytes plain(100'000, 'a');
  for (const Codec codec : real_codecs) {
    const Bytes packed = compress(codec, plain);
    CHECK(value_of(decompress(codec, packed, plain.size())) == plain);
    CHECK(outcome_of(decompress(codec, packed, plain.size() - 1)) == "record_too_large");
  }
  CHECK(outcome_of(decompress(Codec::snappy, "\xff\xff\xff\x0f")) == "corrupt");
}

TEST_CASE("compressed data that is cut short or has a tail is refused") {
  for (const Codec codec : real_codecs) {
    const Bytes packed = compress(codec, "some text, some text, and some more text");
    for (std::size_t size = 0; size < packed.size(); ++size) {
      CHECK(outcome_of(decompress(codec, packed.substr(0, size))) == "corrupt");
    }
    CHECK(outcome_of(decompress(codec, packed + "tail")) == "corrupt");
  }
}

TEST_CASE("a produced batch is refused for what is wrong with it") {
  namespace at = batch_layout;
  const Bytes good = batch_of(2);
  CHECK(accept_outcome(good) == "ok");
  CHECK(accept_outcome("") == "corrupt");
  CHECK(accept_outcome(good.substr(0, good.size() - 1)) == "corrupt");
  CHECK(accept_outcome(good.substr(0, good.size() - 1) + "!") == "corrupt");
  CHECK(accept_outcome(good + good) == "invalid_record");
  CHECK(accept_outcome(batch_of(200)) == "record_too_large");
  CHECK(accept_outcome(with_field<std::int8_t>(good, at::magic, 1)) == "invalid_record");
  CHECK(accept_outcome(with_field(good, at::length, -20)) == "corrupt");
  CHECK(accept_outcome(with_field(good, at::attributes, at::transactional_bit)) ==
        "invalid_record");
  CHECK(accept_outcome(with_field(good, at::attributes, at::control_bit)) == "invalid_record");
  CHECK(accept_outcome(with_field<std::int16_t>(good, at::attributes, 5)) == "corrupt");
  CHECK(accept_outcome(with_field(good, at::record_count, 3)) == "invalid_record");
  CHECK(accept_outcome(with_field<std::int64_t>(good, at::producer_id, 7)) == "invalid_record");
  for (const int count : {1, 3, INT32_MAX}) {
    const Bytes miscounted =
        with_field(with_field(good, at::record_count, count), at::last_offset_delta, count - 1);
    CHECK(accept_outcome(miscounted) == "invalid_record");
  }
  const std::size_t first_offset_delta = at::records + 3;
  CHECK(accept_outcome(with_field<std::int8_t>(good, first_offset_delta, 2)) == "invalid_record");
}

TEST_CASE("a header that understates its latest timestamp is put right") {
  const Bytes good = BatchBuilder(Codec::lz4).add("a", 9).add("b", 5).build();
  Bytes batch = with_field(good, batch_layout::max_timestamp, no_timestamp);
  require_ok(accept_produced_batch(batch, {.max_batch_bytes = 1000}, WallTime()));
  CHECK(batch == good);
}

TEST_CASE("whatever is accepted after random damage can be read") {
  sim::Random random(5);
  int accepted = 0;
  for (int round = 0; round < 5000; ++round) {
    Bytes batch = BatchBuilder(static_cast<Codec>(round % 5))
                      .add({.key = "key", .value = "value", .headers = {{"h", "v"}}})
                      .add("another value")
                      .build();
    batch[random.between<std::size_t>(0, batch.size() - 1)] = static_cast<char>(random.next());
    seal_batch(batch);
    if (!accept_produced_batch(batch, {.max_batch_bytes = 1000}, WallTime())) continue;
    ++accepted;
    REQUIRE(values_in(batch).size() == 2);
  }
  CHECK(accepted > 500);
  CHECK(accepted < 4500);
}

}  // namespace
}  // namespace regent
