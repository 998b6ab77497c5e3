#pragma once

#include "admin/snapshot/snapshot.h"
#include "cluster/model/cleanup.h"

namespace regent {

/// What removes a topic's records from one broker.
struct TopicCleanup {
  Retention retention;  ///< Without limits unless cleanup.policy has "delete".
  bool compacted = false;
  bool tiered = false;  ///< Old segments go to remote storage.
  std::int64_t segment_bytes = 0;
  Duration segment_age{};  ///< When a segment is closed even if it is not full.
};

/// The cleanup in force for each topic of a snapshot, which must outlive this.
class TopicCleanups {
 public:
  explicit TopicCleanups(const Snapshot& snapshot);

  /// False if the cluster withheld configs, so that the answers are only the defaults.
  bool are_known() const;
  const TopicCleanup& on(const Topic& topic, BrokerId broker);

 private:
  const Snapshot& snapshot_;
  std::optional<ConfigMap> agreed_;
  std::map<std::pair<TopicId, BrokerId>, TopicCleanup> known_;
};

}  // namespace regent
