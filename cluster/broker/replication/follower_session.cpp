#include "cluster/broker/replication/follower_session.h"

#include "cluster/records/record_batch.h"

namespace regent {
namespace {

/// A frame is closed at this size, and no more is read while as much is still unsent.
constexpr std::size_t delivery_bytes = 2 * mebibyte;
/// The follower takes a frame in one turn of its loop, so a frame also closes at this many
/// partitions, or at far fewer that are new to the follower, which has to make a folder for each.
constexpr std::size_t delivery_partitions = 128;
constexpr int delivery_new_partitions = 16;
/// Under load a new high watermark rides with the next records; this is how long it waits for them.
constexpr Duration watermark_linger = 5ms;

std::optional<LogEnd> follower_divergence(const Partition& partition, const LogEnd& theirs) {
  const Log& log = partition.log();
  // A follower with no epochs cannot prove that its log ends on one of our batch boundaries.
  const bool is_adrift = !theirs.last_epoch && (theirs.end_offset > log.end_offset() ||
                                                log.epoch_at(theirs.end_offset - 1));
  return is_adrift ? LogEnd{} : partition.divergence(theirs);
}

}  // namespace

FollowerSession::FollowerSession(BrokerContext& context, PartitionTable& table, IsrMember follower,
                                 std::unique_ptr<Connection> connection, Task on_closed)
    : context_(context),
      table_(table),
      follower_(follower),
      connection_(std::move(connection)),
      on_closed_(std::move(on_closed)),
      delivery_(context.loop, [this] { deliver(); }) {
  connection_->start({.on_frame = [this](const Bytes& frame) { on_frame(frame); },
                      .on_close = [this](CloseReason) { std::exchange(on_closed_, {})(); },
                      .on_drained =
                          [this] {
                            if (!queue_.empty()) delivery_.schedule();
                          }});
}

bool FollowerSession::tick() {
  silence_ += tick_interval;
  return silence_ <= replication_timeout(context_.settings);
}

void FollowerSession::on_frame(ByteView frame) {
  const auto message = peer::decode<peer::Positions>(frame);
  if (!message) return std::exchange(on_closed_, {})();
  silence_ = 0ms;
  if (message->empty()) connection_->send(peer::encode_trailer({}));
  for (const PartitionKey& key : message->dropped) entries_.erase(key);
  for (const peer::Position& position : message->positions) {
    Entry& entry = entries_[position.partition];
    if (entry.watch == nullptr) {
      entry.watch = table_.watchers.watch(position.partition,
                                          [this, key = position.partition] { enqueue(key); });
    }
    if (position.epoch != entry.position.epoch) {
      entry.watermark_sent = -1;
      entry.start_sent = entry.held_sent = 0;
    }
    entry.position = position;
    entry.checked = entry.used = entry.told_of_end = false;
    // Check at once, so that producers are acknowledged even while the connection is backed up.
    if (Partition* partition = led_partition(entry)) check(entry, *partition);
    enqueue(position.partition);
  }
  for (const peer::LogStart& start : message->starts) {
    const auto found = entries_.find(start.partition);
    if (found == entries_.end() || found->second.position.epoch != start.epoch) continue;
    if (Partition* partition = led_partition(found->second)) {
      partition->on_follower_start(follower_.broker, start.offset);
    }
  }
}

void FollowerSession::enqueue(const PartitionKey& key) {
  const auto entry = entries_.find(key);
  if (entry == entries_.end() || std::exchange(entry->second.queued, true)) return;
  queue_.push_back(key);
  delivery_.schedule();
}

Partition* FollowerSession::led_partition(const Entry& entry) const {
  Partition* partition = table_.find(entry.position.partition);
  const BrokerRecord* broker = context_.metadata.broker(follower_.broker);
  const bool agreed = partition != nullptr && partition->serves_followers() &&
                      partition->state().leader_epoch == entry.position.epoch &&
                      contains(partition->state().replicas, follower_.broker) &&
                      broker != nullptr && broker->incarnation == follower_.incarnation;
  return agreed ? partition : nullptr;
}

void FollowerSession::deliver() {
  while (!queue_.empty() && outgoing_.size() < delivery_partitions &&
         new_partitions_ < delivery_new_partitions &&
         record_bytes_ + connection_->unsent_bytes() < delivery_bytes) {
    const auto found = entries_.find(queue_.front());
    queue_.pop_front();
    if (found == entries_.end()) continue;
    Entry& entry = found->second;
    entry.queued = false;
    if (Partition* partition = led_partition(entry)) {
      serve(entry, *partition);
    } else {
      tell_if_epoch_ended(entry);
    }
  }
  send_outgoing();
  if (!queue_.empty() && connection_->unsent_bytes() == 0) delivery_.schedule();
}

void FollowerSession::tell_if_epoch_ended(Entry& entry) {
  const peer::Position& position = entry.position;
  const Partition* partition = table_.find(position.partition);
  const PartitionState* state =
      partition != nullptr ? &partition->state() : context_.metadata.partition(position.partition);
  if (state == nullptr || state->leader_epoch <= position.epoch ||
      !context_.metadata.cluster.has_safeguards() || std::exchange(entry.told_of_end, true)) {
    return;
  }
  outgoing_.push_back({.partition = position.partition,
                       .epoch = position.epoch,
                       .kind = peer::PartitionDataKind::epoch_ended});
}

void FollowerSession::check(Entry& entry, Partition& partition) {
  if (entry.checked || entry.used) return;
  if (const auto divergence = follower_divergence(partition, entry.position.log)) {
    add_outgoing(entry, partition, peer::PartitionDataKind::diverged).log = *divergence;
    return;
  }
  entry.checked = true;
  if (entry.position.suspect) partition.log().distrust(entry.position.log.end_offset);
  partition.on_fetch(follower_, entry.position.log.end_offset);
}

void FollowerSession::serve(Entry& entry, Partition& partition) {
  check(entry, partition);
  if (!entry.checked) return;
  if (!entry.used && partition.log().end_offset() > entry.position.log.end_offset) {
    serve_records(entry, partition);
  }
  if (!has_unsent_offsets(entry, partition)) return;
  stale_watermarks_.insert(partition.key());
  if (watermark_timer_ == nullptr) {
    watermark_timer_ = context_.loop.after(watermark_linger, [this] { send_watermarks(); });
  }
}

void FollowerSession::serve_records(Entry& entry, Partition& partition) {
  if (entry.position.max_bytes <= 0) {
    add_outgoing(entry, partition, peer::PartitionDataKind::records);
    return;
  }
  const auto quota =
      table_.throttles.quota(Throttles::Direction::outbound, partition, follower_.broker);
  if (!quota.has_room(context_.loop.now())) return wait_for_quota(partition.key());

  Log& log = partition.log();
  Bytes records;
  const Offset position = entry.position.log.end_offset;
  const Offset from = std::max(position, log.start_offset());
  const auto read =
      log.read(from, log.end_offset(), quota.slice(entry.position.max_bytes), true, records);
  const auto first = BatchView::of(records);
  if (!read || *read == Readiness::pending || (!first && from < log.end_offset())) {
    // The log wakes us when it is readable, and has the partition step down if it is damaged.
    if (read && *read == Readiness::pending) partition.on_read_pending(follower_.broker);
    return;
  }
  const Offset available_from = first ? first->base_offset() : from;
  const bool is_deleted = position < available_from;
  if (is_deleted) records = log.summary_below(available_from);
  quota.charge(std::ssize(records));
  add_outgoing(entry, partition,
               is_deleted ? peer::PartitionDataKind::restart : peer::PartitionDataKind::records)
      .record_bytes = static_cast<std::uint32_t>(records.size());
  record_bytes_ += records.size();
  if (position == 0) ++new_partitions_;
  records_.push_back(std::move(records));
}

void FollowerSession::wait_for_quota(const PartitionKey& key) {
  if (std::exchange(entries_.at(key).throttled, true)) return;
  throttled_.push_back(key);
  if (throttle_timer_ != nullptr) return;
  throttle_timer_ = context_.loop.after(Throttles::retry_interval, [this] {
    for (const PartitionKey& waiting : std::exchange(throttled_, {})) {
      const auto entry = entries_.find(waiting);
      if (entry != entries_.end()) entry->second.throttled = false;
      enqueue(waiting);
    }
    throttle_timer_.reset();
  });
}

bool FollowerSession::has_unsent_offsets(const Entry& entry, const Partition& partition) {
  const Log& log = partition.log();
  return log.high_watermark() > std::max<Offset>(entry.watermark_sent, 0) ||
         log.start_offset() > entry.start_sent || partition.held_by_all() > entry.held_sent;
}

peer::PartitionData& FollowerSession::add_outgoing(Entry& entry, Partition& partition,
                                                   peer::PartitionDataKind kind) {
  const Log& log = partition.log();
  if (kind != peer::PartitionDataKind::watermark) entry.used = true;
  if (kind != peer::PartitionDataKind::diverged) {
    entry.watermark_sent = log.high_watermark();
    entry.start_sent = log.start_offset();
    entry.held_sent = partition.held_by_all();
  }
  return outgoing_.emplace_back(peer::PartitionData{.partition = partition.key(),
                                                    .epoch = entry.position.epoch,
                                                    .position = entry.position.log.end_offset,
                                                    .kind = kind,
                                                    .log = {log.last_epoch(), log.end_offset()},
                                                    .high_watermark = log.high_watermark(),
                                                    .start_offset = log.start_offset(),
                                                    .held_by_all = partition.held_by_all()});
}

void FollowerSession::send_watermarks() {
  for (const PartitionKey& key : std::exchange(stale_watermarks_, {})) {
    const auto found = entries_.find(key);
    if (found == entries_.end() || !found->second.checked) continue;
    Entry& entry = found->second;
    Partition* partition = led_partition(entry);
    if (partition != nullptr && has_unsent_offsets(entry, *partition)) {
      add_outgoing(entry, *partition, peer::PartitionDataKind::watermark);
    }
  }
  send_outgoing();
  watermark_timer_.reset();
}

void FollowerSession::send_outgoing() {
  if (outgoing_.empty()) return;
  context_.counters.replication_sent_bytes += static_cast<std::int64_t>(record_bytes_);
  records_.push_back(peer::encode_trailer(outgoing_));
  connection_->send_pieces(std::exchange(records_, {}));
  record_bytes_ = 0;
  new_partitions_ = 0;
  outgoing_.clear();
}

}  // namespace regent
