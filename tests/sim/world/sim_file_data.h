#pragma once

#include <limits>

#include "cluster/base/bytes.h"
#include "tests/sim/world/random.h"

namespace regent::sim {

/// One file's bytes, as the page cache holds them and as the device does.
class SimFileData {
 public:
  ByteView bytes() const { return cached_; }
  /// Stores through it count as unsynced writes from now on.
  char* mapped_bytes();

  void write(std::size_t position, ByteView bytes);
  void truncate(std::size_t size);
  void sync();
  /// As Linux does: the unsynced bytes are marked clean, though they were never written.
  void fail_sync();
  void forget_cached();
  void lose_power(Random& random);
  /// Changes the device and the cache alike.
  void flip_byte(std::size_t position);

 private:
  static constexpr std::size_t nowhere = std::numeric_limits<std::size_t>::max();

  void mark_dirty(std::size_t from, std::size_t to);
  void mark_clean();
  /// Copies to the device the dirty bytes between `from` and `to`.
  void write_back(std::size_t from, std::size_t to);

  Bytes cached_;
  Bytes device_;
  std::size_t dirty_from_ = nowhere;
  std::size_t dirty_to_ = 0;
  std::size_t shrunk_to_ = nowhere;  ///< The least size it has had since the last sync.
  bool mapped_ = false;
};

}  // namespace regent::sim
