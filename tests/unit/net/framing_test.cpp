#include <doctest/doctest.h>

#include <random>

#include "cluster/net/frame_reader.h"
#include "cluster/net/frame_writer.h"

namespace regent {
namespace {

std::size_t nothing_waiting() { return 0; }

/// Moves as much of `bytes` into the reader as one read would.
std::size_t feed(FrameReader& reader, ByteView bytes) {
  const std::span<char> space = reader.space(nothing_waiting);
  const std::size_t count = bytes.copy(space.data(), space.size());
  reader.filled(count);
  return count;
}

TEST_CASE("frames survive any cutting of the stream") {
  constexpr std::size_t buffer = FrameReader::buffer_size;
  const std::vector<std::size_t> sizes{
      0, 1, 5, 2048, 2049, buffer - 5, buffer - 4, buffer - 3, buffer, buffer * 4, 700'001};
  for (unsigned seed = 0; seed < 20; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    FrameWriter writer;
    FrameReader reader;
    std::vector<Bytes> sent;
    std::vector<Bytes> received;
    const auto send_one = [&] {
      Bytes frame(sizes[random() % sizes.size()], static_cast<char>(random()));
      for (std::size_t at = 0; at < frame.size(); at += 997)
        frame[at] = static_cast<char>(random());
      sent.push_back(frame);
      const std::size_t cut = random() % (frame.size() + 1);
      std::vector<Bytes> pieces{frame.substr(0, cut), {}, frame.substr(cut)};
      random() % 2 == 0 ? writer.add(std::move(frame)) : writer.add(pieces);
    };

    send_one();
    while (writer.size() > 0) {
      const auto pieces = writer.next_pieces();
      while (sent.size() < 100 && random() % 3 != 0) send_one();
      const std::size_t budget = 1 + random() % (random() % 2 == 0 ? 7 : 200'000);
      std::size_t moved = 0;
      for (ByteView piece : pieces) {
        piece = piece.substr(0, budget - moved);
        moved += piece.size();
        while (!piece.empty()) {
          piece.remove_prefix(feed(reader, piece));
          while (reader.has_frame()) received.push_back(reader.take());
        }
      }
      writer.written(moved);
    }
    CHECK(received == sent);
  }
}

TEST_CASE("memory follows the bytes that arrived, not the size that was claimed") {
  FrameReader reader;
  Bytes prefix;
  append_big_endian(prefix, std::int32_t{100 * mebibyte});
  feed(reader, prefix);
  CHECK(reader.space(nothing_waiting).size() < FrameReader::buffer_size);

  const Bytes block(10'000, 'x');
  for (std::size_t arrived = 0; arrived < 3 * mebibyte;) {
    arrived += feed(reader, block);
    const std::size_t held = arrived + reader.space(nothing_waiting).size();
    REQUIRE(held <= std::max(FrameReader::buffer_size, FrameReader::growth * arrived));
  }
}

TEST_CASE("small frames share a piece, and a large one is not copied") {
  FrameWriter writer;
  for (int count = 0; count < 100; ++count) writer.add("tiny");
  Bytes large(mebibyte, 'x');
  const void* const address = large.data();
  writer.add(std::move(large));

  const auto pieces = writer.next_pieces();
  REQUIRE(pieces.size() == 2);
  CHECK(pieces[0].size() == 100 * 8 + 4);
  CHECK(static_cast<const void*>(pieces[1].data()) == address);
}

}  // namespace
}  // namespace regent
