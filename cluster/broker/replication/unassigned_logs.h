#pragma once

#include "cluster/broker/replication/partition.h"
#include "cluster/log/log_store.h"

namespace regent {

/// Decides the fate of logs that the metadata does not give this broker. One is deleted only if
/// the cluster meant that; a deleted topic's stays until it is purged, and any other is set aside.
class UnassignedLogs {
 public:
  UnassignedLogs(BrokerContext& context, LogStore& logs, PartitionHost& host)
      : context_(context), logs_(logs), host_(host) {}

  /// `was_told` means that this process saw the metadata change that removed the replica.
  void dispose_of(const PartitionKey& key, bool was_told);
  /// Asks the controller to purge the earliest deleted topic that takes room on a filling disk.
  void ask_for_room();

 private:
  void remove(const PartitionKey& key, const Log& log, std::string_view why);
  void set_aside(const PartitionKey& key, const Log& log, Reason reason);

  BrokerContext& context_;
  LogStore& logs_;
  PartitionHost& host_;
};

}  // namespace regent
