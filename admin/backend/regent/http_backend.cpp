#include "admin/backend/connect.h"
#include "admin/backend/kafka/kafka_backend.h"
#include "admin/backend/kafka/kafka_records.h"
#include "admin/backend/measuring/load_meter.h"
#include "admin/backend/regent/admin_client.h"
#include "admin/backend/regent/controller_steps.h"
#include "admin/backend/regent/http_records.h"
#include "admin/backend/regent/replies.h"
#include "admin/backend/regent/served_steps.h"
#include "admin/backend/signals/read_signals.h"
#include "admin/kafka/client.h"
#include "admin/snapshot/capabilities.h"
#include "admin/snapshot/measurements.h"
#include "admin/snapshot_json/snapshot_json.h"

namespace regent {
namespace {

/// Measuring takes seconds, but with tens of thousands of logs on slow disks it can take minutes.
constexpr Duration served_measuring_wait = 150s;

class HttpBackend final : public Backend {
 public:
  HttpBackend(AdminClient client, ConnectOptions options)
      : client_(std::move(client)), options_(std::move(options)) {
    const ClusterReply& greeting = client_.greeting();
    const std::set<Capability> offered = capabilities_named(greeting.capabilities);
    identity_ = {
        greeting.cluster_id, greeting.answered_by, {offered.begin(), offered.end()}, greeting.kind};
  }

  const ClusterIdentity& identity() const override { return identity_; }

  Result<Snapshot> snapshot(const SnapshotRequest& asked) override {
    const SnapshotRequest wanted = asked.in_full();
    if (asks_server_to_measure(wanted)) return measured_snapshot(wanted);
    REGENT_ASSIGN(body, client_.read(snapshot_request(wanted)));
    Result<Snapshot> taken = understood(snapshot_from_broker(body));
    if (taken && taken->stale) client_.reselect_broker();
    if (taken && wanted.probe_brokers && !wanted.statuses && !is_served()) {
      REGENT_TRY(probe_regent_brokers(*this, *taken));
    }
    if (taken) measure_at_kafka_ports(wanted, *taken);
    return taken;
  }

  void measure(const SnapshotRequest& asked, Snapshot& taken) override {
    const SnapshotRequest wanted = asked.in_full();
    if (!asks_server_to_measure(wanted)) return measure_at_kafka_ports(wanted, taken);
    const Result<Snapshot> measured = measured_snapshot(wanted);
    if (measured) return add_measurements(*measured, taken);
    mark_unmeasured(wanted, measured.error().message, taken);
    options_.warn("rates and groups are unknown: " + measured.error().message);
  }

  Result<std::shared_ptr<RecordsBackend>> records(const RecordsOptions& options) override {
    if (avoids_kafka_ports()) return records_through_api(*this, client_, options);
    return records_at_kafka_ports(*this, options);
  }

