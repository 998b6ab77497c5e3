#pragma once

// What the writer and the reader of a snapshot document share.

#include "admin/snapshot/snapshot.h"

namespace regent {

inline constexpr std::int32_t snapshot_version = 1;
/// Stands for "no leader" and "no controller", as in Kafka.
inline constexpr BrokerId no_broker_id{-1};

/// A broker's liveness and whether it is drained, in one word.
REGENT_ENUM(DocumentBrokerState, live, drained, stopping, down)

inline DocumentBrokerState document_state(const BrokerRecord& broker) {
  if (broker.liveness == Liveness::down) return DocumentBrokerState::down;
  if (broker.liveness == Liveness::stopping) return DocumentBrokerState::stopping;
  return broker.drained ? DocumentBrokerState::drained : DocumentBrokerState::live;
}

}  // namespace regent
