#include "admin/rules/stakes.h"

#include <algorithm>
#include <numeric>

#include "admin/rules/rules.h"
#include "cluster/base/readable.h"
#include "cluster/base/text.h"
#include "cluster/config/group_settings.h"

namespace regent {
namespace {

using Stakes = std::vector<Stake>;

constexpr std::string_view remote_deletion_key = "remote.log.delete.on.disable";

Stake on_whole(const Topic& topic, StakeKind kind, std::string change = {}) {
  Stake stake{kind, topic.name, std::vector<PartitionIndex>(topic.partitions.size())};
  std::iota(stake.partitions.begin(), stake.partitions.end(), 0);
  stake.change = std::move(change);
  return stake;
}

std::string describe_retention(const Retention& retention) {
  std::vector<std::string> limits;
  if (retention.age) limits.push_back(format_duration(*retention.age));
  if (retention.bytes) limits.push_back(format_bytes(*retention.bytes) + " a partition");
  return "a retention of " + join(limits, " or ");
}

void add_cleanup_stakes(Stakes& stakes, const Topic& topic, const Cleanup& before,
                        const Cleanup& after) {
  if (after.expires_more_than(before)) {
    const Retention old = before.retention.value_or(Retention{});
    Retention lowered = *after.retention;
    if (old.age && lowered.age >= old.age) lowered.age.reset();
    if (old.bytes && lowered.bytes >= old.bytes) lowered.bytes.reset();
    Stake& stake = stakes.emplace_back(
        on_whole(topic, StakeKind::records_expire, describe_retention(lowered)));
    if (!lowered.age || old.age) stake.lowered = lowered;
  }
  if (after.compacts_more_than(before)) {
    const bool only_tombstones =
        before.compaction && after.compaction->min_lag >= before.compaction->min_lag;
    stakes.push_back(on_whole(
        topic, only_tombstones ? StakeKind::tombstones_dropped : StakeKind::records_compacted));
  }
}

/// The settings of a cluster before and after a change, in which `after` may lack the topics.
class SettingsChange {
 public:
  SettingsChange(const Snapshot& snapshot, const Metadata& after)
      : before_(snapshot.metadata),
        after_(after),
        agree_(rules_of(snapshot)->behaviour().brokers_agree_on_cleanup),
        keys_before_(agreed_cleanup_keys(before_)),
        keys_after_(agreed_cleanup_keys(after)) {}

  void add_stakes(Stakes& stakes, const Topic& topic, const Overrides& overrides) const {
    const Topic changed{topic.name, topic.id, overrides};
    const std::size_t known = stakes.size();
    if (agree_) {
      add_cleanup_stakes(stakes, topic, agreed_cleanup(keys_before_, before_, topic, {}),
                         agreed_cleanup(keys_after_, after_, changed, {}));
    }
    // Where each broker applies its own settings, one broker deleting more is enough.
    for (const BrokerId id : agree_ ? BrokerList() : holders_of(topic)) {
      if (stakes.size() > known) break;
      add_cleanup_stakes(stakes, topic, topic_settings(before_, topic, id).cleanup,
                         topic_settings(after_, changed, id).cleanup);
    }
    if (topic_policy(before_, topic).unclean_election ||
        !topic_policy(after_, changed).unclean_election) {
      return;
    }
    Stake elections = on_whole(topic, StakeKind::unclean_election);
    std::erase_if(elections.partitions,
                  [&](PartitionIndex index) { return topic.partitions[index].leader.has_value(); });
    if (!elections.partitions.empty()) stakes.push_back(std::move(elections));
  }

  void add_all_stakes(Stakes& stakes) const {
    for (const auto& [name, topic] : before_.topics) add_stakes(stakes, topic, topic.overrides);
    const Duration offsets = group_settings(after_, {}, {}).offsets_retention;
    if (offsets < group_settings(before_, {}, {}).offsets_retention) {
      stakes.push_back({.kind = StakeKind::offsets_expire, .change = format_duration(offsets)});
    }
    const Duration grace = deleted_topic_grace(keys_after_);
    const auto can_return = [](const auto& entry) { return entry.second.can_return(); };
    if (grace < deleted_topic_grace(keys_before_) &&
        std::ranges::any_of(before_.deleted, can_return)) {
      stakes.push_back(
          {.kind = StakeKind::deleted_topics_purged, .change = format_duration(grace)});
    }
  }

 private:
  /// The topic's live brokers (all, if none is up), since Kafka hides the others' settings.
  BrokerList holders_of(const Topic& topic) const {
    BrokerList holders;
    for (const PartitionState& state : topic.partitions) holders = united(holders, state.replicas);
    const BrokerList live = among(holders, before_.live_brokers());
    return live.empty() ? holders : live;
  }

