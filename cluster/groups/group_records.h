#pragma once

// The records of __consumer_offsets, in Kafka's layouts, so that its formatters read them.

#include <variant>

#include "cluster/base/result.h"
#include "cluster/wire/schema.h"

namespace regent {

struct CommittedOffset {
  Offset offset = 0;
  std::optional<LeaderEpoch> leader_epoch;
  std::string metadata;
  std::int64_t committed_at_ms = 0;
  /// The topic's id at commit time, so that a re-created topic does not inherit the offset.
  std::optional<TopicId> topic_id;

  static void fields(auto& self, auto& io) {
    io(self.offset, self.leader_epoch, self.metadata, self.committed_at_ms);
  }
  static void tags(auto& self, auto& io) { io(0, 4, self.topic_id); }
};

/// A group's membership as of its last completed rebalance. Its views point into the group that it
/// was taken from, or the record that it was read from.
struct StoredGroup {
  struct Member {
    std::string id;
    std::optional<std::string> instance_id;
    std::string client_id;
    std::string client_host;
    std::int32_t rebalance_timeout_ms = 0;
    std::int32_t session_timeout_ms = 0;
    ByteView subscription;
    ByteView assignment;
    static void fields(auto& self, auto& io) {
      io(self.id, self.instance_id, self.client_id, self.client_host, self.rebalance_timeout_ms,
         self.session_timeout_ms, self.subscription, self.assignment);
    }
  };

  std::string protocol_type;
  std::int32_t generation = 0;
  std::optional<std::string> protocol;
  std::optional<std::string> leader;
  std::int64_t state_since_ms = 0;
  std::vector<Member> members;
  static void fields(auto& self, auto& io) {
    io(self.protocol_type, self.generation, self.protocol, self.leader, self.state_since_ms,
       self.members);
  }
};

// In both kinds of entry, an absent value is a tombstone.
struct OffsetEntry {
  std::string group;
  TopicPartition partition;
  std::optional<CommittedOffset> value;
};
struct GroupEntry {
  std::string group;
  std::optional<StoredGroup> value;
};
using OffsetsTopicEntry = std::variant<OffsetEntry, GroupEntry>;

struct EncodedEntry {
  Bytes key;
  std::optional<Bytes> value;
};

EncodedEntry encode_entry(const OffsetsTopicEntry& entry);
/// Errors are corrupt, or newer_format for a layout that this version does not write.
Result<OffsetsTopicEntry> decode_entry(ByteView key, std::optional<ByteView> value);

}  // namespace regent
