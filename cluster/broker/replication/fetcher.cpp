#include "cluster/broker/replication/fetcher.h"

#include "cluster/base/logging.h"
#include "cluster/broker/replication/follower_session.h"

namespace regent {

Fetcher::Fetcher(BrokerContext& context, PartitionTable& table, BrokerId leader)
    : context_(context),
      table_(table),
      leader_(leader),
      sending_(context.loop, [this] { send_positions(); }) {
  connect();
}

void Fetcher::connect() {
  const BrokerRecord* leader = context_.metadata.broker(leader_);
  if (leader == nullptr) return;
  connected_to_ = leader->endpoint;
  connected_as_ = context_.own_record()->incarnation;
  silence_ = 0ms;
  connection_ = context_.network.connect(connected_to_);
  connection_->set_frame_limit(peer::frame_limit);
  connection_->start({.on_frame = [this](const Bytes& frame) { on_frame(frame); },
                      .on_close =
                          [this](CloseReason reason) {
                            context_.departures.note_closed(leader_, reason, context_.loop.now());
                            disconnect();
                          }});
  connection_->send(peer::encode_hello(
      peer::Follow{context_.metadata.cluster.id, leader_, {context_.self(), connected_as_}}));
  unanswered_pings_.clear();
  ping();
}

void Fetcher::ping() {
  unanswered_pings_.push_back(context_.loop.now());
  connection_->send(peer::encode(peer::Positions{}));
}

bool Fetcher::awaits_echo(Instant since) {
  if (!is_answered_ || last_answered_ping_ >= since) return false;
  if (unanswered_pings_.empty()) ping();
  return context_.loop.now() - unanswered_pings_.front() < Departures::longest_exit;
}

void Fetcher::ask_for_all() {
  for (auto& [key, entry] : entries_) {
    entry.asked = entry.is_heard = false;
    entry.start_told = 0;
    ask(key, entry);
  }
}

void Fetcher::disconnect() {
  connection_.reset();
  is_answered_ = false;
  outgoing_ = {};
  redial_timer_ = context_.loop.after(redial_delay_.take(), [this] { connect(); });
}

void Fetcher::tick() {
  if (connection_ == nullptr) return;
  const Duration timeout = replication_timeout(context_.settings);
  const BrokerRecord* leader = context_.metadata.broker(leader_);
  silence_ += tick_interval;
  if (silence_ > timeout || leader == nullptr || leader->endpoint != connected_to_ ||
      context_.own_record()->incarnation != connected_as_) {
    return disconnect();
  }
  since_ping_ += tick_interval;
  if (since_ping_ < replication_ping_interval) return;
  since_ping_ = 0ms;
  ping();
}

void Fetcher::follow(const Partition& partition) {
  const auto [found, added] = entries_.try_emplace(partition.key());
  Entry& entry = found->second;
  if (added || entry.epoch != partition.state().leader_epoch) {
    entry = {.epoch = partition.state().leader_epoch};
  }
  ask(partition.key(), entry);
  tell_start(partition, entry);
}

void Fetcher::drop(const PartitionKey& key) {
  entries_.erase(key);
  if (!is_answered_) return;
  outgoing_.dropped.push_back(key);
  sending_.schedule();
}

Partition* Fetcher::followed(const PartitionKey& key, const Entry& entry) const {
  Partition* partition = table_.find(key);
  const bool current = partition != nullptr && partition->leader_to_follow() == leader_ &&
                       partition->state().leader_epoch == entry.epoch;
  return current ? partition : nullptr;
}

void Fetcher::ask(const PartitionKey& key, Entry& entry) {
  Partition* partition = followed(key, entry);
  if (entry.asked || !is_answered_ || partition == nullptr) return;
  const Log& log = partition->log();
  // A position is an acknowledgement, so it waits for the sync that the flush policy wants.
  if (partition->durable_end() < log.end_offset()) return;

  std::int32_t max_bytes = std::max(context_.settings.replica_fetch_bytes, 1);
  const auto quota =
      table_.throttles.quota(Throttles::Direction::inbound, *partition, context_.self());
  if (context_.disk_full) {
    // Fetch no records, but keep asking: the leader's log start says what may be deleted.
    entry.prepaid = max_bytes = 0;
  } else if (quota.applies()) {
    // Charging up front keeps many partitions from each taking a slice at once. A partition not
    // known to be behind is charged nothing, and asks only to be told when it is.
    const bool behind = entry.leader_end > log.end_offset();
    if (behind && !quota.has_room(context_.loop.now())) return ask_later(key, entry);
    entry.prepaid = max_bytes = behind ? quota.slice(max_bytes) : 0;
    quota.charge(entry.prepaid);
  }
  entry.asked = true;
  outgoing_.positions.push_back({key,
                                 entry.epoch,
                                 {log.last_epoch(), log.end_offset()},
                                 max_bytes,
                                 std::exchange(entry.suspect, false)});
  sending_.schedule();
}

void Fetcher::tell_start(const Partition& partition, Entry& entry) {
  const Offset start = partition.log().start_offset();
  if (!entry.is_heard || !is_answered_ || start == entry.start_told) return;
  entry.start_told = start;
  outgoing_.starts.push_back({partition.key(), entry.epoch, start});
  sending_.schedule();
}

void Fetcher::ask_later(const PartitionKey& key, Entry& entry) {
  if (std::exchange(entry.waiting, true)) return;
  waiting_.push_back(key);
  if (waiting_timer_ != nullptr) return;
  waiting_timer_ = context_.loop.after(Throttles::retry_interval, [this] { ask_waiting(); });
}

void Fetcher::ask_waiting() {
  waiting_timer_.reset();
  for (const PartitionKey& key : std::exchange(waiting_, {})) {
    const auto found = entries_.find(key);
    if (found == entries_.end()) continue;
    found->second.waiting = false;
    ask(key, found->second);
  }
}

void Fetcher::send_positions() {
  if (outgoing_.empty()) return;
  connection_->send(peer::encode(std::exchange(outgoing_, {})));
}

void Fetcher::on_frame(ByteView frame) {
  const auto delivery = peer::decode_delivery(frame);
  if (!delivery) return disconnect();
  silence_ = 0ms;
  redial_delay_.reset();
  context_.departures.settle(leader_);
  if (delivery->entries.empty() && !unanswered_pings_.empty()) {
    last_answered_ping_ = unanswered_pings_.front();
    unanswered_pings_.pop_front();
  }
  if (!std::exchange(is_answered_, true)) ask_for_all();
  ByteView records = delivery->records;
  context_.counters.replication_received_bytes += std::ssize(records);
  for (const peer::PartitionData& data : delivery->entries) {
    take(data, records.substr(0, data.record_bytes));
    records.remove_prefix(data.record_bytes);
  }
  send_positions();
}

void Fetcher::take(const peer::PartitionData& data, ByteView records) {
  const auto found = entries_.find(data.partition);
  if (found == entries_.end() || found->second.epoch != data.epoch) return;
  Entry& entry = found->second;
  Partition* partition = followed(data.partition, entry);
  if (partition == nullptr) return;
  if (data.kind == peer::PartitionDataKind::epoch_ended) return partition->on_leader_left();
  entry.is_heard = true;
  const auto follow_marks = [&] {
    partition->follow_marks(data.high_watermark, data.start_offset, data.held_by_all);
    tell_start(*partition, entry);
  };
  if (data.kind == peer::PartitionDataKind::watermark) return follow_marks();
  if (!entry.asked || data.position != partition->log().end_offset()) return;
  entry.asked = false;
  table_.throttles.quota(Throttles::Direction::inbound, *partition, context_.self())
      .charge(std::ssize(records) - std::exchange(entry.prepaid, 0));

  Status outcome;
  if (data.kind == peer::PartitionDataKind::diverged) {
    outcome = partition->cut_to(data.log);
  } else {
    entry.leader_end = data.log.end_offset;
    if (data.kind == peer::PartitionDataKind::restart) {
      outcome = partition->restart_after(records);
    } else if (!records.empty()) {
      outcome = partition->append_replicated(records, entry.leader_end);
    }
    follow_marks();
  }
  // On a full disk, do not ask again: watermarks still arrive, and follow() runs once space frees.
  if (context_.disk_full && (data.kind != peer::PartitionDataKind::diverged || !outcome)) return;
  if (outcome) return ask(data.partition, entry);
  log_warning("{}: cannot take what broker {} sent: {}", to_string(partition->name()), leader_,
              outcome.error().message);
  entry.suspect = outcome.error().code == ErrorCode::corrupt;
  ask_later(data.partition, entry);
}

}  // namespace regent
