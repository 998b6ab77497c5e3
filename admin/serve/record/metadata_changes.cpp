// The recorder's part that follows brokers, topics, leaders and ISRs, and marks the gaps.

#include <span>

#include "admin/serve/record/partition_change.h"
#include "admin/serve/record/recorder.h"
#include "admin/snapshot/views.h"
#include "cluster/base/text.h"

#include <algorithm>

namespace regent {
namespace {

constexpr std::size_t most_gap_ends_kept = 200;
/// Records may have been deleted while nobody was looking, so only a quick restart keeps the price.
constexpr Duration unwatched_watermark_lifetime = 1min;
/// A broker that is down and holds no replica is forgotten after this.
constexpr Duration down_broker_kept_for = 168h;

HistoryEvent gap_event(Reason reason, std::optional<WallTime> from, WallTime until) {
  return {.time = until, .kind = EventKind::gap, .reason = reason, .after = from};
}

/// Calls `visit(topic, remembered topic, index)` for each partition that both have.
void for_each_remembered(const ClusterMemory& memory, const Metadata& metadata, auto&& visit) {
  for (const auto& entry : metadata.topics) {
    const TopicMemory* known = memory.find(entry.second);
    if (known == nullptr) continue;
    const auto count = std::min(std::ssize(known->partitions), std::ssize(entry.second.partitions));
    for (PartitionIndex index = 0; index < count; ++index) visit(entry.second, *known, index);
  }
}

BrokerChanges changes_of_brokers(const ClusterMemory& memory, const Metadata& metadata,
                                 bool after_gap) {
  BrokerChanges changes{.after_gap = after_gap};
  for (const BrokerMemory& broker : memory.brokers) {
    if (metadata.is_up(broker.id)) continue;
    changes.down.push_back(broker.id);
    if (broker.is_up) changes.went.push_back(broker.id);
  }
  std::set<BrokerId> handed_over;
  for_each_remembered(memory, metadata, [&](auto& topic, auto& known, PartitionIndex index) {
    const std::optional<BrokerId> led = known.partitions[index].leader;
    const PartitionState& now = topic.partitions[index];
    if (led && led != now.leader && contains(now.replicas, *led)) handed_over.insert(*led);
  });
  if (handed_over.empty()) return changes;
  metadata.for_each_partition([&](const Topic&, PartitionIndex, const PartitionState& state) {
    if (!state.leader) return;
    for (const BrokerId id : state.isr) handed_over.erase(id);
  });
  changes.stopping = without({handed_over.begin(), handed_over.end()}, changes.down);
  return changes;
}

/// Brings the memory up to one reading, and tells what that changed.
class MetadataDiffer {
 public:
  MetadataDiffer(ClusterMemory& memory, const MetadataReading& reading, bool after_gap,
                 HistoryEvents& events)
      : memory_(memory),
        reading_(reading),
        brokers_(changes_of_brokers(memory, reading.metadata, after_gap)),
        blank_{.time = reading.answered, .after = memory.seen_at},
        events_(events) {}

  void see_brokers() {
    const Metadata& metadata = reading_.metadata;
    for (const auto& [id, record] : metadata.brokers) {
      if (std::ranges::count(memory_.brokers, id, &BrokerMemory::id) > 0) continue;
      // Kafka does not tell since when a broker has been up, and no finding needs that.
      const bool is_dated = !is_first() || !record.is_up();
      memory_.brokers.push_back({id, record.is_up(), is_dated ? blank_.time : WallTime()});
      if (record.is_up()) tell_broker(id, Reason::broker_start, "joined");
    }
    for (BrokerMemory& broker : memory_.brokers) {
      const bool is_up = metadata.is_up(broker.id);
      const Endpoint address = is_up ? metadata.broker(broker.id)->endpoint : Endpoint();
      const bool has_moved =
          !address.host.empty() && !broker.endpoint.host.empty() && address != broker.endpoint;
      if (!address.host.empty()) broker.endpoint = address;
      if (is_up == broker.is_up && !has_moved) continue;
      broker.is_up = is_up;
      broker.since = blank_.time;
      tell_broker(broker.id, is_up ? Reason::broker_start : Reason::broker_lost,
                  has_moved ? "up at " + to_string(address)
                  : is_up   ? "up"
                            : "down");
    }
    std::erase_if(memory_.brokers, [&](const BrokerMemory& broker) {
      return metadata.broker(broker.id) == nullptr &&
             blank_.time - broker.since > down_broker_kept_for;
    });
  }

