#pragma once

#include "cluster/base/fields.h"

namespace regent {

// clang-format off
/// Why something changed. It is committed with the change, and `history` and `doctor` read it.
REGENT_ENUM(Reason,
  none,
  // A broker went, or came back.
  crash, missed_heartbeats, session_expiry, controlled_shutdown, broker_start, broker_rejoined,
  // It came back, but may have lost records.
  unclean_restart, disk_replaced,
  disk_full, disk_freed, log_damaged,
  follower_lagging, follower_caught_up,
  periodic_preferred_election, manual_preferred_election,
  // Elections that may lose records.
  recovery_election, unclean_election, reset_empty,
  reassignment, drain, config_change, config_expiry, topic_created, admin_request,
  // How a broker became the controller.
  seat_empty, challenge_unanswered, quorum_election,
  // A broker holds a log that the metadata does not give it, and was never told to remove it.
  not_in_metadata,
  // Why a deleted topic's logs are given up, besides disk_full.
  grace_expired,
  // Apache Kafka does not tell how a broker went, or who asked for a preferred election.
  broker_lost, preferred_election,
  // Why the history of `regent serve` has a gap.
  not_watching, cluster_unreachable, history_dropped)
// clang-format on

}  // namespace regent
