#pragma once

#include <set>

#include "cluster/broker/replication/partition_table.h"

namespace regent {

/// Says when each replica applies its cleanup.policy. It takes a few partitions at a time, so that
/// thousands expiring together do not hold up the loop, and compacts one log at a time.
class Cleaner {
 public:
  Cleaner(BrokerContext& context, PartitionTable& table);

  void trim_soon(const PartitionKey& key);
  void tick();

 private:
  void trim_some();
  void compact_next();

  BrokerContext& context_;
  PartitionTable& table_;
  AwakeTime last_trimmed_{};
  AwakeTime last_compacted_{};
  std::set<PartitionKey> to_trim_;
  std::set<PartitionKey> to_compact_;
  bool compacting_ = false;
  Deferred trimming_;
  Deferred compaction_;
  Lifetime lifetime_;
};

}  // namespace regent
