#include "admin/backend/kafka/kafka_backend.h"

#include "admin/backend/kafka/config_requests.h"
#include "admin/backend/kafka/kafka_records.h"
#include "admin/backend/kafka/propagation.h"
#include "admin/backend/kafka/throttles.h"
#include "admin/backend/measuring/load_meter.h"
#include "admin/backend/signals/read_signals.h"
#include "admin/snapshot/capabilities.h"
#include "cluster/base/text.h"
#include "cluster/wire/describe_cluster.h"
#include "cluster/wire/list_partition_reassignments.h"
#include "cluster/wire/unregister_broker.h"

namespace regent {

Result<Done> carry_out(KafkaSession& session, const ForgetBroker& request) {
  KafkaClient& client = session.client();
  REGENT_ASSIGN(snapshot, read_before_changing(session));
  REGENT_TRY(KafkaRules(snapshot).foresee(request));
  if (request.dry_run || !client.version_of(wire::unregister_broker_api)) return Done{};
  REGENT_ASSIGN(response, client.ask_controller(wire::UnregisterBrokerRequest{request.broker}));
  REGENT_TRY(kafka_status(response.error, fmt::format("unregister broker {}", request.broker),
                          response.error_message));
  std::map<BrokerId, wire::DescribeClusterRequest> questions;
  for (const auto& entry : client.brokers()) questions[entry.first].include_fenced = true;
  await_brokers(client, std::move(questions), [&](const wire::DescribeClusterResponse& shown) {
    return std::ranges::none_of(shown.brokers, [&](auto& it) { return it.id == request.broker; });
  });
  return Done{};
}

namespace {

class KafkaBackend final : public Backend {
 public:
  KafkaBackend(KafkaSession session, Credentials credentials)
      : session_(std::move(session)),
        identity_{.cluster_id = session_.client().cluster_id(), .kind = ClusterKind::apache_kafka} {
    session_.credentials = std::move(credentials);
  }

  const ClusterIdentity& identity() const override { return identity_; }

  Result<Snapshot> snapshot(const SnapshotRequest& request) override {
    if (request.job) return lacking(Capability::jobs);
    REGENT_ASSIGN(taken, read_kafka_snapshot(session_, request.in_full()));
    measure(request, taken);
    return std::move(taken);
  }

  void measure(const SnapshotRequest& request, Snapshot& taken) override {
    load_meter_.complete(*this, request.in_full(), taken);
    if (request.signals && can_give_signals(taken)) {
      taken.signals =
          std::make_shared<Signals>(read_kafka_signals(session_, session_.credentials, taken));
    }
  }

  Result<AdminReply> submit(const AdminRequest& request) override {
    if (const auto needed = capability_for(request)) return lacking(*needed);
    return std::visit(
        [&]<class Request>(const Request& typed) -> Result<AdminReply> {
          if constexpr (requires { carry_out(session_, typed); }) {
            return as_admin_reply(carry_out(session_, typed));
          }
          // Kafka has no such request; KafkaRules words the refusal.
          const Snapshot any_kafka;
          return KafkaRules(any_kafka).answer(request);
        },
        request);
  }

  Result<std::vector<ConfigEntry>> describe_configs(ConfigScope scope,
                                                    const std::string& name) override {
    return describe_kafka_configs(session_.client(), scope, name);
  }

  Result<std::vector<HistoryEvent>> history(const HistoryFilter&) override {
    return lacking(Capability::history);
  }

  Result<std::vector<LogLine>> recent_log(BrokerId, std::optional<WallTime>) override {
    return lacking(Capability::logs);
  }

  Status throttle_moves(const std::vector<Assignment>& moves, std::int64_t rate) override {
    REGENT_ASSIGN(snapshot, read_before_changing(session_));
    const BrokerList answering = without(snapshot.metadata.live_brokers(), snapshot.unreachable);
    std::vector<Assignment> running = moves;
    std::erase_if(running, [&](const Assignment& line) {
      const PartitionState* state = snapshot.metadata.partition(line.name());
      return state == nullptr || !state->reassignment ||
             state->reassignment->target != line.replicas ||
             !without(state->adding(), answering).empty();
    });
    return set_throttles(session_, snapshot, running, rate);
  }

  Result<ReleasedThrottles> release_throttles(
      const std::vector<TopicPartition>& partitions) override {
    return lift_throttles(session_, partitions, Lift::at_rest);
  }

  // A broker's configs can be changed only through that broker, so it must be reachable.
  Result<bool> cordon(const Snapshot& snapshot, BrokerId broker) override {
    if (!snapshot.kafka.cordons || !snapshot.metadata.is_up(broker) ||
        contains(snapshot.unreachable, broker)) {
      return false;
    }
    const auto outcomes =
        edit_brokers(session_.client(), {{broker, {{std::string(cordon_key), "*"}}}});
    const Status& outcome = outcomes.at(broker);
    if (outcome || outcome.error().code != ErrorCode::not_authorized) REGENT_TRY(outcome);
    if (!outcome) session_.warn(outcome.error().message + "; so it is not cordoned");
    return outcome.ok();
  }

  Result<std::unique_ptr<RunWatch>> watch_run(const Snapshot& snapshot, BrokerId broker) override {
    return watch_kafka_run(session_.client(), snapshot, broker);
  }

  bool is_past(const BrokerRun& run, const BrokerRecord&) const override { return run.seen_to_end; }

  // Each snapshot costs several requests to every broker, so poll slowly.
  Duration polling_interval() const override { return 500ms; }

  Result<std::shared_ptr<RecordsBackend>> records(const RecordsOptions& options) override {
    return records_at_kafka_ports(*this, options);
  }

  Result<KafkaClient*> kafka_client() override { return &session_.client(); }

 private:
  KafkaSession session_;
  ClusterIdentity identity_;
  LoadMeter load_meter_{[this](std::string_view message) { session_.warn(std::string(message)); }};
};

}  // namespace

Result<std::unique_ptr<Backend>> connect_to_apache_kafka(const ConnectOptions& options,
                                                         GreetedBroker first) {
  REGENT_ASSIGN(client,
                KafkaClient::connect({options.bootstrap_servers, options.expected_cluster_id,
                                      options.connect_timeout, options.timeout, options.read_only,
                                      options.credentials, options.before_change, options.stop},
                                     std::move(first)));
  if (!client->version_of(wire::list_partition_reassignments_api)) {
    return fail(ErrorCode::unsupported,
                "cluster {} does not serve ListPartitionReassignments, so it is not Apache Kafka "
                "2.4 or later, which these tools need",
                printable(client->cluster_id()));
  }
  KafkaSession session(std::move(client), options.warn, options.repeats_warnings);
  session.throttle_journal = options.throttle_journal;
  return std::unique_ptr<Backend>(
      std::make_unique<KafkaBackend>(std::move(session), options.credentials));
}

}  // namespace regent
