#pragma once

#include "tests/sim/cluster/cluster.h"

namespace regent::sim {

/// How long a healed cluster may take to recover, in simulated time.
inline constexpr Duration recovery_bound = 30s;

/// What keeps the cluster from being whole: a broker that is not serving or lags the store, a
/// partition without a leader or a full ISR, a move under way, or a replica that is behind.
std::optional<std::string> unrecovered(Cluster& cluster);

/// Runs until there is no `problem`, and throws a Violation if that takes over recovery_bound. It
/// starts brokers that have exited, as a supervisor would, but restarts no running one.
void await(Cluster& cluster, const std::function<std::optional<std::string>()>& problem);
void await_recovery(Cluster& cluster);

/// With writing over: awaits recovery, then requires that every broker's metadata is the store's,
/// that a new consumer reads exactly what was committed, and that each replica's files hold those
/// same bytes. Gives the values read, by partition.
std::map<TopicPartition, std::vector<std::string>> verify_everything(Cluster& cluster);

/// The paths of a replica's segment files, in order.
std::vector<std::string> segment_files(Machine& machine, const TopicPartition& partition);

/// Starts the brokers of a recovered cluster on an earlier copy of its store, which all must refuse
/// untouched, and then puts the right one back. It leaves them stopped.
void verify_old_store_is_refused(Cluster& cluster, const StoreContents& copy);

}  // namespace regent::sim
