#include "cluster/net/frame_writer.h"

#include <limits>

#include "cluster/base/check.h"
#include "cluster/net/stream.h"

namespace regent {
namespace {

/// Copying a frame up to this size costs less than a piece of its own.
constexpr std::size_t largest_copied_frame = 2 * kibibyte;
/// A chunk is freed only when all of it is written.
constexpr std::size_t full_chunk = 64 * kibibyte;

}  // namespace

void FrameWriter::add(Bytes frame) {
  REGENT_CHECK(frame.size() <= std::size_t{std::numeric_limits<std::int32_t>::max()});
  size_ += sizeof(std::int32_t) + frame.size();
  if (!last_is_open_ || chunks_.back().size() >= full_chunk) chunks_.emplace_back();
  append_big_endian(chunks_.back(), static_cast<std::int32_t>(frame.size()));
  last_is_open_ = frame.size() <= largest_copied_frame;
  if (last_is_open_) {
    chunks_.back() += frame;
  } else {
    chunks_.push_back(std::move(frame));
  }
}

std::span<const ByteView> FrameWriter::next_pieces() {
  last_is_open_ = false;
  pieces_.clear();
  for (const Bytes& chunk : chunks_) {
    pieces_.push_back(ByteView(chunk).substr(pieces_.empty() ? written_of_first_ : 0));
    if (pieces_.size() == Stream::most_pieces) break;
  }
  return pieces_;
}

void FrameWriter::written(std::size_t bytes) {
  size_ -= bytes;
  written_of_first_ += bytes;
  while (!chunks_.empty() && written_of_first_ >= chunks_.front().size()) {
    written_of_first_ -= chunks_.front().size();
    chunks_.pop_front();
  }
}

}  // namespace regent
