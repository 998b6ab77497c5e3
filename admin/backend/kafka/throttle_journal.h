#pragma once

// Kafka has nowhere to say whose a throttle is. So the rates that Regent sets are noted on this
// machine, along with whatever settings of others they displace or mingle with.

#include "cluster/base/ids.h"
#include "cluster/base/result.h"

namespace regent {

struct NotedRate {
  BrokerId broker{};
  std::string key;
  std::string value;
  std::optional<std::string> displaced;
  bool left_alone = false;  ///< Someone else's, whose value is hidden, stayed in force.
  REGENT_FIELDS(broker, key, value, displaced, left_alone)
};

/// What others had listed of a partition before its move was listed too.
struct NotedReplicas {
  TopicPartition partition;
  BrokerList leaders;
  BrokerList followers;
  REGENT_FIELDS(partition, leaders, followers)
};

class ThrottleJournal {
 public:
  /// Empty if there is no file yet.
  static Result<ThrottleJournal> load(const std::string& cluster_id);

  // Each gives null if there is none.
  const NotedRate* rate(BrokerId broker, const std::string& key) const;
  const NotedReplicas* replicas(const TopicPartition& partition) const;
  BrokerList brokers_with(const std::string& key) const;
  /// If not, all that it says can also be told from the cluster.
  bool keeps_settings_of_others() const;

  void note(NotedRate rate);
  void note(NotedReplicas replicas);
  void forget(BrokerId broker, const std::string& key);
  void forget(const TopicPartition& partition);
  /// Writes only if something has changed. With nothing to note, it removes the file.
  Status save();

 private:
  struct Contents {
    std::int32_t throttle_journal_version = 0;
    std::vector<NotedRate> rates;
    std::vector<NotedReplicas> replicas;
    REGENT_FIELDS(throttle_journal_version, rates, replicas)
  };
  static Result<Contents> parse(const std::string& path);

  std::optional<std::string> path_;
  Contents contents_;
  bool changed_ = false;
};

}  // namespace regent
