// A record batch, as a producer sends it and as compaction then sieves it. The first byte says how
// much of the framing to repair, without which few mutations would get past the checksum.

#include "cluster/log/cleanup/batch_filter.h"
#include "cluster/log/produced_batch.h"
#include "tests/fuzz/targets.h"

namespace regent::fuzz {
namespace {

constexpr std::uint8_t repair_frame = 1;
constexpr std::uint8_t compress_records = 2;  ///< With the codec that the header names.
constexpr std::uint8_t stamp_append_time = 4;
constexpr std::uint8_t remember_producer = 8;
constexpr WallTime sieve_time{1'700'000'000'000ms};

Bytes repaired_batch(ByteView input, std::uint8_t choice) {
  Bytes batch(input);
  if (batch.size() < batch_header_bytes) return batch;
  if ((choice & compress_records) != 0) {
    const auto attributes = load_big_endian<std::int16_t>(&batch[batch_layout::attributes]);
    batch.resize(batch_header_bytes);
    batch += compress(static_cast<Codec>(attributes & batch_layout::codec_bits),
                      input.substr(batch_header_bytes));
  }
  if ((choice & repair_frame) != 0) frame_batch(batch);
  return batch;
}

/// Each record that `wanted` picks, encoded with its own offset and timestamp.
Bytes records_of(const BatchView& batch, const std::function<bool(const Record&)>& wanted) {
  Bytes records;
  REGENT_CHECK(for_each_record(batch, [&](const Record& record) {
                 if (wanted(record))
                   append_record(records, record, record.offset, record.timestamp);
               }).ok());
  return records;
}

Bytes sieved(const BatchView& batch, const FilterRules& rules) {
  TombstoneExpiry outlook;
  BatchFilter sieve(rules, outlook);
  Bytes out;
  sieve.take(batch, out);
  sieve.finish(out);
  const auto kept = BatchView::of(out);
  REGENT_CHECK(kept && kept->size() == out.size() && kept->checksum_matches());
  REGENT_CHECK(kept->base_offset() == batch.base_offset());
  REGENT_CHECK(kept->end_offset() == batch.end_offset() && kept->epoch() == batch.epoch());
  return out;
}

/// The first pass keeps exactly the latest record of each key, and a later one all its values.
void check_compaction(const BatchView& batch, bool remembers_producer) {
  FilterRules rules{.below = batch.end_offset(),
                    .held_by_all = batch.end_offset(),
                    .now = sieve_time,
                    .new_horizon = sieve_time + 1h};
  if (remembers_producer) rules.producers.note_batch(batch, sieve_time);
  REGENT_CHECK(for_each_record(batch, [&](const Record& record) {
                 if (record.key) rules.latest.note(*record.key, record.offset);
               }).ok());
  const auto is_latest = [&](const Record& record) {
    return !record.key || !rules.latest.has_later(*record.key, record.offset);
  };
  const auto has_value = [](const Record& record) { return record.value.has_value(); };

  const Bytes first = sieved(batch, rules);
  REGENT_CHECK(records_of(*BatchView::of(first), [](const Record&) { return true; }) ==
               records_of(batch, is_latest));
  rules.now += 2h;
  const Bytes second = sieved(*BatchView::of(first), rules);
  REGENT_CHECK(records_of(*BatchView::of(second), has_value) ==
               records_of(*BatchView::of(first), has_value));
}

bool run_batch(ByteView input) {
  const std::uint8_t choice = take_choice(input);
  Bytes bytes = repaired_batch(input, choice);
  const LogOptions options{.log_append_time = (choice & stamp_append_time) != 0};
  const auto batch = accept_produced_batch(bytes, options, sieve_time);
  if (!succeeded(batch)) {
    // The tools read batches that no broker of ours has checked.
    if (const auto foreign = BatchView::of(bytes)) {
      succeeded(for_each_record(*foreign, [](const Record&) {}));
    }
    return false;
  }
  stamp_batch(bytes, 1000, LeaderEpoch{3});
  REGENT_CHECK(batch->checksum_matches());
  check_compaction(*batch, (choice & remember_producer) != 0);
  return true;
}

Bytes sample_batch(Codec codec) {
  const Bytes long_value(200, 'v');
  return BatchBuilder(codec, {.id = 5, .epoch = 1, .base_sequence = 0})
      .add({.timestamp = 1000, .key = "a", .value = long_value, .headers = {{"h", "1"}, {"n", {}}}})
      .add({.timestamp = 900, .key = "b"})
      .add({.timestamp = 2000, .key = "a", .value = ""})
      .add("no key")
      .build();
}

std::vector<Bytes> batch_seeds() {
  const Bytes plain = sample_batch(Codec::none);
  std::vector<Bytes> seeds{
      with_choice(0, plain), with_choice(repair_frame | stamp_append_time, plain),
      with_choice(repair_frame | remember_producer, BatchBuilder().add({.key = "k"}).build())};
  for (const Codec codec : {Codec::none, Codec::gzip, Codec::snappy, Codec::lz4, Codec::zstd}) {
    const Bytes packed = sample_batch(codec);
    seeds.push_back(with_choice(repair_frame | remember_producer, packed));
    seeds.push_back(
        with_choice(repair_frame | compress_records,
                    packed.substr(0, batch_header_bytes) + plain.substr(batch_header_bytes)));
  }
  const Bytes snappy = sample_batch(Codec::snappy);
  Bytes xerial = snappy.substr(0, batch_header_bytes) + Bytes("\x82SNAPPY\0\0\0\0\1\0\0\0\1", 16);
  append_big_endian(xerial, static_cast<std::int32_t>(snappy.size() - batch_header_bytes));
  seeds.push_back(with_choice(repair_frame, xerial + snappy.substr(batch_header_bytes)));
  return seeds;
}

}  // namespace

const Target batch_target{run_batch, batch_seeds};

}  // namespace regent::fuzz
