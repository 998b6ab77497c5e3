#pragma once

// What the writer and the reader of a snapshot document share.

#include "admin/snapshot/snapshot.h"

namespace regent {

inline constexpr std::int32_t snapshot_version = 1;
/// Stands for "no leader" and "no controller", as in Kafka.
inline constexpr BrokerId no_broker_id{-1};

/// A broker's liveness and whether it is drained, in one word.
REGENT_ENUM(DocumentBrokerState, live, drained, stopping, down)

}  // namespace regent
