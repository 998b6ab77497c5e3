// Deleting a topic, bringing it back, and giving up its logs for good.

#include <algorithm>
#include <set>

#include "cluster/base/text.h"
#include "cluster/controller/decisions.h"
#include "cluster/controller/leadership.h"
#include "cluster/controller/lookup.h"
#include "cluster/controller/settle.h"

namespace regent {
namespace {

/// Within this time, a broker that was up at the purge has either learnt of it or been marked down.
constexpr Duration time_to_hear_of_purge = 1min;

HistoryEvent topic_event(const Draft& draft, const std::string& topic, const Cause& cause,
                         std::string detail) {
  HistoryEvent event = draft.event(EventKind::topic, cause, std::move(detail));
  event.topic = topic;
  return event;
}

Status check_deletion_enabled(const Draft& draft) {
  if (draft.settings().delete_topics) return {};
  return fail(ErrorCode::unsafe, "Topic deletion is disabled: delete.topic.enable is false.");
}

void delete_topic(Draft& draft, const Topic& topic, const Cause& cause) {
  const auto count = static_cast<std::int32_t>(topic.partitions.size());
  if (draft.metadata().cluster.has_safeguards()) {
    DeletionRecord record{topic.name,
                          topic.id,
                          topic.overrides,
                          count,
                          draft.dating_time(),
                          cause.requested_by,
                          draft.metadata().cluster.last_incarnation};
    for (const PartitionState& state : topic.partitions) {
      record.holders = united(record.holders, state.replicas);
    }
    // Record the deletion first, so that no broker sees the topic go and deletes its logs.
    draft.put(DeletedTopic{std::move(record), topic.partitions});
  }
  draft.put(TopicRemoval{topic.name, topic.id, count},
            topic_event(draft, topic.name, cause, "deleted"));
}

/// The deleted topics that can still be undeleted, earliest deletion first.
std::vector<const DeletedTopic*> returnable_topics(const Metadata& metadata) {
  std::vector<const DeletedTopic*> topics;
  for (const auto& [id, topic] : metadata.deleted) {
    if (topic.can_return()) topics.push_back(&topic);
  }
  std::ranges::stable_sort(topics, {}, [](const auto* it) { return it->record.deleted_at; });
  return topics;
}

Result<const DeletedTopic*> find_deleted(const Metadata& metadata, const UndeleteTopic& request) {
  std::vector<const DeletedTopic*> found = returnable_topics(metadata);
  std::erase_if(found, [&](const DeletedTopic* topic) {
    return topic->record.name != request.topic || (request.id && topic->record.id != *request.id);
  });
  if (found.size() == 1) return found.front();
  if (found.empty()) {
    return fail(ErrorCode::unknown_topic,
                "No deleted topic '{}'{} is left to bring back; regent history --topic says when "
                "and why its logs went.",
                printable(request.topic), request.id ? " with that id" : "");
  }
  std::vector<std::string> choices;
  choices.reserve(found.size());
  for (const DeletedTopic* topic : found) {
    choices.push_back(fmt::format("{} (deleted {})", to_string(topic->record.id),
                                  to_string(topic->record.deleted_at)));
  }
  return fail(ErrorCode::invalid_usage, "{} were called '{}'; name one by its id: {}.",
              counted(std::ssize(found), "deleted topic"), request.topic, join_some(choices));
}

/// The state of an undeleted partition, allowing for what has happened to its brokers since.
PartitionState revived(const Draft& draft, const DeletionRecord& record, PartitionState state) {
  const Metadata& metadata = draft.metadata();
  if (const auto move = std::exchange(state.reassignment, std::nullopt)) {
    const BrokerList counted_on = united(united(state.isr, state.elr), state.last_known_elr);
    state.replicas = united(move->original, counted_on);
  }
  const std::optional<BrokerId> leader = state.leader;
  // Start leaderless with the ISR in the ELR, so disqualifying some replicas keeps the rest.
  state.elr = united(state.elr, std::exchange(state.isr, {}));
  state.leader.reset();
  for (const BrokerId id : BrokerList(state.replicas)) {
    const BrokerRecord* broker = metadata.broker(id);
    if (broker != nullptr && broker->last_unclean_start <= record.last_incarnation) continue;
    disqualify(state, id);
    if (broker == nullptr || broker->last_empty_start > record.last_incarnation) {
      std::erase(state.last_known_elr, id);
    }
    if (broker == nullptr) std::erase(state.replicas, id);
  }
  state.lost_copies.clear();
  if (leader) state.previous_leader = leader;
  state.leader_epoch = next(state.leader_epoch);
  state.version = next(state.version);
  state.leader_reason = state.isr_reason = Reason::admin_request;
  state.leader_since = state.isr_since = draft.now();
  return state;
}

}  // namespace

Result<Done> decide(Draft& draft, const DeleteTopics& request, const Principal& by) {
  REGENT_TRY(check_deletion_enabled(draft));
  const std::set<TopicId> ids(request.ids.begin(), request.ids.end());
  for (const std::string& name : request.topics) {
    REGENT_ASSIGN(topic, find_topic(draft.metadata(), name));
    if (ids.empty() || ids.contains(topic->id)) continue;
    return fail(ErrorCode::unknown_topic, "Topic '{}' has been created anew, and now has id {}.",
                name, to_string(topic->id));
  }
  if (request.dry_run) return Done{};
  for (const std::string& name : std::set(request.topics.begin(), request.topics.end())) {
    delete_topic(draft, *draft.metadata().topic(name),
                 {.reason = Reason::admin_request, .requested_by = by.name});
  }
  return Done{};
}

Result<TopicLayout> decide(Draft& draft, const UndeleteTopic& request, const Principal& by) {
  const Metadata& metadata = draft.metadata();
  REGENT_ASSIGN(deleted, find_deleted(metadata, request));
  const DeletionRecord record = deleted->record;
  const Topic* namesake = metadata.topic(record.name);
  if (namesake == nullptr || namesake->id != request.replaces) {
    REGENT_TRY(check_new_name(metadata, record.name));
  } else {
    REGENT_TRY(check_deletion_enabled(draft));
  }

  TopicUpdate update{record.name, record.id, record.overrides, record.partition_count};
  TopicLayout layout{record.name, record.id};
  std::vector<std::string> lost;
  for (const PartitionState& before : deleted->partitions) {
    const std::string name = to_string(
        TopicPartition{record.name, static_cast<PartitionIndex>(layout.assignment.size())});
    const PartitionState& state = update.added.emplace_back(revived(draft, record, before));
    if (state.replicas.empty()) {
      return fail(ErrorCode::unsafe, "Every broker that held {} has been removed since.", name);
    }
    if (state.elr.empty() && state.last_known_elr.empty()) lost.push_back(name);
    layout.assignment.push_back(state.replicas);
  }
  if (!lost.empty()) {
    layout.warnings.push_back(fmt::format(
        "No in-sync copy is left of {}; regent doctor gives the ways out.", join_some(lost)));
  }
  if (request.dry_run) return layout;

  const Cause cause{.reason = Reason::admin_request, .requested_by = by.name};
  if (namesake != nullptr) delete_topic(draft, *namesake, cause);
  draft.put(std::move(update), topic_event(draft, record.name, cause, "brought back"));
  draft.put(DeletionForgotten{record.id, record.partition_count});
  settle_topic(draft, *metadata.topic(record.id), cause);
  return layout;
}

void purge_deleted_topic(Draft& draft, TopicId id, const Cause& cause) {
  if (!draft.metadata().can_return(id)) return;
  DeletionRecord record = draft.metadata().deleted.at(id).record;
  record.purged_at = draft.now();
  record.overrides = {};
  draft.put(DeletedTopic{record}, topic_event(draft, record.name, cause, "removed for good"));
}

void expire_deleted_topics(Draft& draft, WallTime agreed_time) {
  const Metadata& metadata = draft.metadata();
  if (metadata.deleted.empty()) return;
  const Duration grace = deleted_topic_grace(agreed_cleanup_keys(metadata));
  const std::vector<const DeletedTopic*> kept = returnable_topics(metadata);
  std::int64_t partitions = 0;
  for (const DeletedTopic* topic : kept) partitions += topic->record.partition_count;
  for (const DeletedTopic* topic : kept) {
    const bool is_due = grace == 0ms || topic->record.deleted_at + grace <= agreed_time;
    if (!is_due && partitions <= most_partitions) break;
    partitions -= topic->record.partition_count;
    purge_deleted_topic(draft, topic->record.id, {Reason::grace_expired});
  }

  const auto has_heard = [&](BrokerId id) {
    const BrokerRecord* broker = metadata.broker(id);
    return broker == nullptr ||
           (broker->is_up() && broker->since + time_to_hear_of_purge <= draft.now());
  };
  std::vector<DeletionForgotten> forgotten;
  for (const auto& [id, topic] : metadata.deleted) {
    const DeletionRecord& record = topic.record;
    if (record.purged_at && *record.purged_at + time_to_hear_of_purge <= draft.now() &&
        std::ranges::all_of(record.holders, has_heard)) {
      forgotten.push_back({id});
    }
  }
  for (const DeletionForgotten& change : forgotten) draft.put(change);
}

}  // namespace regent
