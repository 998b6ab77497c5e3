#include "cluster/broker/kafka/forwarding.h"
#include "cluster/broker/kafka/group_handlers.h"

namespace regent {
namespace {

/// Writes the entries, then answers with the outcome for each partition not already refused.
template <class Response>
void write_and_respond(Shard& shard, const std::string& group,
                       const std::vector<OffsetsTopicEntry>& entries, Exchange& exchange,
                       Response response) {
  if (entries.empty()) return exchange.respond(response);
  shard.write(group, entries,
              AwaitingGroup::begin(exchange).guard(
                  [&exchange, response = std::move(response)](wire::KafkaError error) mutable {
                    for (auto& topic : response.topics) {
                      for (auto& answer : topic.partitions) {
                        if (answer.error == wire::KafkaError::none) answer.error = error;
                      }
                    }
                    exchange.respond(response);
                  }));
}

wire::OffsetFetchResponse committed_offsets(const Metadata& metadata,
                                            const GroupCoordinator::Home& home,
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
    for (const auto& [name, offset] : offsets) answer(name);
  }
  return response;
}

}  // namespace

void handle(KafkaServices& services, Exchange& exchange, const wire::OffsetCommitRequest& request) {
  using wire::KafkaError;
  auto [shard, refusal] = services.groups.home_of(request.group);
  if (shard != nullptr) {
    refusal = shard->groups()[request.group].group.check_commit(
        {request.member_id, request.instance_id, request.generation}, services.context.awake);
  }
  const Metadata& metadata = services.context.metadata;
  const std::int64_t now_ms = services.context.loop.wall_time().time_since_epoch().count();
  wire::OffsetCommitResponse response;
  std::vector<OffsetsTopicEntry> entries;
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
      entries.emplace_back(OffsetEntry{request.group, name,
                                       CommittedOffset{sent.offset, sent.leader_epoch, note, now_ms,
                                                       metadata.topic(topic.name)->id}});
    }
  }
  if (shard == nullptr) return exchange.respond(response);
  write_and_respond(*shard, request.group, entries, exchange, std::move(response));
}

void handle(KafkaServices& services, Exchange& exchange, const wire::OffsetFetchRequest& request) {
  const Metadata& metadata = services.context.metadata;
  const GroupCoordinator::Home home = services.groups.home_of(request.group);
  const GroupState* state = home.find(request.group);
  if (state == nullptr || state->writes_running == 0) {
    return exchange.respond(committed_offsets(metadata, home, request));
  }
  // An empty write ends after those before it, so a commit sent first is in the answer.
  const auto answer = [&exchange, &metadata, home, request](wire::KafkaError error) {
    const bool written = error == wire::KafkaError::none;
    exchange.respond(committed_offsets(
        metadata, written ? home : GroupCoordinator::Home{.error = error}, request));
  };
  home.shard->write(request.group, {}, AwaitingGroup::begin(exchange).guard(answer));
}

void handle(KafkaServices& services, Exchange& exchange, const wire::OffsetDeleteRequest& request) {
  using wire::KafkaError;
  const GroupCoordinator::Home home = services.groups.home_of(request.group);
  const GroupState* state = home.find(request.group);
  if (state == nullptr) {
    return exchange.respond(wire::OffsetDeleteResponse{
        home.shard == nullptr ? home.error : KafkaError::group_id_not_found});
  }
  wire::OffsetDeleteResponse response;
  std::vector<OffsetsTopicEntry> tombstones;
  for (const TopicPartition& name : flatten(request.topics)) {
    KafkaError error = KafkaError::none;
    if (services.context.metadata.partition(name) == nullptr) {
      error = KafkaError::unknown_topic_or_partition;
    } else if (state->group.is_subscribed_to(name.topic)) {
      error = KafkaError::group_subscribed_to_topic;
    } else {
      tombstones.emplace_back(OffsetEntry{request.group, name});
    }
    last_topic(response.topics, name.topic).partitions.push_back({name.partition, error});
  }
  write_and_respond(*home.shard, request.group, tombstones, exchange, std::move(response));
}

}  // namespace regent
