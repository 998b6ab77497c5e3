#pragma once

// What the parts of the Apache Kafka backend share. Not for use outside this folder.

#include "admin/backend/backend.h"
#include "admin/backend/kafka/growth_meter.h"
#include "admin/kafka/client.h"
#include "admin/rules/kafka_rules.h"
#include "cluster/wire/describe_configs.h"

namespace regent {

class KafkaSession {
 public:
  KafkaSession(std::unique_ptr<KafkaClient> client, Callback<std::string_view> warn,
               bool repeats_warnings)
      : client_(std::move(client)), warn_(std::move(warn)), repeats_warnings_(repeats_warnings) {}

  KafkaClient& client() { return *client_; }
  /// By default reports each distinct warning once, so that polling does not repeat it.
  void warn(const std::string& message) {
    if (repeats_warnings_ || said_.insert(message).second) warn_(message);
  }

  /// Forgets the next two when they are due to be read again. A server's session outlasts upgrades
  /// of Kafka and changes of its ACLs.
  void forget_old_readings();

  /// Whether ACLs keep topics out of the metadata. Finding out is costly, so it is seldom done.
  std::optional<bool> hides_topics;
  /// Cached from the first broker that reported them.
  std::optional<KafkaTraits> traits;
  /// The latest snapshot was of a rehearsal, whose brokers leave every check to the tools.
  bool is_rehearsal = false;
  GrowthMeter growth;
  Credentials credentials;
  std::optional<std::string> throttle_journal;  ///< As in ConnectOptions.

 private:
  std::unique_ptr<KafkaClient> client_;
  Callback<std::string_view> warn_;
  bool repeats_warnings_;
  std::set<std::string> said_;
  Instant traits_forgotten_ = std::chrono::steady_clock::now();
  Instant hiding_forgotten_ = traits_forgotten_;
};

// reading.cpp

Result<Snapshot> read_kafka_snapshot(KafkaSession& session, const SnapshotRequest& request);
/// Takes a brief snapshot. Fails as no_controller if the snapshot is stale.
Result<Snapshot> read_before_changing(KafkaSession& session, SnapshotRequest request = {});
/// Records that a part of the snapshot was denied, and tells the user what that leaves unknown.
void withhold(KafkaSession& session, Snapshot& snapshot, Withheld part);

// signal_reading.cpp

Signals read_kafka_signals(KafkaSession& session, const Credentials& credentials,
                           const Snapshot& snapshot);

// identifying.cpp

/// Fills in the cluster's Kafka release and traits. The brokers' configs must have been read.
Status identify_kafka(KafkaSession& session, Snapshot& snapshot);

// restart_watch.cpp

Result<std::unique_ptr<RunWatch>> watch_kafka_run(KafkaClient& client, const Snapshot& snapshot,
                                                  BrokerId broker);

// config_reading.cpp

using BrokersConfigs =
    std::map<BrokerId, Result<std::vector<wire::DescribeConfigsResponse::Config>>>;
/// Asks these brokers for as much of their configs as the snapshot needs.
BrokersConfigs ask_broker_configs(KafkaClient& client, const BrokerList& brokers,
                                  const SnapshotRequest& request);
/// Fills in the configs of the cluster, its live brokers and its topics. Brokers in `asked` are not
/// asked again, and those that do not answer become `unreachable`. Gives whether the cluster may
/// have ACLs.
Result<bool> read_configs(KafkaSession& session, Snapshot& snapshot, const SnapshotRequest& request,
                          BrokersConfigs asked);
Result<std::vector<ConfigEntry>> describe_kafka_configs(KafkaClient& client, ConfigScope scope,
                                                        const std::string& name);

// log_reading.cpp

/// The replicas that the metadata calls offline.
using OfflineReplicas = std::map<TopicPartition, BrokerList>;
/// Adds the log directories of the brokers that answer, and marks the replicas in failed ones. With
/// `request.statuses`, also sizes, log ends and the rates of moves.
void read_logs(KafkaSession& session, Snapshot& snapshot, const OfflineReplicas& offline,
               const SnapshotRequest& request);
/// Whether the brokers hold logs of a topic that this client may not describe.
Result<bool> finds_hidden_topics(KafkaClient& client, const Snapshot& snapshot);

// config_changes.cpp

/// Kafka stores any key for a broker, in case a plugin wants it, so a misspelt one does nothing.
/// With `request.force`, such a key is only warned of.
Status check_config_keys(KafkaSession& session, const Snapshot& snapshot,
                         const AlterConfigs& request, std::vector<std::string>& warnings);

// Each overload checks the request against KafkaRules first. A dry run sends only reads, since some
// releases of Kafka ignore validate_only.

Result<TopicLayout> carry_out(KafkaSession& session, const CreateTopic& request);
Result<TopicLayout> carry_out(KafkaSession& session, const AddPartitions& request);
Result<Done> carry_out(KafkaSession& session, const DeleteTopics& request);
Result<Done> carry_out(KafkaSession& session, const AlterConfigs& request);
Result<Elections> carry_out(KafkaSession& session, const ElectLeaders& request);
Result<JobStarted> carry_out(KafkaSession& session, const StartReassignment& request);
Result<Cancelled> carry_out(KafkaSession& session, const CancelReassignment& request);
Result<Done> carry_out(KafkaSession& session, const ForgetBroker& request);

// access_reading.cpp and access_changes.cpp

Result<AclList> carry_out(KafkaSession& session, const ListAcls& request);
Result<UserList> carry_out(KafkaSession& session, const ListUsers& request);
Result<QuotaList> carry_out(KafkaSession& session, const ListQuotas& request);
Result<AclsAltered> carry_out(KafkaSession& session, const AlterAcls& request);
Result<UserList> carry_out(KafkaSession& session, const AlterUsers& request);
Result<QuotaList> carry_out(KafkaSession& session, const AlterQuotas& request);

}  // namespace regent
