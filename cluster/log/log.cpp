#include "cluster/log/log.h"

#include <algorithm>

#include "cluster/log/cleanup/log_compactor.h"
#include "cluster/log/cleanup/retention.h"
#include "cluster/log/directory/folder_edits.h"
#include "cluster/log/disk/files.h"
#include "cluster/log/log_reader.h"
#include "cluster/log/log_syncer.h"
#include "cluster/log/log_writer.h"
#include "cluster/log/produced_batch.h"
#include "cluster/log/recovery/truncation.h"
#include "cluster/log/segment/checkpoint.h"

namespace regent {

Log::Log(std::unique_ptr<LogState> state)
    : state_(std::move(state)),
      reader_(std::make_unique<LogReader>(*state_)),
      syncer_(std::make_unique<LogSyncer>(*state_)) {}

Log::~Log() = default;

void Log::set_handlers(Handlers handlers) { state_->handlers = std::move(handlers); }
void Log::set_options(const LogOptions& options) { state_->options = options; }

Offset Log::start_offset() const { return state_->start; }
Offset Log::end_offset() const { return state_->end_offset(); }
Offset Log::synced_offset() const { return state_->synced_offset; }
std::optional<LeaderEpoch> Log::last_epoch() const { return state_->epochs.last(); }
std::optional<Offset> Log::damaged_from() const { return state_->damaged_from; }
const std::string& Log::name() const { return state_->name; }
const std::string& Log::directory() const {
  const LogDirectory* home = state_->directory != nullptr ? state_->directory : state_->chosen;
  return (home != nullptr ? *home : *state_->context.directories.front()).path();
}

std::string Log::future_directory() const {
  return state_->destination != nullptr ? state_->destination->path() : std::string();
}

std::int64_t Log::future_size_bytes() const {
  std::int64_t bytes = 0;
  for (const auto& [path, size] : state_->copied) {
    if (path.ends_with(log_names::segment)) bytes += size;
  }
  return std::min(bytes, size_bytes());
}

Offset Log::high_watermark() const { return state_->high_watermark; }

EpochEnd Log::end_of_epoch(LeaderEpoch epoch) const {
  return state_->epochs.end_of(epoch, end_offset());
}

std::optional<LeaderEpoch> Log::epoch_at(Offset offset) const {
  return offset < end_offset() ? state_->epochs.at(offset) : std::nullopt;
}

std::int64_t Log::size_bytes() const { return state_->size_bytes(); }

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
  const WallTime now = state_->context.dating_time();
  const auto append_time = state_->options.log_append_time ? std::optional(now) : std::nullopt;
  REGENT_ASSIGN(view, accept_produced_batch(batch, state_->options, now));
  REGENT_ASSIGN(first_time, state_->producers.check(view));
  if (first_time) return *first_time;
  stamp_batch(batch, end_offset(), epoch);
  REGENT_TRY(append(view.bytes(), view.end_offset()));
  return Appended{view.base_offset(), view.end_offset(), false, append_time};
}

Status Log::append_as_follower(ByteView batches, Offset leader_end) {
  if (batches.empty()) return {};
  const auto first = BatchView::of(batches);
  if (first && first->record_count() == 0 && first->checksum_matches() &&
      first->base_offset() < end_offset() && end_offset() < first->end_offset()) {
    // The leader has compacted away a stretch in which this log ends.
    return append_as_follower(
        empty_batch(end_offset(), first->end_offset(), first->epoch(), {.id = first->producer().id})
            .append(batches.substr(first->size())),
        leader_end);
  }
  Offset next_offset = end_offset();
  LeaderEpoch epoch = last_epoch().value_or(LeaderEpoch{0});
  bool has_gaps = false;
  for (ByteView rest = batches; !rest.empty();) {
    const auto batch = take_batch(rest);
    if (!batch) return fail(ErrorCode::corrupt, "a batch is cut short or its header is malformed");
    REGENT_TRY(check_stored_batch(*batch, next_offset));
    if (batch->epoch() < epoch) {
      return fail(ErrorCode::corrupt, "the leader epoch falls from {} to {} at offset {}",
                  raw(epoch), raw(batch->epoch()), next_offset);
    }
    // Compacted batches can span more than one segment may. The rest is fetched again.
    if (batch->end_offset() - end_offset() > Segment::max_span) {
      batches.remove_suffix(batch->size() + rest.size());
      break;
    }
    has_gaps |= batch->record_count() < batch->end_offset() - next_offset;
    next_offset = batch->end_offset();
    epoch = batch->epoch();
  }
  REGENT_TRY(append(batches, next_offset));
  if (!has_gaps || leader_end <= state_->compaction_begun_below) return {};
  const Status noted =
      move_marker(*state_, log_names::compaction_begun, state_->compaction_begun_below, leader_end);
  return noted ? noted : state_->note_failed_write(noted.error());
}

