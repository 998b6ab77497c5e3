#include "admin/monitor/exporter_metrics.h"

#include <fmt/core.h>

#include <algorithm>

#include "cluster/base/text.h"

namespace regent {
namespace {

using SampleValue = std::optional<std::int64_t>;

/// A commit can be read a moment after the end of its log.
SampleValue records_behind(const GroupProgress& progress) {
  return progress.lag ? std::max(progress.lag, SampleValue(0)) : std::nullopt;
}

void write_each_partition(Exposition& out, const Metadata& metadata, const auto& value_of) {
  for (const auto& [name, topic] : metadata.topics) {
    const Exposition::SharedLabels labels({{"topic", name}});
    PartitionIndex index = 0;
    for (const PartitionState& state : topic.partitions) {
      if (const SampleValue value = value_of(state)) out.add(*value, labels, index);
      ++index;
    }
  }
}

void write_each_log(Exposition& out, const Snapshot& snapshot,
                    std::optional<Offset> PartitionObservation::* offset) {
  std::string_view topic;
  std::optional<Exposition::SharedLabels> labels;
  for (const auto& [name, log] : snapshot.observed) {
    if (!(log.*offset)) continue;
    if (!labels || name.topic != topic) labels.emplace(Exposition::Labels{{"topic", name.topic}});
    topic = name.topic;
    out.add(*(log.*offset), *labels, name.partition);
  }
}

Exposition::Labels exporter_labels(const GroupReading& reading) {
  return {{"consumergroup", reading.group}, {"topic", reading.topic()}};
}

void write_each_commit(Exposition& out, const GroupReadings& groups, const auto& value_of) {
  for (const GroupReading& reading : groups.by_topic) {
    const Exposition::SharedLabels labels(exporter_labels(reading));
    for (const GroupProgress& progress : reading.partitions) {
      if (const SampleValue value = value_of(progress)) out.add(*value, labels, progress.partition);
    }
  }
}

}  // namespace

GroupReadings group_readings(const std::vector<GroupActivity>& groups) {
  GroupReadings all;
  for (const GroupActivity& group : groups) {
    // Two names can print alike, and Prometheus refuses a series that repeats.
    std::string label = printable(group.name);
    for (int number = 2; !all.members.emplace(label, group.members).second; ++number) {
      label = fmt::format("{} ({})", printable(group.name), number);
    }
    for (auto from = group.offsets.begin(); from != group.offsets.end();) {
      const auto to = std::find_if(from, group.offsets.end(), [&](const GroupProgress& it) {
        return it.topic != from->topic;
      });
      GroupReading& reading = all.by_topic.emplace_back(GroupReading{label, {from, to}});
      for (const GroupProgress& progress : reading.partitions) {
        reading.lag.add(records_behind(progress));
        reading.lag_ms.raise_to(progress.lag_ms ? SampleValue(progress.lag_ms->count())
                                                : std::nullopt);
      }
      from = to;
    }
  }
  return all;
}

std::size_t exporter_bytes(const Snapshot& snapshot) {
  constexpr std::size_t line = 100;  // Without the names in its labels.
  constexpr std::size_t lines_per_partition = 7;
  std::size_t bytes = (1000 + 20 * snapshot.metadata.brokers.size()) * line;
  for (const auto& [name, topic] : snapshot.metadata.topics) {
    bytes += (lines_per_partition * topic.partitions.size() + 1) * (line + name.size());
  }
  if (!snapshot.activity || !snapshot.activity->groups) return bytes;
  // At worst, each commit is in another topic, and so has all six lines.
  for (const GroupActivity& group : *snapshot.activity->groups) {
    bytes += line + group.name.size();
    for (const GroupProgress& progress : group.offsets) {
      bytes += 6 * (line + group.name.size() + progress.topic.size());
    }
  }
  return bytes;
}

void write_exporter_cluster(Exposition& out, const Snapshot& snapshot, bool is_current) {
  const Metadata& metadata = snapshot.metadata;
  const std::int64_t up =
      std::ranges::count_if(metadata.brokers, [](const auto& it) { return it.second.is_up(); });
  out.gauge("kafka_brokers", "The brokers that the cluster lists as up.");
  if (is_current || up < std::ssize(metadata.brokers)) out.add(up);
  out.gauge("kafka_broker_info", "Always 1, for each broker that the cluster lists as up.");
  for (const auto& [id, broker] : metadata.brokers) {
    if (!is_current || !broker.is_up()) continue;
    out.add(1, {{"address", to_string(broker.endpoint)}, {"id", std::to_string(raw(id))}});
  }
  out.gauge("kafka_topic_partitions", "A topic's partitions.");
  for (const auto& [name, topic] : metadata.topics) {
    out.add(std::ssize(topic.partitions), {{"topic", name}});
  }

  // Unlike in Regent's own metrics, a copy that a move is still making counts as missing.
  const auto is_short = [](const PartitionState& it) { return it.isr.size() < it.replicas.size(); };
  const auto known = [is_current](std::int64_t value, bool is_trouble) {
    return is_current || is_trouble ? SampleValue(value) : std::nullopt;
  };
  out.gauge("kafka_topic_partition_leader", "The id of a partition's leader, if it has one.");
  write_each_partition(out, metadata, [&](const PartitionState& it) {
    return it.leader ? known(raw(*it.leader), false) : std::nullopt;
  });
  out.gauge("kafka_topic_partition_leader_is_preferred", "1 while its first replica leads.");
  write_each_partition(out, metadata, [&](const PartitionState& it) {
    const bool is_preferred = !it.replicas.empty() && it.leader == it.replicas.front();
    return known(is_preferred ? 1 : 0, !is_preferred);
  });
  out.gauge("kafka_topic_partition_replicas", "A partition's replicas.");
  write_each_partition(out, metadata,
                       [](const PartitionState& it) { return std::ssize(it.replicas); });
  out.gauge("kafka_topic_partition_in_sync_replica", "The size of a partition's ISR.");
  write_each_partition(out, metadata, [&](const PartitionState& it) {
    return known(std::ssize(it.isr), is_short(it));
  });
  out.gauge("kafka_topic_partition_under_replicated_partition",
            "1 while a partition's ISR is shorter than its list of replicas.");
  write_each_partition(out, metadata, [&](const PartitionState& it) {
    return known(is_short(it) ? 1 : 0, is_short(it));
  });
}

void write_exporter_offsets(Exposition& out, const Snapshot& snapshot) {
  out.gauge("kafka_topic_partition_current_offset", "A partition's high watermark.");
  write_each_log(out, snapshot, &PartitionObservation::end_offset);
  out.gauge("kafka_topic_partition_oldest_offset", "The offset at which a partition's log starts.");
  write_each_log(out, snapshot, &PartitionObservation::start_offset);
}

void write_exporter_groups(Exposition& out, const GroupReadings& groups) {
  out.gauge("kafka_consumergroup_members", "A group's members.");
  for (const auto& [group, members] : groups.members) {
    if (members) out.add(*members, {{"consumergroup", group}});
  }
  out.gauge("kafka_consumergroup_current_offset", "The offset that a group has committed.");
  write_each_commit(out, groups, [](const GroupProgress& it) { return it.committed; });
  out.gauge("kafka_consumergroup_current_offset_sum", "A group's commits, summed over a topic.");
  for (const GroupReading& reading : groups.by_topic) {
    // A client can commit any number, so the sum is unsigned, where overflow is defined.
    std::uint64_t sum = 0;
    for (const GroupProgress& it : reading.partitions)
      sum += static_cast<std::uint64_t>(it.committed);
    out.add(static_cast<std::int64_t>(sum), exporter_labels(reading));
  }
  out.gauge("kafka_consumergroup_lag", "How far a group's commit is behind the high watermark.");
  write_each_commit(out, groups, records_behind);
  out.gauge("kafka_consumergroup_lag_sum",
            "A group's lag, over those partitions where it is known.");
  for (const GroupReading& reading : groups.by_topic) {
    if (const SampleValue sum = reading.lag.rounded()) out.add(*sum, exporter_labels(reading));
  }
}

}  // namespace regent
