#include "cluster/controller/lookup.h"

#include <algorithm>
#include <set>

#include "cluster/base/text.h"
#include "cluster/config/settings.h"
#include "cluster/model/topic_name.h"

namespace regent {
namespace {

/// Kafka's metrics cannot tell '.' from '_', so it refuses names that differ only there. This tries
/// both at each such place from `from` on, as long as some topic's name begins that way.
const Topic* find_collision(const Metadata& metadata, std::string& name, std::size_t from) {
  const std::size_t at = name.find_first_of("._", from);
  if (at == std::string::npos) return metadata.topic(name);
  for (const char separator : {'.', '_'}) {
    name[at] = separator;
    const std::string_view start = std::string_view(name).substr(0, at + 1);
    const auto next_name = metadata.topics.lower_bound(start);
    if (next_name == metadata.topics.end() || !next_name->first.starts_with(start)) continue;
    if (const Topic* found = find_collision(metadata, name, at + 1)) return found;
  }
  return nullptr;
}

/// The topics that sort close to `name`. Comparing with all of them, for each of a request's ten
/// thousand wrong names, would take minutes.
std::vector<std::string> names_around(const Metadata& metadata, std::string_view name) {
  constexpr std::size_t each_way = 100;
  auto topic = metadata.topics.lower_bound(name);
  for (std::size_t back = 0; back < each_way && topic != metadata.topics.begin(); ++back) --topic;
  std::vector<std::string> names;
  for (; topic != metadata.topics.end() && names.size() < 2 * each_way; ++topic) {
    names.push_back(topic->first);
  }
  return names;
}

}  // namespace

Status check_new_name(const Metadata& metadata, const std::string& name) {
  REGENT_TRY(check_topic_name(name));
  if (metadata.topic(name) != nullptr) {
    return fail(ErrorCode::topic_exists, "Topic '{}' already exists.", name);
  }
  std::string varied = name;
  if (const Topic* other = find_collision(metadata, varied, 0)) {
    return fail(ErrorCode::invalid_topic, "Topic '{}' collides with existing topic: {}", name,
                other->name);
  }
  return {};
}

Result<const Topic*> find_topic(const Metadata& metadata, std::string_view name) {
  if (const Topic* topic = metadata.topic(name)) return topic;
  // A suggestion could name a topic that ACLs hide from whoever asks.
  const auto near =
      metadata.acls.empty() ? nearest(name, names_around(metadata, name)) : std::nullopt;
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
