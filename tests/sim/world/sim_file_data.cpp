#include "tests/sim/world/sim_file_data.h"

#include <algorithm>

namespace regent::sim {

char* SimFileData::mapped_bytes() {
  mapped_ = true;
  return cached_.data();
}

void SimFileData::mark_dirty(std::size_t from, std::size_t to) {
  dirty_from_ = std::min(dirty_from_, from);
  dirty_to_ = std::max(dirty_to_, to);
}

void SimFileData::mark_clean() {
  dirty_from_ = shrunk_to_ = nowhere;
  dirty_to_ = 0;
}

void SimFileData::write_back(std::size_t from, std::size_t to) {
  if (mapped_) mark_dirty(0, cached_.size());
  from = std::max(from, dirty_from_);
  to = std::min({to, dirty_to_, cached_.size(), device_.size()});
  if (from < to) device_.replace(from, to - from, cached_, from, to - from);
}

void SimFileData::write(std::size_t position, ByteView bytes) {
  if (bytes.empty()) return;
  if (position > cached_.size()) cached_.resize(position);
  cached_.replace(position, bytes.size(), bytes);
  mark_dirty(position, position + bytes.size());
}

void SimFileData::truncate(std::size_t size) {
  cached_.resize(size);
  shrunk_to_ = std::min(shrunk_to_, size);
}

void SimFileData::sync() {
  device_.resize(std::min(device_.size(), shrunk_to_));
  device_.resize(cached_.size());
  write_back(0, nowhere);
  mark_clean();
}

void SimFileData::fail_sync() {
  dirty_from_ = nowhere;
  dirty_to_ = 0;
}

void SimFileData::forget_cached() {
  sync();
  cached_ = device_;
}

void SimFileData::lose_power(Random& random) {
  constexpr std::size_t sector_bytes = 512;
  const int fate = random.between(0, 3);
  if (fate == 0) sync();
  if (fate >= 2) {
    if (random.percent(50)) device_.resize(std::min(device_.size(), shrunk_to_));
    const std::size_t least = std::min(device_.size(), cached_.size());
    device_.resize(random.between(least, std::max(device_.size(), cached_.size())));
    for (std::size_t at = 0; at < device_.size(); at += sector_bytes) {
      if (fate == 2 || random.percent(75)) write_back(at, at + sector_bytes);
    }
  }
  cached_ = device_;
  mapped_ = false;
  mark_clean();
}

void SimFileData::flip_byte(std::size_t position) {
  REGENT_CHECK(position < cached_.size());
  cached_[position] = static_cast<char>(~cached_[position]);
  if (position < device_.size()) device_[position] = static_cast<char>(~device_[position]);
}

}  // namespace regent::sim
