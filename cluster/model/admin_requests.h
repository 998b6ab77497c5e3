#pragma once

// What an administrator can ask of the controller, over HTTP or the Kafka protocol alike.
// A request is checked whole before anything changes, and with dry_run it stops there.

#include <variant>

#include "cluster/base/result.h"
#include "cluster/model/access_requests.h"
#include "cluster/model/impact.h"
#include "cluster/model/metadata.h"
#include "cluster/model/status.h"

namespace regent {

struct Done {
  std::vector<std::string> warnings;
  REGENT_FIELDS(warnings)
};

struct TopicLayout {
  std::string topic;
  TopicId id;
  std::vector<BrokerList> assignment;  ///< The replicas of every partition.
  std::vector<std::string> warnings;
  REGENT_FIELDS(topic, id, assignment, warnings)
};

struct CreateTopic {
  using Reply = TopicLayout;
  std::string topic;
  std::optional<std::int32_t> partitions;
  std::optional<std::int32_t> replication_factor;
  std::vector<BrokerList> assignment;  ///< An alternative to the two counts above.
  ConfigMap configs;
  bool dry_run = false;
  REGENT_FIELDS(topic, partitions, replication_factor, assignment, configs, dry_run)
};

struct AddPartitions {
  using Reply = TopicLayout;
  std::string topic;
  std::int32_t partitions = 0;         ///< The new total.
  std::vector<BrokerList> assignment;  ///< Optional; for the new partitions only.
  bool dry_run = false;
  REGENT_FIELDS(topic, partitions, assignment, dry_run)
};

struct DeleteTopics {
  using Reply = Done;
  std::vector<std::string> topics;
  bool dry_run = false;
  /// If given, each topic must have one of these ids, so that a re-created one is not deleted.
  std::vector<TopicId> ids;
  REGENT_FIELDS(topics, dry_run, ids)
};

/// Brings back a deleted topic, with its id, configs, records and committed offsets.
struct UndeleteTopic {
  using Reply = TopicLayout;
  std::string topic;
  std::optional<TopicId> id;  ///< Needed if several deleted topics had the name.
  /// The topic that has the name now, which is deleted to make way. Otherwise: topic_exists.
  std::optional<TopicId> replaces;
  bool dry_run = false;
  REGENT_FIELDS(topic, id, replaces, dry_run)
};

REGENT_ENUM(ConfigScope, topic, broker, cluster)

/// Refused as `unsafe`, unless forced, if it would stop writes or cannot be honoured.
struct AlterConfigs {
  using Reply = Done;
  ConfigScope scope = ConfigScope::topic;
  std::string name;  ///< The topic, or the broker's id; the broker may be down.
  ConfigMap set;
  std::vector<std::string> remove;
  std::optional<Duration> expires_after_ms;  ///< Then the keys in `set` go back to what they were.
  bool force = false;
  bool dry_run = false;
  REGENT_FIELDS(scope, name, set, remove, expires_after_ms, force, dry_run)
};

REGENT_ENUM(ElectionType, preferred, unclean)

// clang-format off
REGENT_ENUM(ElectionResult,
  elected, not_needed, unknown_partition,
  preferred_unavailable,  // down, stopping, drained or out of sync
  no_candidate)           // no replica is up, or not the one asked for
// clang-format on

struct Candidate {
  BrokerId broker{};
  LogEnd log;
  std::optional<std::int64_t> records_lost;  ///< A lower bound; none when unknown, never 0.
  REGENT_FIELDS(broker, log, records_lost)
};

struct ElectionOutcome {
  std::string topic;
  PartitionIndex partition = 0;
  ElectionResult result = ElectionResult::not_needed;
  std::optional<BrokerId> leader;      ///< The leader after the election, even in a dry run.
  std::string message;                 ///< Why it could not be done.
  std::vector<Candidate> candidates;   ///< Unclean only, best first.
  std::optional<Watermark> watermark;  ///< What records_lost is counted against.
  REGENT_FIELDS(topic, partition, result, leader, message, candidates, watermark)
};

struct Elections {
  std::vector<ElectionOutcome> partitions;
  REGENT_FIELDS(partitions)
};

struct ElectLeaders {
  using Reply = Elections;
  ElectionType type = ElectionType::preferred;
  /// None means all, and leaves those that need no election out of the reply.
  std::optional<std::vector<TopicPartition>> partitions;
  std::optional<BrokerId> broker;  ///< Unclean only: the winner.
  /// Unclean only, for one partition with no replica up: start it again, empty, on live brokers.
  bool reset_empty = false;
  bool dry_run = false;
  REGENT_FIELDS(type, partitions, broker, reset_empty, dry_run)
};

struct JobStarted {
  std::optional<JobId> job_id;      ///< None in a dry run.
  bool reattached = false;          ///< The plan was running already; only its limits were updated.
  std::vector<Assignment> current;  ///< The rollback plan.
  REGENT_FIELDS(job_id, reattached, current)
};

struct StartReassignment {
  using Reply = JobStarted;
  std::vector<Assignment> partitions;
  std::optional<std::int64_t> throttle;  ///< -1 lifts a running job's; none leaves it.
  std::optional<std::int32_t> max_concurrent;
  bool additional = false;  ///< Allowed beside other jobs, and may retarget their moves.
  bool dry_run = false;
  REGENT_FIELDS(partitions, throttle, max_concurrent, additional, dry_run)
};

struct Cancelled {
  std::vector<TopicPartition> partitions;  ///< Those that were moving.
  /// The subset that keeps a new copy until enough original replicas are in sync.
  std::vector<TopicPartition> pending;
  REGENT_FIELDS(partitions, pending)
};

struct CancelReassignment {
  using Reply = Cancelled;
  std::optional<std::vector<TopicPartition>> partitions;  ///< None means all.
  bool dry_run = false;
  REGENT_FIELDS(partitions, dry_run)
};

struct StopVerdict {
  /// The brokers are stopping or were already down. False in a dry run, and when refused.
  bool stopping = false;
  Impact impact;
  REGENT_FIELDS(stopping, impact)
};

/// Hands over the brokers' leaderships and has them exit, if that is safe or forced.
struct StopBrokers {
  using Reply = StopVerdict;
  BrokerList brokers;
  bool force = false;
  bool dry_run = false;
  REGENT_FIELDS(brokers, force, dry_run)
};

struct Drained {
  std::vector<LeaderMove> leader_moves;
  std::vector<TopicPartition> still_leading;  ///< After a drain: where nobody else can lead.
  REGENT_FIELDS(leader_moves, still_leading)
};

/// Undraining also gives the broker back the partitions that prefer it.
struct DrainBroker {
  using Reply = Drained;
  BrokerId broker{};
  bool drained = true;
  bool dry_run = false;
  REGENT_FIELDS(broker, drained, dry_run)
};

/// Removes a broker that is down and holds no replica; otherwise refused as `unsafe`.
struct ForgetBroker {
  using Reply = Done;
  BrokerId broker{};
  bool dry_run = false;
  REGENT_FIELDS(broker, dry_run)
};

/// Starts making a live broker a voter of the metadata quorum. It votes once it has caught up.
struct AddVoter {
  using Reply = Done;
  BrokerId broker{};
  bool dry_run = false;
  REGENT_FIELDS(broker, dry_run)
};

/// Refused as `unsafe` if the voters that remain would have no majority.
struct RemoveVoter {
  using Reply = Done;
  BrokerId broker{};
  bool dry_run = false;
  REGENT_FIELDS(broker, dry_run)
};

struct StoredValue {
  std::string key;
  std::string value;
  REGENT_FIELDS(key, value)
};

/// All the metadata, as a store keeps it.
struct MetadataCopy {
  ControllerEpoch controller_epoch{};
  std::vector<StoredValue> values;
  REGENT_FIELDS(controller_epoch, values)
};

struct CopyMetadata {
  using Reply = MetadataCopy;
  bool history = true;
  static constexpr bool dry_run = true;  ///< It changes nothing, so it may be repeated.
  REGENT_FIELDS(history)
};

// Only append alternatives.
using AdminRequest =
    std::variant<CreateTopic, AddPartitions, DeleteTopics, AlterConfigs, ElectLeaders,
                 StartReassignment, CancelReassignment, StopBrokers, DrainBroker, ForgetBroker,
                 AddVoter, RemoveVoter, CopyMetadata, UndeleteTopic, ListAcls, AlterAcls, ListUsers,
                 AlterUsers, ListQuotas, AlterQuotas>;
using AdminReply = std::variant<Done, TopicLayout, Elections, JobStarted, Cancelled, StopVerdict,
                                Drained, MetadataCopy, AclList, AclsAltered, UserList, QuotaList>;

template <class Reply>
Result<AdminReply> as_admin_reply(Result<Reply> reply) {
  REGENT_TRY(reply);
  return AdminReply(*std::move(reply));
}

/// Who sent a request. History records it.
struct Principal {
  std::string name;  ///< A user and an address, as in "root@127.0.0.1".
  bool is_super_user = false;
  REGENT_FIELDS(name, is_super_user)
};

}  // namespace regent
