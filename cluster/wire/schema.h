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
  find_coordinator = 10,
  api_versions = 18,
  init_producer_id = 22,
  offset_for_leader_epoch = 23,
  describe_configs = 32,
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

enum class IsolationLevel : std::int8_t { read_uncommitted = 0, read_committed = 1 };

/// Values of a request's replica_id that name no broker.
inline constexpr std::int32_t consumer_replica_id = -1;
inline constexpr std::int32_t debugging_replica_id = -2;  ///< May read from a follower.

/// Kafka refuses a longer string in either encoding.
inline constexpr std::size_t string_limit = 32'767;

}  // namespace regent::wire
