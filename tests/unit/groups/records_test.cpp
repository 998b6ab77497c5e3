#include <doctest/doctest.h>

#include "cluster/config/group_settings.h"
#include "cluster/groups/group_records.h"

using namespace regent;

TEST_CASE("groups map to partitions by Java's string hash") {
  CHECK(offsets_partition_of("hello", 50) == 99162322 % 50);
  CHECK(offsets_partition_of("polygenelubricants", 50) == 0);  // It hashes to the lowest int.
  CHECK(offsets_partition_of("\u00e9", 1000) == 0xe9);
  CHECK(offsets_partition_of("\U0001F600", 10'000'000) == 0xd83d * 31 + 0xde00);
}

TEST_CASE("an offset record has Kafka's key, and comes back whole") {
  const CommittedOffset offset{42, LeaderEpoch{3}, "note", 1000, TopicId{{1, 2}}};
  const EncodedEntry encoded = encode_entry(OffsetEntry{"g", {"t", 7}, offset});
  CHECK(encoded.key == Bytes("\0\1\0\1g\0\1t\0\0\0\7", 12));
  const auto decoded = std::get<OffsetEntry>(*decode_entry(encoded.key, encoded.value));
  CHECK(decoded.value->offset == 42);
  CHECK(decoded.value->metadata == "note");
  CHECK(decoded.value->topic_id == offset.topic_id);
  CHECK_FALSE(std::get<OffsetEntry>(*decode_entry(encoded.key, std::nullopt)).value);

  CHECK(decode_entry(encoded.key, ByteView("\0\x09", 2)).error().code == ErrorCode::newer_format);
  CHECK(decode_entry(encoded.key, encoded.value->substr(0, 5)).error().code == ErrorCode::corrupt);
}
