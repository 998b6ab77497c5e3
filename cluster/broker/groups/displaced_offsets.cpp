// The part of Shard that keeps a group's offsets in a deleted topic while a new one has its name.

#include "cluster/broker/groups/shard.h"

namespace regent {
namespace {

/// Displaced offsets are keyed by this mark and the topic id, which sorts before any topic name.
constexpr char displaced_mark = '#';

}  // namespace

std::vector<OffsetsTopicEntry> Shard::keeping_displaced(
    const GroupState& state, std::vector<OffsetsTopicEntry> entries) const {
  if (context_.metadata.deleted.empty()) return entries;
  std::vector<OffsetsTopicEntry> kept;
  for (const OffsetsTopicEntry& entry : entries) {
    const auto* commit = std::get_if<OffsetEntry>(&entry);
    if (commit == nullptr || !commit->value) continue;
    const auto old = state.offsets.find(commit->partition);
    if (old == state.offsets.end()) continue;
    if (const auto id = old->second.topic_id; id && context_.metadata.can_return(*id)) {
      kept.emplace_back(OffsetEntry{
          commit->group, {displaced_mark + to_string(*id), old->first.partition}, old->second});
    }
  }
  entries.insert(entries.begin(), kept.begin(), kept.end());
  return entries;
}

std::vector<OffsetsTopicEntry> Shard::restoring(const std::string& name,
                                                const GroupState& state) const {
  // This many fit in one batch, even with the longest names and as many offsets displaced in turn.
  constexpr std::size_t most_entries = 100;
  std::vector<OffsetsTopicEntry> entries;
  for (const auto& [filed, offset] : state.offsets) {
    if (!filed.topic.starts_with(displaced_mark) || entries.size() >= most_entries) break;
    const Topic* topic = context_.metadata.topic(offset.topic_id.value_or(TopicId{}));
    if (topic == nullptr) continue;
    entries.emplace_back(OffsetEntry{name, {topic->name, filed.partition}, offset});
    entries.emplace_back(OffsetEntry{name, filed});
  }
  return entries;
}

bool Shard::is_restoring(std::string_view group) const {
  const auto found = groups_.find(group);
  return found != groups_.end() && !restoring(found->first, found->second).empty();
}

}  // namespace regent
