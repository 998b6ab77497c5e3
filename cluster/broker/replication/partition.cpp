#include "cluster/broker/replication/partition.h"

#include <algorithm>

#include "cluster/base/logging.h"

namespace regent {

Status truncate_and_report(Log& log, const TopicPartition& name, Offset offset,
                           std::optional<Reason> set_aside_for, PartitionHost& host) {
  const Offset end = log.end_offset();
  const auto kept = log.truncate(offset, set_aside_for ? Keep::set_aside : Keep::nothing);
  if (!kept) {
    if (kept.error().code == ErrorCode::disk_full) host.on_disk_full();
    return kept.error();
  }
  log_info("{}: truncated from offset {} to {}", to_string(name), end, log.end_offset());
  if (const std::optional<SetAside>& aside = *kept) {
    log_warning("{}: {} records from offset {} are set aside in {}", to_string(name),
                aside->records, aside->first_offset, aside->path);
    host.report(
        SetAsideReport{name, *set_aside_for, aside->path, aside->first_offset, aside->records});
  }
  return {};
}

Partition::Partition(BrokerContext& context, PartitionHost& host, PartitionKey key,
                     std::string topic, Log& log)
    : context_(context), host_(host), key_(key), topic_(std::move(topic)), log_(log) {
  log_.set_handlers({.on_readable =
                         [this] {
                           if (leader_) leader_->on_readable(context_.awake);
                           host_.wake_watchers(key_);
                         },
                     .on_damaged = [this] { on_damaged(); }});
}

Partition::~Partition() {
  log_.set_handlers({[] {}, [] {}});
}

ReplicaStatus Partition::status() const {
  return {.partition = key_,
          .start_offset = log_.start_offset(),
          .end = {log_.last_epoch(), log_.end_offset()},
          .high_watermark = log_.high_watermark(),
          .size_bytes = log_.size_bytes(),
          .bytes_per_second = append_rate_.per_second(context_.loop.now()),
          .damaged = damaged_in_.has_value(),
          .log_dir = log_.directory(),
          .future_log_dir = log_.future_directory(),
          .future_size_bytes = log_.future_size_bytes()};
}

void Partition::update(const PartitionState& state, std::shared_ptr<const TopicSettings> settings,
                       bool new_session) {
  const bool new_epoch = settings_ == nullptr || state.leader_epoch != state_.leader_epoch;
  REGENT_CHECK(settings_ == nullptr || state.version >= state_.version);
  // Restart the rate for a new copy, which has to outrun only the writes made since it began.
  if (!state.adding().empty() && state.adding() != state_.adding()) append_rate_ = {};
  delay_stricter_cleanup(settings->cleanup);
  if (new_epoch) {
    leader_start_ = held_by_all_ = 0;
    leader_has_left_ = in_handover_ = false;
  }
  state_ = state;
  settings_ = std::move(settings);
  const auto& [retention, compaction] = settings_->cleanup;
  log_.set_options({settings_->segment_bytes, settings_->segment_age,
                    settings_->index_interval_bytes, settings_->max_message_bytes,
                    settings_->log_append_time, compaction.has_value(), retention && retention->age,
                    settings_->timestamp_after, settings_->timestamp_before});
  log_.distrust_epochs_after(state_.leader_epoch);
  if (!damaged_in_ && log_.damaged_from()) damaged_in_ = state_.leader_epoch;

  const bool repaired = repair_if_released();
  restart_overruled_copy();
  take_role(new_epoch);
  if (new_epoch || new_session || repaired) send_reports();
  sync_if_due();
  if (is_leader()) {
    advance_watermark();
    propose_joins(std::nullopt);
    keep_ticking();
  }
  host_.refresh_fetching(key_);
  host_.wake_watchers(key_);
}

void Partition::begin_handover() {
  if (std::exchange(in_handover_, true)) return;
  tenure_.reset();
  host_.wake_watchers(key_);
}

void Partition::on_leader_left() {
  leader_has_left_ = true;
  host_.advance_handover(key_);
}

void Partition::take_role(bool new_epoch) {
  if (state_.leader != context_.self() || damaged_in_) {
    leader_.reset();
    tenure_.reset();
  } else if (new_epoch || !leader_) {
    leader_.emplace(state_, log_.end_offset(), context_.awake);
    if (!tenure_) tenure_ = state_.leader_epoch;
  } else {
    leader_->update(state_, context_.awake);
  }
}

void Partition::send_reports() {
  if (is_released()) return;  // Only truncation is left to retry, and a report costs an epoch.
  if (damaged_in_) {
    host_.report(DamageReport{key_, state_.leader_epoch, log_.damaged_from().value_or(0)});
  } else if (!state_.leader) {
    host_.report(LogReport{key_, state_.leader_epoch, {log_.last_epoch(), log_.end_offset()}});
  } else if (leader_) {
    if (auto proposal = leader_->proposal(key_)) host_.report(std::move(*proposal));
  }
}

void Partition::on_damaged() {
  if (damaged_in_ || !log_.damaged_from()) return;
  log_error("{}: the log is damaged at offset {}; stepping back to copy it again",
            to_string(name()), *log_.damaged_from());
  update(PartitionState(state_), settings_, /*new_session=*/true);
}

bool Partition::is_released() const {
  // Wait for a later epoch, when no leader can still believe this replica has the records it cuts.
  return damaged_in_ && state_.leader_epoch > *damaged_in_ && !is_relied_on();
}

bool Partition::is_relied_on() const {
  return contains(state_.isr, context_.self()) || contains(state_.elr, context_.self());
}

bool Partition::repair_if_released() {
  if (!is_released()) return false;
  if (const std::optional<Offset> from = log_.damaged_from()) {
    // What lies beyond the damage may exist nowhere else if there is no leader to copy from, or if
    // its epochs are genuine and it is the metadata that has gone back.
    const bool irreplaceable = !state_.leader || log_.last_epoch() > damaged_in_;
    const auto keep = irreplaceable ? std::optional(Reason::log_damaged) : std::nullopt;
    if (!truncate_and_report(log_, name(), *from, keep, host_)) return false;
  }
  damaged_in_.reset();
  return true;
}

void Partition::restart_overruled_copy() {
  must_restart_ = false;
  if (!leader_to_follow() || loss_seen_ == state_.lossy_epoch) return;
  // The records that its gaps gave way to may be lost. cut_to() runs only for a log that diverges.
  if (!is_relied_on() && state_.lossy_epoch > log_.last_epoch() &&
      log_.replacements_below() > log_.end_offset()) {
    must_restart_ = !truncate_and_report(log_, name(), 0, Reason::unclean_election, host_);
  }
  if (!must_restart_) loss_seen_ = state_.lossy_epoch;
}

bool Partition::watermark_at_risk() const {
  const Offset reported = state_.watermark ? state_.watermark->offset : 0;
  return state_.under_replicated() && log_.high_watermark() > reported;
}

void Partition::keep_ticking() {
  if (ticking_ || (leader_->isr_is_level(log_.end_offset()) && !watermark_at_risk())) return;
  ticking_ = true;
  host_.start_ticking(key_);
}

bool Partition::tick(bool report_watermark) {
  if (!is_leader()) return ticking_ = false;
  if (leader_->propose_drops(log_.end_offset(), context_.awake,
                             context_.settings.replica_lag_time)) {
    host_.report(*leader_->proposal(key_));
  }
  if (report_watermark && watermark_at_risk()) {
    host_.report(WatermarkReport{key_, state_.leader_epoch, log_.high_watermark()});
  }
  return ticking_ = !leader_->isr_is_level(log_.end_offset()) || watermark_at_risk();
}

Offset Partition::durable_end() const {
  const bool sync_is_due = log_.end_offset() - log_.synced_offset() >= settings_->flush_messages;
  return sync_is_due ? log_.synced_offset() : log_.end_offset();
}

Result<Appended> Partition::append(std::span<char> batch) {
  leader_->on_append(log_.end_offset(), context_.awake);
  Result<Appended> appended = log_.append_as_leader(batch, state_.leader_epoch);
  after_append(appended ? Status() : appended.error(), batch.size());
  if (!appended) return appended;
  advance_watermark();
  keep_ticking();
  host_.wake_watchers(key_);
  return appended;
}

bool Partition::may_have_longer_replica() const {
  return std::ranges::any_of(united(state_.isr, state_.elr), [&](BrokerId id) {
    return id != context_.self() && !leader_->end_of(id);
  });
}

std::optional<LogEnd> Partition::divergence(const LogEnd& follower) const {
  if (!follower.last_epoch) return std::nullopt;
  const EpochEnd ours = log_.end_of_epoch(*follower.last_epoch);
  // If we have no epoch that old, the follower's log lies wholly below what this log knows of.
  if ((ours.epoch == follower.last_epoch || !ours.epoch) &&
      ours.end_offset >= follower.end_offset) {
    return std::nullopt;
  }
  return LogEnd{ours.epoch, ours.end_offset};
}

void Partition::on_fetch(IsrMember follower, Offset offset) {
  leader_->on_fetch(follower, offset, log_.end_offset(), context_.awake);
  if (in_handover_) return host_.advance_handover(key_);
  propose_joins(follower.broker);
  advance_watermark();
}

void Partition::propose_joins(std::optional<BrokerId> fetched) {
  if (leader_->propose_joins(context_.metadata, fetched, log_.high_watermark(),
                             log_.end_offset())) {
    host_.report(*leader_->proposal(key_));
  }
}

void Partition::advance_watermark() {
  const std::optional<Offset> replicated = leader_->replicated_up_to(durable_end());
  if (!replicated || *replicated <= log_.high_watermark()) return;
  // A handover or a large update leaves this state behind the metadata for a while.
  const PartitionState* newest = context_.metadata.partition(key_);
  if (newest != nullptr && newest->version != state_.version && newest->under_min_isr()) return;
  log_.set_high_watermark(*replicated);
  keep_ticking();
  host_.wake_watchers(key_);
}

std::optional<BrokerId> Partition::leader_to_follow() const {
  const bool is_unfit = damaged_in_ || must_restart_;
  return is_unfit || state_.leader == context_.self() ? std::nullopt : state_.leader;
}

Status Partition::append_replicated(ByteView batches, Offset leader_end) {
  Status appended = log_.append_as_follower(batches, leader_end);
  after_append(appended, batches.size());
  return appended;
}

void Partition::follow_marks(Offset leader_watermark, Offset leader_start, Offset held_by_all) {
  if (in_handover_) return;
  const Offset watermark = std::min(leader_watermark, log_.end_offset());
  if (watermark > log_.high_watermark()) log_.set_high_watermark(watermark);
  held_by_all_ = held_by_all;
  leader_start_ = std::min(leader_start, watermark);
  if (leader_start_ > log_.start_offset()) host_.trim_soon(key_);
}

Status Partition::cut_to(const LogEnd& leader) {
  Offset agreed = leader.end_offset;
  if (leader.last_epoch) {
    agreed = std::min(agreed, log_.end_of_epoch(*leader.last_epoch).end_offset);
  }
  // A clean election cuts only unacknowledged records. After a lossy one, save what is cut.
  const bool overruled = state_.lossy_epoch > log_.last_epoch();
  // Compaction may have dropped records the leader still has in favour of those cut, so refetch.
  if (overruled && log_.has_compacted_past(agreed)) agreed = 0;
  return truncate_and_report(log_, name(), agreed,
                             overruled ? std::optional(Reason::unclean_election) : std::nullopt,
                             host_);
}

void Partition::after_append(const Status& outcome, std::size_t bytes) {
  if (outcome) {
    append_rate_.add(static_cast<std::int64_t>(bytes), context_.loop.now());
    sync_if_due();
  } else if (outcome.error().code == ErrorCode::disk_full) {
    host_.on_disk_full();
  }
}

void Partition::sync_if_due() {
  if (syncing_ || log_.synced_offset() >= log_.end_offset()) return;
  if (durable_end() < log_.end_offset()) return sync();
  if (settings_->flush_interval && flush_timer_ == nullptr) {
    flush_timer_ = context_.loop.after(*settings_->flush_interval, [this] { sync(); });
  }
}

void Partition::sync() {
  syncing_ = true;
  flush_timer_.reset();
  log_.sync(lifetime_.guard([this] {
    syncing_ = false;
    sync_if_due();
    if (is_leader()) advance_watermark();
    host_.refresh_fetching(key_);
    host_.wake_watchers(key_);
  }));
}

}  // namespace regent
