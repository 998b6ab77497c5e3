#pragma once

#include "admin/backend/pool.h"
#include "admin/broker_api/acl_guard.h"
#include "admin/broker_api/broker_api.h"
#include "admin/broker_api/broker_link.h"
#include "admin/kafka/client.h"

namespace regent {

/// What the backends of one broker share. Any thread may use it.
struct BrokerParts {
  BrokerId self{};
  std::set<Capability> capabilities;
  BrokerLink link;
  RecentLog recent_log;
  /// Clients of the cluster's Kafka ports, which log in as this broker.
  Pool<KafkaClient> readers;
  Pool<KafkaClient> changers;
  std::function<Result<Credentials>()> own_credentials;
  /// Makes a client whose requests the brokers hold to the caller's ACLs.
  std::function<Result<std::unique_ptr<KafkaClient>>(const ApiCaller&, BackendUse)> connect_for;
  std::vector<std::string> super_users;  ///< Whole principals, the brokers' own among them.
  std::vector<std::string> read_only_users;
  std::set<std::string> jaas_users;

  Result<ClusterView> view(const ViewRequest& request);
  /// No topic has an empty name, so this view catches up with the controller and copies little.
  Result<ClusterView> catch_up() { return view({.topic = ""}); }
};

/// The broker as a Backend, for one request of `caller`. `guard` is none unless ACLs limit it.
std::unique_ptr<Backend> make_broker_backend(BrokerParts& parts, std::string cluster_id,
                                             ApiCaller caller, std::optional<AclGuard> guard,
                                             BackendUse use, Callback<std::string_view> warn);

}  // namespace regent
