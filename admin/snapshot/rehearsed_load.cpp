#include "admin/snapshot/rehearsed_load.h"

#include <algorithm>

#include "admin/snapshot/activity.h"

namespace regent {
namespace {

/// Null if the rehearsal has deleted the topic, even if it has made another of that name.
const PartitionObservation* original_of(const Snapshot& original, const Snapshot& copy,
                                        const TopicPartition& name) {
  const auto found = original.observed.find(name);
  const Topic* topic = copy.metadata.topic(name.topic);
  if (found == original.observed.end() || topic == nullptr) return nullptr;
  return topic->id == original.metadata.topic(name.topic)->id ? &found->second : nullptr;
}

std::int64_t rehearsed_size(const PartitionObservation& was, BrokerId broker, bool in_sync) {
  const auto own = was.replicas.find(broker);
  if (own != was.replicas.end() && !own->second.damaged && (!in_sync || !was.size_bytes)) {
    return own->second.size_bytes;
  }
  return in_sync ? was.size_bytes.value_or(0) : 0;
}

/// The bytes that each directory of each broker holds. The directory is empty where it is unknown.
using DirectoryBytes = std::map<BrokerId, std::map<std::string, std::int64_t>>;

DirectoryBytes bytes_by_directory(const Snapshot& snapshot) {
  DirectoryBytes bytes;
  for (const auto& [name, observed] : snapshot.observed) {
    const PartitionState* state = snapshot.metadata.partition(name);
    for (const BrokerId id : state != nullptr ? state->replicas : BrokerList()) {
      const auto own = observed.replicas.find(id);
      const bool is_listed = own != observed.replicas.end();
      bytes[id][is_listed ? own->second.log_dir : ""] +=
          is_listed ? own->second.size_bytes : observed.size_bytes.value_or(0);
    }
  }
  return bytes;
}

void add_rehearsed_sizes(const Snapshot& original, Snapshot& copy) {
  for (auto& [name, observed] : copy.observed) {
    const PartitionObservation* was = original_of(original, copy, name);
    const PartitionState* state = copy.metadata.partition(name);
    if (was == nullptr || state == nullptr) continue;
    if (was->size_bytes) observed.size_bytes = std::max(was->size_bytes, observed.size_bytes);
    const PartitionState& before = *original.metadata.partition(name);
    for (auto& [id, replica] : observed.replicas) {
      // A replica that was in sync keeps its own size, and one that has come in sync is whole.
      const bool is_as_it_was = was->replicas.contains(id) && contains(before.isr, id);
      const bool is_whole = !is_as_it_was && contains(state->isr, id);
      replica.size_bytes = std::max(replica.size_bytes, rehearsed_size(*was, id, is_whole));
    }
  }
}

/// A broker's directories take the original's capacity, in order. If it has fewer, the last one
/// stands for the rest.
void add_rehearsed_disks(const Snapshot& original, Snapshot& copy, bool has_every_topic) {
  DirectoryBytes before = has_every_topic ? bytes_by_directory(original) : DirectoryBytes();
  DirectoryBytes after = has_every_topic ? bytes_by_directory(copy) : DirectoryBytes();
  for (auto& [id, status] : copy.statuses) {
    const auto was = original.statuses.find(id);
    std::vector<DirectoryUsage>& own = status.directories;
    // This machine's free space says nothing of whether the original's records would fit.
    if (was == original.statuses.end() || was->second.directories.empty()) {
      if (!original.observed.empty() && original.metadata.brokers.contains(id)) own.clear();
      continue;
    }
    if (own.empty()) continue;
    const std::vector<DirectoryUsage>& theirs = was->second.directories;
    own.resize(std::min(own.size(), theirs.size()));
    for (DirectoryUsage& usage : own) usage = {usage.path};
    const auto position = [&](const std::vector<DirectoryUsage>& list, const std::string& path) {
      const auto at = std::ranges::find(list, path, &DirectoryUsage::path) - list.begin();
      return std::min<std::size_t>(at, own.size() - 1);
    };
    for (const DirectoryUsage& usage : theirs) {
      own[position(theirs, usage.path)].total_bytes += usage.total_bytes;
      own[position(theirs, usage.path)].free_bytes += usage.free_bytes;
    }
    for (const auto& [path, bytes] : before[id]) own[position(theirs, path)].free_bytes += bytes;
    for (const auto& [path, bytes] : after[id]) own[position(own, path)].free_bytes -= bytes;
    for (DirectoryUsage& usage : own) {
      usage.free_bytes = std::max<std::int64_t>(std::min(usage.free_bytes, usage.total_bytes), 0);
    }
  }
}

/// Times are moved on by `age`, so that everything is as old as it was in the original.
void add_rehearsed_activity(const Snapshot& original, Snapshot& copy, Duration age) {
  const auto moved_on = [&](std::optional<WallTime> time) { return time ? *time + age : time; };
  for (auto& [name, observed] : copy.observed) {
    const PartitionObservation* was = original_of(original, copy, name);
    if (was == nullptr) continue;
    observed.bytes_in_per_second = was->bytes_in_per_second;
    observed.bytes_out_per_second = was->bytes_out_per_second;
    observed.records_in_per_second = was->records_in_per_second;
    observed.start_offset = was->start_offset;
    observed.end_offset = was->end_offset;
    observed.first_write = moved_on(was->first_write);
    observed.last_write = moved_on(was->last_write);
  }
  if (!original.activity || !original.activity->groups || !copy.activity->groups) return;
  Activity activity = *original.activity;
  std::vector<GroupActivity>& groups = *activity.groups;
  for (GroupActivity& group : groups) {
    group.idle_since = moved_on(group.idle_since);
    std::erase_if(group.offsets, [&](const GroupProgress& progress) {
      return original_of(original, copy, progress.name()) == nullptr;
    });
    for (GroupProgress& each : group.offsets) each.oldest_unread = moved_on(each.oldest_unread);
  }
  // A group that has been started in the rehearsal is shown as it is there.
  for (const GroupActivity& own : *copy.activity->groups) {
    std::erase_if(groups, [&](const GroupActivity& group) { return group.name == own.name; });
    groups.push_back(own);
  }
  std::ranges::sort(groups, {}, &GroupActivity::name);
  copy.activity = std::make_shared<const Activity>(std::move(activity));
}

}  // namespace

std::optional<std::string> rehearsal_directory(const Metadata& metadata) {
  for (const auto& entry : metadata.brokers) {
    const ConfigMap& configs = entry.second.file_configs;
    if (const auto found = configs.find("regent.rehearsal.dir"); found != configs.end()) {
      return found->second;
    }
  }
  return std::nullopt;
}

std::optional<std::string> rehearsed_load_path(const Metadata& metadata) {
  const std::optional<std::string> folder = rehearsal_directory(metadata);
  return folder ? *folder + '/' + std::string(rehearsed_load_file) : folder;
}

Snapshot load_to_rehearse(const Snapshot& original) {
  Snapshot load{.taken_at = original.taken_at, .observed = original.observed};
  load.activity = original.activity;
  for (const auto& [name, topic] : original.metadata.topics) {
    load.metadata.topics[name] = {name, topic.id, {}, topic.partitions};
  }
  for (const auto& entry : original.metadata.brokers) {
    load.metadata.brokers[entry.first].id = entry.first;
  }
  for (const auto& [id, status] : original.statuses) {
    load.statuses[id] = {.broker = id, .directories = status.directories};
  }
  return load;
}

void add_rehearsed_load(const Snapshot& original, Snapshot& copy, bool has_every_topic) {
  for (const auto& [name, was] : original.observed) {
    if (was.size_bytes && original_of(original, copy, name) != nullptr) copy.observed[name];
  }
  add_rehearsed_sizes(original, copy);
  add_rehearsed_disks(original, copy, has_every_topic);
  if (!copy.activity) return;
  const bool is_dated = copy.taken_at && original.taken_at;
  add_rehearsed_activity(original, copy, is_dated ? *copy.taken_at - *original.taken_at : 0ms);
}

}  // namespace regent
