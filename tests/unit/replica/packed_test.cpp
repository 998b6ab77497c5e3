#include "cluster/wire/packed.h"

#include <doctest/doctest.h>

#include "cluster/model/metadata.h"

using namespace regent;
using wire::packed;
using wire::unpacked;

namespace {

struct OlderMessage {
  std::int32_t number = 0;
  REGENT_FIELDS(number)
};

struct NewerMessage {
  std::int32_t number = 0;
  std::string text = "default";
  REGENT_FIELDS(number, text)
};

}  // namespace

TEST_CASE("the peer layout is fixed") {
  CHECK(packed(NewerMessage{-65, "hi"}) == Bytes("\0\0\0\5\x81\x01\x04hi", 9));
}

TEST_CASE("versions that differ by trailing fields understand each other") {
  const auto older = unpacked<std::vector<OlderMessage>>(
      packed(std::vector<NewerMessage>{{1, "one"}, {2, "two"}}));
  CHECK(older->at(1).number == 2);
  CHECK(unpacked<NewerMessage>(packed(OlderMessage{3}))->text == "default");
}

TEST_CASE("a message survives the trip, and any shorter part of it is refused") {
  Topic topic{"orders", {{1, 2}}, {{{"key", "value"}}}, {{.replicas = {BrokerId{1}}}}};
  topic.partitions[0].watermark = Watermark{std::numeric_limits<Offset>::min(), WallTime{5s}};
  const Bytes bytes = packed(topic);
  CHECK(unpacked<Topic>(bytes) == topic);
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    CHECK_FALSE(unpacked<Topic>(ByteView(bytes).substr(0, size)));
  }
  CHECK_FALSE(unpacked<std::vector<Topic>>(packed(std::int64_t{1} << 60)));
}

TEST_CASE("an enum may have a value that a newer version added, but not just any") {
  CHECK(unpacked<Reason>(packed(999)) == static_cast<Reason>(999));
  CHECK_FALSE(unpacked<Reason>(packed(std::numeric_limits<int>::max())));
  CHECK_FALSE(unpacked<Reason>(packed(-1)));
}
