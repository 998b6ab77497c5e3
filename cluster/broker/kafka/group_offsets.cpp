#include "cluster/broker/kafka/forwarding.h"
#include "cluster/broker/kafka/group_handlers.h"

namespace regent {
namespace {

/// Makes the callback for a write, which gives its outcome to each partition not already refused.
template <class Response>
Callback<wire::KafkaError> respond_with_outcome(Exchange& exchange, Response response) {
  return AwaitingGroup::begin(exchange).guard(
      [&exchange, response = std::move(response)](wire::KafkaError error) mutable {
        for (auto& topic : response.topics) {
          for (auto& answer : topic.partitions) {
            if (answer.error == wire::KafkaError::none) answer.error = error;
          }
        }
        exchange.respond(response);
      });
}

/// Collects the offsets of one commit, and stops once they no longer fit in a batch.
struct OffsetsToCommit {
  void add(const GroupState* state, OffsetEntry entry) {
    batch_bytes += std::ssize(entry.group) + std::ssize(entry.partition.topic) +
                   std::ssize(entry.value->metadata);
    if (!fits_batch()) return;
    std::int64_t added = memory_of(entry.partition, *entry.value);
    if (state != nullptr) {
      const auto old = state->offsets.find(entry.partition);
      if (old != state->offsets.end()) added -= memory_of(old->first, old->second);
    }
    growth += std::max<std::int64_t>(added, 0);
    entries.emplace_back(std::move(entry));
  }
  bool fits_batch() const { return batch_bytes <= max_batch_bytes; }

  std::int64_t max_batch_bytes = 0;
  std::int64_t growth = 0;  ///< The bytes that the commit adds to the group's memory.
  std::int64_t batch_bytes = 0;
  std::vector<OffsetsTopicEntry> entries;
};

wire::OffsetFetchResponse committed_offsets(const Metadata& metadata,
                                            const Permissions& permissions,
                                            const GroupCoordinator::ShardLookup& home,
                                            const wire::OffsetFetchRequest& request) {
  const GroupState* state = home.find(request.group);
  std::map<TopicPartition, const CommittedOffset*> offsets;
  if (state != nullptr) {
    for (const auto& [name, offset] : state->offsets) {
      if (is_for_present_topic(metadata, name, offset)) offsets[name] = &offset;
    }
  }
  wire::OffsetFetchResponse response{.error = home.error};
  const auto answer = [&](const TopicPartition& name) {
    const auto found = offsets.find(name);
    const CommittedOffset offset = found != offsets.end() ? *found->second : CommittedOffset{-1};
    last_topic(response.topics, name.topic)
        .partitions.push_back(
            {name.partition, offset.offset, offset.leader_epoch, offset.metadata, home.error});
  };
  if (request.topics) {
    for (const TopicPartition& name : flatten(*request.topics)) answer(name);
  } else {
    for (const auto& [name, offset] : offsets) {
      if (permissions.allow_on_topic(AclOperation::describe, name.topic)) answer(name);
    }
  }
  return response;
}

}  // namespace

void handle(KafkaServices& services, Exchange& exchange, const wire::OffsetCommitRequest& request) {
  using wire::KafkaError;
  const GroupCoordinator::ShardLookup home = services.groups.home_of(request.group);
  auto [shard, refusal] = home;
  const GroupState* state = home.find(request.group);
  OffsetsToCommit commit{.growth = state == nullptr ? memory_of(request.group) : 0};
  if (shard != nullptr) {
    commit.max_batch_bytes = shard->max_batch_bytes();
    refusal = shard->groups()[request.group].group.check_commit(
        {request.member_id, request.instance_id, request.generation}, services.context.awake);
  }
  const Metadata& metadata = services.context.metadata;
  const std::int64_t now_ms = services.context.dating_time().time_since_epoch().count();
  wire::OffsetCommitResponse response;
  for (const auto& topic : request.topics) {
    auto& answers = response.topics.emplace_back(wire::OffsetCommitResponse::Topic{topic.name});
    for (const auto& sent : topic.partitions) {
      const TopicPartition name{topic.name, sent.index};
      const std::string note = sent.metadata.value_or("");
      KafkaError error = refusal;
      if (metadata.partition(name) == nullptr) {
        error = KafkaError::unknown_topic_or_partition;
      } else if (std::ssize(note) > services.groups.settings().offset_metadata_bytes) {
        error = KafkaError::offset_metadata_too_large;
      }
      answers.partitions.push_back({sent.index, error});
      if (error != KafkaError::none) continue;
      commit.add(state, {request.group, name,
                         CommittedOffset{sent.offset, sent.leader_epoch, note, now_ms,
                                         metadata.topic(topic.name)->id}});
    }
  }
  if (commit.entries.empty() && commit.fits_batch()) return exchange.respond(response);
  const auto respond = respond_with_outcome(exchange, std::move(response));
  if (!commit.fits_batch() || commit.growth > services.groups.spare_bytes()) {
    return respond(KafkaError::invalid_commit_offset_size);
  }
  services.groups.note_growth(commit.growth);
  shard->write(request.group, commit.entries, respond);
}

void handle(KafkaServices& services, Exchange& exchange, const wire::OffsetFetchRequest& request) {
  const Metadata& metadata = services.context.metadata;
  const GroupCoordinator::ShardLookup home = services.groups.home_of(request.group);
  const GroupState* state = home.find(request.group);
  if (state == nullptr || state->writes_running == 0) {
    return exchange.respond(committed_offsets(metadata, exchange.permissions(), home, request));
  }
  // An empty write ends after those before it, so a commit sent first is in the answer.
  const auto answer = [&exchange, &metadata, home, request](wire::KafkaError error) {
    const bool written = error == wire::KafkaError::none;
    exchange.respond(
        committed_offsets(metadata, exchange.permissions(),
                          written ? home : GroupCoordinator::ShardLookup{.error = error}, request));
  };
  home.shard->write(request.group, {}, AwaitingGroup::begin(exchange).guard(answer));
}

void handle(KafkaServices& services, Exchange& exchange, const wire::OffsetDeleteRequest& request) {
  using wire::KafkaError;
  const GroupCoordinator::ShardLookup home = services.groups.home_of(request.group);
  const GroupState* state = home.find(request.group);
  if (state == nullptr) {
    return exchange.respond(wire::OffsetDeleteResponse{
        home.shard == nullptr ? home.error : KafkaError::group_id_not_found});
  }
  wire::OffsetDeleteResponse response;
  std::vector<OffsetsTopicEntry> tombstones;
  const auto subscribed = state->group.subscribed_topics();
  for (const TopicPartition& name : flatten(request.topics)) {
    KafkaError error = KafkaError::none;
    if (services.context.metadata.partition(name) == nullptr) {
      error = KafkaError::unknown_topic_or_partition;
    } else if (!subscribed || subscribed->contains(name.topic)) {
      error = KafkaError::group_subscribed_to_topic;
    } else {
      tombstones.emplace_back(OffsetEntry{request.group, name});
    }
    last_topic(response.topics, name.topic).partitions.push_back({name.partition, error});
  }
  if (tombstones.empty()) return exchange.respond(response);
  home.shard->write_tombstones(request.group, tombstones,
                               respond_with_outcome(exchange, std::move(response)));
}

}  // namespace regent
