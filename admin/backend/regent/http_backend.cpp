#include "admin/backend/connect.h"
#include "admin/backend/kafka/kafka_backend.h"
#include "admin/backend/measuring/load_meter.h"
#include "admin/backend/polling.h"
#include "admin/backend/regent/admin_client.h"
#include "admin/backend/signals/read_signals.h"
#include "admin/kafka/client.h"
#include "admin/snapshot/capabilities.h"
#include "admin/snapshot_json/snapshot_json.h"
#include "cluster/base/json.h"

namespace regent {
namespace {

/// An unreadable reply is a broker fault or version mismatch, so it must not be invalid_input.
template <class T>
Result<T> understood(Result<T> reply) {
  if (reply) return reply;
  return fail(ErrorCode::failed, "the broker's reply makes no sense to Regent {}: {}",
              REGENT_VERSION, reply.error().message);
}

template <class Reply>
Result<Reply> reply_from(const Result<std::string>& body) {
  REGENT_TRY(body);
  REGENT_ASSIGN(json, understood(parse_json(*body)));
  return understood(json_as<Reply>(json));
}

class HttpBackend final : public Backend {
 public:
  HttpBackend(AdminClient client, ConnectOptions options)
      : client_(std::move(client)), options_(std::move(options)) {
    const ClusterReply& greeting = client_.greeting();
    const std::set<Capability> offered = capabilities_named(greeting.capabilities);
    identity_ = {greeting.cluster_id, greeting.answered_by, {offered.begin(), offered.end()}};
  }

  const ClusterIdentity& identity() const override { return identity_; }

  Result<Snapshot> snapshot(const SnapshotRequest& asked) override {
    const SnapshotRequest wanted = asked.in_full();
    HttpRequest request{.path = "/v1/snapshot"};
    request.query.emplace("statuses", wanted.statuses ? "true" : "false");
    if (wanted.topic) request.query.emplace("topic", *wanted.topic);
    if (wanted.job) request.query.emplace("job", std::to_string(raw(*wanted.job)));
    REGENT_ASSIGN(body, client_.read(request));
    Result<Snapshot> taken = understood(snapshot_from_broker(body));
    if (taken && taken->stale) client_.reselect_broker();
    if (taken && wanted.probe_brokers && !wanted.statuses) REGENT_TRY(probe_brokers(*taken));
    if (taken) measure(wanted, *taken);
    return taken;
  }

  void measure(const SnapshotRequest& request, Snapshot& taken) override {
    load_meter_.complete(*this, request.in_full(), taken);
    if (request.signals && can_give_signals(taken)) {
      taken.signals = std::make_shared<Signals>(read_signals(taken));
    }
  }

  Result<AdminReply> submit(const AdminRequest& change) override {
    const HttpRequest request{.method = "POST",
                              .path = std::string(path_for(change)),
                              .headers = {{"content-type", std::string(json_media_type)}},
                              .body = encode_admin_request(change)};
    const bool dry_run = std::visit([](const auto& typed) { return typed.dry_run; }, change);
    REGENT_ASSIGN(body, client_.change(request, dry_run));
    return understood(decode_admin_reply(body, change));
  }

  Result<std::vector<ConfigEntry>> describe_configs(ConfigScope scope,
                                                    const std::string& name) override {
    HttpRequest request{.path = "/v1/configs"};
    request.query.emplace("scope", name_of(scope));
    if (!name.empty()) request.query.emplace("name", name);
    REGENT_ASSIGN(reply, reply_from<ConfigsReply>(client_.read(request)));
    return std::move(reply.configs);
  }

  Result<std::vector<HistoryEvent>> history(const HistoryFilter& filter) override {
    HttpRequest request{.path = "/v1/history"};
    if (filter.topic) request.query.emplace("topic", *filter.topic);
    if (filter.partition) request.query.emplace("partition", std::to_string(*filter.partition));
    if (filter.broker) request.query.emplace("broker", std::to_string(raw(*filter.broker)));
    if (filter.since) request.query.emplace("since", to_string(*filter.since));
    REGENT_ASSIGN(reply, reply_from<HistoryReply>(client_.read(request)));
    return std::move(reply.events);
  }

  Result<std::vector<LogLine>> recent_log(BrokerId broker, std::optional<WallTime> since) override {
    HttpRequest request{.path = "/v1/logs"};
    if (since) request.query.emplace("since", to_string(*since));
    REGENT_ASSIGN(reply, reply_from<LogReply>(client_.read_from(broker, request)));
    if (reply.broker == broker) return std::move(reply.lines);
    return fail(ErrorCode::broker_down, "broker {} is gone: broker {} answers at its address",
                broker, reply.broker);
  }

  // A job gets new limits by being started again. The trial makes sure that this only reattaches.
  Status throttle_moves(const std::vector<Assignment>& moves, std::int64_t rate) override {
    REGENT_ASSIGN(now, snapshot({}));
    const Metadata& metadata = now.metadata;
    std::set<JobId> jobs;
    for (const Assignment& line : moves) {
      const PartitionState* state = metadata.partition(line.name());
      if (state != nullptr && state->reassignment && state->reassignment->target == line.replicas) {
        jobs.insert(state->reassignment->job);
      }
    }
    for (const auto& [id, job] : metadata.jobs) {
      if (!jobs.contains(id) || job.record.throttle == rate) continue;
      StartReassignment again{.throttle = rate, .dry_run = true};
      for (const Move& move : job.moves) {
        const Topic* topic = metadata.topic(move.partition.topic);
        if (topic == nullptr) continue;
        again.partitions.push_back({topic->name, move.partition.index, move.to});
      }
      const Result<JobStarted> trial = ask(again);
      if (!trial && is_transient(trial.error().code)) return trial.error();
      again.dry_run = false;
      if (trial && trial->reattached) {
        REGENT_TRY(ask(again));
      } else if (!trial) {
        options_.warn(
            fmt::format("job {} was changed since it began, so it keeps its throttle", id));
      }
    }
    return {};
  }

