#pragma once

#include "admin/records/retrying_client.h"
#include "admin/snapshot/signals.h"

namespace regent {

struct OpenTransactions {
  std::vector<OpenTransaction> found;        ///< By partition, and then by start offset.
  std::map<TopicPartition, Error> failures;  ///< The partitions that could not be searched.
};

/// Finds the transactions that are open in these partitions, and asks the coordinators how each
/// stands. One counts as hanging only if that is proved. `replica` is asked in place of the
/// leaders.
OpenTransactions find_open_transactions(const RetryingClient& kafka,
                                        const std::set<TopicPartition>& partitions,
                                        std::optional<BrokerId> replica = std::nullopt);

}  // namespace regent
