#include <algorithm>
#include <limits>

#include "cluster/base/text.h"
#include "cluster/controller/decisions.h"
#include "cluster/controller/job_limits.h"
#include "cluster/controller/lookup.h"
#include "cluster/controller/overrides.h"
#include "cluster/controller/settle.h"

namespace regent {
namespace {

/// A topic, a broker, or with neither the cluster.
struct ConfigOwner {
  const Topic* topic = nullptr;
  const BrokerRecord* broker = nullptr;

  const Overrides& overrides(const Metadata& metadata) const {
    if (topic != nullptr) return topic->overrides;
    return broker != nullptr ? broker->overrides : metadata.cluster.overrides;
  }
};

Result<ConfigOwner> find_owner(const Metadata& metadata, const AlterConfigs& request) {
  if (request.scope == ConfigScope::cluster) return ConfigOwner{};
  if (request.scope == ConfigScope::topic) {
    REGENT_ASSIGN(topic, find_topic(metadata, request.name));
    return ConfigOwner{.topic = topic};
  }
  const auto id = parse_integer(request.name);
  if (!id || *id < 0 || *id > std::numeric_limits<std::int32_t>::max()) {
    return fail(ErrorCode::invalid_usage, "'{}' is not a broker id.", printable(request.name));
  }
  REGENT_ASSIGN(broker, find_broker(metadata, static_cast<BrokerId>(*id)));
  return ConfigOwner{.broker = broker};
}

std::string describe_change(const Overrides& before, const Overrides& after) {
  std::vector<std::string> parts;
  for (const auto& [key, value] : after.values) {
    const auto old = before.values.find(key);
    const auto expiry = after.expiries.find(key);
    if (expiry != after.expiries.end()) {
      parts.push_back(fmt::format("{}={} until {}", key, value, to_string(expiry->second.at)));
    } else if (old == before.values.end() || old->second != value ||
               before.expiries.contains(key)) {
      parts.push_back(fmt::format("{}={}", key, value));
    }
  }
  for (const auto& [key, value] : before.values) {
    if (!after.values.contains(key)) parts.push_back(key + " removed");
  }
  return join(parts, ", ");
}

void store_overrides(Draft& draft, const ConfigOwner& owner, const Overrides& overrides,
                     const Cause& cause) {
  const Overrides& before = owner.overrides(draft.metadata());
  if (overrides == before) return;
  HistoryEvent event = draft.event(EventKind::config, cause, describe_change(before, overrides));
  if (const Topic* topic = owner.topic) {
    event.topic = topic->name;
    const auto count = static_cast<std::int32_t>(topic->partitions.size());
    draft.put(TopicUpdate{topic->name, topic->id, overrides, count}, std::move(event));
    settle_topic(draft, *topic, cause);
  } else if (owner.broker != nullptr) {
    BrokerRecord broker = *owner.broker;
    broker.overrides = overrides;
    event.broker = broker.id;
    draft.put(std::move(broker), std::move(event));
  } else {
    ClusterRecord cluster = draft.metadata().cluster;
    cluster.overrides = overrides;
    draft.put(std::move(cluster), std::move(event));
    settle_all(draft, cause);
  }
}

/// What is wrong with the min ISR that `overrides` would bring, if anything.
std::vector<std::string> min_isr_objections(const Metadata& metadata, const ConfigOwner& owner,
                                            const Overrides& overrides) {
  if (owner.broker != nullptr) return {};
  Metadata preview{.cluster = metadata.cluster, .brokers = metadata.brokers};
  if (owner.topic == nullptr) preview.cluster.overrides = overrides;

  std::vector<std::string> above_factor;
  std::vector<std::string> above_isr;
  for (const auto& [name, topic] : metadata.topics) {
    if (owner.topic != nullptr && owner.topic != &topic) continue;
    const Topic changed{name, topic.id, owner.topic != nullptr ? overrides : topic.overrides};
    const std::int32_t wanted = topic_policy(preview, changed).min_isr;
    if (wanted <= topic_policy(metadata, topic).min_isr) continue;
    std::int32_t factor = wanted;
    std::int64_t stopped = 0;
    for (const PartitionState& state : topic.partitions) {
      factor = std::min(factor, state.replication_factor());
      const std::int32_t capped = state.capped_min_isr(wanted);
      if (capped > state.min_isr && capped > std::ssize(state.isr)) ++stopped;
    }
    if (factor < wanted) above_factor.push_back(fmt::format("{} ({} > {})", name, wanted, factor));
    if (stopped > 0)
      above_isr.push_back(fmt::format("{} ({})", name, counted(stopped, "partition")));
  }

  constexpr std::size_t topics_named = 20;
  std::vector<std::string> objections;
  if (!above_factor.empty()) {
    objections.push_back(fmt::format(
        "{} would be above the replication factor, and so could not be honoured, for {}.",
        min_isr_key, join_some(above_factor, topics_named)));
  }
  if (!above_isr.empty()) {
    objections.push_back(
        fmt::format("{} would be above the present ISR, which stops acks=all writes, for {}.",
                    min_isr_key, join_some(above_isr, topics_named)));
  }
  return objections;
}

/// Refuses only a change that newly makes the compaction lags conflict, so others stay possible.
Status check_lags(const Metadata& metadata, const ConfigOwner& owner, const Overrides& overrides) {
  const Topic before{.overrides = owner.topic != nullptr ? owner.topic->overrides : Overrides{}};
  if (!check_compaction_lags(metadata, before)) return {};
  if (owner.topic != nullptr) return check_compaction_lags(metadata, {.overrides = overrides});
  Metadata preview{.cluster = metadata.cluster, .brokers = metadata.brokers};
  (owner.broker != nullptr ? preview.brokers.at(owner.broker->id).overrides
                           : preview.cluster.overrides) = overrides;
  return check_compaction_lags(preview, {});
}

Status add_expiries(Overrides& after, const Overrides& before, const AlterConfigs& request,
                    WallTime now) {
  if (!request.expires_after_ms) return {};
  REGENT_TRY(check_config_lifetime(*request.expires_after_ms));
  for (const auto& [key, value] : request.set) {
    ConfigExpiry expiry{now + *request.expires_after_ms};
    // Extending a timed value must not make that value the one to go back to.
    if (const auto timed = before.expiries.find(key); timed != before.expiries.end()) {
      expiry.restore = timed->second.restore;
    } else if (const auto old = before.values.find(key); old != before.values.end()) {
      expiry.restore = old->second;
    }
    after.expiries[key] = expiry;
  }
  return {};
}

void expire_overrides(Draft& draft, const ConfigOwner& owner, WallTime agreed_time) {
  const Overrides& before = owner.overrides(draft.metadata());
  if (before.expiries.empty()) return;
  Overrides after = before;
  for (const auto& [key, expiry] : before.expiries) {
    // Unclean election is safe to end early; other keys wait until a second clock confirms expiry.
    if (expiry.at > (key == unclean_election_key ? draft.now() : agreed_time)) continue;
    after.expiries.erase(key);
    after.values.erase(key);
    if (expiry.restore) after.values[key] = *expiry.restore;
  }
  store_overrides(draft, owner, after, {Reason::config_expiry});
}

}  // namespace

Result<Done> decide(Draft& draft, const AlterConfigs& request, const Principal& by) {
  REGENT_ASSIGN(owner, find_owner(draft.metadata(), request));
  const Overrides& before = owner.overrides(draft.metadata());
  Overrides after = before;
  for (const std::string& key : request.remove) {
    if (request.set.contains(key)) {
      return fail(ErrorCode::invalid_config, "{} is both set and removed.", printable(key));
    }
    after.values.erase(key);
    after.expiries.erase(key);
  }
  Done done;
  REGENT_TRY(set_overrides(after, request.scope, request.set, draft.settings(), done.warnings));
  REGENT_TRY(add_expiries(after, before, request, draft.now()));
  if (!draft.settings().rehearses_kafka) REGENT_TRY(check_lags(draft.metadata(), owner, after));

  const std::vector<std::string> objections = min_isr_objections(draft.metadata(), owner, after);
  if (!objections.empty() && !request.force) return Error{ErrorCode::unsafe, join(objections, " ")};
  done.warnings.insert(done.warnings.end(), objections.begin(), objections.end());
  if (!request.dry_run) {
    store_overrides(draft, owner, after,
                    {.reason = Reason::config_change, .requested_by = by.name});
  }
  return done;
}

void expire_configs(Draft& draft, WallTime agreed_time) {
  const Metadata& metadata = draft.metadata();
  expire_overrides(draft, {}, agreed_time);
  for (const auto& [id, broker] : metadata.brokers) {
    expire_overrides(draft, {.broker = &broker}, agreed_time);
  }
  for (const auto& [name, topic] : metadata.topics) {
    expire_overrides(draft, {.topic = &topic}, agreed_time);
  }
}

}  // namespace regent
