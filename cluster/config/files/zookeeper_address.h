#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cluster/base/ids.h"
#include "cluster/base/result.h"

namespace regent {

struct ZooKeeperAddress {
  std::vector<Endpoint> servers;
  std::string chroot;  ///< Empty, or a path with no slash at its end.
  std::string digest;  ///< "user:password". With one, the nodes are for that user alone.
};

/// Reads zookeeper.connect, as in "zk1:2181,zk2,[::1]:2182/regent". An error is invalid_config, and
/// is worded to follow the key's name.
Result<ZooKeeperAddress> parse_zookeeper_connect(std::string_view text, std::string digest = {});

}  // namespace regent
