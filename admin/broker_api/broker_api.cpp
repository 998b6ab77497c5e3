#include "admin/broker_api/broker_api.h"

#include "admin/broker_api/broker_backend.h"
#include "admin/monitor/metrics.h"
#include "admin/snapshot/capabilities.h"
#include "cluster/broker/peer_messages.h"
#include "cluster/controller/access.h"

namespace regent {
namespace {

/// For requests that read groups and offsets at the same time.
constexpr std::size_t most_own_port_clients = 8;

std::vector<std::string> principals_of(const std::set<std::string>& names) {
  std::vector<std::string> principals;
  principals.reserve(names.size());
  for (const std::string& name : names) principals.push_back("User:" + name);
  return principals;
}

std::vector<std::string> super_users_of(const BrokerConfig& config,
                                        const std::string& own_subject) {
  const BrokerSecurity& security = config.api_security();
  std::set<std::string> names = security.admins;
  names.insert(security.brokers.begin(), security.brokers.end());
  if (config.security.own.login) names.insert(config.security.own.login->user);
  if (!own_subject.empty()) names.insert(own_subject);
  return principals_of(names);
}

Error lacks_current_access(BrokerId broker) {
  return fail(ErrorCode::no_controller,
              "broker {} has no current metadata, so it cannot tell who may do what; ask another",
              broker);
}

class ServedBroker final : public ServedCluster {
 public:
  ServedBroker(const BrokerConfig& config, const std::string& own_subject, EventLoop& loop,
               AdminPort& broker, RecentLog recent_log)
      : own_port_(config.advertised),
        own_login_(config.security.own),
        parts_{.self = config.id,
               .capabilities = offered_capabilities(config.file),
               .link{loop, broker},
               .recent_log = std::move(recent_log),
               .readers{most_own_port_clients, [this] { return connect_to_own_port(true); }},
               .changers{most_own_port_clients, [this] { return connect_to_own_port(false); }},
               .own_credentials = [this] { return Credentials::load(own_login_); },
               .connect_for =
                   [this](const ApiCaller& caller, BackendUse use) {
                     return connect_to_own_port(use == BackendUse::reading,
                                                peer::encode_act_for({*caller.user, caller.host}));
                   },
               .super_users = super_users_of(config, own_subject),
               .read_only_users = principals_of(config.api_security().readers)} {
    for (const auto& [user, password] : config.api_security().passwords)
      parts_.jaas_users.insert(user);
  }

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

  Result<std::string> metrics(const ApiCaller& caller) override {
    REGENT_ASSIGN(guard, guard_for(caller));
    if (guard) REGENT_TRY(guard->require_on_cluster(AclOperation::describe));
    const auto measure = [](AdminPort& broker, const auto& answer) { broker.measure(answer); };
    REGENT_ASSIGN(now, parts_.link.call<Measurements>(BrokerLink::read_wait, measure));
    if (guard) guard->filter(now);
    return metrics_text(now);
  }

  std::shared_ptr<const WatchedCluster> watched() override { return nullptr; }

  Result<std::vector<CredentialRecord>> credentials_of(const std::string& user) override {
    using Records = Result<std::vector<CredentialRecord>>;
    const auto find = [user, self = parts_.self](const AdminPort& broker) -> Records {
      if (!broker.has_current_metadata()) return lacks_current_access(self);
      std::vector<CredentialRecord> found;
      for (const CredentialInfo& each : listing(broker.metadata(), ListUsers{user}).credentials) {
        found.push_back(broker.metadata().credentials.at(each.id()));
      }
      return found;
    };
    REGENT_ASSIGN(records, parts_.link.read<Records>(find));
    return std::move(records);
  }

  Result<bool> enforces_acls() override {
    REGENT_ASSIGN(copy, current_acls());
    return copy->authorizer.has_value();
  }

  Result<std::unique_ptr<Backend>> backend_for(const ApiCaller& caller, BackendUse use,
                                               Callback<std::string_view> warn) override {
    REGENT_ASSIGN(guard, guard_for(caller));
    return make_broker_backend(parts_, cluster_id(), caller, std::move(guard), use,
                               std::move(warn));
  }

  void close() override {
    parts_.link.close();
    parts_.readers.close();
    parts_.changers.close();
    stopping_.raise();
  }

 private:
  /// Copies the ACLs only if the metadata has changed since the last call.
  Result<std::shared_ptr<const AclCopy>> current_acls() {
    using Copy = Result<std::shared_ptr<const AclCopy>>;
    const auto look = [latest = latest_acls_, self = parts_.self](const AdminPort& broker) -> Copy {
      if (!broker.has_current_metadata()) return lacks_current_access(self);
      const Metadata& metadata = broker.metadata();
      std::shared_ptr<const AclCopy>& copy = *latest;
      // Below the feature level that has ACLs, the revision stands still.
      if (!copy || copy->revision != metadata.cluster.revision || metadata.acls.empty()) {
        copy = std::make_shared<const AclCopy>(
            AclCopy{metadata.cluster.revision, metadata.acls, authorizer_of(metadata)});
      }
      return copy;
    };
    REGENT_ASSIGN(acls, parts_.link.read<Copy>(look));
    return std::move(acls);
  }

  Result<std::optional<AclGuard>> guard_for(const ApiCaller& caller) {
    if (caller.sees_everything) return std::optional<AclGuard>();
    REGENT_ASSIGN(copy, current_acls());
    if (!copy->authorizer)
      return fail(ErrorCode::not_authorized, "the authorizer has just been turned off");
    return std::optional(AclGuard(caller, copy));
  }

  /// Asks the loop only until the id is known, so that the log can be read while the loop is stuck.
  std::string cluster_id() {
    {
      const std::lock_guard lock(mutex_);
      if (!cluster_id_.empty()) return cluster_id_;
    }
    const Result<ClusterReply> known = identify();
    return known ? known->cluster_id : "";
  }

  Result<std::unique_ptr<KafkaClient>> connect_to_own_port(bool read_only, Bytes preamble = {}) {
    const std::string id = cluster_id();
    if (id.empty()) return not_joined(parts_.self);
    REGENT_ASSIGN(credentials, Credentials::load(own_login_));
    return KafkaClient::connect(
        {.bootstrap_servers = {own_port_},
         .cluster_id = id,
         .read_only = read_only,
         .credentials = credentials.hiding_login().with_preamble(std::move(preamble)),
         .stop = &stopping_});
  }

  const Endpoint own_port_;
  const ClientSecurity own_login_;
  Interrupt stopping_;
  BrokerParts parts_;
  /// Only the broker's loop touches what this points to.
  const std::shared_ptr<std::shared_ptr<const AclCopy>> latest_acls_ =
      std::make_shared<std::shared_ptr<const AclCopy>>();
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

std::unique_ptr<ServedCluster> served_broker(const BrokerConfig& config,
                                             const std::string& own_subject, EventLoop& loop,
                                             AdminPort& broker, RecentLog recent_log) {
  return std::make_unique<ServedBroker>(config, own_subject, loop, broker, std::move(recent_log));
}

}  // namespace regent
