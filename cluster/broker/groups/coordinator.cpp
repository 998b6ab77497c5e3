#include "cluster/broker/groups/coordinator.h"

#include "cluster/base/logging.h"
#include "cluster/controller/placement.h"
#include "cluster/model/topic_name.h"

namespace regent {
namespace {

/// Kafka's offsets.retention.check.interval.ms.
constexpr Duration expiry_interval = 10min;
constexpr std::int32_t usual_offsets_factor = 3;
/// If the newest broker joined less than this long ago, more may be about to join.
constexpr Duration forming_time = 3s;
constexpr std::size_t most_turned_away = 1000;

}  // namespace

GroupCoordinator::GroupCoordinator(BrokerContext& context, PartitionTable& table,
                                   ControllerLink& link)
    : context_(context),
      table_(table),
      link_(link),
      settings_(group_settings(context.metadata, context.self(), context.config.file)) {}

const GroupState* GroupCoordinator::ShardLookup::find(std::string_view group) const {
  if (shard == nullptr) return nullptr;
  const auto found = shard->groups().find(group);
  return found != shard->groups().end() && found->second.exists() ? &found->second : nullptr;
}

void GroupCoordinator::match_partitions() {
  std::erase_if(shards_, [](const auto& entry) { return !entry.second.is_current(); });
  const Topic* topic = context_.metadata.topic(offsets_topic);
  if (topic == nullptr) return;
  for (PartitionIndex index = 0; index < std::ssize(topic->partitions); ++index) {
    const Partition* partition = table_.find({topic->id, index});
    if (partition != nullptr && (partition->is_leader() || !partition->state().leader)) {
      shards_.try_emplace(index, context_, table_, *partition);
    }
  }
}

GroupCoordinator::ShardLookup GroupCoordinator::home_of(std::string_view group) {
  if (group.size() > Group::longest_name) return {.error = wire::KafkaError::invalid_group_id};
  const Topic* topic = context_.metadata.topic(offsets_topic);
  if (topic == nullptr) return {.error = wire::KafkaError::not_coordinator};
  const PartitionIndex index = offsets_partition_of(group, topic->partitions.size());
  const Partition* partition = table_.find({topic->id, index});
  if (partition == nullptr || !partition->is_leader()) {
    return {.error = wire::KafkaError::not_coordinator};
  }
  auto found = shards_.find(index);
  if (found == shards_.end() || !found->second.is_current()) {
    match_partitions();
    found = shards_.find(index);
  }
  if (found == shards_.end() || !found->second.is_leading()) {
    return {.error = wire::KafkaError::not_coordinator};
  }
  if (!found->second.is_loaded() || found->second.is_restoring(group)) {
    return {.error = wire::KafkaError::coordinator_load_in_progress};
  }
  return {&found->second};
}

std::vector<Shard*> GroupCoordinator::led_shards() {
  match_partitions();
  std::vector<Shard*> led;
  for (auto& [index, shard] : shards_) {
    if (shard.is_leading()) led.push_back(&shard);
  }
  return led;
}

Result<const BrokerRecord*> GroupCoordinator::locate(const std::string& group) {
  const Topic* topic = context_.metadata.topic(offsets_topic);
  if (topic == nullptr) {
    REGENT_TRY(create_offsets_topic());
    return fail(ErrorCode::unknown_topic, "{} is being created.", offsets_topic);
  }
  const PartitionIndex index = offsets_partition_of(group, topic->partitions.size());
  if (const auto leader = topic->partitions[index].leader) return context_.metadata.broker(*leader);
  if (turned_away_.size() < most_turned_away) turned_away_.insert(group);
  return fail(ErrorCode::broker_down, "{}-{} has no leader; regent doctor says why.", offsets_topic,
              index);
}

Status GroupCoordinator::create_offsets_topic() {
  BrokerList brokers;
  WallTime newest;
  for (const auto& [id, broker] : context_.metadata.brokers) {
    brokers.push_back(id);
    newest = std::max(newest, broker.first_seen);
  }
  const auto known = static_cast<std::int32_t>(brokers.size());
  // With no factor set, a small cluster uses as many as it has brokers. Kafka would wait for ever.
  const std::int32_t factor = settings_.offsets_replication_factor.value_or(
      std::min(usual_offsets_factor,
               std::max(known, context_.settings.default_replication_factor.value_or(1))));
  if (factor > known) {
    return fail(ErrorCode::invalid_replication_factor,
                "{} needs {} brokers and the cluster has {}; see offsets.topic.replication.factor.",
                offsets_topic, factor, known);
  }
  const bool reduced = !settings_.offsets_replication_factor && factor < usual_offsets_factor;
  const bool still_forming = context_.loop.wall_time() - newest < forming_time;
  if ((reduced && still_forming) || std::exchange(creating_, true)) return {};
  if (reduced) {
    log_warning("creating {} with replication factor {}; raise it if the cluster grows",
                offsets_topic, factor);
  }
  // Brokers that are down are given replicas rather than leave the topic short of copies for good.
  const BrokerList live = context_.metadata.live_brokers();
  CreateTopic request{
      .topic = std::string(offsets_topic),
      .assignment = place_partitions(context_.metadata, offsets_topic,
                                     std::ssize(live) >= factor ? live : brokers,
                                     settings_.offsets_partitions, factor),
      .configs = {{"cleanup.policy", "compact"},
                  {"compression.type", "producer"},
                  {"segment.bytes", std::to_string(settings_.offsets_segment_bytes)}}};
  link_.submit(std::move(request), {fmt::format("broker {}", context_.self())},
               lifetime_.guard([this](const Result<AdminReply>& created) {
                 creating_ = false;
                 if (created || created.error().code == ErrorCode::topic_exists) return;
                 log_warning("cannot create {}: {}", offsets_topic, created.error().message);
               }));
  return {};
}

bool GroupCoordinator::is_blocked(std::string_view group) const {
  const Topic* topic = context_.metadata.topic(offsets_topic);
  return topic != nullptr &&
         !topic->partitions[offsets_partition_of(group, topic->partitions.size())].leader;
}

std::vector<std::string> GroupCoordinator::blocked_groups() {
  match_partitions();
  std::set<std::string> blocked = turned_away_;
  for (auto& [index, shard] : shards_) {
    if (shard.is_leading()) continue;
    for (const auto& [name, state] : shard.groups()) {
      if (state.exists()) blocked.insert(name);
    }
  }
  return {blocked.begin(), blocked.end()};
}

void GroupCoordinator::measure_memory() {
  memory_bytes_ = 0;
  for (const auto& [index, shard] : shards_) memory_bytes_ += shard.memory_bytes();
  const bool nearly_full = spare_bytes() < settings_.memory_bytes / 10;
  if (!std::exchange(nearly_full_, nearly_full) && nearly_full) {
    log_warning(
        "consumer groups take {} of the {} bytes of regent.groups.memory.bytes; beyond that, new "
        "members and offsets are refused",
        memory_bytes_, settings_.memory_bytes);
  }
}

void GroupCoordinator::tick() {
  match_partitions();
  const bool expire = context_.awake % expiry_interval == 0ms;
  for (auto& [index, shard] : shards_) {
    shard.tick();
    if (expire) shard.expire_offsets(settings_.offsets_retention);
  }
  if (context_.awake % 1s != 0ms) return;
  settings_ = group_settings(context_.metadata, context_.self(), context_.config.file);
  measure_memory();
  std::erase_if(turned_away_, [&](const std::string& group) { return !is_blocked(group); });
}

}  // namespace regent
