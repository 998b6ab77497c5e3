#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cluster/base/ids.h"
#include "cluster/base/time.h"
#include "cluster/model/acl.h"
#include "cluster/model/partition_state.h"
#include "cluster/model/quorum.h"
#include "cluster/model/quota.h"
#include "cluster/model/scram_user.h"

namespace regent {

/// What brokers may store and send. A cluster's level is the lowest among its brokers, those that
/// are down included, and it never falls. docs/installing.md says what each level brings.
using FeatureLevel = std::int32_t;

/// The level assumed for a broker or a store that states none.
inline constexpr FeatureLevel first_level = 1;
/// Revisions, deleted topics, lost copies, topic defaults, lossless handovers, ACLs, SCRAM users
/// and quotas.
inline constexpr FeatureLevel safeguards_level = 2;
inline constexpr FeatureLevel newest_level = safeguards_level;

using ConfigMap = std::map<std::string, std::string>;

struct ConfigExpiry {
  WallTime at;
  std::optional<std::string> restore;  ///< The override that it displaced, if any.
  bool operator==(const ConfigExpiry&) const = default;
  REGENT_FIELDS(at, restore)
};

/// Settings changed at run time, for a topic, a broker or the cluster.
struct Overrides {
  ConfigMap values;
  std::map<std::string, ConfigExpiry> expiries;  ///< For the values that expire.
  /// What a topic was created with in place of built-in defaults. Any setting anywhere beats them.
  ConfigMap defaults;
  bool operator==(const Overrides&) const = default;
  REGENT_FIELDS(values, expiries, defaults)
};

/// Rises with every decision. A store that is behind a broker's disks is an old copy.
using Revision = std::int64_t;

struct ClusterRecord {
  std::string id;  ///< Empty until a controller has been heard from.
  Overrides overrides;
  Incarnation last_incarnation{};
  JobId last_job{};
  FeatureLevel feature_level = first_level;
  Revision revision = 0;
  /// When this store was filled from an export. An import retires every earlier store.
  WallTime imported_at;

  bool has_safeguards() const { return feature_level >= safeguards_level; }
  bool operator==(const ClusterRecord&) const = default;
  REGENT_FIELDS(id, overrides, last_incarnation, last_job, feature_level, revision, imported_at)
};

REGENT_ENUM(Liveness, live, stopping, down)

struct BrokerRecord {
  BrokerId id{};
  std::optional<std::string> rack;
  Endpoint endpoint;  ///< The advertised listener that other brokers use.
  std::string admin_url;
  std::vector<std::string> log_dirs;
  ConfigMap file_configs;  ///< The known keys of its server.properties.
  Overrides overrides;

  Incarnation incarnation{};
  RunId run;
  DiskId disk;

  Liveness liveness = Liveness::live;
  bool drained = false;    ///< Leads only where nobody else can. Outlasts restarts.
  bool disk_full = false;  ///< Kept out of ISRs until it reports space again.
  WallTime since;          ///< When `liveness` last changed.
  WallTime first_seen;
  Reason stop_reason = Reason::none;      ///< How it last went down.
  Reason start_reason = Reason::none;     ///< broker_start, unclean_restart or disk_replaced.
  std::vector<WallTime> recent_failures;  ///< Its last few unplanned stops, oldest first.

  FeatureLevel feature_level = first_level;
  Revision told_up_to = 0;  ///< While it is down: the latest revision it can have been sent.
  /// The latest incarnations that may have started with records missing, and with logs missing.
  Incarnation last_unclean_start{};
  Incarnation last_empty_start{};
  /// With several listeners, each one's advertised address by its name in lower case.
  std::map<std::string, Endpoint> listeners;

  bool is_up() const { return liveness != Liveness::down; }
  /// Whether this is a later start of its process than the one that was seen. A broker that was
  /// wrongly suspected is admitted again without having restarted.
  bool has_restarted_since(Incarnation seen_incarnation, RunId seen_run) const {
    return incarnation != seen_incarnation && (run.is_zero() || run != seen_run);
  }
  /// Whether it may be in an ISR that it does not lead.
  bool can_follow() const { return liveness == Liveness::live && !disk_full; }

