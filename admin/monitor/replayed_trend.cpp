#include "admin/monitor/replayed_trend.h"

#include <algorithm>
#include <ranges>

namespace regent {
namespace {

/// One partition at some moment of the history.
struct ReplayedPartition {
  bool has_leader = false;
  BrokerList replicas;
  BrokerList isr;
  BrokerList adding;
  std::int64_t min_isr = 1;
  bool exists = true;
};

/// Starts from the present, undoes the whole history, and then follows it forwards: only in that
/// direction can a new copy be told from one that fell behind.
class HistoryReplay {
 public:
  HistoryReplay(const Metadata& metadata, const std::vector<HistoryEvent>& history) {
    for (const auto& [id, broker] : metadata.brokers) {
      if (!broker.is_up()) down_.insert(id);
    }
    for (const auto& [name, topic] : metadata.topics) {
      std::vector<ReplayedPartition>& partitions = topics_[name];
      for (const PartitionState& it : topic.partitions) {
        partitions.push_back(
            {it.leader.has_value(), it.replicas, it.isr, without(it.adding(), it.isr), it.min_isr});
      }
    }
    for (const HistoryEvent& event : std::views::reverse(history)) undo(metadata, event);
    for (const auto& [name, partitions] : topics_) {
      for (const ReplayedPartition& partition : partitions) count(partition, 1);
    }
  }

  void follow(const HistoryEvent& event) {
    if (event.kind == EventKind::broker && event.broker) {
      if (event.detail == "down") down_.insert(*event.broker);
      if (event.detail == "up" || event.detail == "forgotten") down_.erase(*event.broker);
    }
    if (const auto topic = created_.find(&event); topic != created_.end()) {
      for (ReplayedPartition& partition : *topic->second) {
        partition.exists = true;
        count(partition, 1);
      }
    }
    ReplayedPartition* partition = partition_of(event);
    if (partition == nullptr) return;
    count(*partition, -1);
    set(*partition, event.kind, event.to);
    if (event.kind == EventKind::replicas) {
      partition->adding = united(std::move(partition->adding), without(event.to, event.from));
    }
    partition->adding = without(among(partition->adding, partition->replicas), partition->isr);
    count(*partition, 1);
  }

  TrendSample sample(WallTime time) const {
    // Only today's min ISR is known.
    const bool knows_min_isr = time > min_isr_changed_;
    return {time, std::ssize(down_), offline_,
            knows_min_isr ? TrendSample::Figure(under_min_isr_) : std::nullopt, under_replicated_};
  }

 private:
  void undo(const Metadata& metadata, const HistoryEvent& event) {
    if (event.kind == EventKind::broker && event.broker) {
      const BrokerRecord* broker = metadata.broker(*event.broker);
      const bool is_return = broker != nullptr && broker->first_seen < event.time;
      if (event.detail == "up" && is_return) down_.insert(*event.broker);
      if (event.detail == "down" || (event.detail == "up" && !is_return))
        down_.erase(*event.broker);
    }
    if (event.kind == EventKind::config && event.detail.find("min.insync") != std::string::npos) {
      min_isr_changed_ = std::max(min_isr_changed_, event.time);
    }
    if (event.kind == EventKind::topic && event.topic && event.detail.starts_with("created")) {
      const auto topic = topics_.find(*event.topic);
      if (topic == topics_.end() || topic->second.empty() || !topic->second.front().exists) return;
      created_[&event] = &topic->second;
      for (ReplayedPartition& partition : topic->second) partition.exists = false;
    }
    if (ReplayedPartition* partition = partition_of(event)) {
      set(*partition, event.kind, event.from);
      partition->adding = among(partition->adding, partition->replicas);
    }
  }

  static void set(ReplayedPartition& partition, EventKind kind, const BrokerList& brokers) {
    if (kind == EventKind::leader) partition.has_leader = !brokers.empty();
    if (kind == EventKind::isr) partition.isr = brokers;
    if (kind == EventKind::replicas) partition.replicas = brokers;
  }

  /// Null for the events of an earlier topic of the same name.
  ReplayedPartition* partition_of(const HistoryEvent& event) {
    if (!event.topic || !event.partition) return nullptr;
    const auto topic = topics_.find(*event.topic);
    if (topic == topics_.end() || *event.partition >= std::ssize(topic->second)) return nullptr;
    ReplayedPartition& partition = topic->second[static_cast<std::size_t>(*event.partition)];
    return partition.exists ? &partition : nullptr;
  }

  void count(const ReplayedPartition& partition, int sign) {
    if (!partition.exists) return;
    if (!partition.has_leader) {
      offline_ += sign;
      return;
    }
    const std::int64_t factor = std::ssize(partition.replicas) - std::ssize(partition.adding);
    if (std::ssize(partition.isr) < factor) under_replicated_ += sign;
    if (std::ssize(partition.isr) < std::min(partition.min_isr, factor)) under_min_isr_ += sign;
  }

  std::map<std::string_view, std::vector<ReplayedPartition>> topics_;
  std::map<const HistoryEvent*, std::vector<ReplayedPartition>*> created_;
  std::set<BrokerId> down_;
  WallTime min_isr_changed_;
  std::int64_t offline_ = 0;
  std::int64_t under_min_isr_ = 0;
  std::int64_t under_replicated_ = 0;
};

}  // namespace

std::vector<TrendSample> replay_trend(const Snapshot& snapshot,
                                      const std::vector<HistoryEvent>& history, WallTime since) {
  if (history.empty() || !snapshot.taken_at) return {};
  const WallTime now = *snapshot.taken_at;
  // Without a controller, nothing has been put on record since the last event.
  const WallTime until = snapshot.stale ? std::min(history.back().time, now) : now;
  WallTime next = std::max({since, history.front().time, now - Trend::coarse_span});
  HistoryReplay replay(snapshot.metadata, history);
  std::vector<TrendSample> samples;
  const WallTime from = next;
  for (auto event = history.begin(); event != history.end();) {
    const WallTime time = event->time;
    for (; next < std::min(time, until); next += Trend::fine_step) {
      samples.push_back(replay.sample(next));
    }
    // The events of one decision have one time, and the states between them never held.
    for (; event != history.end() && event->time == time; ++event) replay.follow(*event);
    if (time >= from) samples.push_back(replay.sample(time));
  }
  for (; next < until; next += Trend::fine_step) samples.push_back(replay.sample(next));
  if (!snapshot.stale) samples.push_back(trend_sample_of(snapshot));
  return samples;
}

}  // namespace regent