  Result<AdminReply> submit(const AdminRequest& change) override {
    const HttpRequest request{.method = "POST",
                              .path = std::string(path_for(change)),
                              .headers = {{"content-type", std::string(json_media_type)}},
                              .body = encode_admin_request(change)};
    REGENT_ASSIGN(body, client_.change(request, is_dry_run(change)));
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

  Status throttle_moves(const std::vector<Assignment>& moves, std::int64_t rate) override {
    if (is_served()) return throttle_through_serve(client_, moves, rate);
    return throttle_controller_jobs(*this, moves, rate, options_.warn);
  }

  Result<ReleasedThrottles> release_throttles(
      const std::vector<TopicPartition>& partitions) override {
    if (is_served()) return release_through_serve(*this, client_, partitions);
    return ReleasedThrottles{};
  }

  Result<bool> cordon(const Snapshot&, BrokerId broker) override {
    if (is_served()) return cordon_through_serve(client_, broker);
    return cordon_through_controller(*this, broker);
  }

  Result<std::unique_ptr<RunWatch>> watch_run(const Snapshot&, BrokerId broker) override {
    if (is_served()) return watch_through_serve(client_, broker);
    return std::unique_ptr<RunWatch>();
  }

  bool is_past(const BrokerRun& run, const BrokerRecord& now) const override {
    if (identity_.kind == ClusterKind::apache_kafka) return run.seen_to_end;
    return now.has_restarted_since(run.incarnation, run.run);
  }

  Duration polling_interval() const override { return is_served() ? 500ms : 200ms; }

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
  /// Whether `regent serve` answers, and not a broker.
  bool is_served() const { return client_.greeting().is_serve(); }

  /// Whoever names an admin URL may have no way to the Kafka ports, or no login for them.
  bool avoids_kafka_ports() const {
    return !options_.admin_urls.empty() && client_.greeting().serves_records;
  }

  bool asks_server_to_measure(const SnapshotRequest& wanted) const {
    return (wanted.measures() || wanted.signals) && avoids_kafka_ports();
  }

  HttpRequest snapshot_request(const SnapshotRequest& wanted) const {
    HttpRequest request{.path = "/v1/snapshot"};
    request.query.emplace("statuses", wanted.statuses ? "true" : "false");
    if (wanted.topic) request.query.emplace("topic", *wanted.topic);
    if (wanted.job) request.query.emplace("job", std::to_string(raw(*wanted.job)));
    // A broker of an earlier release would refuse these parameters.
    if (is_served() && wanted.brief) request.query.emplace("brief", "true");
    if (is_served() && wanted.probe_brokers) request.query.emplace("probe_brokers", "true");
    return request;
  }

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

  void read_clocks(const Snapshot& taken, Signals& signals) {
    const BrokerList live = taken.metadata.live_brokers();
    for (const BrokerId id : live) {
      const Result<ClockReading> reading = read_clock(id);
      // Admin ports that are out of reach would each cost a timeout.
      if (!reading) return signals.gaps.push_back({SignalKind::clocks, reading.error().message});
      signals.clocks.push_back(*reading);
    }
  }

  /// A broker leaves the clocks to whoever asks it, as it logs in at no other's admin API.
  void add_missing_clocks(Snapshot& taken) {
    if (!taken.signals || is_served()) return;
    Signals signals = *taken.signals;
    std::erase_if(signals.gaps,
                  [](const SignalGap& it) { return it.signal == SignalKind::clocks; });
    read_clocks(taken, signals);
    taken.signals = std::make_shared<const Signals>(std::move(signals));
  }

  void measure_at_kafka_ports(const SnapshotRequest& request, Snapshot& taken) {
    load_meter_.complete(*this, request, taken);
    if (!request.signals || !can_give_signals(taken)) return;
    Signals signals;
    read_clocks(taken, signals);
    read_signals_at_kafka_ports(*this, options_.credentials, taken, signals);
    taken.signals = std::make_shared<const Signals>(std::move(signals));
  }

  /// A snapshot that the server has measured, just now.
  Result<Snapshot> measured_snapshot(const SnapshotRequest& wanted) {
    HttpRequest request = snapshot_request(wanted);
    const auto add = [&](const char* name, Duration time) {
      request.query.emplace(name, std::to_string(time.count()));
    };
    if (wanted.rates_over) add("window_ms", *wanted.rates_over);
    if (wanted.groups) request.query.emplace("groups", "true");
    if (wanted.signals) request.query.emplace("signals", "true");
    add("least_watch_ms", wanted.watch.least);
    add("most_watch_ms", wanted.watch.most);
    REGENT_ASSIGN(body, client_.read_slowly(request, served_measuring_wait));
    REGENT_ASSIGN(taken, understood(snapshot_from_broker(body)));
    if (taken.stale) client_.reselect_broker();
    add_missing_clocks(taken);
    return std::move(taken);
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
  if (auto& answered = client.apache_kafka()) {
    return connect_to_apache_kafka(options, *std::move(answered));
  }
  return std::unique_ptr<Backend>(std::make_unique<HttpBackend>(std::move(client), options));
}

}  // namespace regent