  Result<ReleasedThrottles> release_throttles(const std::vector<TopicPartition>&) override {
    return ReleasedThrottles{};
  }

  Result<bool> cordon(const Snapshot&, BrokerId broker) override {
    const Result<Done> done = ask(AlterConfigs{
        ConfigScope::broker, std::to_string(raw(broker)), {{std::string(cordon_key), "*"}}});
    // In the middle of an upgrade the controller may not know the key.
    if (!done && done.error().code != ErrorCode::invalid_config) return done.error();
    return done.ok();
  }

  Result<std::unique_ptr<RunWatch>> watch_run(const Snapshot&, BrokerId) override {
    return std::unique_ptr<RunWatch>();
  }

  bool is_past(const BrokerRun& run, const BrokerRecord& now) const override {
    return now.has_restarted_since(run.incarnation, run.run);
  }

  Duration polling_interval() const override { return 200ms; }

  Result<KafkaClient*> kafka_client() override {
    if (kafka_ != nullptr) return kafka_.get();
    std::vector<Endpoint> servers = options_.bootstrap_servers;
    if (servers.empty()) {
      // No topic has this name, so only the brokers are sent.
      REGENT_ASSIGN(cluster, snapshot({.topic = "."}));
      for (const auto& [id, broker] : cluster.metadata.brokers) servers.push_back(broker.endpoint);
    }
    if (servers.empty()) {
      return fail(ErrorCode::no_controller, "the broker has not joined a cluster yet");
    }
    REGENT_ASSIGN(client,
                  KafkaClient::connect({servers, identity_.cluster_id, options_.connect_timeout,
                                        options_.timeout, options_.read_only, options_.credentials,
                                        options_.before_change, options_.stop}));
    kafka_ = std::move(client);
    return kafka_.get();
  }

 private:
  /// Each broker dates a snapshot by its own clock.
  Result<ClockReading> read_clock(BrokerId broker) {
    const HttpRequest request{.path = "/v1/snapshot",
                              .query = {{"statuses", "false"}, {"topic", "."}}};
    const WallTime asked = wall_time_now();
    REGENT_ASSIGN(body, client_.read_from(broker, request));
    REGENT_ASSIGN(dated, understood(snapshot_from_broker(body)));
    if (dated.answered_by == broker && dated.taken_at)
      return clock_reading(broker, *dated.taken_at, asked);
    return fail(ErrorCode::broker_down, "another broker answers at broker {}'s address", broker);
  }

  Signals read_signals(const Snapshot& taken) {
    Signals signals;
    const BrokerList live = taken.metadata.live_brokers();
    for (const BrokerId id : live) {
      const Result<ClockReading> reading = read_clock(id);
      if (!reading) {
        // Admin ports that are out of reach would each cost a timeout.
        signals.gaps.push_back({SignalKind::clocks, reading.error().message});
        break;
      }
      signals.clocks.push_back(*reading);
    }
    if (const Result<KafkaClient*> kafka = kafka_client()) {
      const KafkaClient::ShortWaits hurry(**kafka, signal_answer_wait);
      read_common_signals(**kafka, options_.credentials, taken, signals);
    } else {
      for (const SignalKind kind :
           {SignalKind::timestamps, SignalKind::producers, SignalKind::certificates}) {
        signals.gaps.push_back({kind, kafka.error().message});
      }
    }
    return signals;
  }

  /// Finds unreachable brokers cheaply, by asking for the statuses of just one topic.
  Status probe_brokers(Snapshot& taken) {
    const Metadata& metadata = taken.metadata;
    const std::string topic = metadata.topics.empty() ? "" : metadata.topics.begin()->first;
    REGENT_ASSIGN(probe, snapshot({.statuses = true, .topic = topic}));
    for (const auto& [id, broker] : metadata.brokers) {
      const bool answered = probe.metadata.is_up(id) && !contains(probe.unreachable, id);
      if (broker.liveness == Liveness::live && !answered) taken.unreachable.push_back(id);
    }
    return {};
  }

  AdminClient client_;
  ConnectOptions options_;
  std::unique_ptr<KafkaClient> kafka_;
  ClusterIdentity identity_;
  LoadMeter load_meter_{options_.warn};
};

}  // namespace

Result<std::unique_ptr<Backend>> connect_to_cluster(const ConnectOptions& options) {
  if (options.admin_urls.empty()) REGENT_TRY(options.credentials.refresh_token());
  AdminClient client(options);
  REGENT_TRY(client.connect());
  if (const auto& answered = client.apache_kafka()) {
    ConnectOptions kafka = options;
    std::erase(kafka.bootstrap_servers, *answered);
    kafka.bootstrap_servers.insert(kafka.bootstrap_servers.begin(), *answered);
    return connect_to_apache_kafka(kafka);
  }
  return std::unique_ptr<Backend>(std::make_unique<HttpBackend>(std::move(client), options));
}

}  // namespace regent
