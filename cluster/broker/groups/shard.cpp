#include "cluster/broker/groups/shard.h"

#include "cluster/base/logging.h"
#include "cluster/records/record_batch.h"

namespace regent {
namespace {

using wire::KafkaError;

/// Loading yields to the event loop after this much.
constexpr std::size_t load_slice_bytes = mebibyte;
/// Kafka's offsets.commit.timeout.ms.
constexpr Duration write_timeout = 5s;
/// With the longest names this many take 650 kB, within the default max.message.bytes.
constexpr std::ptrdiff_t tombstones_a_batch = 500;

}  // namespace

std::int64_t memory_of(std::string_view group) { return 2 * kibibyte + std::ssize(group); }

std::int64_t memory_of(const TopicPartition& partition, const CommittedOffset& offset) {
  constexpr std::int64_t node_bytes = 200;
  return node_bytes + std::ssize(partition.topic) + std::ssize(offset.metadata);
}

bool is_for_present_topic(const Metadata& metadata, const TopicPartition& partition,
                          const CommittedOffset& offset) {
  const Topic* topic = metadata.topic(partition.topic);
  return topic != nullptr && offset.topic_id.value_or(topic->id) == topic->id;
}

Shard::Shard(BrokerContext& context, PartitionTable& table, const Partition& partition)
    : context_(context),
      table_(table),
      key_(partition.key()),
      tenure_(partition.tenure()),
      progress_(context.loop, [this] { progress(); }),
      watch_(table.watchers.watch(key_, [this] { progress_.schedule(); })) {
  progress();
}

Shard::~Shard() {
  for (Write& write : writes_) {
    if (write.done) write.done(KafkaError::not_coordinator);
  }
  for (auto& [name, state] : groups_) state.group.abandon(KafkaError::not_coordinator);
}

bool Shard::is_current() const {
  const Partition* partition = table_.find(key_);
  return partition != nullptr && partition->tenure() == tenure_ &&
         (tenure_ || !partition->state().leader);
}

std::int64_t Shard::memory_bytes() const {
  std::int64_t bytes = 0;
  for (const auto& [name, state] : groups_) {
    bytes += memory_of(name) + state.group.memory_bytes() + state.offsets_bytes;
  }
  return bytes;
}

std::int64_t Shard::max_batch_bytes() const {
  return table_.find(key_)->settings().max_message_bytes;
}

void Shard::progress() {
  if (!is_current()) return;
  Partition& partition = *table_.find(key_);
  if (loaded_) return finish_writes(partition);
  load_more(partition);
}

void Shard::load_more(Partition& partition) {
  Log& log = partition.log();
  read_up_to_ = std::max(read_up_to_, log.start_offset());
  if (read_up_to_ >= log.end_offset()) {
    // What lies above the high watermark may have been acknowledged by the last coordinator, so it
    // can be neither left out nor shown yet.
    loaded_ = !tenure_ || log.high_watermark() >= log.end_offset();
    return;
  }
  Bytes bytes;
  const auto read = log.read(read_up_to_, log.end_offset(), load_slice_bytes, true, bytes);
  if (!read || *read == Readiness::pending) return;  // The log wakes us, or the leader changes.
  if (bytes.empty()) read_up_to_ = log.end_offset();
  ByteView rest = bytes;
  while (const std::optional<BatchView> batch = take_batch(rest)) {
    const Status visited = for_each_record(
        *batch, [&](const Record& record) { replay(record.key.value_or(""), record.value); });
    if (!visited) log_error("{}: {}", to_string(partition.name()), visited.error().message);
    read_up_to_ = batch->end_offset();
  }
  progress_.schedule();
}

void Shard::replay(ByteView key, std::optional<ByteView> value) {
  const Result<OffsetsTopicEntry> entry = decode_entry(key, value);
  if (!entry) {
    return log_error("offsets partition {}: skipping: {}", key_.index, entry.error().message);
  }
  if (const auto* offset = std::get_if<OffsetEntry>(&*entry)) {
    GroupState& state = groups_[offset->group];
    if (const auto old = state.offsets.extract(offset->partition)) {
      state.offsets_bytes -= memory_of(old.key(), old.mapped());
    }
    if (offset->value) {
      state.offsets[offset->partition] = *offset->value;
      state.offsets_bytes += memory_of(offset->partition, *offset->value);
    }
    return;
  }
  const auto& [name, stored] = std::get<GroupEntry>(*entry);
  GroupState& state = groups_[name];
  state.stored = stored.has_value();
  if (stored) state.state_since_ms = stored->state_since_ms;
  // Once loaded, the live group is ahead of its records.
  if (!loaded_) state.group.restore(stored.value_or(StoredGroup{}), context_.awake);
}

void Shard::write(const std::string& group, const std::vector<OffsetsTopicEntry>& entries,
                  Callback<KafkaError> done) {
  Write& write = writes_.emplace_back(
      Write{.group = group, .started = context_.awake, .done = std::move(done)});
  ++groups_[group].writes_running;
  progress_.schedule();
  Partition& partition = *table_.find(key_);
  if (partition.state().under_min_isr()) {
    write.refusal = KafkaError::coordinator_not_available;
    return;
  }
  if (entries.empty()) return;

  BatchBuilder builder;
  const std::int64_t now_ms = context_.dating_time().time_since_epoch().count();
  for (const OffsetsTopicEntry& entry : keeping_displaced(groups_[group], entries)) {
    const EncodedEntry& encoded = write.entries.emplace_back(encode_entry(entry));
    builder.add({.timestamp = now_ms, .key = encoded.key, .value = encoded.value});
  }
  Bytes batch = builder.build();
  const Result<Appended> appended = partition.append(batch);
  if (appended) {
    write.end_offset = appended->end_offset;
  } else {
    write.entries.clear();
    write.refusal = appended.error().code == ErrorCode::record_too_large
                        ? KafkaError::invalid_commit_offset_size
                        : KafkaError::not_coordinator;
  }
}

void Shard::write_tombstones(const std::string& group,
                             const std::vector<OffsetsTopicEntry>& tombstones,
                             Callback<KafkaError> done) {
  const auto first_error = std::make_shared<KafkaError>(KafkaError::none);
  const auto note = [first_error](KafkaError error) {
    if (*first_error == KafkaError::none) *first_error = error;
  };
  auto next = tombstones.begin();
  for (; tombstones.end() - next > tombstones_a_batch; next += tombstones_a_batch) {
    write(group, {next, next + tombstones_a_batch}, note);
  }
  write(group, {next, tombstones.end()},
        [note, first_error, done = std::move(done)](KafkaError error) {
          note(error);
          if (done) done(*first_error);
        });
}

void Shard::finish_writes(Partition& partition) {
  while (!writes_.empty() && writes_.front().end_offset <= partition.log().high_watermark()) {
    const Write write = std::move(writes_.front());
    writes_.pop_front();
    for (const EncodedEntry& entry : write.entries) replay(entry.key, entry.value);
    --groups_[write.group].writes_running;
    if (write.done) write.done(write.refusal);
  }
}

void Shard::store_membership(const std::string& name, GroupState& state) {
  std::optional<StoredGroup> stored = state.group.take_unstored();
  if (!stored) return;
  stored->state_since_ms = context_.dating_time().time_since_epoch().count();
  write(name, {GroupEntry{name, stored}},
        [this, &state, generation = stored->generation](KafkaError error) {
          state.group.on_stored(generation, error, context_.awake);
        });
}

void Shard::erase_group(const std::string& name, Callback<KafkaError> done) {
  std::vector<OffsetsTopicEntry> tombstones{GroupEntry{name}};
  for (const auto& [partition, offset] : groups_[name].offsets) {
    tombstones.emplace_back(OffsetEntry{name, partition});
  }
  write_tombstones(name, tombstones, std::move(done));
}

void Shard::tick() {
  if (!loaded_ || !tenure_) return;
  // Fail the client's request but keep the write: it takes effect if it is ever committed.
  for (Write& write : writes_) {
    if (write.done && context_.awake - write.started > write_timeout) {
      std::exchange(write.done, {})(KafkaError::coordinator_not_available);
    }
  }
  for (auto entry = groups_.begin(); entry != groups_.end();) {
    auto& [name, state] = *entry;
    state.group.tick(context_.awake);
    store_membership(name, state);
    if (state.writes_running == 0) {
      if (const auto entries = restoring(name, state); !entries.empty()) write(name, entries, {});
    }
    entry = state.exists() ? std::next(entry) : groups_.erase(entry);
  }
}

void Shard::expire_offsets(Duration retention) {
  if (!loaded_ || !tenure_) return;
  const std::int64_t cutoff_ms = (context_.agreed_time() - retention).time_since_epoch().count();
  for (auto& [name, state] : groups_) {
    // A tombstone must not overtake a newer commit.
    if (state.writes_running > 0 || is_restoring(name)) continue;
    const bool long_idle = state.group.is_idle() && state.state_since_ms <= cutoff_ms;
    std::vector<OffsetsTopicEntry> tombstones;
    for (const auto& [partition, offset] : state.offsets) {
      const bool may_return = offset.topic_id && context_.metadata.can_return(*offset.topic_id);
      if ((long_idle && offset.committed_at_ms <= cutoff_ms) ||
          !(may_return || is_for_present_topic(context_.metadata, partition, offset))) {
        tombstones.emplace_back(OffsetEntry{name, partition});
      }
    }
    if (state.stored && state.group.is_idle() && tombstones.size() == state.offsets.size()) {
      tombstones.emplace_back(GroupEntry{name});
    }
    if (!tombstones.empty()) write_tombstones(name, tombstones, {});
  }
}

}  // namespace regent
