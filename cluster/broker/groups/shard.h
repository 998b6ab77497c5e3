#pragma once

#include <deque>

#include "cluster/broker/replication/partition_table.h"
#include "cluster/groups/group.h"

namespace regent {

struct GroupState {
  Group group;
  std::map<TopicPartition, CommittedOffset> offsets;  ///< Only those that are committed.
  bool stored = false;                                ///< The log has a record of its membership.
  std::int64_t state_since_ms = 0;
  std::int32_t writes_running = 0;
  std::int64_t offsets_bytes = 0;  ///< The sum of memory_of() over `offsets`.

  bool exists() const {
    return stored || !offsets.empty() || writes_running > 0 || !group.is_idle();
  }
};

/// The groups of one partition of the offsets topic, for one unbroken leadership of it. Its state
/// mirrors the log: a write takes effect when the high watermark passes it.
///
/// A shard of a leaderless partition has no `tenure_`, and only lists the partition's groups.
class Shard {
 public:
  using Groups = std::map<std::string, GroupState, std::less<>>;

  /// Starts reading the log.
  Shard(BrokerContext& context, PartitionTable& table, const Partition& partition);
  /// Tells everyone who is waiting to look for the coordinator again.
  ~Shard();

  /// False once the partition's role has changed, or it is gone.
  bool is_current() const;
  bool is_loaded() const { return loaded_; }
  bool is_leading() const { return tenure_.has_value(); }
  Groups& groups() { return groups_; }
  /// Estimates the memory that the shard's groups use.
  std::int64_t memory_bytes() const;
  /// The size of the largest batch that write() accepts.
  std::int64_t max_batch_bytes() const;

  /// Appends the entries as one batch. `done` runs once, and never inside this call.
  void write(const std::string& group, const std::vector<OffsetsTopicEntry>& entries,
             Callback<wire::KafkaError> done);
  /// Like write(), but in as many batches as needed. `done` gets the first error.
  void write_tombstones(const std::string& group, const std::vector<OffsetsTopicEntry>& tombstones,
                        Callback<wire::KafkaError> done);
  /// Call after anything that may have changed the group's membership.
  void store_membership(const std::string& name, GroupState& state);
  /// Writes tombstones for the group and all its offsets.
  void erase_group(const std::string& name, Callback<wire::KafkaError> done);
  void tick();
  /// Whether a topic has been undeleted and the group's offsets in it are not yet restored.
  bool is_restoring(std::string_view group) const;
  /// Drops the offsets of deleted topics, and of groups that have been empty for `retention`.
  void expire_offsets(Duration retention);

 private:
  struct Write {
    std::string group;
    Offset end_offset = 0;  ///< 0 if it was not appended.
    wire::KafkaError refusal = wire::KafkaError::none;
    std::vector<EncodedEntry> entries;
    AwakeTime started{};
    Callback<wire::KafkaError> done;
  };

  /// Adds entries that keep the offsets of a deleted topic which `entries` would overwrite.
  std::vector<OffsetsTopicEntry> keeping_displaced(const GroupState& state,
                                                   std::vector<OffsetsTopicEntry> entries) const;
  /// The entries that restore displaced offsets, for topics that have been undeleted.
  std::vector<OffsetsTopicEntry> restoring(const std::string& name, const GroupState& state) const;
  void load_more(Partition& partition);
  void replay(ByteView key, std::optional<ByteView> value);
  void finish_writes(Partition& partition);
  void progress();

  BrokerContext& context_;
  PartitionTable& table_;
  const PartitionKey key_;
  const std::optional<LeaderEpoch> tenure_;
  Offset read_up_to_ = 0;
  bool loaded_ = false;
  Groups groups_;
  std::deque<Write> writes_;
  Deferred progress_;
  Watch watch_;
};

/// Estimate the memory of a group without its members and offsets, and of one offset.
std::int64_t memory_of(std::string_view group);
std::int64_t memory_of(const TopicPartition& partition, const CommittedOffset& offset);

/// Whether the offset was committed for the topic that now has that name.
bool is_for_present_topic(const Metadata& metadata, const TopicPartition& partition,
                          const CommittedOffset& offset);

}  // namespace regent
