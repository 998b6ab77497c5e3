#pragma once

#include "cluster/config/files/zookeeper_address.h"
#include "cluster/store/store_backend.h"

namespace regent {

/// The store for clusters across machines. It connects in its first refresh().
/// `random` must differ between callers.
std::unique_ptr<StoreBackend> open_zookeeper(const ZooKeeperAddress& address,
                                             Duration session_timeout, UuidBits random);

}  // namespace regent
