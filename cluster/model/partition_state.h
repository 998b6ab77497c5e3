#pragma once

#include <optional>

#include "cluster/base/ids.h"
#include "cluster/base/time.h"
#include "cluster/model/reason.h"

namespace regent {

/// A move that a job has claimed a partition for.
struct Reassignment {
  JobId job{};
  BrokerList original;  ///< What cancelling restores.
  BrokerList target;
  /// Waiting for room under the job's max_concurrent; the replicas have not changed yet.
  bool queued = false;
  bool operator==(const Reassignment&) const = default;
  REGENT_FIELDS(job, original, target, queued)
};

/// A high watermark as a leader once reported it: a lower bound on what was committed.
struct Watermark {
  Offset offset = 0;
  WallTime time;
  /// Retention or compaction may have removed the records before this offset, so none is counted.
  Offset counted_from = 0;
  static constexpr std::string_view omitted_if_unset = "counted_from";
  bool operator==(const Watermark&) const = default;
  REGENT_FIELDS(offset, time, counted_from)
};

/// A replica whose broker restarted without its log. It is remembered in case the disk returns.
struct LostCopy {
  BrokerId broker{};
  RunId run;  ///< The broker's last run that had the log.
  bool was_eligible = false;
  bool operator==(const LostCopy&) const = default;
  REGENT_FIELDS(broker, run, was_eligible)
};

struct PartitionState {
  /// The first is the preferred leader. During a move: the target, then those that will leave.
  BrokerList replicas;
  std::optional<BrokerId> leader;
  LeaderEpoch leader_epoch{};
  PartitionVersion version{};
  BrokerList isr;
  /// Eligible leader replicas: out of the ISR, yet holding everything committed (KIP-966).
  BrokerList elr;
  /// Would be in the ELR, but may have lost records since.
  BrokerList last_known_elr;
  /// The min ISR in force. It is stored here so that leader and controller never disagree on it.
  std::int32_t min_isr = 1;

  std::optional<Reassignment> reassignment;
  /// The latest job to have claimed this partition, finished or not.
  JobId last_job{};

  std::optional<BrokerId> previous_leader;
  Reason leader_reason = Reason::none;
  WallTime leader_since;  ///< With no leader, the time at which it became leaderless.
  Reason isr_reason = Reason::none;
  WallTime isr_since;

  std::optional<Watermark> watermark;  ///< Reported only while under-replicated.
  /// The latest epoch begun by an election that may have lost records.
  std::optional<LeaderEpoch> lossy_epoch;
  /// The latest epoch at which the partition was started again empty.
  std::optional<LeaderEpoch> reset_epoch;
  /// Cleared under the same conditions as the ELR.
  std::vector<LostCopy> lost_copies;

  BrokerList adding() const;
  BrokerList removing() const;
  /// The replicas that are not being added.
  std::int32_t replication_factor() const;
  bool under_replicated() const { return std::ssize(isr) < replication_factor(); }
  bool under_min_isr() const { return std::ssize(isr) < min_isr; }
  /// The one definition of min ISR: the configured value, capped at the replication factor.
  std::int32_t capped_min_isr(std::int32_t configured) const;

  bool operator==(const PartitionState&) const = default;
  REGENT_FIELDS(replicas, leader, leader_epoch, version, isr, elr, last_known_elr, min_isr,
                reassignment, last_job, previous_leader, leader_reason, leader_since, isr_reason,
                isr_since, watermark, lossy_epoch, reset_epoch, lost_copies)
};

/// Where a partition will be once any move that it is in has ended.
const BrokerList& eventual_replicas(const PartitionState& state);

/// Whether a move is making the broker a copy, or has that queued.
inline bool is_new_copy(const PartitionState& state, BrokerId broker) {
  return state.reassignment && contains(state.reassignment->target, broker) &&
         !contains(state.reassignment->original, broker) && !contains(state.isr, broker);
}

/// Whether a replica is outside the ISR of a partition that has a leader. New copies do not count.
inline bool is_out_of_sync(const PartitionState& state, BrokerId replica) {
  return state.leader && !contains(state.isr, replica) && !is_new_copy(state, replica);
}

}  // namespace regent
