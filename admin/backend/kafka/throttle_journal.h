#pragma once

// Kafka does not record who set a throttle. So a local file records the rates that Regent sets, and
// any settings of other users that Regent replaced or added to.

#include "cluster/base/ids.h"
#include "cluster/base/result.h"

namespace regent {

struct NotedRate {
  BrokerId broker{};
  std::string key;
  std::string value;
  std::optional<std::string> displaced;
  bool left_alone = false;  ///< Another user's rate was kept, as Kafka hides its value.
  bool yielded = false;     ///< `value` is another run's, which was no higher than this run's.
  /// The rate that this run had set, or stated, while another's was lower. That run may set it.
  std::optional<std::string> earlier;
  /// The rate that was replaced while the partitions `borrowed_from` were listed for a move. They
  /// get it back if they are still running when this run ends.
  std::optional<std::string> borrowed;
  std::vector<TopicPartition> borrowed_from;
  /// None of them was running, so `borrowed` may be a standing rate beside lists left over from
  /// long ago. It is then put back as long as one of them is still listed.
  bool may_be_standing = false;
  bool outlasted =
      false;  ///< Other moves were still using the rate when this run first let go of it.
  bool operator==(const NotedRate&) const = default;
  REGENT_FIELDS(broker, key, value, displaced, left_alone, yielded, earlier, borrowed,
                borrowed_from, may_be_standing, outlasted)
};

/// A partition's replicas that others had throttled before Regent throttled its move.
struct NotedReplicas {
  TopicPartition partition;
  BrokerList leaders;
  BrokerList followers;
  REGENT_FIELDS(partition, leaders, followers)
};

class ThrottleJournal {
 public:
  /// Empty if there is no file yet. That is `path`, or else the cluster's in the user's folder.
  static Result<ThrottleJournal> load(const std::string& cluster_id,
                                      const std::optional<std::string>& path = std::nullopt);

  // Both lookups return null if the journal has no entry.
  const NotedRate* rate(BrokerId broker, const std::string& key) const;
  const NotedReplicas* replicas(const TopicPartition& partition) const;
  BrokerList brokers_with(const std::string& key) const;
  /// Whether the journal holds other users' settings, which the cluster could not give back.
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
