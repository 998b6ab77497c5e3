#include "cluster/log/log.h"

#include <algorithm>

#include "cluster/log/log_reader.h"
#include "cluster/log/log_syncer.h"
#include "cluster/log/log_writer.h"
#include "cluster/log/produced_batch.h"
#include "cluster/log/truncation.h"

namespace regent {

Log::Log(std::unique_ptr<LogState> state)
    : state_(std::move(state)),
      reader_(std::make_unique<LogReader>(*state_)),
      syncer_(std::make_unique<LogSyncer>(*state_)) {}

Log::~Log() = default;

void Log::set_handlers(Handlers handlers) { state_->handlers = std::move(handlers); }
void Log::set_options(const LogOptions& options) { state_->options = options; }

Offset Log::start_offset() const { return state_->start_offset(); }
Offset Log::end_offset() const { return state_->end_offset(); }
Offset Log::synced_offset() const { return state_->synced_offset; }
std::optional<LeaderEpoch> Log::last_epoch() const { return state_->epochs.last(); }
std::optional<Offset> Log::damaged_from() const { return state_->damaged_from; }
const std::string& Log::directory() const {
  const LogDirectory* home = state_->directory;
  return (home != nullptr ? *home : *state_->context.directories.front()).path();
}

Offset Log::high_watermark() const { return state_->high_watermark; }

EpochEnd Log::end_of_epoch(LeaderEpoch epoch) const {
  return state_->epochs.end_of(epoch, end_offset());
}

std::optional<LeaderEpoch> Log::epoch_at(Offset offset) const {
  return offset < end_offset() ? state_->epochs.at(offset) : std::nullopt;
}

std::int64_t Log::size_bytes() const {
  std::int64_t bytes = 0;
  for (const Segment& segment : state_->segments) bytes += segment.end.position;
  return bytes;
}

void Log::set_high_watermark(Offset offset) {
  offset = std::clamp(offset, start_offset(), end_offset());
  if (std::exchange(state_->high_watermark, offset) == offset) return;
  state_->directory->notes().note_high_watermark(state_->slot, offset);
}

Result<Appended> Log::append_as_leader(std::span<char> batch, LeaderEpoch epoch) {
  if (!state_->epochs.admits(epoch)) {
    return fail(ErrorCode::fenced, "{} holds records of a later leader epoch than {}", state_->name,
                raw(epoch));
  }
  std::optional<WallTime> append_time;
  if (state_->options.log_append_time) append_time = state_->context.loop.wall_time();
  REGENT_ASSIGN(view, accept_produced_batch(batch, state_->options.max_batch_bytes, append_time));
  REGENT_ASSIGN(first_time, state_->producers.check(view));
  if (first_time) return *first_time;
  stamp_batch(batch, end_offset(), epoch);
  REGENT_TRY(append(view.bytes(), view.end_offset()));
  return Appended{view.base_offset(), view.end_offset(), false, append_time};
}

Status Log::append_as_follower(ByteView batches) {
  if (batches.empty()) return {};
  Offset next_offset = end_offset();
  LeaderEpoch epoch = last_epoch().value_or(LeaderEpoch{0});
  for (ByteView rest = batches; !rest.empty();) {
    const auto batch = take_batch(rest);
    if (!batch) return fail(ErrorCode::corrupt, "a batch is cut short or its header is malformed");
    REGENT_TRY(check_stored_batch(*batch, next_offset));
    if (batch->epoch() < epoch) {
      return fail(ErrorCode::corrupt, "the leader epoch falls from {} to {} at offset {}",
                  raw(epoch), raw(batch->epoch()), next_offset);
    }
    next_offset = batch->end_offset();
    epoch = batch->epoch();
  }
  return append(batches, next_offset);
}

Status Log::append(ByteView batches, Offset new_end) {
  const std::size_t segments = state_->segments.size();
  Status written = write_batches(*state_, batches, new_end);
  if (state_->segments.size() > segments) syncer_->sync_full_segments();
  return written;
}

Result<Readiness> Log::read(Offset from, Offset limit, std::size_t max_bytes, bool at_least_one,
                            Bytes& out) {
  return reader_->read(from, limit, max_bytes, at_least_one, out);
}

Result<Readiness> Log::find_time(std::int64_t timestamp, Offset limit,
                                 std::optional<TimedOffset>& found) {
  return reader_->find_time(timestamp, limit, found);
}

Result<Readiness> Log::find_latest_time(Offset limit, std::optional<TimedOffset>& found) {
  return reader_->find_latest_time(limit, found);
}

void Log::distrust(Offset offset) {
  Segment& segment = state_->segments[state_->segment_holding(offset)];
  if (!segment.damaged) segment.trust_nothing();
}

void Log::distrust_epochs_after(LeaderEpoch current) {
  if (last_epoch() <= current) return;
  state_->note_damage(
      end_of_epoch(current).end_offset,
      fail(ErrorCode::corrupt, "it reaches leader epoch {}, but the partition is only at {}",
           *last_epoch(), current));
}

Result<std::optional<SetAside>> Log::truncate(Offset offset, Keep keep) {
  return truncate_log(*state_, offset, keep);
}

void Log::sync(Task done) { syncer_->sync(std::move(done)); }

}  // namespace regent
