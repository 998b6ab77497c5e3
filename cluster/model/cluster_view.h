#pragma once

#include <vector>

#include "cluster/model/metadata.h"
#include "cluster/model/status.h"

namespace regent {

/// The cluster as one broker sees it.
struct ClusterView {
  Metadata metadata;  ///< Empty, cluster id included, until it has reached a controller once.
  BrokerId answered_by{};
  WallTime taken_at;
  std::optional<BrokerId> controller;
  bool stale = false;  ///< No controller confirmed just now that the metadata is current.
  StoreHealth store;
  std::vector<BrokerStatus> statuses;
  BrokerList unreachable;  ///< Asked for their status at their advertised address, and silent.
};

}  // namespace regent
