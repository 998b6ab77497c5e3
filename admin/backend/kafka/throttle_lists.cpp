#include "admin/backend/kafka/throttle_lists.h"

#include "cluster/base/text.h"

namespace regent {

ThrottleLists::ThrottleLists(const Metadata& metadata) : metadata_(metadata) {
  for (const auto& [name, topic] : metadata.topics) {
    const ConfigMap& values = topic.overrides.values;
    if (!values.contains(throttle_sides[0].list_key) &&
        !values.contains(throttle_sides[1].list_key))
      continue;
    TopicSettings settings = topic_settings(metadata, topic, BrokerId{});
    lists_[name] = {std::move(settings.leader_throttled), std::move(settings.follower_throttled)};
  }
}

BrokersBySide ThrottleLists::listed(const TopicPartition& name) const {
  BrokersBySide brokers;
  const auto lists = lists_.find(name.topic);
  if (lists == lists_.end()) return brokers;
  for (const std::size_t side : both_sides) {
    const auto& entries = lists->second[side].listed;
    auto entry = entries.lower_bound({name.partition, BrokerId{}});
    for (; entry != entries.end() && entry->first == name.partition; ++entry) {
      brokers[side].push_back(entry->second);
    }
  }
  return brokers;
}

bool ThrottleLists::is_listed_for_a_move(const TopicPartition& name) const {
  const auto [sources, copies] = listed(name);
  if ((sources.empty() && copies.empty()) || !among(sources, copies).empty()) return false;
  const Lists& lists = lists_.at(name.topic);
  return lists[0].all || lists[1].all ||
         without(metadata_.partition(name)->replicas, united(sources, copies)).empty();
}

void ThrottleLists::replace(const TopicPartition& name, const BrokersBySide& brokers) {
  const BrokersBySide before = listed(name);
  for (const std::size_t side : both_sides) {
    if (std::ranges::is_permutation(before[side], brokers[side])) continue;
    ThrottledReplicas& list = lists_[name.topic][side];
    if (list.all) continue;
    for (const BrokerId id : before[side]) list.listed.erase({name.partition, id});
    for (const BrokerId id : brokers[side]) list.listed.emplace(name.partition, id);
    changed_.emplace(name.topic, side);
  }
}

BrokersBySide ThrottleLists::brokers_where(
    const std::function<bool(const TopicPartition&, const PartitionState&)>& counts) const {
  BrokersBySide brokers;
  for (const auto& [topic, lists] : lists_) {
    const auto& partitions = metadata_.topic(topic)->partitions;
    for (TopicPartition name{topic, 0}; name.partition < std::ssize(partitions); ++name.partition) {
      const PartitionState& state = partitions[name.partition];
      if (!counts(name, state)) continue;
      const BrokersBySide own = listed(name);
      for (const std::size_t side : both_sides) {
        brokers[side] =
            united(std::move(brokers[side]), lists[side].all ? state.replicas : own[side]);
      }
    }
  }
  return brokers;
}

std::map<std::string, ConfigEdits> ThrottleLists::edits() const {
  std::map<std::string, ConfigEdits> edits;
  for (const auto& [topic, side] : changed_) {
    std::vector<std::string> items;
    for (const auto& [partition, broker] : lists_.at(topic)[side].listed) {
      items.push_back(fmt::format("{}:{}", partition, broker));
    }
    edits[topic][throttle_sides[side].list_key] =
        items.empty() ? std::nullopt : std::optional(join(items, ","));
  }
  return edits;
}

}  // namespace regent
