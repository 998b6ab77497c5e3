#include "admin/broker_api/broker_api.h"

#include "admin/broker_api/broker_backend.h"
#include "admin/monitor/metrics.h"
#include "admin/snapshot/capabilities.h"

namespace regent {
namespace {

/// For requests that read groups and offsets at the same time.
constexpr std::size_t most_own_port_clients = 4;

class ServedBroker final : public ServedCluster {
 public:
  ServedBroker(const BrokerConfig& config, EventLoop& loop, AdminPort& broker, RecentLog recent_log)
      : own_port_(config.advertised),
        own_login_(config.security.own),
        parts_{.self = config.id,
               .capabilities = offered_capabilities(config.file),
               .link{loop, broker},
               .recent_log = std::move(recent_log),
               .readers{most_own_port_clients, [this] { return connect_to_own_port(true); }},
               .changers{most_own_port_clients, [this] { return connect_to_own_port(false); }}} {}

  Result<ClusterReply> identify() override {
    REGENT_ASSIGN(reply, parts_.link.read<ClusterReply>([](const AdminPort& broker) {
      ClusterReply known{.cluster_id = broker.metadata().cluster.id, .ready = broker.ready()};
      for (const auto& [id, record] : broker.metadata().brokers) {
        known.brokers.push_back({id, record.admin_url, record.is_up()});
      }
      return known;
    }));
    reply.answered_by = parts_.self;
    for (const Capability each : parts_.capabilities)
      reply.capabilities.emplace_back(name_of(each));
    const std::lock_guard lock(mutex_);
    cluster_id_ = reply.cluster_id;
    return std::move(reply);
  }

  Status check_ready(bool must_be_caught_up) override {
    const auto judge = [must_be_caught_up, self = parts_.self](const AdminPort& broker) -> Status {
      if (!broker.ready()) {
        return fail(ErrorCode::no_controller,
                    "broker {} is not registered with a controller, or is stopping", self);
      }
      if (!must_be_caught_up || broker.caught_up()) return {};
      return fail(ErrorCode::unreachable, "broker {} has replicas that are still catching up",
                  self);
    };
    REGENT_ASSIGN(verdict, parts_.link.read<Status>(judge));
    return verdict;
  }

  Result<bool> is_stale() override {
    REGENT_ASSIGN(seen, parts_.catch_up());
    return seen.stale;
  }

  Result<std::string> metrics(const ApiCaller& /*caller*/) override {
    const auto measure = [](AdminPort& broker, const auto& answer) { broker.measure(answer); };
    REGENT_ASSIGN(now, parts_.link.call<Measurements>(BrokerLink::read_wait, measure));
    return metrics_text(now);
  }

  std::shared_ptr<const WatchedCluster> watched() override { return nullptr; }

  Result<std::unique_ptr<Backend>> backend_for(const ApiCaller& caller, BackendUse use,
                                               Callback<std::string_view> warn) override {
    return make_broker_backend(parts_, cluster_id(), caller, use, std::move(warn));
  }

  void close() override {
    parts_.link.close();
    parts_.readers.close();
    parts_.changers.close();
    stopping_.raise();
  }

 private:
  /// Asks the loop only until the id is known, so that the log can be read while the loop is stuck.
  std::string cluster_id() {
    {
      const std::lock_guard lock(mutex_);
      if (!cluster_id_.empty()) return cluster_id_;
    }
    const Result<ClusterReply> known = identify();
    return known ? known->cluster_id : "";
  }

  Result<std::unique_ptr<KafkaClient>> connect_to_own_port(bool read_only) {
    const std::string id = cluster_id();
    if (id.empty()) return not_joined(parts_.self);
    REGENT_ASSIGN(credentials, Credentials::load(own_login_));
    return KafkaClient::connect({.bootstrap_servers = {own_port_},
                                 .cluster_id = id,
                                 .read_only = read_only,
                                 .credentials = credentials.hiding_login(),
                                 .stop = &stopping_});
  }

  const Endpoint own_port_;
  const ClientSecurity own_login_;
  Interrupt stopping_;
  BrokerParts parts_;
  std::mutex mutex_;
  std::string cluster_id_;
};

}  // namespace

ApiOptions api_options_of(const BrokerConfig& config) {
  ApiOptions options{.listener = config.admin_listener,
                     .listener_setting = "regent.admin.listener",
                     .host_names = config.api_security().admin_hosts,
                     .client_certificates = config.api_security().client_certificates};
  options.host_names.push_back(config.advertised.host);
  for (const ClientListener& each : config.client_listeners) {
    options.host_names.push_back(each.advertised.host);
  }
  if (const auto url = parse_http_url(config.admin_url)) {
    options.host_names.push_back(url->endpoint.host);
  }
  return options;
}

std::unique_ptr<ServedCluster> served_broker(const BrokerConfig& config, EventLoop& loop,
                                             AdminPort& broker, RecentLog recent_log) {
  return std::make_unique<ServedBroker>(config, loop, broker, std::move(recent_log));
}

}  // namespace regent
