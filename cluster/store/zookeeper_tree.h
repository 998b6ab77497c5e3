#pragma once

#include <map>
#include <string>
#include <vector>

#include "cluster/store/metadata_store.h"
#include "cluster/store/zookeeper_client.h"

namespace regent {

/// Keeps keys as ZooKeeper nodes. A node without data is only a parent: it is created when needed
/// and removed with its last child. The tree remembers which nodes exist, so that a commit by the
/// controller that loaded it takes a single round trip.
class ZooKeyTree {
 public:
  struct Shape {
    bool exists = false;
    bool has_value = false;
    std::int32_t children = 0;
  };
  using Shapes = std::map<std::string, Shape, std::less<>>;

  struct Plan {
    std::vector<ZooWrite> writes;
    Shapes touched;  ///< The affected nodes, as they will be after the writes.
  };

  ZooKeyTree(ZooClient& client, std::string chroot) : client_(client), chroot_(std::move(chroot)) {}

  /// Reads every key, in pipelined waves. Each wave has `timeout`, and is followed by `progress`.
  Result<StoreContents> load(const Task& progress, Duration timeout);
  /// The operations that carry out `writes`, after reading the nodes that are not remembered.
  Result<Plan> plan(const std::vector<StoreWrite>& writes, Instant deadline);
  void remember(const Plan& carried_out);
  /// Call it whenever anyone else may have written.
  void forget();

 private:
  Result<Shapes> shapes_around(const std::vector<StoreWrite>& writes, Instant deadline);
  void put(const std::string& key, const std::string& value, Plan& plan) const;
  void erase(const std::string& key, Plan& plan) const;

  ZooClient& client_;
  std::string chroot_;
  Shapes known_;           ///< Only nodes that exist.
  bool complete_ = false;  ///< Every node missing from known_ is known not to exist.
};

}  // namespace regent
