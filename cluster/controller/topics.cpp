#include <algorithm>
#include <set>

#include "cluster/base/text.h"
#include "cluster/controller/decisions.h"
#include "cluster/controller/leadership.h"
#include "cluster/controller/lookup.h"
#include "cluster/controller/overrides.h"
#include "cluster/controller/placement.h"
#include "cluster/model/topic_name.h"

namespace regent {
namespace {

/// Every broker holds all the metadata, and a new session is sent it in one frame.
constexpr std::int64_t most_partitions = 500'000;
/// librdkafka cannot read the metadata of a topic that has more.
constexpr std::int64_t most_topic_partitions = 100'000;

/// Kafka's metrics cannot tell '.' from '_', so it refuses names that differ only there.
bool names_collide(std::string_view one, std::string_view other) {
  const auto fold = [](char letter) { return letter == '.' ? '_' : letter; };
  return std::equal(one.begin(), one.end(), other.begin(), other.end(),
                    [&](char left, char right) { return fold(left) == fold(right); });
}

Status check_new_name(const Metadata& metadata, const std::string& name) {
  REGENT_TRY(check_topic_name(name));
  if (metadata.topic(name) != nullptr) {
    return fail(ErrorCode::topic_exists, "Topic '{}' already exists.", name);
  }
  for (const auto& [other, topic] : metadata.topics) {
    if (!names_collide(name, other)) continue;
    return fail(ErrorCode::invalid_topic, "Topic '{}' collides with existing topic: {}", name,
                other);
  }
  return {};
}

Status check_partition_limits(const Metadata& metadata, const Topic& topic, std::int32_t count) {
  if (const std::int64_t grown = std::ssize(topic.partitions) + count;
      grown > most_topic_partitions) {
    return fail(ErrorCode::invalid_partitions,
                "Topic '{}' would have {} partitions; the limit for one topic is {}.", topic.name,
                grown, most_topic_partitions);
  }
  std::int64_t total = count;
  for (const auto& [name, other] : metadata.topics) total += std::ssize(other.partitions);
  if (total > most_partitions) {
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
    REGENT_TRY(check_partition_limits(metadata, topic, count));
  }
  if (given.empty()) {
    const BrokerList usable = brokers_for_new_replicas(metadata, factor);
    if (factor < 1 || factor > std::ssize(usable)) {
      const auto cordoned = [](const auto& entry) { return is_cordoned(entry.second); };
      return fail(ErrorCode::invalid_replication_factor,
                  "Replication factor {} cannot be met: it must be from 1 to the number of live "
                  "brokers{}, {} ({}).",
                  factor,
                  std::ranges::any_of(metadata.brokers, cordoned) ? " that are not cordoned" : "",
                  usable.size(), to_string(usable));
    }
    return place_partitions(metadata, topic.name, usable, count, factor);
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
  const std::int32_t factor =
      request.replication_factor.value_or(draft.settings().default_replication_factor);
  REGENT_ASSIGN(added, choose_replicas(draft, topic, request.assignment, count, factor));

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

Result<Done> decide(Draft& draft, const DeleteTopics& request, const Principal& by) {
  if (!draft.settings().delete_topics) {
    return fail(ErrorCode::unsafe, "Topic deletion is disabled: delete.topic.enable is false.");
  }
  const std::set<TopicId> ids(request.ids.begin(), request.ids.end());
  for (const std::string& name : request.topics) {
    REGENT_ASSIGN(topic, find_topic(draft.metadata(), name));
    if (ids.empty() || ids.contains(topic->id)) continue;
    return fail(ErrorCode::unknown_topic, "Topic '{}' has been created anew, and now has id {}.",
                name, to_string(topic->id));
  }
  if (request.dry_run) return Done{};
  for (const std::string& name : std::set(request.topics.begin(), request.topics.end())) {
    const Topic& topic = *draft.metadata().topic(name);
    HistoryEvent event = draft.event(
        EventKind::topic, {.reason = Reason::admin_request, .requested_by = by.name}, "deleted");
    event.topic = name;
    draft.put(TopicRemoval{name, topic.id, static_cast<std::int32_t>(topic.partitions.size())},
              std::move(event));
  }
  return Done{};
}

}  // namespace regent
