#include "tests/unit/desired/model.h"

#include <doctest/doctest.h>

#include <algorithm>

#include "admin/desired_files/desired_files.h"
#include "admin/rules/rules.h"
#include "admin/snapshot/capabilities.h"
#include "admin/snapshot/views.h"

namespace regent {
namespace {

void put_in_sync(PresentState& present, Topic& topic, const std::vector<BrokerList>& lists) {
  const std::int32_t configured = topic_policy(present.snapshot.metadata, topic).min_isr;
  topic.partitions.clear();
  for (const BrokerList& list : lists) {
    PartitionState state{.replicas = list, .leader = list.front(), .isr = list};
    state.min_isr = state.capped_min_isr(configured);
    topic.partitions.push_back(state);
  }
}

std::vector<BrokerList> lists_in(const Topic& topic) {
  std::vector<BrokerList> lists;
  lists.reserve(topic.partitions.size());
  for (const PartitionState& state : topic.partitions) lists.push_back(state.replicas);
  return lists;
}

void play(PresentState& present, const CreateTopic& request) {
  put_topic(present, request.topic, rules_of(present.snapshot)->foresee(request)->assignment,
            request.configs);
}

void play(PresentState& present, const AddPartitions& request) {
  put_in_sync(present, present.snapshot.metadata.topics.at(request.topic),
              rules_of(present.snapshot)->foresee(request)->assignment);
}

void play(PresentState& present, const AlterConfigs& request) {
  Topic& topic = present.snapshot.metadata.topics.at(request.name);
  for (const std::string& key : request.remove) topic.overrides.values.erase(key);
  for (const auto& [key, value] : request.set) topic.overrides.values[key] = value;
  put_in_sync(present, topic, lists_in(topic));
}

void play(PresentState& present, const StartReassignment& request) {
  for (const Assignment& line : request.partitions) {
    Topic& topic = present.snapshot.metadata.topics.at(line.topic);
    topic.partitions[line.partition].replicas = line.replicas;
    put_in_sync(present, topic, lists_in(topic));
  }
}

void play(PresentState& present, const DeleteTopics& request) {
  for (const std::string& name : request.topics) present.snapshot.metadata.topics.erase(name);
}

void play(PresentState& present, const AlterAcls& request) {
  std::vector<Acl>& acls = present.acls->acls;
  acls.insert(acls.end(), request.add.begin(), request.add.end());
  for (const Acl& acl : request.remove) std::erase(acls, acl);
}

void play(PresentState& present, const AlterUsers& request) {
  std::vector<CredentialInfo>& held = present.users->credentials;
  for (const SaltedCredential& each : request.set) held.push_back({each.user, each.mechanism});
  for (const CredentialId& id : request.remove)
    std::erase(held, CredentialInfo{id.user, id.mechanism});
}

void play(PresentState& present, const AlterQuotas& request) {
  QuotaMap held = as_quota_map(present.quotas->quotas);
  for (const QuotaChange& change : request.changes) {
    held[change.entity] = values_after(held[change.entity], change);
  }
  present.quotas->quotas.clear();
  for (const auto& [entity, values] : held) present.quotas->quotas.push_back({entity, values});
}

}  // namespace

PresentState empty_cluster(ClusterKind kind, const std::vector<std::string>& racks) {
  PresentState present{{.kind = kind}};
  if (kind == ClusterKind::regent) present.snapshot.capabilities = all_capabilities();
  if (kind == ClusterKind::apache_kafka) present.snapshot.kraft.emplace();
  BrokerId id{};
  for (const std::string& rack : racks) {
    id = next(id);
    present.snapshot.metadata.brokers[id] = {.id = id, .rack = rack};
  }
  present.acls->authorizer.caller = "User:ops";
  return present;
}

void put_topic(PresentState& present, const std::string& name, const std::vector<BrokerList>& lists,
               const ConfigMap& configs) {
  Metadata& metadata = present.snapshot.metadata;
  Topic& topic = metadata.topics[name] = {name, topic_id_from_name(name), {configs}};
  metadata.topic_names[topic.id] = name;
  put_in_sync(present, topic, lists);
}

void play_request(PresentState& present, const AdminRequest& request) {
  std::visit(
      [&](const auto& typed) {
        if constexpr (requires { play(present, typed); }) {
          play(present, typed);
        } else {
          FAIL("apply has no such step");
        }
      },
      request);
}

DesiredState desired_from(const std::string& text) {
  DesiredFiles files;
  read_desired_text(files, "f.yaml", text, {});
  REQUIRE_MESSAGE(files.faults.empty(), error_of(files.faults).message, "\n", text);
  return files.state;
}

CompareOptions pruning_of(const std::vector<std::string>& values) {
  return {.pruning = *Pruning::parse(values)};
}

std::string faults_in(const Comparison& comparison) {
  return comparison.faults.empty() ? "" : error_of(comparison.faults).message;
}

}  // namespace regent
