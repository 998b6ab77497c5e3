#include "cluster/controller/lookup.h"

#include <algorithm>
#include <set>

#include "cluster/base/text.h"
#include "cluster/config/settings.h"
#include "cluster/model/topic_name.h"

namespace regent {
namespace {

/// Kafka's metrics cannot tell '.' from '_', so it refuses names that differ only there.
bool names_collide(std::string_view one, std::string_view other) {
  const auto fold = [](char letter) { return letter == '.' ? '_' : letter; };
  return std::equal(one.begin(), one.end(), other.begin(), other.end(),
                    [&](char left, char right) { return fold(left) == fold(right); });
}

}  // namespace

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

Result<const Topic*> find_topic(const Metadata& metadata, std::string_view name) {
  if (const Topic* topic = metadata.topic(name)) return topic;
  // A suggestion could name a topic that ACLs hide from whoever asks.
  const auto near = metadata.acls.empty() ? nearest(name, topic_names_in(metadata)) : std::nullopt;
  return fail(ErrorCode::unknown_topic, "Topic '{}' does not exist{}", printable(name),
              near ? fmt::format("; did you mean '{}'?", *near) : ".");
}

Result<const Topic*> find_partition(const Metadata& metadata, const TopicPartition& partition) {
  REGENT_ASSIGN(topic, find_topic(metadata, partition.topic));
  if (metadata.partition(partition) != nullptr) return topic;
  return fail(ErrorCode::unknown_partition, "Topic '{}' has no partition {}; it has 0 to {}.",
              topic->name, partition.partition, topic->partitions.size() - 1);
}

Result<const BrokerRecord*> find_broker(const Metadata& metadata, BrokerId id) {
  if (const BrokerRecord* broker = metadata.broker(id)) return broker;
  BrokerList known;
  for (const auto& [other, broker] : metadata.brokers) known.push_back(other);
  return fail(ErrorCode::unknown_broker, "Unknown broker id {}; the brokers are {}.", id,
              to_string(known));
}

Status check_replicas(const Metadata& metadata, const TopicPartition& partition,
                      const BrokerList& replicas) {
  if (replicas.empty()) {
    return fail(ErrorCode::invalid_assignment, "{} is given no replicas.", to_string(partition));
  }
  std::set<BrokerId> seen;
  for (const BrokerId replica : replicas) {
    REGENT_TRY(find_broker(metadata, replica));
    if (!seen.insert(replica).second) {
      return fail(ErrorCode::invalid_assignment, "{} is given broker {} twice.",
                  to_string(partition), replica);
    }
  }
  return {};
}

Status check_not_cordoned(const Metadata& metadata, const TopicPartition& partition,
                          const BrokerList& added) {
  for (const BrokerId id : added) {
    if (is_cordoned(*metadata.broker(id))) return cordoned_target(partition, id);
  }
  return {};
}

Error cordoned_target(const TopicPartition& partition, BrokerId broker) {
  return fail(ErrorCode::invalid_assignment,
              "{0} is given broker {1}, which is cordoned. Leave it out, or lift the cordon: "
              "regent configs --alter --broker {1} --delete-config {2}",
              printable(to_string(partition)), broker, cordon_key);
}

BrokerList brokers_for_new_partitions(const Metadata& metadata, std::int32_t factor) {
  BrokerList usable = brokers_for_new_replicas(metadata, factor);
  if (usable.empty()) return usable;
  for (const bool up : {true, false}) {
    for (const auto& [id, broker] : metadata.brokers) {
      if (std::ssize(usable) >= factor || broker.is_up() != up || is_cordoned(broker)) continue;
      usable = united(usable, {id});
    }
  }
  std::ranges::sort(usable);
  return usable;
}

BrokerList brokers_for_new_replicas(const Metadata& metadata, std::int32_t factor) {
  BrokerList usable;
  BrokerList undrained;
  for (const auto& [id, broker] : metadata.brokers) {
    if (!broker.can_follow() || is_cordoned(broker)) continue;
    usable.push_back(id);
    if (!broker.drained) undrained.push_back(id);
  }
  return std::ssize(undrained) >= factor ? undrained : usable;
}

}  // namespace regent
