// The part of Partition that bounds its log: retention, deleted records and compaction.

#include <algorithm>

#include "cluster/base/logging.h"
#include "cluster/broker/replication/partition.h"

namespace regent {

void Partition::trim() {
  if (damaged_in_) return;
  Offset start = leader_start_;
  // Dropping a segment would void the compaction, which on a busy log would then never end.
  if (settings_->retention && !log_.is_compacting()) {
    start = std::max(start, log_.expired_below(*settings_->retention));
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
  return settings_->compaction && !damaged_in_ &&
         log_.compact(*settings_->compaction, held_by_all(), std::move(done));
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
