#pragma once

#include <set>

#include "admin/kafka/client.h"
#include "admin/measure/time_search.h"
#include "cluster/wire/list_offsets.h"

namespace regent {

WallTime wall_time_now();

/// Asks the leaders of many partitions about their logs, again and again, with one request for each
/// broker. Nothing is retried, and a broker that has once failed to answer is not asked again.
/// Partitions are named by their index, in the order in which they were added.
class LeaderQueries {
 public:
  using Indexes = std::vector<std::size_t>;

  explicit LeaderQueries(KafkaClient& client) : client_(client) {}

  /// Add partitions in the order of their names.
  std::size_t add(const TopicPartition& name, BrokerId leader);
  std::size_t size() const { return partitions_.size(); }
  const TopicPartition& name(std::size_t index) const { return partitions_[index].first; }
  std::optional<std::size_t> find(const std::string& topic, PartitionIndex partition) const;

  struct Answer {
    std::optional<Offset> offset;  ///< None if no record is that late.
    std::optional<WallTime> stamp;
    WallTime read_at;
  };
  /// Has an entry for each partition that was answered without an error.
  using Found = std::map<std::size_t, Answer>;

  /// For wire::earliest_timestamp or latest_timestamp, which brokers answer from memory.
  Found offsets(const Indexes& indexes, std::int64_t which);
  /// The greatest timestamps. Empty before Kafka 3.0.
  std::map<std::size_t, NewestStamp> newest(const Indexes& indexes, Instant deadline);
  std::map<std::size_t, TimeLookup> look_up(const std::map<std::size_t, WallTime>& times,
                                            Instant deadline);
  std::map<std::size_t, std::int64_t> sizes(const Indexes& indexes);

  struct Search {
    TimeSearch times;
    std::set<Offset> offsets;
  };
  /// Looks up times until each search knows those of its offsets, or the deadline has passed.
  void complete(std::map<std::size_t, Search>& searches, Instant deadline);

 private:
  using Questions = std::vector<std::pair<std::size_t, std::int64_t>>;

  Found ask(const Questions& questions, std::size_t most_per_request, Instant deadline);

  KafkaClient& client_;
  std::vector<std::pair<TopicPartition, BrokerId>> partitions_;
  std::map<std::string, std::map<PartitionIndex, std::size_t>> indexes_;
  std::set<BrokerId> silent_;
};

/// The timestamps of the records at these offsets, to within a second or 4% of their age. Those
/// that cannot be found by the deadline are left out.
std::map<std::pair<TopicPartition, Offset>, WallTime> find_record_times(
    KafkaClient& client, const std::map<TopicPartition, std::set<Offset>>& offsets,
    Instant deadline);

}  // namespace regent
