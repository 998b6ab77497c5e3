#include "cluster/log/recovery/replay.h"

#include <algorithm>

#include "cluster/log/disk/files.h"
#include "cluster/log/log_writer.h"
#include "cluster/log/segment/checkpoint.h"

namespace regent {
namespace {

std::int64_t listed_size(const std::map<Offset, std::int64_t>& sizes, Offset base) {
  const auto found = sizes.find(base);
  return found == sizes.end() ? 0 : found->second;
}

class Replay {
 public:
  Replay(const LogState& known, const FolderListing& listing, ReplayRules rules)
      : known_(known),
        listing_(listing),
        rules_(rules),
        disk_(known.context.disk),
        now_(known.context.dating_time()),
        log_(std::make_unique<LogState>(known.context, known.key, known.name)) {
    log_->options = known.options;
    log_->folder = known.folder;
  }

  Result<Replayed> run() {
    REGENT_TRY(skip_known_segments());
    Status sound = replay_segments();
    if (!sound && sound.error().code != ErrorCode::corrupt) return sound.error();
    Replayed replayed{std::move(log_)};
    if (!sound) replayed.damage = sound.error();
    return replayed;
  }

  /// Set if the last batch taken is as likely to be the damaged one as the batch after it.
  bool last_batch_is_suspect() const { return last_batch_is_suspect_; }

 private:
  /// None if it is missing, damaged or not to be trusted.
  Result<std::optional<Checkpoint>> load_checkpoint(Offset offset) {
    if (offset > rules_.checkpoints_up_to || !listing_.checkpoints.contains(offset)) {
      return {std::nullopt};
    }
    return read_checkpoint(disk_, known_.folder, offset);
  }

  void adopt(Checkpoint& checkpoint) {
    log_->epochs = std::move(checkpoint.epochs);
    log_->producers = std::move(checkpoint.producers);
    log_->bytes_since_checkpoint = 0;
  }

  Status skip_known_segments() {
    for (std::size_t first = known_.segment_holding(rules_.known_below); first > 0; --first) {
      const Offset base = known_.segments[first].base;
      REGENT_ASSIGN(checkpoint, load_checkpoint(base));
      if (!checkpoint) continue;
      adopt(*checkpoint);
      log_->segments.assign(known_.segments.begin(), known_.segments.begin() + first);
      log_->segments.emplace_back(base);
      return {};
    }
    return skip_deleted_segments();
  }

  /// The checkpoint at the first base is always trusted, as its segments were deleted on purpose.
  Status skip_deleted_segments() {
    const Offset base = known_.first_base();
    if (base == 0) return {};
    log_->segments = {Segment(base)};
    REGENT_ASSIGN(checkpoint, read_checkpoint(disk_, known_.folder, base));
    if (checkpoint) {
      adopt(*checkpoint);
      log_->checkpoints.insert(base);
    } else {
      log_->epochs = known_.epochs.below(base);
      log_->producers.greatest_forgotten_id = std::numeric_limits<std::int64_t>::max();
    }
    return {};
  }

  Status replay_segments() {
    const auto& sizes = listing_.segment_sizes;
    for (auto file = sizes.lower_bound(log_->end_offset()); file != sizes.end(); ++file) {
      const auto [base, size] = *file;
      if (reached_limit_) return {};
      if (base != log_->end_offset()) {
        if (log_->end_offset() == rules_.limit) return {};
        return fail(ErrorCode::corrupt, "the next segment starts at offset {}", base);
      }
      if (!log_->segments.back().empty()) REGENT_TRY(begin_segment(base));
      const auto after = std::next(file);
      const Offset bound = after == sizes.end() ? no_offset_limit : after->first;
      const bool holds_tail =
          after == sizes.end() || (after->second == 0 && std::next(after) == sizes.end());
      REGENT_TRY(resume_from_checkpoint(size, std::min(bound, rules_.limit), holds_tail));
      if (log_->segments.back().end.position < size) REGENT_TRY(scan_rest(size));
    }
    return {};
  }

