#pragma once

#include "admin/serve/bound_cluster.h"

namespace regent {

/// The cluster with what `regent serve` adds to it: history, prices and jobs. It is for one request
/// of `caller`, and connects only when it has to, so history is told while the cluster is down.
std::unique_ptr<Backend> make_served_backend(BoundCluster& cluster, Principal caller,
                                             BackendUse use, Callback<std::string_view> warn);

}  // namespace regent