  void see_topics() {
    std::erase_if(memory_.topics, [&](const auto& entry) {
      const Topic* topic = reading_.metadata.topic(entry.first);
      if (topic != nullptr && !is_another_topic(*topic, entry.second)) return false;
      tell_topic(entry.first, Reason::admin_request, "deleted");
      return true;
    });
    for (const auto& [name, topic] : reading_.metadata.topics) {
      const auto [entry, is_new] = memory_.topics.try_emplace(name, TopicMemory{topic.id});
      TopicMemory& known = entry->second;
      known.id = topic.id;
      const auto had = static_cast<PartitionIndex>(known.partitions.size());
      for (PartitionIndex index = 0; index < had; ++index) see_partition(topic, known, index);
      if (had == std::ssize(topic.partitions)) continue;
      for (PartitionIndex index = had; index < std::ssize(topic.partitions); ++index) {
        known.partitions.push_back(first_sight_of(topic.partitions[index]));
      }
      if (is_new && !is_first()) known.configs.emplace();
      const std::string count = counted(std::ssize(topic.partitions), "partition");
      tell_topic(name, is_new ? Reason::topic_created : Reason::admin_request,
                 (is_new ? "created with " : "grown to ") + count);
    }
  }

 private:
  bool is_first() const { return !blank_.after; }

  static bool is_another_topic(const Topic& topic, const TopicMemory& known) {
    if (topic.partitions.size() < known.partitions.size()) return true;
    // Topics have no ids before Kafka 2.8, and get them in the upgrade.
    if (known.id != topic_id_from_name(topic.name) && has_own_id(topic)) {
      return topic.id != known.id;
    }
    return !std::ranges::equal(
        known.partitions, std::span(topic.partitions).first(known.partitions.size()),
        std::less_equal{}, &PartitionMemory::leader_epoch, &PartitionState::leader_epoch);
  }

  /// Only trouble is dated, since a sound state may be years old.
  PartitionMemory first_sight_of(const PartitionState& state) const {
    PartitionMemory known{state.replicas, state.leader, state.leader_epoch, state.isr};
    if (!state.leader) known.leader_since = blank_.time;
    if (state.under_replicated()) known.isr_since = blank_.time;
    // Until the details tell who is eligible, no election may be called unclean.
    if (state.isr.empty()) known.eligible = state.replicas;
    return known;
  }

  void see_partition(const Topic& topic, TopicMemory& known_topic, PartitionIndex index) {
    PartitionMemory& known = known_topic.partitions[index];
    const PartitionState& now = topic.partitions[index];
    if (known.watermark) {
      const bool is_old =
          known.leader && blank_.time - known.watermark->mark.time > watermark_lifetime;
      // A topic without an id may have been made anew in the gap.
      if (is_old || (brokers_.after_gap && !has_own_id(topic))) forget_watermark(known);
    }
    if (known.leader != now.leader || known.leader_epoch != now.leader_epoch ||
        known.isr != now.isr || known.replicas != now.replicas) {
      known = changed({topic.name, index}, known_topic, known, now);
    }
    if (now.leader && now.isr.size() >= now.replicas.size()) forget_watermark(known);
    if (now.leader && known.watermark && known.watermark->mark.time < reading_.asked) {
      known.confirmed = known.watermark;
    }
  }

  static void forget_watermark(PartitionMemory& known) {
    known.watermark.reset();
    known.confirmed.reset();
  }

  PartitionMemory changed(const TopicPartition& name, const TopicMemory& topic,
                          const PartitionMemory& before, const PartitionState& now) {
    const auto end = reading_.epoch_ends.find(name);
    const PartitionChange change(
        topic, before, now, brokers_,
        end == reading_.epoch_ends.end() ? std::nullopt : std::optional(end->second));
    HistoryEvent event = blank_;
    event.topic = name.topic;
    event.partition = name.partition;
    PartitionMemory known = before;
    if (auto told = change.replicas_event(event)) events_.push_back(*std::move(told));
    if (auto told = change.leader_event(event)) {
      // The doctor knows an election that lost records by its reason.
      const bool is_recovery = told->possible_loss && told->reason != Reason::unclean_election;
      known.leader_reason = is_recovery ? Reason::recovery_election : told->reason;
      known.leader_since = told->time;
      events_.push_back(*std::move(told));
    }
    if (auto told = change.isr_event(event)) {
      known.isr_reason = told->reason;
      known.isr_since = told->time;
      events_.push_back(*std::move(told));
    }
    known.watermark = change.surviving_watermark();
    if (!known.watermark) known.confirmed.reset();
    const bool keeps_eligible = memory_.has_eligible_replicas || now.isr.empty();
    known.eligible.clear();
    if (keeps_eligible && (!now.leader || known.leader_reason != Reason::unclean_election ||
                           now.leader == before.leader)) {
      known.eligible = eligible_after(before.isr, before.eligible, now, topic.min_isr);
    }
    known.replicas = now.replicas;
    known.leader = now.leader;
    known.leader_epoch = now.leader_epoch;
    known.isr = now.isr;
    return known;
  }

