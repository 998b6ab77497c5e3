#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "tests/sim/world/sim_file_data.h"

namespace regent::sim {

/// A file or a directory.
struct SimNode {
  using Entries = std::map<std::string, std::shared_ptr<SimNode>, std::less<>>;

  bool is_directory = false;
  SimFileData data;
  std::int64_t reserved_bytes = 0;
  Entries entries;
  bool locked = false;

  // What a power cut would leave.
  Entries durable_entries;
  std::weak_ptr<SimNode> durable_parent;
  std::string durable_name;

  std::int64_t used_bytes() const;
};
using SimNodePtr = std::shared_ptr<SimNode>;

/// The names on a simulated disk. Each change to them is atomic, but until its directory is synced
/// a power cut may drop it, whatever becomes of the changes before and after it.
class SimFileTree {
 public:
  /// A name in a directory. Without a directory, it is nowhere.
  struct Place {
    SimNodePtr directory;
    std::string name;
  };

  SimFileTree();

  /// Null if there is none.
  SimNodePtr find(std::string_view path) const;
  /// Nowhere if its parent is not a directory.
  Place place_of(std::string_view path) const;
  /// Creates, renames or removes, as either place is nowhere.
  void move(const SimNodePtr& node, const Place& from, const Place& to);
  void sync(const SimNode& directory);
  void lose_power(Random& random);

  /// Parents first.
  void for_each(const std::function<void(const std::string& path, SimNode&)>& visit) const;

 private:
  struct Change {
    SimNodePtr node;
    SimNodePtr from_directory;
    Place to;
  };

  static void make_durable(const Change& change);

  SimNodePtr root_;
  std::vector<Change> unsynced_;
};

}  // namespace regent::sim