Status Log::append(ByteView batches, Offset new_end) {
  const std::size_t segments = state_->segments.size();
  Status written = write_batches(*state_, batches, new_end);
  if (state_->segments.size() > segments) syncer_->sync_full_segments();
  return written;
}

Result<Readiness> Log::read(Offset from, Offset limit, std::size_t max_bytes, bool at_least_one,
                            Bytes& out) {
  Result<Readiness> read = reader_->read(from, limit, max_bytes, at_least_one, out);
  // The read may have buffered far more than it kept, and memory limits count only what is kept.
  if (out.capacity() > 2 * out.size()) out.shrink_to_fit();
  return read;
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

Offset Log::expired_below(const Retention& retention) const {
  return first_retained(*state_, retention);
}

Status Log::advance_start(Offset offset) {
  if (state_->directory == nullptr) return {};
  REGENT_TRY(state_->context.writable());
  const Status moved = move_start(*state_, std::min(offset, high_watermark()));
  drop_deleted_segments();
  return moved ? moved : state_->note_failed_write(moved.error());
}

void Log::drop_deleted_segments() {
  if (!has_segments_below(*state_, start_offset()) || damaged_from()) return;
  syncer_->sync_names([this, start = start_offset(), generation = state_->generation] {
    if (generation != state_->generation || damaged_from()) return drop_deleted_segments();
    if (const Status dropped = drop_segments_below(*state_, start); !dropped) {
      state_->context.fail_disk(dropped.error());
    }
  });
}

Bytes Log::summary_below(Offset offset) const {
  return encode_checkpoint(Segment(offset), state_->epochs.below(offset),
                           state_->producers.below(offset));
}

Status Log::restart_after(ByteView summary) {
  REGENT_ASSIGN(before, decode_checkpoint(summary, "the leader's summary"));
  return restart_log(*state_, before.segment.end.offset, std::move(before.epochs),
                     std::move(before.producers));
}

bool Log::compact(const Compaction& policy, Offset held_by_all, Task done) {
  if (state_->directory == nullptr || damaged_from() || !state_->context.writable()) return false;
  // As in Kafka, it waits for a move's copy, which would otherwise have to start over each time.
  if (!state_->copied.empty()) return false;
  if (!compactor_) compactor_ = std::make_unique<LogCompactor>(*state_);
  if (const Status rolled = compactor_->roll_if_old(policy); !rolled) {
    state_->note_failed_write(rolled.error());
    return false;
  }
  if (synced_offset() < state_->segments.back().base) syncer_->sync_full_segments();
  return compactor_->start_if_due(policy, held_by_all, done);
}

bool Log::is_compacting() const { return compactor_ && compactor_->is_running(); }

Offset Log::replacements_below() const {
  return std::max(state_->compacted_below, state_->compaction_begun_below);
}

bool Log::has_compacted_past(Offset offset) const {
  return replacements_below() > offset || is_compacting();
}

void Log::sync(Task done) { syncer_->sync(std::move(done)); }

}  // namespace regent
