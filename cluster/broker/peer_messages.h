#pragma once

// What brokers say to each other. A connection to the Kafka port whose first frame is a Hello
// speaks this protocol from then on. Only append fields and alternatives (see wire/packed.h).

#include <variant>

#include "cluster/base/bytes.h"
#include "cluster/controller/reports.h"
#include "cluster/model/admin_requests.h"
#include "cluster/model/change.h"
#include "cluster/model/history.h"
#include "cluster/store/metadata_store.h"

namespace regent::peer {

/// All the metadata of the largest cluster allowed travels in one frame.
inline constexpr std::size_t frame_limit = 1024 * mebibyte;

/// Opens a session with the controller: ToController one way, FromController the other.
struct Register {
  ControllerEpoch epoch{};
  BrokerId controller{};
  Registration registration;
  REGENT_FIELDS(epoch, controller, registration)
};

/// Opens a follower's connection to a leader: Positions one way, Delivery the other.
struct Follow {
  std::string cluster_id;
  BrokerId leader{};
  IsrMember follower;
  REGENT_FIELDS(cluster_id, leader, follower)
};

/// Answered with one BrokerStatus.
struct StatusQuery {
  std::string cluster_id;
  std::optional<TopicId> topic;
  REGENT_FIELDS(cluster_id, topic)
};

/// Says who the controller is, for a broker that cannot reach the store. Not answered.
struct SeatNotice {
  std::string cluster_id;
  Seat seat;
  REGENT_FIELDS(cluster_id, seat)
};

/// Hands the connection to the quorum store (cluster/quorum/messages.h).
struct QuorumHello {
  BrokerId from{};
  REGENT_FIELDS(from)
};

/// Answered with one Watermarks.
struct WatermarkQuery {
  std::string cluster_id;
  REGENT_FIELDS(cluster_id)
};

/// Answered with one StoreAge, by a broker that has been admitted.
struct StoreAgeQuery {
  std::string cluster_id;
  REGENT_FIELDS(cluster_id)
};

/// Says which of a cluster's successive stores a broker uses.
struct StoreAge {
  std::string cluster_id;
  BrokerId broker{};
  WallTime imported_at;
  REGENT_FIELDS(cluster_id, broker, imported_at)
};

/// Opens a connection on which every later frame shows that the sender's process still runs.
struct ProcessAlive {
  std::string cluster_id;
  BrokerId broker{};
  Duration timeout{};  ///< The sender's regent.freeze.timeout.ms.
  REGENT_FIELDS(cluster_id, broker, timeout)
};

using Hello = std::variant<Register, Follow, StatusQuery, SeatNotice, QuorumHello, WatermarkQuery,
                           StoreAgeQuery, ProcessAlive>;

/// Sent by a broker among Kafka requests, and not answered. The connection's later requests are
/// those of this user of its admin API, with no more than the user's own ACLs allow.
struct ActFor {
  std::string user;
  std::string host;
  REGENT_FIELDS(user, host)
};

struct PartitionWatermark {
  PartitionKey partition;
  Offset offset = 0;
  REGENT_FIELDS(partition, offset)
};

/// The high watermarks of the partitions that a broker leads.
struct Watermarks {
  std::vector<PartitionWatermark> partitions;
  REGENT_FIELDS(partitions)
};

/// A heartbeat. It is echoed behind every change committed so far, which makes it a barrier too.
struct Ping {
  std::int64_t id = 0;
  bool stopping = false;
  /// The sender's clock; in the echo, a time that the clocks of two brokers have reached.
  std::optional<WallTime> time;
  /// Set in the echo if there are only two clocks: the later one, since either may be right.
  std::optional<WallTime> disputed_time;
  REGENT_FIELDS(id, stopping, time, disputed_time)
};

struct Reports {
  std::vector<Report> reports;
  REGENT_FIELDS(reports)
};

struct AdminCall {
  std::int64_t id = 0;
  Principal principal;
  AdminRequest request;
  REGENT_FIELDS(id, principal, request)
};

using ToController = std::variant<Ping, Reports, AdminCall>;

/// The first update of a session holds the complete metadata, and admits the broker.
struct MetadataUpdate {
  bool complete = false;
  std::vector<Change> changes;
  std::vector<HistoryEvent> events;
  REGENT_FIELDS(complete, changes, events)
};

/// The answer to an admin call. It is sent after the metadata changes that the call made.
struct AdminAnswer {
  std::int64_t id = 0;
  std::optional<AdminReply> reply;
  Error error;
  REGENT_FIELDS(id, reply, error)
};

/// The broker may not join, and must exit.
struct Refusal {
  Error error;
  REGENT_FIELDS(error)
};

/// A SeatNotice here means that the sender is not the controller.
using FromController = std::variant<Ping, MetadataUpdate, AdminAnswer, Refusal, SeatNotice>;

/// A follower's fetch position. The leader holds it until there is something to send, even while
/// its own metadata is behind, so an idle partition costs no traffic and nothing is retried.
struct Position {
  PartitionKey partition;
  LeaderEpoch epoch{};
  LogEnd log;
  std::int32_t max_bytes = 0;  ///< 0: do not send records, only say when there are some.
  bool suspect = false;        ///< The last records sent for this position failed their checksum.
  REGENT_FIELDS(partition, epoch, log, max_bytes, suspect)
};

/// Where a follower's log begins. Sent when that changes, and only if it is not 0.
struct LogStart {
  PartitionKey partition;
  LeaderEpoch epoch{};
  Offset offset = 0;
  REGENT_FIELDS(partition, epoch, offset)
};

/// An empty Positions is a keep-alive, and is answered with an empty Delivery.
struct Positions {
  std::vector<PartitionKey> dropped;
  std::vector<Position> positions;
  std::vector<LogStart> starts;
  bool empty() const { return dropped.empty() && positions.empty() && starts.empty(); }
  REGENT_FIELDS(dropped, positions, starts)
};

/// Every kind but `watermark` consumes the position that it answers. `restart` answers a position
/// below the leader's log start, and carries Log::summary_below in place of records. `epoch_ended`
/// says that the sender no longer leads in the position's epoch and has no more records to send.
REGENT_ENUM(PartitionDataKind, records, watermark, diverged, restart, epoch_ended)

struct PartitionData {
  PartitionKey partition;
  LeaderEpoch epoch{};
  Offset position = 0;
  PartitionDataKind kind = PartitionDataKind::records;
  /// The leader's log; if diverged, its part that ends with an epoch no later than the follower's.
  LogEnd log;
  Offset high_watermark = 0;
  std::uint32_t record_bytes = 0;
  Offset start_offset = 0;
  Offset held_by_all = 0;  ///< Every replica has the log up to here, tombstones included.
  REGENT_FIELDS(partition, epoch, position, kind, log, high_watermark, record_bytes, start_offset,
                held_by_all)
};

struct Delivery {
  std::vector<PartitionData> entries;
  ByteView records;  ///< Those of each entry, end to end; points into the frame.
};

/// Defined for ToController, FromController, Positions and BrokerStatus.
template <class Message>
Bytes encode(const Message& message);
template <class Message>
std::optional<Message> decode(ByteView frame);

bool is_hello(ByteView frame);
Bytes encode_hello(const Hello& hello);
std::optional<Hello> decode_hello(ByteView frame);

Bytes encode_act_for(const ActFor& message);
/// None for any other frame.
std::optional<ActFor> decode_act_for(ByteView frame);

/// What follows the entries' records in a delivery's frame.
Bytes encode_trailer(const std::vector<PartitionData>& entries);
std::optional<Delivery> decode_delivery(ByteView frame);

}  // namespace regent::peer
