#include "admin/plan/disk_layout.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <tuple>

namespace regent {

DiskLayout::DiskLayout(std::vector<Disk> disks, std::vector<Replica> replicas, double band)
    : disks_(std::move(disks)), replicas_(std::move(replicas)), held_(disks_.size()) {
  for (std::size_t index = 0; index < replicas_.size(); ++index) {
    held_[replicas_[index].at].emplace(replicas_[index].size, index);
  }
  set_bands(band);
}

void DiskLayout::set_bands(double band) {
  std::vector<Disk*> open;
  double bytes = 0;
  double capacity = 0;
  double most_bytes = 0;
  for (Disk& disk : disks_) {
    if (!disk.is_open) continue;
    open.push_back(&disk);
    bytes += static_cast<double>(disk.bytes);
    capacity += static_cast<double>(disk.capacity);
    most_bytes += static_cast<double>(disk.most_bytes);
  }
  // A disk that cannot hold its share leaves the rest to the others, unless they cannot either.
  const bool all_fits = bytes <= most_bytes;
  std::ranges::stable_sort(open, {}, [](const Disk* disk) {
    return static_cast<double>(disk->most_bytes) / static_cast<double>(disk->capacity);
  });
  for (Disk* disk : open) {
    const double most = all_fits ? static_cast<double>(disk->most_bytes) : bytes * (1 + band);
    const double share = std::min(most, bytes * static_cast<double>(disk->capacity) / capacity);
    disk->low = static_cast<std::int64_t>(std::ceil(share * (1 - band)));
    disk->high = static_cast<std::int64_t>(std::min(most, share * (1 + band)));
    disk->low = std::min(disk->low, disk->high);
    bytes -= share;
    capacity -= static_cast<double>(disk->capacity);
  }
}

std::int64_t DiskLayout::outside(std::size_t disk, std::int64_t change) const {
  const Disk& it = disks_[disk];
  if (!it.is_open) return 0;
  return std::max({std::int64_t{0}, it.bytes + change - it.high, it.low - it.bytes - change});
}

std::int64_t DiskLayout::bytes_outside() const {
  std::int64_t bytes = 0;
  for (std::size_t disk = 0; disk < disks_.size(); ++disk) bytes += outside(disk);
  return bytes;
}

void DiskLayout::move(std::size_t replica, std::size_t to) {
  Replica& it = replicas_[replica];
  if (it.at != it.origin) {
    disks_[it.at].room += it.size;
    copied_ -= it.size;
  }
  if (to != it.origin) {
    disks_[to].room -= it.size;
    copied_ += it.size;
  }
  disks_[it.at].bytes -= it.size;
  disks_[to].bytes += it.size;
  held_[to].insert(held_[it.at].extract({it.size, replica}));
  it.at = to;
}

/// What a move gains changes slope only at a few sizes, so the best replica is next to one of them.
std::vector<std::size_t> DiskLayout::candidates(std::size_t from, std::size_t to,
                                                std::int64_t budget) const {
  const Disk& source = disks_[from];
  const Disk& target = disks_[to];
  std::vector<std::size_t> found;
  if (from == to || !source.is_open || !target.is_open) return found;
  if (source.bytes <= source.high && target.bytes >= target.low) return found;
  for (const std::int64_t size :
       {source.bytes - source.high, source.bytes - source.low, target.low - target.bytes,
        target.high - target.bytes, std::min(target.room, budget - copied_) + 1}) {
    const auto above = held_[from].lower_bound({size, 0});
    if (above != held_[from].end()) found.push_back(above->second);
    if (above != held_[from].begin()) found.push_back(std::prev(above)->second);
  }
  return found;
}

/// Makes the move that gains the most for its bytes plus `charge`. False if there is none.
bool DiskLayout::make_best_move(std::int64_t budget, double charge) {
  // A copy that leaves a disk outside the band must gain at least this part of its own size.
  constexpr std::int64_t least_gain_divisor = 10;
  std::optional<std::pair<std::size_t, std::size_t>> best;
  double best_score = 0;
  for (std::size_t from = 0; from < disks_.size(); ++from) {
    for (std::size_t to = 0; to < disks_.size(); ++to) {
      for (const std::size_t index : candidates(from, to, budget)) {
        const auto [size, origin, at] = replicas_[index];
        if (to != origin && size > disks_[to].room) continue;
        if (at == origin && size > budget - copied_) continue;
        const std::int64_t left = outside(from, -size) + outside(to, size);
        const std::int64_t gain = outside(from) + outside(to) - left;
        if (left > 0 && gain < size / least_gain_divisor) continue;
        const double score = static_cast<double>(gain) / (static_cast<double>(size) + charge);
        if (score <= best_score) continue;
        best_score = score;
        best = {index, to};
      }
    }
  }
  if (best) move(best->first, best->second);
  return best.has_value();
}

/// Undoes each move that is not needed, or gives it to a smaller replica that does as well.
bool DiskLayout::shrink_moves() {
  const std::int64_t before = copied_;
  std::vector<std::size_t> moved;
  for (std::size_t index = 0; index < replicas_.size(); ++index) {
    if (replicas_[index].at != replicas_[index].origin) moved.push_back(index);
  }
  std::ranges::stable_sort(moved, std::greater(), [&](auto it) { return replicas_[it].size; });
  for (const std::size_t index : moved) {
    const Replica replica = replicas_[index];
    const auto does_as_well = [&](std::int64_t size) {
      return outside(replica.origin, replica.size - size) +
                 outside(replica.at, size - replica.size) <=
             outside(replica.origin) + outside(replica.at);
    };
    if (does_as_well(0)) {
      move(index, replica.origin);
      continue;
    }
    for (const auto& [size, other] : held_[replica.origin]) {
      if (size >= replica.size) break;
      if (replicas_[other].origin != replica.origin || !does_as_well(size)) continue;
      move(other, replica.at);
      move(index, replica.origin);
      break;
    }
  }
  return copied_ < before;
}

void DiskLayout::balance(std::int64_t budget) {
  const auto needed = static_cast<double>(bytes_outside());
  if (needed == 0) return;
  // A small charge adds up small replicas closely; a large one finds the single one that will do.
  std::optional<DiskLayout> best;
  for (const double charge : {needed, needed / 10, needed / 1000}) {
    DiskLayout tried = *this;
    while (tried.make_best_move(budget, charge) || tried.shrink_moves()) continue;
    if (!best || std::pair(tried.bytes_outside(), tried.copied_) <
                     std::pair(best->bytes_outside(), best->copied_)) {
      best = std::move(tried);
    }
  }
  *this = std::move(*best);
}

bool DiskLayout::evacuate(std::int64_t budget) {
  std::vector<std::size_t> order(replicas_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](auto it) { return replicas_[it].size; });
  for (const std::size_t index : order) {
    const std::int64_t size = replicas_[index].size;
    if (disks_[replicas_[index].at].is_open || size > budget - copied_) continue;
    // Disks that stay clear of nearly full come first, then the least filled, then the fewest logs.
    const auto rank = [&](std::size_t disk) {
      const Disk& it = disks_[disk];
      const double filled = static_cast<double>(it.bytes + size) / static_cast<double>(it.capacity);
      return std::tuple(it.bytes + size > it.most_bytes, size > 0 ? filled : 0, held_[disk].size());
    };
    std::optional<std::size_t> best;
    for (std::size_t disk = 0; disk < disks_.size(); ++disk) {
      if (!disks_[disk].is_open || size > disks_[disk].room) continue;
      if (!best || rank(disk) < rank(*best)) best = disk;
    }
    if (!best) return false;
    move(index, *best);
  }
  return true;
}

}  // namespace regent