  const Metadata& before_;
  const Metadata& after_;
  bool agree_;
  ConfigMap keys_before_;
  ConfigMap keys_after_;
};

Overrides altered(Overrides overrides, const AlterConfigs& request) {
  for (const std::string& key : request.remove) overrides.values.erase(key);
  for (const auto& [key, value] : request.set) {
    const Result<std::string> canonical = check_override(request.scope, key, value);
    overrides.values[key] = canonical ? *canonical : value;
  }
  return overrides;
}

void add_stakes(Stakes& stakes, const Snapshot& snapshot, const AlterConfigs& request) {
  const Metadata& metadata = snapshot.metadata;
  Metadata after{.cluster = metadata.cluster, .brokers = metadata.brokers};
  if (request.scope == ConfigScope::topic) {
    const Topic* topic = metadata.topic(request.name);
    if (topic == nullptr) return;
    SettingsChange(snapshot, after).add_stakes(stakes, *topic, altered(topic->overrides, request));
    const auto remote = request.set.find(std::string(remote_deletion_key));
    if (remote != request.set.end() && lower_case(remote->second) == "true") {
      stakes.push_back(on_whole(*topic, StakeKind::remote_records_deleted));
    }
    return;
  }
  if (request.scope == ConfigScope::cluster) {
    after.cluster.overrides = altered(after.cluster.overrides, request);
  }
  for (auto& [id, broker] : after.brokers) {
    if (request.scope == ConfigScope::broker && parse_integer(request.name) == raw(id)) {
      broker.overrides = altered(broker.overrides, request);
    }
  }
  SettingsChange(snapshot, after).add_all_stakes(stakes);
}

/// The forgotten broker may have the longest retention, or the last copy of a deleted topic.
void add_stakes(Stakes& stakes, const Snapshot& snapshot, const ForgetBroker& request) {
  if (!rules_of(snapshot)->behaviour().brokers_agree_on_cleanup) return;
  Metadata after{.cluster = snapshot.metadata.cluster, .brokers = snapshot.metadata.brokers};
  after.brokers.erase(request.broker);
  if (!after.brokers.empty()) SettingsChange(snapshot, after).add_all_stakes(stakes);
  const auto loses_last_copy = [&](const PartitionState& state) {
    return contains(state.replicas, request.broker) &&
           std::ranges::none_of(state.replicas,
                                [&](auto id) { return after.brokers.contains(id); });
  };
  for (const auto& [id, topic] : snapshot.metadata.deleted) {
    if (std::ranges::none_of(topic.partitions, loses_last_copy)) continue;
    stakes.push_back({.kind = StakeKind::deleted_topics_purged, .topic = topic.record.name});
  }
}

void add_stakes(Stakes& stakes, const Snapshot& snapshot, const DeleteTopics& request) {
  for (const std::string& name : request.topics) {
    if (const Topic* topic = snapshot.metadata.topic(name)) {
      stakes.push_back(on_whole(*topic, StakeKind::topic_deleted));
    }
  }
}

void add_stakes(Stakes& stakes, const Snapshot& snapshot, const UndeleteTopic& request) {
  if (request.replaces) add_stakes(stakes, snapshot, DeleteTopics{{request.topic}});
}

void add_stakes(Stakes& stakes, const Snapshot& snapshot, const AddPartitions& request) {
  const Topic* topic = snapshot.metadata.topic(request.topic);
  if (topic == nullptr || request.partitions <= std::ssize(topic->partitions)) return;
  stakes.push_back(on_whole(
      *topic, StakeKind::partitions_added,
      fmt::format("from {} to {} partitions", topic->partitions.size(), request.partitions)));
}

void add_stakes(Stakes& stakes, const Snapshot& snapshot, const StartReassignment& request) {
  const Metadata& metadata = snapshot.metadata;
  const BrokerList live = metadata.live_brokers();
  std::map<std::pair<std::string, std::string>, std::vector<PartitionIndex>> cuts;
  for (const Assignment& line : request.partitions) {
    const PartitionState* state = metadata.partition(line.name());
    if (state == nullptr) continue;
    // Copies that a running move has yet to finish, or is about to drop, are not counted.
    std::size_t before = eventual_replicas(*state).size();
    if (state->reassignment) before = std::min(before, state->reassignment->original.size());
    if (line.replicas.size() >= before) continue;
    std::string change = fmt::format("from {} copies to {}", before, line.replicas.size());
    if (among(line.replicas, live).empty()) {
      change += fmt::format(", on no broker that is up ({})", to_string(line.replicas));
    }
    cuts[{line.topic, change}].push_back(line.partition);
  }
  for (auto& [what, partitions] : cuts) {
    stakes.push_back({StakeKind::copies_cut, what.first, std::move(partitions), {}, what.second});
  }
}

}  // namespace

bool may_have_stakes(const AdminRequest& request) {
  const auto* change = std::get_if<AlterConfigs>(&request);
  if (change == nullptr) return true;
  const auto bears_on_records = [](std::string_view key) {
    const auto has = [&](std::string_view part) { return key.find(part) != std::string::npos; };
    return has("retention") || has("cleanup.policy") || has("min.compaction.lag") ||
           key == unclean_election_key || key == remote_deletion_key;
  };
  return std::ranges::any_of(change->remove, bears_on_records) ||
         std::ranges::any_of(change->set, bears_on_records, &ConfigMap::value_type::first);
}

std::vector<Stake> stakes_of(const Snapshot& snapshot, const AdminRequest& request) {
  Stakes stakes;
  std::visit(
      [&](const auto& typed) {
        if constexpr (requires { add_stakes(stakes, snapshot, typed); }) {
          add_stakes(stakes, snapshot, typed);
        }
      },
      request);
  return stakes;
}

}  // namespace regent
