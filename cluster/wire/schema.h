#pragma once

// The vocabulary in which Kafka messages are declared. A struct lists its fields once,
//
//   static void fields(auto& self, auto& io) {  // self is const when writing
//     io(self.id, self.host);
//     io.since(1, self.rack);
//   }
//
// and Reader and Writer both walk that list. Tagged fields go in `tags(self, io)` as
// `io(tag, first_version, field)`, by rising tag; each is an optional or a vector, and is sent only
// when it holds something. A field that a version lacks keeps its default.
//
// An optional id travels as -1 when absent, and any other optional as null. A ByteView is record
// data: it points into the frame that it was decoded from, and null reads as empty.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster/base/bytes.h"
#include "cluster/base/ids.h"
#include "cluster/wire/kafka_error.h"

namespace regent::wire {

using Version = std::int16_t;

enum class ApiKey : std::int16_t {
  produce = 0,
  fetch = 1,
  list_offsets = 2,
  metadata = 3,
  offset_commit = 8,
  offset_fetch = 9,
  find_coordinator = 10,
  join_group = 11,
  heartbeat = 12,
  leave_group = 13,
  sync_group = 14,
  describe_groups = 15,
  list_groups = 16,
  sasl_handshake = 17,
  api_versions = 18,
  create_topics = 19,
  delete_topics = 20,
  delete_records = 21,
  init_producer_id = 22,
  offset_for_leader_epoch = 23,
  write_txn_markers = 27,
  describe_acls = 29,
  create_acls = 30,
  delete_acls = 31,
  describe_configs = 32,
  alter_configs = 33,
  alter_replica_log_dirs = 34,
  describe_log_dirs = 35,
  sasl_authenticate = 36,
  create_partitions = 37,
  delete_groups = 42,
  elect_leaders = 43,
  incremental_alter_configs = 44,
  alter_partition_reassignments = 45,
  list_partition_reassignments = 46,
  offset_delete = 47,
  describe_client_quotas = 48,
  alter_client_quotas = 49,
  describe_user_scram_credentials = 50,
  alter_user_scram_credentials = 51,
  describe_quorum = 55,
  describe_cluster = 60,
  describe_producers = 61,
  unregister_broker = 64,
  describe_transactions = 65,
  list_transactions = 66,
  consumer_group_heartbeat = 68,
  consumer_group_describe = 69,
  describe_topic_partitions = 75,
  share_group_describe = 77,
  streams_group_describe = 89,
  describe_share_group_offsets = 90,
  alter_share_group_offsets = 91,
  delete_share_group_offsets = 92,
};

struct Api {
  ApiKey key{};
  std::string_view name;
  Version min_version = 0;
  Version max_version = 0;
  Version first_flexible = 0;  ///< From here on, lengths are compact and structs end in tags.
  Version min_advertised = min_version;

  constexpr bool serves(Version version) const {
    return min_version <= version && version <= max_version;
  }
  constexpr bool is_flexible(Version version) const { return version >= first_flexible; }
};

/// A broker, as clients are told of it.
struct Node {
  BrokerId id{};
  std::string host;
  std::int32_t port = 0;
  std::optional<std::string> rack;
  static void fields(auto& self, auto& io) {
    io(self.id, self.host, self.port);
    io.since(1, self.rack);
  }
};

/// Sends a client that asked the wrong broker straight to the right one (KIP-951).
struct CurrentLeader {
  std::optional<BrokerId> leader;
  std::optional<LeaderEpoch> leader_epoch;
  static void fields(auto& self, auto& io) { io(self.leader, self.leader_epoch); }
};

/// The grouping by topic that most requests and responses share.
template <class Partition>
struct ByTopic {
  std::string name;
  std::vector<Partition> partitions;
  static void fields(auto& self, auto& io) { io(self.name, self.partitions); }
};

using PartitionsByTopic = std::vector<ByTopic<PartitionIndex>>;

struct PartitionOutcome {
  PartitionIndex index = 0;
  KafkaError error = KafkaError::none;
  std::optional<std::string> error_message;
  static void fields(auto& self, auto& io) { io(self.index, self.error, self.error_message); }
};

struct ConfigValue {
  std::string name;
  std::optional<std::string> value;
  static void fields(auto& self, auto& io) { io(self.name, self.value); }
};

enum class IsolationLevel : std::int8_t { read_uncommitted = 0, read_committed = 1 };

/// Values of a request's replica_id that name no broker.
inline constexpr std::int32_t consumer_replica_id = -1;
inline constexpr std::int32_t debugging_replica_id = -2;  ///< May read from a follower.

/// Kafka refuses a longer string in either encoding.
inline constexpr std::size_t string_limit = 32'767;

}  // namespace regent::wire
