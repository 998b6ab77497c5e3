#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cluster/model/admin_requests.h"

namespace regent {

REGENT_ENUM(Severity, critical, warning, note)

// clang-format off
/// Within a severity, findings are listed in this order. docs/findings.md has a section on each.
REGENT_ENUM(FindingCode,
  // Why a partition has no leader.
  quorum_lost, store_unreachable, no_controller, store_slow, broker_id_changed, disk_lost,
  recovery_waiting, in_sync_replicas_down, all_replicas_down, single_copy_down, no_leader,
  // What is degraded.
  broker_unreachable, broker_down, disk_full, log_dir_failed, under_min_isr, log_damaged,
  broker_flapping, at_min_isr, under_replicated, move_blocked, disk_nearly_full, quorum_degraded,
  // What will hurt later.
  consumer_losing_records, open_transaction, consumer_stalled, offsets_expiring, disk_filling,
  certificate_expiring, single_copy, rack_not_survivable, cleaner_stalled, future_timestamps,
  producer_flood, clock_skew, load_skewed,
  unclean_election_on, min_isr_above_replication_factor, single_rack, config_mismatch,
  stale_throttle, leaders_skewed,
  // What is worth knowing.
  possible_data_loss, no_spare_replica, broker_drained, broker_cordoned, move_running)
// clang-format on

/// One thing that an administrator can do about a finding.
struct WayOut {
  std::string description;             ///< As in "Restart broker 1".
  std::string cost;                    ///< As in "loses nothing if its machine stayed up".
  std::optional<std::string> command;  ///< None if Regent has no command for it.
  bool lossless = true;
  std::optional<std::int64_t> records_lost = 0;  ///< A lower bound; none when unknown.
  /// What `doctor --fix` sends instead of running the command. Only lossless options have any.
  std::vector<AdminRequest> requests;
  REGENT_FIELDS(description, cost, command, lossless, records_lost)
};

/// One cause, with all that follows from it.
struct Finding {
  FindingCode code = FindingCode::no_leader;
  Severity severity = Severity::warning;
  std::string summary;
  std::optional<WallTime> since;
  std::vector<std::string> evidence;  ///< Sentences.
  BrokerList brokers;                 ///< Those at fault.
  std::vector<TopicPartition> partitions;
  std::vector<WayOut> options;  ///< Safest first.
  /// How long after the snapshot the harm begins, where that can be told. Zero once it has begun.
  std::optional<Duration> bites_in_ms;
  /// It was already so when `regent serve` first looked at `since`, and may be older.
  bool since_at_least = false;
  std::optional<std::string> group;  ///< The consumer group that it is about.
  REGENT_FIELDS(code, severity, summary, since, evidence, brokers, partitions, options, bites_in_ms,
                since_at_least, group)
};

/// A check that was not made, or not on the whole cluster.
struct CheckNotMade {
  FindingCode code = FindingCode::no_leader;
  std::string reason;  ///< A clause, as in "this client lacks Read on topic orders".
  auto operator<=>(const CheckNotMade&) const = default;
  REGENT_FIELDS(code, reason)
};

}  // namespace regent
