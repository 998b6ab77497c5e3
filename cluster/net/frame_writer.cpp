#include "cluster/net/frame_writer.h"

#include <limits>
#include <utility>

#include "cluster/base/check.h"
#include "cluster/net/stream.h"

namespace regent {
namespace {

/// Copying up to this size costs less than a chunk of its own.
constexpr std::size_t largest_copied_piece = 2 * kibibyte;
/// Bounds a chunk, since it is freed only when all of it has been written.
constexpr std::size_t full_chunk = 64 * kibibyte;

}  // namespace

void FrameWriter::add(std::span<Bytes> pieces) {
  std::size_t frame_size = 0;
  for (const Bytes& piece : pieces) frame_size += piece.size();
  REGENT_CHECK(frame_size <= std::size_t{std::numeric_limits<std::int32_t>::max()});
  size_ += sizeof(std::int32_t) + frame_size;
  append_big_endian(open_chunk(), static_cast<std::int32_t>(frame_size));
  for (Bytes& piece : pieces) {
    if (piece.size() > largest_copied_piece) {
      chunks_.push_back(std::move(piece));
      last_is_open_ = false;
    } else if (!piece.empty()) {
      open_chunk() += piece;
    }
  }
}

Bytes& FrameWriter::open_chunk() {
  if (!std::exchange(last_is_open_, true) || chunks_.back().size() >= full_chunk) {
    chunks_.emplace_back();
  }
  return chunks_.back();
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
