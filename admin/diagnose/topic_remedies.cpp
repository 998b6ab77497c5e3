#include "admin/diagnose/topic_remedies.h"

#include <algorithm>

namespace regent {

bool TopicRemedies::is_at_rest(const Topic& topic, const BrokerList& brokers) const {
  return std::ranges::all_of(topic.partitions, [&](const PartitionState& state) {
    return state.leader && !state.reassignment &&
           without(among(state.replicas, brokers), state.isr).empty();
  });
}

std::optional<std::int32_t> TopicRemedies::min_isr_while_moving(const Topic& topic) const {
  const std::int32_t configured = topic_policy(snapshot_.metadata, topic).min_isr;
  std::optional<std::int32_t> lowered;
  for (const PartitionState& state : topic.partitions) {
    const auto in_sync = static_cast<std::int32_t>(state.isr.size());
    if (state.under_min_isr() || in_sync >= configured) continue;
    PartitionState moving{.replicas = state.replicas,
                          .reassignment = Reassignment{.original = state.replicas}};
    moving.replicas.emplace_back();
    if (rules_.min_isr_in_force(moving, configured) <= in_sync) continue;
    lowered = std::min(lowered.value_or(in_sync), in_sync);
  }
  return lowered;
}

std::optional<std::string> TopicRemedies::move(const Topic& topic, const BrokerList& brokers,
                                               std::optional<std::int64_t> factor) const {
  const std::int64_t after = factor.value_or(topic.partitions.front().replication_factor());
  const auto is_open = [&](BrokerId id) { return !closed_to_new_replicas(snapshot_, id); };
  if (!is_at_rest(topic, brokers) || std::ranges::count_if(brokers, is_open) < after) {
    return std::nullopt;
  }
  const std::string name = flag("--topic", topic.name);
  std::string command = commands_.reassign(fmt::format(
      "{} {} {}", name, factor ? fmt::format("--replication-factor {}", *factor) : "--balance none",
      flag("--broker-list", to_string(brokers))));
  const auto lowered = min_isr_while_moving(topic);
  if (!lowered) return command;
  const auto lower = lower_min_isr(topic, *lowered);
  if (!lower) return std::nullopt;
  const auto own = topic.overrides.values.find(std::string(min_isr_key));
  const bool still_above = topic_policy(snapshot_.metadata, topic).min_isr > after;
  const std::string restore = commands_.regent(fmt::format(
      "configs --alter {} {}{}", name,
      own == topic.overrides.values.end() ? flag("--delete-config", min_isr_key)
                                          : flag("--add-config", own->first + "=" + own->second),
      still_above ? " --force" : ""));
  return commands_.shortened(fmt::format("{} && {} && {}", *lower, command, restore));
}

std::optional<std::string> TopicRemedies::lower_min_isr(const Topic& topic,
                                                        std::int32_t value) const {
  if (!rules_.harmed_by_min_isr_change(topic, value).empty()) return std::nullopt;
  return commands_.set_topic_config(topic.name, fmt::format("{}={}", min_isr_key, value));
}

}  // namespace regent