  HistoryEvent* tell(EventKind kind, Reason reason, std::string detail) {
    if (is_first()) return nullptr;
    HistoryEvent& event = events_.emplace_back(blank_);
    event.kind = kind;
    event.reason = reason;
    event.detail = std::move(detail);
    return &event;
  }

  void tell_broker(BrokerId id, Reason reason, std::string detail) {
    HistoryEvent* event = tell(EventKind::broker, reason, std::move(detail));
    if (event == nullptr) return;
    event->broker = id;
    // It may only have been cut off from the controller.
    event->inferred = reason == Reason::broker_start;
  }

  void tell_topic(const std::string& name, Reason reason, std::string detail) {
    if (HistoryEvent* event = tell(EventKind::topic, reason, std::move(detail)))
      event->topic = name;
  }

  ClusterMemory& memory_;
  const MetadataReading& reading_;
  const BrokerChanges brokers_;
  const HistoryEvent blank_;
  HistoryEvents& events_;
};

}  // namespace

Recency Recorder::compare(const Metadata& metadata) const {
  Recency recency = Recency::same;
  std::size_t alike = 0;
  for_each_remembered(memory_, metadata, [&](auto& topic, auto& known, PartitionIndex index) {
    const auto order =
        topic.partitions[index].leader_epoch <=> known.partitions[index].leader_epoch;
    if (std::is_lt(order)) recency = Recency::behind;
    if (std::is_gt(order) && recency == Recency::same) recency = Recency::ahead;
    if (std::ranges::is_permutation(topic.partitions[index].isr, known.partitions[index].isr))
      ++alike;
  });
  std::size_t remembered = 0;
  for (const auto& entry : memory_.topics) remembered += entry.second.partitions.size();
  return recency == Recency::same && alike < remembered ? Recency::differs : recency;
}

bool Recorder::has_looked_away(WallTime now) const {
  return !has_looked_ || !memory_.seen_at || now - *memory_.seen_at > longest_pause_;
}

void Recorder::forget_unwatched_watermarks(WallTime now) {
  if (!memory_.seen_at || now - *memory_.seen_at <= unwatched_watermark_lifetime) return;
  for (auto& entry : memory_.topics) {
    for (PartitionMemory& known : entry.second.partitions) {
      if (!known.leader) continue;
      known.watermark.reset();
      known.confirmed.reset();
    }
  }
}

std::vector<LeaderQuestion> Recorder::doubtful_leaders(const MetadataReading& reading) const {
  std::vector<LeaderQuestion> questions;
  const BrokerChanges brokers{.after_gap = follows_gap(reading.answered)};
  for_each_remembered(memory_, reading.metadata, [&](auto& topic, auto& known, PartitionIndex at) {
    const PartitionMemory& before = known.partitions[at];
    const PartitionState& now = topic.partitions[at];
    if (!before.watermark || !now.leader || now.leader_epoch <= before.leader_epoch) return;
    if (PartitionChange(known, before, now, brokers).surviving_watermark()) return;
    // The last epoch is asked about, since a watermark of it may still arrive before the answer.
    questions.push_back(
        {{topic.name, at}, topic.id, *now.leader, now.leader_epoch, before.leader_epoch});
  });
  return questions;
}

HistoryEvents Recorder::see_metadata(const MetadataReading& reading) {
  HistoryEvents events;
  const bool after_gap = follows_gap(reading.answered);
  if (after_gap) {
    events.push_back(outage_since_
                         ? gap_event(Reason::cluster_unreachable, outage_since_, reading.answered)
                         : gap_event(Reason::not_watching, memory_.seen_at, reading.answered));
    std::vector<WallTime>& ends = memory_.remembered.resumed_at;
    // The first is kept, since all that was already wrong then is dated by it.
    if (ends.size() >= most_gap_ends_kept) ends.erase(ends.begin() + 1);
    ends.push_back(reading.answered);
  }
  if (!outage_since_) forget_unwatched_watermarks(reading.answered);
  MetadataDiffer differ(memory_, reading, after_gap, events);
  differ.see_brokers();
  differ.see_topics();
  memory_.seen_at = reading.asked;
  has_looked_ = true;
  outage_since_.reset();
  return events;
}

HistoryEvents Recorder::see_outage(WallTime now) {
  if (outage_since_) return {};
  if (has_looked_ && memory_.seen_at) {
    outage_since_ = memory_.seen_at;
    return {};
  }
  forget_unwatched_watermarks(now);
  outage_since_ = now;
  return {gap_event(Reason::not_watching, memory_.seen_at, now)};
}

std::optional<HistoryEvent> Recorder::open_gap(WallTime now) const {
  if (!follows_gap(now)) return std::nullopt;
  HistoryEvent gap = outage_since_ ? gap_event(Reason::cluster_unreachable, outage_since_, now)
                                   : gap_event(Reason::not_watching, memory_.seen_at, now);
  gap.detail = "it has not ended";
  return gap;
}

}  // namespace regent
