#pragma once

// The open transactions that `groups --describe` names as holding a group back.

#include "admin/records/group_lag.h"
#include "admin/snapshot/signals.h"
#include "cli/framework/context.h"

namespace regent {

class HoldingTransactions {
 public:
  /// Searches the partitions in which any of the groups lags, if the cluster has transactions.
  HoldingTransactions(const RetryingClient& kafka, const Answers<std::string, GroupLag>& lags);

  /// The first transaction that the group waits at, or that hangs ahead of it. Null if none does.
  const OpenTransaction* holding(const PartitionLag& lag) const;
  /// Says on stderr which transactions hold the group.
  void explain(Context& context, const std::string& group, const GroupLag& lag) const;

 private:
  std::multimap<TopicPartition, OpenTransaction> open_;
};

}  // namespace regent
