#pragma once

#include <cstddef>
#include <deque>
#include <span>
#include <vector>

#include "cluster/base/bytes.h"

namespace regent {

/// Queues frames behind their size prefixes for gathered writes. Large pieces are never copied.
class FrameWriter {
 public:
  void add(Bytes frame) { add(std::span(&frame, 1)); }
  /// Takes the pieces of one frame.
  void add(std::span<Bytes> pieces);
  /// Bytes not yet written, prefixes included.
  std::size_t size() const { return size_; }

  /// The start of the queue. It stays valid, through add(), until written() is called.
  std::span<const ByteView> next_pieces();
  void written(std::size_t bytes);

 private:
  /// The chunk that small things are copied to.
  Bytes& open_chunk();

  std::deque<Bytes> chunks_;
  bool last_is_open_ = false;  ///< More may be appended to the last chunk.
  std::size_t written_of_first_ = 0;
  std::size_t size_ = 0;
  std::vector<ByteView> pieces_;
};

}  // namespace regent
