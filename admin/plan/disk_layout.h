#pragma once

// The search behind plan_disks(), for one broker.

#include <cstdint>
#include <set>
#include <utility>
#include <vector>

namespace regent {

class DiskLayout {
 public:
  struct Disk {
    bool is_open = true;  ///< It takes replicas, and has a share.
    std::int64_t capacity = 1;
    std::int64_t most_bytes = 0;  ///< Beyond this it would be nearly full.
    std::int64_t room = 0;        ///< What may still be copied in.
    std::int64_t bytes = 0;       ///< Of all its replicas, movable or not.
    std::int64_t low = 0;         ///< The band, which the constructor sets.
    std::int64_t high = 0;
  };
  struct Replica {
    std::int64_t size = 0;
    std::size_t origin = 0;
    std::size_t at = 0;
  };

  /// `replicas` are those that may move.
  DiskLayout(std::vector<Disk> disks, std::vector<Replica> replicas, double band);

  /// Brings the open disks into the band, or as near as single moves within `budget` can.
  void balance(std::int64_t budget);
  /// Moves what is on the disks that are not open, as far as `budget` allows. False if something
  /// within it fits nowhere.
  bool evacuate(std::int64_t budget);

  const std::vector<Disk>& disks() const { return disks_; }
  const std::vector<Replica>& replicas() const { return replicas_; }
  std::int64_t copied_bytes() const { return copied_; }
  /// The sum of how far each open disk is from the band.
  std::int64_t bytes_outside() const;

 private:
  void set_bands(double band);
  std::int64_t outside(std::size_t disk, std::int64_t change = 0) const;
  void move(std::size_t replica, std::size_t to);
  std::vector<std::size_t> candidates(std::size_t from, std::size_t to, std::int64_t budget) const;
  bool make_best_move(std::int64_t budget, double charge);
  bool shrink_moves();

  std::vector<Disk> disks_;
  std::vector<Replica> replicas_;
  /// For each disk, the size and index of the replicas that are now on it.
  std::vector<std::set<std::pair<std::int64_t, std::size_t>>> held_;
  std::int64_t copied_ = 0;
};

}  // namespace regent
