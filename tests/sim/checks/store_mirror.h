#pragma once

#include <functional>
#include <map>

#include "cluster/model/history.h"
#include "cluster/model/metadata.h"
#include "cluster/store/metadata_store.h"

namespace regent::sim {

/// The metadata in the store, kept current a write at a time. Jobs are left out.
class StoreMirror {
 public:
  /// Called for a new partition, and for each later state of it, before metadata() shows it.
  using PartitionVisitor = std::function<void(const Topic&, PartitionIndex, const PartitionState&)>;

  const Metadata& metadata() const { return metadata_; }
  void apply(const StoreWrite& write, const PartitionVisitor& visit);

 private:
  void apply_to_topic(const std::string& name, const StoreWrite& write,
                      const PartitionVisitor& visit);

  Metadata metadata_;
  /// Written ahead of the topic value that brings them to life.
  std::map<TopicPartition, PartitionState> unborn_;
};

/// The events on the pages of history that a commit writes.
std::vector<HistoryEvent> events_in(const std::vector<StoreWrite>& writes);

}  // namespace regent::sim
