#pragma once

// The signals that both kinds of cluster give through their Kafka ports. Only reads are sent.

#include "admin/backend/backend.h"
#include "admin/records/leader_queries.h"
#include "admin/snapshot/signals.h"
#include "admin/snapshot/snapshot.h"

namespace regent {

/// A broker that takes longer over a signal is given up, and leaves a gap.
inline constexpr Duration signal_answer_wait = 3s;

/// Whether a snapshot's cluster is well enough to be asked. Each silent broker would cost seconds.
bool can_give_signals(const Snapshot& snapshot);

/// A reading of a clock that showed `shown` at some moment between `asked` and now.
ClockReading clock_reading(BrokerId node, WallTime shown, WallTime asked);

/// Adds certificates, future timestamps and, if the brokers can tell, the sample of producers. The
/// clocks must have been read. What cannot be read becomes a gap.
void read_common_signals(KafkaClient& client, const Credentials& credentials,
                         const Snapshot& snapshot, Signals& signals);

/// read_common_signals() over the backend's kafka_client(), with short waits.
void read_signals_at_kafka_ports(Backend& backend, const Credentials& credentials,
                                 const Snapshot& snapshot, Signals& signals);

/// The partitions that have a leader, and are not known to be unwritten.
std::set<TopicPartition> partitions_with_records(const Snapshot& snapshot);

/// Adds a gap for each cause.
void add_gaps(Signals& signals, SignalKind kind, const std::map<TopicPartition, Error>& failures);

}  // namespace regent
