#include <algorithm>

#include "cluster/base/text.h"
#include "cluster/controller/decisions.h"
#include "cluster/controller/leadership.h"
#include "cluster/controller/lookup.h"
#include "cluster/controller/overrides.h"
#include "cluster/controller/placement.h"
#include "cluster/model/topic_name.h"

namespace regent {
namespace {

constexpr std::int32_t usual_replication_factor = 3;
/// librdkafka cannot read the metadata of a topic that has more.
constexpr std::int64_t most_topic_partitions = 100'000;

Status check_partition_limits(const Draft& draft, const Topic& topic, std::int32_t count) {
  if (const std::int64_t grown = std::ssize(topic.partitions) + count;
      grown > most_topic_partitions) {
    return fail(ErrorCode::invalid_partitions,
                "Topic '{}' would have {} partitions; the limit for one topic is {}.", topic.name,
                grown, most_topic_partitions);
  }
  if (const std::int64_t total = draft.placement().partitions + count; total > most_partitions) {
    return fail(ErrorCode::invalid_partitions,
                "The cluster would have {} partitions; the limit is {}.", total, most_partitions);
  }
  return {};
}

/// The replica lists of `count` new partitions: those given, checked, or else freshly placed.
Result<std::vector<BrokerList>> choose_replicas(const Draft& draft, const Topic& topic,
                                                const std::vector<BrokerList>& given,
                                                std::int32_t count, std::int32_t factor) {
  const Metadata& metadata = draft.metadata();
  if (!draft.settings().rehearses_kafka || count > most_topic_partitions) {
    REGENT_TRY(check_partition_limits(draft, topic, count));
  }
  if (given.empty()) {
    const BrokerList usable = brokers_for_new_partitions(metadata, factor);
    if (factor < 1 || factor > std::ssize(usable)) {
      const auto cordoned = [](const auto& entry) { return is_cordoned(entry.second); };
      return fail(ErrorCode::invalid_replication_factor,
                  "Replication factor {} cannot be met: it must be from 1 to the number of "
                  "brokers{}, {} ({}).",
                  factor,
                  std::ranges::any_of(metadata.brokers, cordoned) ? " that are not cordoned" : "",
                  usable.size(), to_string(usable));
    }
    return place_partitions(metadata, draft.placement(), topic.name, usable, count, factor);
  }
  TopicPartition name{topic.name, static_cast<PartitionIndex>(topic.partitions.size())};
  const BrokerList live = metadata.live_brokers();
  for (const BrokerList& replicas : given) {
    REGENT_TRY(check_replicas(metadata, name, replicas));
    REGENT_TRY(check_not_cordoned(metadata, name, replicas));
    if (among(replicas, live).empty()) {
      return fail(ErrorCode::invalid_assignment, "None of the brokers given to {} ({}) is live.",
                  to_string(name), to_string(replicas));
    }
    ++name.partition;
  }
  return given;
}

std::int32_t default_factor(const Draft& draft) {
  if (const auto configured = draft.settings().default_replication_factor) return *configured;
  if (draft.settings().rehearses_kafka) return 1;
  const BrokerList usable = brokers_for_new_partitions(draft.metadata(), usual_replication_factor);
  return std::clamp(static_cast<std::int32_t>(usable.size()), 1, usual_replication_factor);
}

PartitionState new_partition(const Draft& draft, const BrokerList& replicas,
                             const TopicPolicy& policy) {
  PartitionState state{.replicas = replicas, .isr = replicas};
  state.min_isr = state.capped_min_isr(policy.min_isr);
  elect_cleanly(state, draft.metadata().brokers);
  state.leader_reason = state.isr_reason = Reason::topic_created;
  state.leader_since = state.isr_since = draft.now();
  return state;
}

/// Appends partitions to `topic`, which need not be in the metadata yet.
TopicLayout grow_topic(Draft& draft, const Topic& topic, const std::vector<BrokerList>& added,
                       bool dry_run, const Cause& cause) {
  TopicLayout layout{topic.name, topic.id};
  for (const PartitionState& state : topic.partitions) layout.assignment.push_back(state.replicas);
  layout.assignment.insert(layout.assignment.end(), added.begin(), added.end());
  if (const BrokerList away = without(added.front(), draft.metadata().live_brokers());
      !away.empty()) {
    layout.warnings.push_back(
        fmt::format("The new replicas on {} {} are out of sync until {} back.",
                    away.size() == 1 ? "broker" : "brokers", to_string(away),
                    away.size() == 1 ? "it is" : "they are"));
  }
  const TopicPolicy policy = topic_policy(draft.metadata(), topic);
  if (policy.min_isr > std::ssize(added.front())) {
    layout.warnings.push_back(
        fmt::format("{} is {} but the replication factor is {}, so {} is what is required.",
                    min_isr_key, policy.min_isr, added.front().size(), added.front().size()));
  }
  if (dry_run) return layout;

  const auto count = static_cast<std::int32_t>(layout.assignment.size());
  TopicUpdate update{topic.name, topic.id, topic.overrides, count};
  for (const BrokerList& replicas : added) {
    update.added.push_back(new_partition(draft, replicas, policy));
  }
  HistoryEvent event =
      draft.event(EventKind::topic, cause,
                  fmt::format("{} {}", topic.partitions.empty() ? "created with" : "grown to",
                              counted(count, "partition")));
  event.topic = topic.name;
  draft.put(std::move(update), std::move(event));
  return layout;
}

}  // namespace

Result<TopicLayout> decide(Draft& draft, const CreateTopic& request, const Principal& by) {
  REGENT_TRY(check_new_name(draft.metadata(), request.topic));
  if (!request.assignment.empty() && (request.partitions || request.replication_factor)) {
    return fail(ErrorCode::invalid_assignment,
                "Give either an assignment, or a partition count and replication factor.");
  }
  const std::int32_t count = request.assignment.empty()
                                 ? request.partitions.value_or(draft.settings().default_partitions)
                                 : static_cast<std::int32_t>(request.assignment.size());
  if (count < 1) {
    return fail(ErrorCode::invalid_partitions, "A topic needs at least 1 partition, not {}.",
                count);
  }
  Topic topic{request.topic, request.dry_run ? TopicId{} : TopicId{draft.fresh_id()}};
  std::vector<std::string> warnings;
  REGENT_TRY(set_overrides(topic.overrides, ConfigScope::topic, request.configs, draft.settings(),
                           warnings));
  if (!draft.settings().rehearses_kafka) REGENT_TRY(check_compaction_lags(draft.metadata(), topic));
  const std::int32_t factor = request.replication_factor.value_or(default_factor(draft));
  REGENT_ASSIGN(added, choose_replicas(draft, topic, request.assignment, count, factor));
  if (std::ssize(added.front()) >= usual_replication_factor && !draft.settings().rehearses_kafka &&
      draft.metadata().cluster.has_safeguards()) {
    topic.overrides.defaults[std::string(min_isr_key)] = "2";
  }

  TopicLayout layout = grow_topic(draft, topic, added, request.dry_run,
                                  {.reason = Reason::topic_created, .requested_by = by.name});
  layout.warnings.insert(layout.warnings.end(), warnings.begin(), warnings.end());
  return layout;
}

Result<TopicLayout> decide(Draft& draft, const AddPartitions& request, const Principal& by) {
  REGENT_ASSIGN(topic, find_topic(draft.metadata(), request.topic));
  if (topic->name == offsets_topic) {
    return fail(ErrorCode::invalid_partitions,
                "{} cannot grow: groups would map to other partitions and lose their offsets.",
                offsets_topic);
  }
  if (request.partitions <= std::ssize(topic->partitions)) {
    return fail(ErrorCode::invalid_partitions,
                "Topic '{}' already has {}, and the count can only grow; {} is not an increase.",
                topic->name, counted(std::ssize(topic->partitions), "partition"),
                request.partitions);
  }
  const auto count = request.partitions - static_cast<std::int32_t>(topic->partitions.size());
  if (!request.assignment.empty() && std::ssize(request.assignment) != count) {
    return fail(ErrorCode::invalid_assignment, "{} would be added, but the assignment places {}.",
                counted(count, "partition"), request.assignment.size());
  }
  REGENT_ASSIGN(added, choose_replicas(draft, *topic, request.assignment, count,
                                       topic->partitions.front().replication_factor()));
  return grow_topic(draft, *topic, added, request.dry_run,
                    {.reason = Reason::admin_request, .requested_by = by.name});
}

}  // namespace regent
