// Reading ACLs, what else decides access, SCRAM users and quotas.

#include "admin/backend/kafka/access.h"
#include "admin/backend/kafka/config_requests.h"
#include "cluster/model/authorizer.h"
#include "cluster/wire/access_terms.h"
#include "cluster/wire/describe_cluster.h"

namespace regent {
namespace {

const std::string authorizer_class = "authorizer.class.name";
const std::string super_users_key = "super.users";
const std::string allow_everyone_key = "allow.everyone.if.no.acl.found";
const std::string principal_builder_key = "principal.builder.class";
const std::string principal_mapping_key = "ssl.principal.mapping.rules";

/// Each key that some broker lists, with its value unless that is hidden or the brokers differ.
using AgreedConfigs = std::map<std::string, std::optional<std::string>>;

/// None if no broker answers, or one refuses.
std::optional<AgreedConfigs> read_access_configs(KafkaClient& client) {
  BrokerList brokers;
  for (const auto& entry : client.brokers()) brokers.push_back(entry.first);
  const std::vector keys{authorizer_class, super_users_key, allow_everyone_key,
                         principal_builder_key, principal_mapping_key};
  AgreedConfigs agreed;
  for (const auto& entry : describe_brokers(client, brokers, keys)) {
    if (!entry.second && entry.second.error().code == ErrorCode::broker_down) continue;
    if (!entry.second) return std::nullopt;
    for (const KafkaConfig& config : *entry.second) {
      if (!config.value && !config.is_sensitive) continue;
      const auto held = agreed.try_emplace(config.name, config.value).first;
      if (held->second != config.value) held->second.reset();
    }
  }
  return agreed.empty() ? std::nullopt : std::optional(agreed);
}

std::optional<std::string> own_principal(const Credentials& credentials,
                                         const AgreedConfigs& configs) {
  const auto is_usual = [&](const std::string& key, std::string_view ending) {
    return !configs.contains(key) || configs.at(key).value_or("").ends_with(ending);
  };
  const std::optional<std::string> name = credentials.user_name();
  if (!name || !is_usual(principal_builder_key, ".DefaultKafkaPrincipalBuilder")) return {};
  if (name->empty()) return std::string(anonymous_user);
  if (!credentials.uses_sasl() && !is_usual(principal_mapping_key, "DEFAULT")) return {};
  return "User:" + *name;
}

/// The operations that the cluster allows this client on itself, as the protocol's bits. Kafka
/// tells them only to a client that has Describe.
std::optional<std::int32_t> own_cluster_operations(KafkaClient& client) {
  const auto described =
      client.ask_any(wire::DescribeClusterRequest{.include_authorized_operations = true});
  if (!described || described->authorized_operations <= 0) return std::nullopt;
  return described->authorized_operations;
}

/// Compares what the cluster allows this client with what its ACLs explain.
Status infer_from_own_access(KafkaClient& client, AuthorizerFacts& facts) {
  const auto allowed = own_cluster_operations(client);
  if (!allowed) return {};
  if (*allowed != all_operations_of(ResourceKind::cluster)) {
    facts.caller_is_super_user = false;
    return {};
  }
  REGENT_ASSIGN(acls, read_kafka_acls(client, {.resource_type = ResourceKind::cluster}));
  if (!acls || (acls->empty() && facts.allow_everyone != false)) return {};
  // Only brokers need ClusterAction, so few clients hold it through an ACL.
  const bool explained = std::ranges::any_of(*acls, [&](const Acl& acl) {
    return acl.permission == AclPermission::allow &&
           concerns_operation(acl, AclOperation::cluster_action) &&
           (!facts.caller || acl.principal == facts.caller || acl.principal == every_user);
  });
  if (!explained) facts.caller_is_super_user = true;
  return {};
}

}  // namespace

Result<std::optional<AclSet>> read_kafka_acls(KafkaClient& client, const AclFilter& filter) {
  REGENT_ASSIGN(response, client.ask_any(wire::to_wire(filter)));
  if (response.error == wire::KafkaError::security_disabled) return std::optional<AclSet>();
  REGENT_TRY(kafka_status(response.error, "list the ACLs, which needs Describe on the cluster"));
  Result<AclSet> acls = wire::from_wire(response.resources);
  if (acls) return std::optional(*std::move(acls));
  return fail(ErrorCode::unsupported, "the cluster has an ACL of a newer kind: {}",
              acls.error().message);
}

Result<bool> ignores_ranges_in(KafkaSession& session, const std::vector<Acl>& acls) {
  const auto has_range = [](const Acl& acl) { return acl.host.find('/') != std::string::npos; };
  if (std::ranges::none_of(acls, has_range)) return false;
  REGENT_ASSIGN(snapshot, read_kafka_snapshot(session, {.topic = "", .brief = true}));
  return !matches_host_ranges(snapshot);
}

Status check_cluster_permission(KafkaClient& client, AclOperation operation,
                                std::string_view action) {
  const auto allowed = own_cluster_operations(client);
  if (!allowed || (*allowed & bit_of(operation)) != 0) return {};
  return fail(ErrorCode::not_authorized, "cannot {}: this client lacks {} on the cluster", action,
              title_of(operation));
}

Result<AclList> carry_out(KafkaSession& session, const ListAcls& request) {
  KafkaClient& client = session.client();
  REGENT_ASSIGN(acls, read_kafka_acls(client, request.filter));
  const std::optional<AgreedConfigs> configs = read_access_configs(client);
  AclList list;
  AuthorizerFacts& facts = list.authorizer;
  facts.enabled = acls.has_value();
  facts.caller = own_principal(session.credentials, configs.value_or(AgreedConfigs()));
  if (!acls) return list;
  list.acls.assign(acls->begin(), acls->end());
  if (configs) {
    // Kafka lists these two keys only if they are set, and then hides their values.
    if (!configs->contains(super_users_key)) facts.super_users.emplace();
    if (!configs->contains(allow_everyone_key)) facts.allow_everyone = false;
    if (configs->contains(authorizer_class)) facts.class_name = configs->at(authorizer_class);
  }
  REGENT_TRY(infer_from_own_access(client, facts));
  // This client is allowed more than the ACLs give, so the brokers leave out keys that they have.
  if (facts.super_users && facts.caller_is_super_user == true) {
    facts.super_users.reset();
    facts.allow_everyone.reset();
    facts.caller_is_super_user.reset();
  }
  REGENT_ASSIGN(ignores_ranges, ignores_ranges_in(session, list.acls));
  facts.ignores_host_ranges = ignores_ranges;
  return list;
}

Result<UserList> users_in(const wire::DescribeUserScramCredentialsResponse& response) {
  constexpr std::string_view action = "list the users, which needs Describe on the cluster";
  REGENT_TRY(kafka_status(response.error, action));
  UserList list;
  for (const auto& user : response.results) {
    if (user.error == wire::KafkaError::resource_not_found) continue;
    REGENT_TRY(kafka_status(user.error, action, user.error_message));
    for (const auto& credential : user.credentials) {
      REGENT_ASSIGN(mechanism, wire::from_wire(credential.mechanism));
      list.credentials.push_back({user.name, mechanism, credential.iterations});
    }
  }
  std::sort(list.credentials.begin(), list.credentials.end());
  return list;
}

Result<UserList> carry_out(KafkaSession& session, const ListUsers& request) {
  wire::DescribeUserScramCredentialsRequest question = question_about_all_users();
  if (request.user) question.users->push_back({*request.user});
  REGENT_ASSIGN(response, session.client().ask_any(question));
  return users_in(response);
}

Result<QuotaMap> quotas_in(const wire::DescribeClientQuotasResponse& response) {
  REGENT_TRY(
      kafka_status(response.error, "list the quotas, which needs DescribeConfigs on the cluster"));
  QuotaMap quotas;
  if (!response.entries) return quotas;
  for (const auto& entry : *response.entries) {
    REGENT_ASSIGN(entity, wire::from_wire(entry.entity));
    for (const auto& value : entry.values) quotas[entity][value.key] = value.value;
  }
  return quotas;
}

Result<QuotaList> carry_out(KafkaSession& session, const ListQuotas& request) {
  REGENT_ASSIGN(response, session.client().ask_any(wire::DescribeClientQuotasRequest{}));
  REGENT_ASSIGN(quotas, quotas_in(response));
  QuotaList list;
  for (const auto& [entity, values] : quotas) {
    if (!request.entity || request.entity == entity) list.quotas.push_back({entity, values});
  }
  return list;
}

}  // namespace regent
