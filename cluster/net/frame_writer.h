#pragma once

#include <cstddef>
#include <deque>
#include <span>
#include <vector>

#include "cluster/base/bytes.h"

namespace regent {

/// Queues frames behind their size prefixes for gathered writes. Large frames are never copied.
class FrameWriter {
 public:
  void add(Bytes frame);
  /// Bytes not yet written, prefixes included.
  std::size_t size() const { return size_; }

  /// The start of the queue. It stays valid, through add(), until written() is called.
  std::span<const ByteView> next_pieces();
  void written(std::size_t bytes);

 private:
  std::deque<Bytes> chunks_;
  bool last_is_open_ = false;  ///< More may be appended to the last chunk.
  std::size_t written_of_first_ = 0;
  std::size_t size_ = 0;
  std::vector<ByteView> pieces_;
};

}  // namespace regent