  bool operator==(const BrokerRecord&) const = default;
  REGENT_FIELDS(id, rack, endpoint, admin_url, log_dirs, file_configs, overrides, incarnation, run,
                disk, liveness, drained, disk_full, since, first_seen, stop_reason, start_reason,
                recent_failures, feature_level, told_up_to, last_unclean_start, last_empty_start,
                listeners)
};

struct Topic {
  std::string name;
  TopicId id;
  Overrides overrides;
  std::vector<PartitionState> partitions;
  bool operator==(const Topic&) const = default;
  REGENT_FIELDS(name, id, overrides, partitions)
};

/// What is known of a topic after its deletion.
struct DeletionRecord {
  std::string name;
  TopicId id;
  Overrides overrides;
  std::int32_t partition_count = 0;
  WallTime deleted_at;
  std::string deleted_by;
  Incarnation last_incarnation{};  ///< The cluster's latest incarnation at the deletion.
  BrokerList holders;              ///< The brokers that had a replica.
  /// Once set, the logs are to be removed. The record stays until every holder has learnt that.
  std::optional<WallTime> purged_at;
  bool operator==(const DeletionRecord&) const = default;
  REGENT_FIELDS(name, id, overrides, partition_count, deleted_at, deleted_by, last_incarnation,
                holders, purged_at)
};

struct DeletedTopic {
  DeletionRecord record;
  std::vector<PartitionState> partitions;  ///< As they were; none once it is purged.
  bool can_return() const { return !record.purged_at; }
  bool operator==(const DeletedTopic&) const = default;
  REGENT_FIELDS(record, partitions)
};

/// One line of a reassignment plan.
struct Assignment {
  std::string topic;
  PartitionIndex partition = 0;
  BrokerList replicas;
  TopicPartition name() const { return {topic, partition}; }
  auto operator<=>(const Assignment&) const = default;
  REGENT_FIELDS(topic, partition, replicas)
};

struct Move {
  PartitionKey partition;
  BrokerList from;  ///< Together these are the job's rollback plan.
  BrokerList to;
  bool operator==(const Move&) const = default;
  REGENT_FIELDS(partition, from, to)
};

/// A job is `cancelled` when it ended with a partition not at its target.
REGENT_ENUM(JobState, running, done, cancelled)

struct JobRecord {
  JobId id{};
  JobState state = JobState::running;
  /// Bytes a second into, and out of, each broker for this job's copies. It ends with the job.
  std::optional<std::int64_t> throttle;
  /// The most copies that run into any one broker at a time.
  std::int32_t max_concurrent = 0;
  std::string requested_by;
  WallTime started;
  std::optional<WallTime> ended;
  bool operator==(const JobRecord&) const = default;
  REGENT_FIELDS(id, state, throttle, max_concurrent, requested_by, started, ended)
};

struct Job {
  JobRecord record;
  std::vector<Move> moves;
  bool operator==(const Job&) const = default;
  REGENT_FIELDS(record, moves)
};

struct CredentialRecord {
  StoredCredential credential;
  /// Only then does it log in a super user, so that nobody gains that role by choosing its name.
  bool set_by_super_user = false;
  bool operator==(const CredentialRecord&) const = default;
  REGENT_FIELDS(credential, set_by_super_user)
};

/// Everything the controller has decided. In a running cluster only apply() (change.h) alters it.
struct Metadata {
  ClusterRecord cluster;
  std::map<BrokerId, BrokerRecord> brokers;
  std::map<std::string, Topic, std::less<>> topics;
  std::map<TopicId, std::string> topic_names;  ///< An index into `topics`.
  std::map<JobId, Job> jobs;                   ///< Running ones, and the latest that ended.
  std::map<TopicId, DeletedTopic> deleted;
  // Only brokers and stores hold these three. They are empty in every view and snapshot.
  AclSet acls;
  std::map<CredentialId, CredentialRecord> credentials;
  QuotaMap quotas;
  /// Observed, not decided: never stored, and filled in only for the checks that count voters.
  std::optional<QuorumStatus> quorum;

  // Each gives nullptr when there is none.
  const BrokerRecord* broker(BrokerId id) const;
  const Topic* topic(std::string_view name) const;
  const Topic* topic(TopicId id) const;
  const PartitionState* partition(const TopicPartition& name) const;
  const PartitionState* partition(const PartitionKey& key) const;

  /// Whether the topic was deleted, and can still be brought back.
  bool can_return(TopicId id) const {
    const auto found = deleted.find(id);
    return found != deleted.end() && found->second.can_return();
  }

  bool is_up(BrokerId id) const;
  /// The brokers that are neither down nor stopping, by id.
  BrokerList live_brokers() const;

  /// Calls `visit(topic, index, state)` for every partition, by name and then index.
  void for_each_partition(auto&& visit) const {
    for (const auto& entry : topics) {
      PartitionIndex index = 0;
      for (const PartitionState& state : entry.second.partitions) {
        visit(entry.second, index++, state);
      }
    }
  }

  bool operator==(const Metadata&) const = default;
};

}  // namespace regent
