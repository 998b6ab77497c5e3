#include "admin/backend/kafka/throttle_lists.h"

#include "cluster/base/text.h"

namespace regent {
namespace {

constexpr PartitionIndex stated_rate_offset = 1'000'000'000;

}  // namespace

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
    replaced_.insert(name);
  }
}

std::optional<std::int64_t> ThrottleLists::stated_rate(const TopicPartition& name) const {
  const BrokerList rates = listed({name.topic, stated_rate_offset + name.partition})[1];
  return rates.empty() ? std::nullopt : std::optional<std::int64_t>(raw(rates.front()));
}

void ThrottleLists::state_rate(const TopicPartition& name, std::optional<std::int64_t> rate) {
  BrokersBySide entries;
  if (rate) entries[1] = {static_cast<BrokerId>(std::min(*rate, highest_stated_rate))};
  replace({name.topic, stated_rate_offset + name.partition}, entries);
}

void ThrottleLists::for_each_listed(const auto& visit) const {
  for (const auto& [topic, lists] : lists_) {
    const auto& partitions = metadata_.topic(topic)->partitions;
    for (TopicPartition name{topic, 0}; name.partition < std::ssize(partitions); ++name.partition) {
      const PartitionState& state = partitions[name.partition];
      BrokersBySide own = listed(name);
      for (const std::size_t side : both_sides) {
        if (lists[side].all) own[side] = state.replicas;
      }
      visit(name, state, own);
    }
  }
}

BrokersBySide ThrottleLists::brokers() const {
  BrokersBySide all;
  for_each_listed([&](const TopicPartition&, const PartitionState&, const BrokersBySide& own) {
    for (const std::size_t side : both_sides) all[side] = united(std::move(all[side]), own[side]);
  });
  return all;
}

RateUsers ThrottleLists::users(const std::set<TopicPartition>& own) const {
  RateUsers found;
  for_each_listed(
      [&](const TopicPartition& name, const PartitionState& state, const BrokersBySide& limited) {
        if (own.contains(name)) return;
        const bool is_for_a_move = is_listed_for_a_move(name);
        const auto stated = is_for_a_move ? stated_rate(name) : std::nullopt;
        for (const std::size_t side : both_sides) {
          for (const BrokerId id : limited[side]) {
            if (is_for_a_move) found[{id, side}].listed.push_back(name);
            if (state.reassignment) found[{id, side}].running.push_back(name);
            if (stated > 0) found[{id, side}].stated.emplace(name, *stated);
          }
        }
      });
  return found;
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

Status ThrottleLists::write(KafkaClient& client) const {
  std::vector<std::string> topics;
  for (const TopicPartition& name : replaced_) {
    if (topics.empty() || topics.back() != name.topic) topics.push_back(name.topic);
  }
  const std::vector keys{throttle_sides[0].list_key, throttle_sides[1].list_key};
  REGENT_ASSIGN(described, describe_resources(client, ConfigScope::topic, topics, keys));
  Metadata now;
  for (const auto& resource : described) {
    if (resource.error == wire::KafkaError::unknown_topic_or_partition) continue;
    REGENT_TRY(kafka_status(
        resource.error, "read the configs of " + owner_in_words(ConfigScope::topic, resource.name),
        resource.error_message));
    ConfigMap& values = now.topics[resource.name].overrides.values;
    for (const KafkaConfig& config : resource.configs) {
      if (config.value) values[config.name] = *config.value;
    }
  }
  ThrottleLists fresh(now);
  for (const TopicPartition& name : replaced_) {
    if (now.topics.contains(name.topic)) fresh.replace(name, listed(name));
  }
  return edit_resources(client, ConfigScope::topic, fresh.edits(), true);
}

}  // namespace regent
