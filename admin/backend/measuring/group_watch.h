#pragma once

#include "admin/backend/measuring/log_watch.h"
#include "admin/measure/read_rates.h"
#include "admin/records/group_offsets.h"
#include "admin/snapshot/activity.h"

namespace regent {

/// Reads what read_rates.h needs of every group, in the partitions of a snapshot.
class GroupWatch {
 public:
  /// `snapshot` and `logs` must outlive it.
  GroupWatch(KafkaClient& client, const Snapshot& snapshot, LogWatch& logs);

  /// Reads the groups, their offsets and their lag.
  void begin();
  /// Finds how old each group's next record is.
  void find_lag_times(Instant deadline);
  /// Then reads what the groups that are idle or behind last committed.
  void read_history(Instant deadline);
  /// Reads the offsets again, of the groups that are behind and whose pace is not yet known.
  void sample_unsettled();
  /// Reads the offsets again, of the groups that may have committed since.
  void sample_all();

  /// Whether some group is behind, at a pace that is not yet known.
  bool needs_longer() const;
  /// Whether some group with members is far behind, and not yet known to move or to stand still.
  bool may_hide_a_stall() const;

  /// Why groups or offsets may be missing.
  const std::vector<std::string>& gaps() const { return gaps_; }
  /// `rates` and `record_bytes` go by the index of the log.
  std::vector<GroupActivity> finish(const std::vector<std::optional<WriteRate>>& rates,
                                    const std::vector<std::optional<double>>& record_bytes) const;

 private:
  struct Reader {
    GroupProgress progress;
    std::optional<std::size_t> log;  ///< None if the partition's leader was not asked.
    ReaderPosition position;
    CommitHistory history;

    bool is_unsettled() const { return position.is_behind() && !history.is_settled(); }
  };
  struct Group {
    GroupActivity activity;
    GroupKind kind = GroupKind::classic;
    std::set<TopicPartition> assigned;
    std::vector<Reader> readers;
  };

  void list_groups();
  void read_members();
  void sample_where(const std::function<bool(const Reader&)>& test);
  bool any_reader(const std::function<bool(const Reader&)>& test) const;

  RetryingClient kafka_;
  const Snapshot& snapshot_;
  LogWatch& logs_;
  std::map<std::string, Group> groups_;
  std::vector<std::string> gaps_;
};

}  // namespace regent