  Status begin_segment(Offset base) {
    if (log_->bytes_since_checkpoint > 0) {
      log_->segments.back().index_latest_time();
      REGENT_TRY(write_checkpoint(*log_));
    }
    log_->segments.emplace_back(base);
    return {};
  }

  /// Resumes from the last segment's latest checkpoint, up to `bound`, that matches its files.
  Status resume_from_checkpoint(std::int64_t size, Offset bound, bool holds_tail) {
    const Offset base = log_->segments.back().base;
    for (auto offset = std::reverse_iterator(listing_.checkpoints.upper_bound(bound));
         offset != listing_.checkpoints.rend() && *offset > base; ++offset) {
      REGENT_ASSIGN(checkpoint, load_checkpoint(*offset));
      if (!checkpoint) continue;
      const Segment& segment = checkpoint->segment;
      if (segment.base != base || segment.end.position > size ||
          segment.offset_index.stored_bytes > listed_size(listing_.offset_index_sizes, base) ||
          segment.time_index.stored_bytes > listed_size(listing_.time_index_sizes, base) ||
          (holds_tail && !ends_soundly(*checkpoint))) {
        continue;
      }
      log_->segments.back() = segment;
      adopt(*checkpoint);
      break;
    }
    return {};
  }

  bool ends_soundly(const Checkpoint& checkpoint) {
    const Segment& segment = checkpoint.segment;
    const auto file = disk_.open(known_.segment_path(segment.base), IfMissing::fail);
    if (!file) return false;
    Offset reached = segment.recheck_from.offset;
    for (BatchScanner scanner(**file, segment.recheck_from, segment.end.position);
         !scanner.done();) {
      const auto batch = scanner.next();
      if (!batch || batch->epoch() != checkpoint.epochs.at(batch->base_offset())) return false;
      reached = batch->end_offset();
    }
    return reached == segment.end.offset;
  }

  Status scan_rest(std::int64_t size) {
    Segment& segment = log_->segments.back();
    REGENT_ASSIGN(file, disk_.open(known_.segment_path(segment.base), IfMissing::fail));
    if (rules_.distrust_cache) file->forget_cached();
    BatchScanner scanner(*file, segment.end, size);
    std::optional<LeaderEpoch> epoch_before_last;
    while (!scanner.done() && segment.end.offset < rules_.limit) {
      REGENT_ASSIGN(batch, scanner.next());
      if (batch.end_offset() > rules_.limit) break;
      if (batch.end_offset() - segment.base > Segment::max_span) {
        return fail(ErrorCode::corrupt, "a batch reaches further than one segment can");
      }
      if (!log_->epochs.admits(batch.epoch())) {
        // No checksum covers the epoch, so a lone batch of a higher one may be the false one.
        last_batch_is_suspect_ = epoch_before_last && *epoch_before_last <= batch.epoch();
        return fail(ErrorCode::corrupt, "the leader epoch falls to {}", raw(batch.epoch()));
      }
      epoch_before_last = log_->epochs.last().value_or(LeaderEpoch{0});
      if (segment.empty()) segment.begun = guess_append_time(batch);
      note_stored_batch(*log_, batch, now_);
    }
    reached_limit_ = segment.end.position < size;
    return {};
  }

  WallTime guess_append_time(const BatchView& batch) const {
    if (batch.max_timestamp() <= 0) return now_;
    return std::min(now_, WallTime(Duration(batch.max_timestamp())));
  }

  const LogState& known_;
  const FolderListing& listing_;
  ReplayRules rules_;
  Disk& disk_;
  WallTime now_;
  std::unique_ptr<LogState> log_;
  bool reached_limit_ = false;
  bool last_batch_is_suspect_ = false;
};

}  // namespace

Result<Replayed> replay_log(const LogState& log, const FolderListing& listing, ReplayRules rules) {
  Replay replay(log, listing, rules);
  REGENT_ASSIGN(replayed, replay.run());
  if (!replay.last_batch_is_suspect()) return std::move(replayed);
  rules.limit = replayed.log->end_offset() - 1;
  REGENT_ASSIGN(shorter, Replay(log, listing, rules).run());
  shorter.damage = replayed.damage;
  return std::move(shorter);
}

}  // namespace regent
