#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "cluster/base/bytes.h"

namespace regent {

/// Cuts a byte stream into frames. Small frames are read many at a time; the rest of a large one
/// is read straight into the string that is handed out. Memory follows the bytes that have
/// arrived, never the size that a prefix claims.
class FrameReader {
 public:
  static constexpr std::size_t buffer_size = 32 * kibibyte;
  /// A large frame's buffer is at most this many times the bytes received so far.
  static constexpr std::size_t growth = 4;

  /// Where the next read should go; empty when frames must be taken first. Until filled() is
  /// called the space stays valid, and take() may still be used. `waiting` counts the bytes that
  /// have arrived unread.
  std::span<char> space(const std::function<std::size_t()>& waiting);
  void filled(std::size_t bytes);

  /// The size that the next frame claims, once its prefix is here.
  std::optional<std::size_t> next_size() const;
  bool has_frame() const;
  /// The memory used by frames that have not been taken yet.
  std::size_t held_bytes() const { return end_ - begin_ + large_.size(); }
  /// Requires has_frame().
  Bytes take();

 private:
  static constexpr std::size_t prefix_size = 4;

  std::unique_ptr<char[]> buffer_ = std::make_unique_for_overwrite<char[]>(buffer_size);
  std::size_t begin_ = 0;
  std::size_t end_ = 0;

  Bytes large_;
  std::size_t large_size_ = 0;  ///< Zero unless a large frame is being read.
  std::size_t large_filled_ = 0;
};

}  // namespace regent
