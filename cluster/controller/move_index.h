#pragma once

#include <map>
#include <set>

#include "cluster/model/metadata.h"

namespace regent {

/// The moves of the running jobs, so that starting the next one does not walk a whole job.
class MoveIndex {
 public:
  explicit MoveIndex(const Metadata& metadata);

  void add(const TopicPartition& name, const PartitionState& state) { count(name, state, 1); }
  void remove(const TopicPartition& name, const PartitionState& state) { count(name, state, -1); }

  /// Whether any partition is in a move of this job, queued or started.
  bool has_moves(JobId job) const { return jobs_.contains(job); }
  /// Whether the queued move could start without a broker taking more than `most_copies` at once.
  bool has_room(const PartitionState& state, std::int32_t most_copies) const;
  /// The first of the job's queued moves for which there is room, by topic and partition.
  std::optional<TopicPartition> next_to_start(const JobRecord& job) const;

 private:
  struct JobMoves {
    std::int64_t count = 0;
    /// The queued moves that wait only for room, by the brokers that they will copy to.
    std::map<BrokerList, std::set<TopicPartition>> queued;
  };

  void count(const TopicPartition& name, const PartitionState& state, int times);
  bool has_room(const BrokerList& brokers, std::int32_t most_copies) const;

  std::map<JobId, JobMoves> jobs_;
  /// The copies running into each broker. A copy with no leader to read from does not count.
  std::map<BrokerId, std::int32_t> copies_;
};

}  // namespace regent
