// The part of Partition that bounds its log: retention, deleted records and compaction.

#include <algorithm>

#include "cluster/base/logging.h"
#include "cluster/broker/replication/partition.h"

namespace regent {

void Partition::delay_stricter_cleanup(const Cleanup& cleanup) {
  const AwakeTime next_check = context_.awake + context_.settings.retention_interval;
  // A replica that is new here cannot know when retention was last lowered.
  if (settings_ == nullptr || cleanup.expires_more_than(settings_->cleanup)) {
    retention_from_ = next_check;
  }
  if (settings_ != nullptr && cleanup.compacts_more_than(settings_->cleanup)) {
    compaction_from_ = next_check;
  }
  // The interval itself may have been lowered.
  retention_from_ = std::min(retention_from_, next_check);
  compaction_from_ = std::min(compaction_from_, next_check);
}

bool Partition::needs_room() const {
  return context_.disk_full || std::ranges::any_of(state_.replicas, [&](BrokerId id) {
           const BrokerRecord* broker = context_.metadata.broker(id);
           return broker != nullptr && broker->is_up() && broker->disk_full;
         });
}

void Partition::trim() {
  if (damaged_in_) return;
  Offset start = leader_start_;
  const std::optional<Retention>& retention = settings_->cleanup.retention;
  // Dropping a segment would void the compaction, which on a busy log would then never end.
  if (is_leader() && retention && !log_.is_compacting() &&
      (context_.awake >= retention_from_ || needs_room())) {
    start = std::max(start, log_.expired_below(*retention));
  }
  std::ignore = delete_below(start);  // The next round tries again.
}

Status Partition::delete_below(Offset offset) {
  const Offset before = log_.start_offset();
  Status moved = log_.advance_start(offset);
  if (log_.start_offset() != before) {
    host_.wake_watchers(key_);
    host_.refresh_fetching(key_);
  }
  if (!moved && moved.error().code == ErrorCode::disk_full) host_.on_disk_full();
  return moved;
}

bool Partition::compact(Task done) {
  const std::optional<Compaction>& policy = settings_->cleanup.compaction;
  return policy && !damaged_in_ && (context_.awake >= compaction_from_ || needs_room()) &&
         log_.compact(*policy, held_by_all(), std::move(done));
}

Offset Partition::held_by_all() const {
  // How far an absent replica once got says nothing: a power cut may have taken that back.
  if (state_.isr.size() < state_.replicas.size()) return 0;
  return leader_ ? log_.high_watermark() : held_by_all_;
}

void Partition::on_follower_start(BrokerId follower, Offset start) {
  leader_->on_start(follower, start);
  host_.wake_watchers(key_);
}

Status Partition::restart_after(ByteView summary) {
  const Offset end = log_.end_offset();
  const Status restarted = log_.restart_after(summary);
  after_append(restarted, 0);
  if (restarted && end > 0) {
    log_info("{}: the leader no longer has offset {}; going on from {}", to_string(name()), end,
             log_.end_offset());
  }
  return restarted;
}

}  // namespace regent
