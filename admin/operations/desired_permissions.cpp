// A dry run on Apache Kafka sends only reads, so it cannot find that a change is forbidden. The
// brokers do say which operations they allow a client, whatever their authorizer.

#include "admin/kafka/client.h"
#include "admin/operations/desired_plan.h"
#include "cluster/model/authorizer.h"
#include "cluster/wire/describe_cluster.h"

namespace regent {
namespace {

struct NeededRight {
  ResourceKind kind = ResourceKind::topic;
  std::string name;
  AclOperation operation = AclOperation::alter;
};

std::vector<NeededRight> rights_needed_by(const AdminRequest& request, bool has_jobs) {
  using enum AclOperation;
  using Rights = std::vector<NeededRight>;
  const auto on_topic = [](const std::string& name, AclOperation operation) {
    return Rights{{ResourceKind::topic, name, operation}};
  };
  const auto on_cluster = [](AclOperation operation) {
    return Rights{{ResourceKind::cluster, std::string(cluster_resource), operation}};
  };
  return std::visit(
      Overloaded{[&](const CreateTopic& it) { return on_topic(it.topic, create); },
                 [&](const AddPartitions& it) { return on_topic(it.topic, alter); },
                 [&](const AlterConfigs& it) { return on_topic(it.name, alter_configs); },
                 [&](const AlterQuotas&) { return on_cluster(alter_configs); },
                 [&](const DeleteTopics& it) {
                   Rights rights;
                   for (const std::string& name : it.topics) {
                     rights.push_back({ResourceKind::topic, name, delete_resource});
                   }
                   return rights;
                 },
                 [&](const StartReassignment& it) {
                   Rights rights = on_cluster(alter);
                   // Without jobs, a throttle is made of the brokers' and the topics' configs.
                   if (has_jobs || it.throttle == -1) return rights;
                   rights.push_back(on_cluster(alter_configs).front());
                   for (const Assignment& line : it.partitions) {
                     if (rights.back().name == line.topic) continue;
                     rights.push_back({ResourceKind::topic, line.topic, alter_configs});
                   }
                   return rights;
                 },
                 [&](const auto&) { return on_cluster(alter); }},
      request);
}

/// What the brokers say that this client may do. Whatever they leave open counts as allowed.
class ReportedRights {
 public:
  Status read(KafkaClient& client, const std::set<std::string>& topics) {
    const auto cluster =
        client.ask_any(wire::DescribeClusterRequest{.include_authorized_operations = true});
    // Without Describe on the cluster, a broker reports no operation at all.
    if (cluster && cluster->authorized_operations > 0) cluster_ = cluster->authorized_operations;
    if (topics.empty()) return {};
    wire::MetadataRequest request{.allow_auto_topic_creation = false,
                                  .include_topic_authorized_operations = true};
    request.topics.emplace();
    for (const std::string& name : topics) request.topics->push_back({.name = name});
    REGENT_ASSIGN(listed, client.ask_any(request));
    for (const auto& topic : listed.topics) {
      if (topic.authorized_operations > 0)
        topics_[topic.name.value_or("")] = topic.authorized_operations;
    }
    return {};
  }

  bool may_allow(const NeededRight& right) const {
    if (right.kind == ResourceKind::cluster) return may_hold(cluster_, right.operation);
    const auto found = topics_.find(right.name);
    if (found == topics_.end() || may_hold(found->second, right.operation)) return true;
    // Create or Delete on the cluster is enough too. The second is not reported, but All shows.
    if (right.operation == AclOperation::create) return may_hold(cluster_, right.operation);
    return right.operation == AclOperation::delete_resource &&
           cluster_ == all_operations_of(ResourceKind::cluster);
  }

 private:
  static bool may_hold(std::optional<std::int32_t> bits, AclOperation operation) {
    constexpr int code_of_all = 2;
    return !bits || (*bits >> (static_cast<int>(operation) + code_of_all) & 1) != 0;
  }

  std::optional<std::int32_t> cluster_;
  std::map<std::string, std::int32_t> topics_;
};

Status check_reported_rights(Backend& backend, KafkaClient& client, Comparison& comparison) {
  const bool has_jobs = backend.can(Capability::jobs);
  std::set<std::string> topics;
  AclSet granted;
  for (const ApplyStep& step : comparison.steps) {
    for (const NeededRight& right : rights_needed_by(step.request, has_jobs)) {
      if (right.kind == ResourceKind::topic) topics.insert(right.name);
    }
    if (const auto* acls = std::get_if<AlterAcls>(&step.request)) {
      granted.insert(acls->add.begin(), acls->add.end());
    }
  }
  ReportedRights reported;
  REGENT_TRY(reported.read(client, topics));
  // The new ACLs are the first step, and may give this client what the later ones need.
  Requester self;
  if (!granted.empty()) {
    REGENT_ASSIGN(listed, backend.ask(ListAcls{{.resource_type = ResourceKind::cluster}}));
    self = {listed.authorizer.caller.value_or(""), listed.authorizer.caller_host.value_or("")};
  }
  const AuthorizerSettings no_settings;
  const Authorizer afterwards(granted, no_settings);
  for (const ApplyStep& step : comparison.steps) {
    for (const NeededRight& right : rights_needed_by(step.request, has_jobs)) {
      if (reported.may_allow(right)) continue;
      const bool is_granted =
          afterwards.authorize(self, right.operation, right.kind, right.name) ||
          (right.operation == AclOperation::create &&
           afterwards.authorize(self, right.operation, ResourceKind::cluster, cluster_resource));
      if (is_granted && step.phase != ApplyPhase::new_acls) continue;
      comparison.faults.push_back(
          {step.where,
           fail(ErrorCode::not_authorized, "this client lacks {} on {}", title_of(right.operation),
                describe_pattern(right.kind, PatternType::literal, right.name))});
    }
  }
  return {};
}

/// Only a lack of rights counts for a topic's step, since the steps before it have not been taken.
void check_by_dry_runs(Backend& backend, Comparison& comparison, bool topics_too) {
  const bool grants_first = comparison.steps.front().phase == ApplyPhase::new_acls;
  for (const ApplyStep& step : comparison.steps) {
    AdminRequest trial = step.request;
    const bool is_of_access = std::holds_alternative<AlterAcls>(trial) ||
                              std::holds_alternative<AlterUsers>(trial) ||
                              std::holds_alternative<AlterQuotas>(trial);
    if (!is_of_access && !topics_too) continue;
    make_dry_run(trial);
    const Result<AdminReply> taken = backend.submit(trial);
    if (taken) continue;
    const bool may_be_granted = grants_first && step.phase != ApplyPhase::new_acls;
    if (taken.error().code == ErrorCode::not_authorized ? !may_be_granted : is_of_access) {
      comparison.faults.push_back({step.where, taken.error()});
    }
  }
}

}  // namespace

Status check_permissions(Backend& backend, Comparison& comparison, bool has_kafka_login) {
  if (comparison.steps.empty()) return {};
  if (has_kafka_login) {
    REGENT_ASSIGN(client, backend.kafka_client());
    REGENT_TRY(check_reported_rights(backend, *client, comparison));
  }
  if (!comparison.faults.empty()) return {};
  const bool dry_runs_show_rights = backend.identity().kind == ClusterKind::regent;
  check_by_dry_runs(backend, comparison, !has_kafka_login && dry_runs_show_rights);
  return {};
}

}  // namespace regent
