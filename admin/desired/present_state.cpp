#include "admin/desired/present_state.h"

#include <algorithm>

#include "admin/wording/wording.h"
#include "cluster/base/text.h"
#include "cluster/config/config_keys.h"
#include "cluster/model/topic_name.h"

namespace regent {
namespace {

std::string comparable_value(std::string_view key, std::string_view value) {
  const ConfigKey* known = find_topic_key(key);
  if (known == nullptr) return std::string(trim(value));
  const Result<std::string> canonical = canonical_value(*known, key, value);
  if (!canonical) return std::string(trim(value));
  const std::vector<std::string_view> parts = split(*canonical, ',');
  std::vector<std::string> sorted(parts.begin(), parts.end());
  std::ranges::sort(sorted);
  return join(sorted, ",");
}

void export_topics(const PresentState& present, ExportedState& exported) {
  std::vector<std::string> mixed;
  for (const auto& [name, topic] : present.snapshot.metadata.topics) {
    if (is_internal_topic(name) || present.hidden_topics.contains(name)) continue;
    DesiredTopic& desired = exported.state.topics[name];
    desired.partitions.emplace().value = static_cast<std::int32_t>(topic.partitions.size());
    std::set<std::size_t> factors;
    for (const PartitionState& state : topic.partitions) {
      factors.insert(eventual_replicas(state).size());
    }
    if (factors.size() == 1) {
      desired.replicas.emplace().value = static_cast<std::int32_t>(*factors.begin());
    } else {
      mixed.push_back(name);
    }
    for (const auto& [key, value] : lasting_configs(topic)) desired.configs[key].value = value;
  }
  if (!mixed.empty()) {
    exported.warnings.push_back(
        fmt::format("the partitions of {} differ in replication factor, so the files give none",
                    in_words(mixed)));
  }
  if (may_hide_topics(present.snapshot)) {
    exported.has_all_topics = false;
    exported.gaps.push_back(
        {ErrorCode::not_authorized, "this client may not see every topic, config and move"});
  }
}

}  // namespace

ConfigMap lasting_configs(const Topic& topic) {
  ConfigMap values = topic.overrides.values;
  for (const auto& [key, expiry] : topic.overrides.expiries) {
    values.erase(key);
    if (expiry.restore) values[key] = *expiry.restore;
  }
  std::erase_if(values, [](const auto& entry) {
    return entry.first.ends_with(".replication.throttled.replicas") && trim(entry.second) != "*";
  });
  return values;
}

bool means_the_same_for(std::string_view key, std::string_view one, std::string_view other) {
  return one == other || comparable_value(key, one) == comparable_value(key, other);
}

ExportedState exported_state(const PresentState& present) {
  ExportedState exported;
  export_topics(present, exported);
  const auto is_known = [&](const auto& part) {
    if (!part) exported.gaps.push_back(part.error());
    exported.has_all_access = exported.has_all_access && part.ok();
    return part.ok();
  };
  DesiredState& state = exported.state;
  if (is_known(present.acls)) {
    for (const Acl& acl : present.acls->acls) state.acls[acl];
  }
  if (is_known(present.users)) {
    for (const CredentialInfo& each : present.users->credentials) state.logins[each.id()];
  }
  if (is_known(present.quotas)) {
    for (const Quota& quota : present.quotas->quotas) {
      for (const auto& [key, value] : quota.values) state.quotas[quota.entity][key].value = value;
    }
  }
  return exported;
}

}  // namespace regent
