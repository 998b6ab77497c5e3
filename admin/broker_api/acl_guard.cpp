#include "admin/broker_api/acl_guard.h"

#include "cluster/base/logging.h"

namespace regent {
namespace {

template <class Request, class... Choices>
concept OneOfRequests = (std::same_as<Request, Choices> || ...);

void withhold_broker_configs(Snapshot& snapshot) {
  snapshot.withheld.insert(Withheld::broker_configs);
  snapshot.metadata.cluster.overrides = {};
  for (auto& [id, broker] : snapshot.metadata.brokers) {
    broker.file_configs.clear();
    broker.overrides = {};
  }
}

void withhold_cluster_state(Snapshot& snapshot) {
  snapshot.withheld.insert({Withheld::log_dirs, Withheld::reassignments, Withheld::quorum});
  snapshot.store.reset();
  snapshot.statuses.clear();
  snapshot.observed.clear();
  snapshot.metadata.jobs.clear();
  for (auto& [id, broker] : snapshot.metadata.brokers) broker.log_dirs.clear();
  for (auto& [name, topic] : snapshot.metadata.topics) {
    for (PartitionState& state : topic.partitions) state.reassignment.reset();
  }
}

}  // namespace

AclGuard::AclGuard(const ApiCaller& caller, std::shared_ptr<const AclCopy> copy)
    : copy_(std::move(copy)),
      permissions_(Role::application, caller.user.value_or(anonymous_name), caller.host,
                   copy_->acls, copy_->authorizer) {
  REGENT_CHECK(permissions_.follow_acls());
}

Status AclGuard::require(AclOperation operation, ResourceKind kind, std::string_view name) const {
  if (permissions_.allow(operation, kind, name)) return {};
  const std::string lack = permissions_.lack(operation, kind, name);
  log_sparingly("refusing an admin request: " + lack);
  return Error{ErrorCode::not_authorized, lack};
}

Status AclGuard::require_on_topic_or_cluster(AclOperation operation, std::string_view topic) const {
  return permissions_.allow_on_cluster(operation) ? Status()
                                                  : require(operation, ResourceKind::topic, topic);
}

Status AclGuard::require_on_configs(AclOperation operation, ConfigScope scope,
                                    std::string_view name) const {
  return scope == ConfigScope::topic ? require(operation, ResourceKind::topic, name)
                                     : require_on_cluster(operation);
}

Status AclGuard::check_describe_configs(ConfigScope scope, const std::string& name) const {
  return require_on_configs(AclOperation::describe_configs, scope, name);
}

Status AclGuard::check(const AdminRequest& request) const {
  return std::visit(
      Overloaded{
          [&](const CreateTopic& it) {
            return require_on_topic_or_cluster(AclOperation::create, it.topic);
          },
          [&](const AddPartitions& it) {
            return require(AclOperation::alter, ResourceKind::topic, it.topic);
          },
          [&](const DeleteTopics& it) -> Status {
            for (const std::string& topic : it.topics) {
              REGENT_TRY(require_on_topic_or_cluster(AclOperation::delete_resource, topic));
            }
            return {};
          },
          [&](const UndeleteTopic& it) -> Status {
            REGENT_TRY(require_on_topic_or_cluster(AclOperation::create, it.topic));
            return require_on_topic_or_cluster(AclOperation::delete_resource, it.topic);
          },
          [&](const AlterConfigs& it) -> Status {
            REGENT_TRY(require_on_configs(AclOperation::alter_configs, it.scope, it.name));
            // The checks of a cluster-wide change name the topics that it would harm.
            return it.scope == ConfigScope::cluster ? require_on_cluster(AclOperation::describe)
                                                    : Status();
          },
          [&](const OneOfRequests<ListAcls, ListUsers> auto&) {
            return require_on_cluster(AclOperation::describe);
          },
          [&](const ListQuotas&) { return require_on_cluster(AclOperation::describe_configs); },
          [&](const AlterQuotas&) { return require_on_cluster(AclOperation::alter_configs); },
          [&](const OneOfRequests<ElectLeaders, StartReassignment, CancelReassignment, StopBrokers,
                                  DrainBroker, ForgetBroker, AddVoter, RemoveVoter, AlterAcls,
                                  AlterUsers> auto&) {
            return require_on_cluster(AclOperation::alter);
          },
          [](const CopyMetadata&) -> Status {
            return Error{ErrorCode::not_authorized,
                         "no ACL allows copying the metadata; ask as one of super.users"};
          }},
      request);
}

bool AclGuard::filter_topics(Snapshot& snapshot, const Callback<std::string_view>& warn) const {
  Metadata& metadata = snapshot.metadata;
  const auto is_hidden = [&](const std::string& topic) {
    return !permissions_.allow_on_topic(AclOperation::describe, topic);
  };
  const auto hide_configs = [&](const std::string& topic, Overrides& overrides) {
    if (permissions_.allow_on_topic(AclOperation::describe_configs, topic)) return false;
    overrides = {};
    return true;
  };
  std::erase_if(metadata.deleted, [&](const auto& it) { return is_hidden(it.second.record.name); });
  for (auto& [id, topic] : metadata.deleted)
    hide_configs(topic.record.name, topic.record.overrides);
  bool withheld =
      std::erase_if(metadata.topics, [&](const auto& it) { return is_hidden(it.first); }) > 0;
  if (withheld)
    warn("ACLs hide some topics from this client (it lacks Describe), so they are left out");
  for (auto& [name, topic] : metadata.topics) withheld |= hide_configs(name, topic.overrides);

  std::erase_if(metadata.topic_names,
                [&](const auto& it) { return !metadata.topics.contains(it.second); });
  std::erase_if(snapshot.observed,
                [&](const auto& it) { return !metadata.topics.contains(it.first.topic); });
  for (auto& [id, job] : metadata.jobs) {
    std::erase_if(job.moves,
                  [&](const Move& it) { return metadata.topic(it.partition.topic) == nullptr; });
  }
  return withheld;
}

void AclGuard::filter(Snapshot& snapshot, const Callback<std::string_view>& warn) const {
  if (filter_topics(snapshot, warn)) snapshot.withheld.insert(Withheld::topic_configs);
  if (!permissions_.allow_on_cluster(AclOperation::describe_configs))
    withhold_broker_configs(snapshot);
  if (!permissions_.allow_on_cluster(AclOperation::describe)) withhold_cluster_state(snapshot);
}

void AclGuard::filter(std::vector<HistoryEvent>& events) const {
  std::erase_if(events, [&](const HistoryEvent& event) {
    const auto may = [&](AclOperation operation) {
      return event.topic ? permissions_.allow_on_topic(operation, *event.topic)
                         : permissions_.allow_on_cluster(operation);
    };
    const bool tells_settings = event.kind == EventKind::config || event.kind == EventKind::access;
    return !may(AclOperation::describe) || (tells_settings && !may(AclOperation::describe_configs));
  });
}

void AclGuard::filter(Measurements& measurements) const {
  std::erase_if(measurements.groups.listed, [&](const GroupTopicLag& lag) {
    return !permissions_.allow(AclOperation::describe, ResourceKind::group, lag.group) ||
           !permissions_.allow_on_topic(AclOperation::describe, lag.topic);
  });
}

}  // namespace regent
