// The recorder's part that keeps watermarks, and gives back what it remembers.

#include "admin/serve/record/partition_change.h"
#include "admin/serve/record/recorder.h"

#include <algorithm>

namespace regent {
namespace {

/// Whether the partition is still in the epoch, or has only lost that epoch's leader.
bool is_last_led_epoch(LeaderEpoch epoch, const auto& state) {
  return state.leader_epoch == epoch || (!state.leader && state.leader_epoch == next(epoch));
}

void enrich_partition(PartitionState& state, const PartitionMemory& known, WallTime now) {
  if (state.leader_epoch == known.leader_epoch) {
    state.leader_since = known.leader_since;
    state.leader_reason = known.leader_reason;
    if (std::ranges::is_permutation(state.isr, known.isr)) {
      state.isr_since = known.isr_since;
      state.isr_reason = known.isr_reason;
    }
  }
  if (known.watermark && is_last_led_epoch(known.leader_epoch, state) &&
      (!known.leader || now - known.watermark->mark.time <= watermark_lifetime)) {
    state.watermark = known.watermark->mark;
  }
}

}  // namespace

std::vector<LeaderQuestion> Recorder::watermarks_wanted() const {
  std::vector<LeaderQuestion> questions;
  for (const auto& [name, topic] : memory_.topics) {
    for (PartitionIndex index = 0; index < std::ssize(topic.partitions); ++index) {
      const PartitionMemory& known = topic.partitions[index];
      if (!known.leader || known.isr.size() >= known.replicas.size()) continue;
      questions.push_back({{name, index}, topic.id, *known.leader, known.leader_epoch});
    }
  }
  return questions;
}

bool Recorder::see_watermarks(const std::vector<WatermarkReading>& readings) {
  bool has_moved = false;
  for (const auto& [question, start, high_watermark, answered] : readings) {
    const auto topic = memory_.topics.find(question.name.topic);
    if (topic == memory_.topics.end() || topic->second.id != question.topic_id ||
        question.name.partition >= std::ssize(topic->second.partitions)) {
      continue;
    }
    PartitionMemory& known = topic->second.partitions[question.name.partition];
    if (!is_last_led_epoch(question.leader_epoch, known)) continue;
    const Watermark mark{high_watermark, answered,
                         topic->second.may_be_compacted ? high_watermark : start};
    has_moved = has_moved || !known.watermark || known.watermark->mark.offset != mark.offset ||
                known.watermark->mark.counted_from != mark.counted_from;
    known.watermark = {mark, question.leader_epoch};
    // The confirmed one is older, so its start must follow the log's.
    if (known.confirmed) known.confirmed->mark.counted_from = mark.counted_from;
  }
  return has_moved;
}

std::map<TopicPartition, Watermark> Recorder::leaderless_watermarks() const {
  std::map<TopicPartition, Watermark> marks;
  for (const auto& [name, topic] : memory_.topics) {
    for (PartitionIndex index = 0; index < std::ssize(topic.partitions); ++index) {
      const PartitionMemory& known = topic.partitions[index];
      if (!known.leader && known.watermark) marks[{name, index}] = known.watermark->mark;
    }
  }
  return marks;
}

void Recorder::enrich(Snapshot& snapshot) const {
  if (!memory_.seen_at) return;
  const WallTime now = snapshot.taken_at.value_or(*memory_.seen_at);
  snapshot.remembered = std::make_shared<const Remembered>(memory_.remembered);
  for (const BrokerMemory& known : memory_.brokers) {
    const auto broker = snapshot.metadata.brokers.find(known.id);
    if (broker == snapshot.metadata.brokers.end() || broker->second.is_up() != known.is_up)
      continue;
    broker->second.since = known.since;
    if (!known.is_up) broker->second.stop_reason = Reason::broker_lost;
  }
  for (auto& [name, topic] : snapshot.metadata.topics) {
    const TopicMemory* known = memory_.find(topic);
    if (known == nullptr) continue;
    for (std::size_t at = 0; at < std::min(topic.partitions.size(), known->partitions.size());
         ++at) {
      enrich_partition(topic.partitions[at], known->partitions[at], now);
    }
  }
}

}  // namespace regent
