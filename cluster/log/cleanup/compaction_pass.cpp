#include "cluster/log/cleanup/compaction_pass.h"

#include "cluster/log/disk/files.h"
#include "cluster/log/segment/checkpoint.h"

namespace regent {
namespace {

/// A new segment's file, written in large pieces.
class SegmentOutput {
 public:
  SegmentOutput(File& file, Segment& segment, std::int32_t index_interval_bytes, std::int64_t room)
      : file_(file), segment_(segment), index_interval_bytes_(index_interval_bytes), room_(room) {}

  Bytes pending;

  Status write_if_large() { return pending.size() >= mebibyte ? write() : Status(); }

  Status write() {
    const std::int64_t position = segment_.end.position;
    if (position + std::ssize(pending) > room_) {
      return fail(ErrorCode::disk_full, "there is too little room for the compacted copy");
    }
    if (!pending.empty()) REGENT_TRY(file_.write_at(position, pending));
    for (ByteView rest = pending; const auto batch = take_batch(rest);) {
      segment_.note_batch(*batch, index_interval_bytes_);
    }
    pending.clear();
    return {};
  }

 private:
  File& file_;
  Segment& segment_;
  std::int32_t index_interval_bytes_;
  std::int64_t room_;
};

/// Prefers the checkpoint, which also has the producers whose remembered batches are all later.
/// Treating those as forgotten would drop sequences that are needed if the batches are truncated.
ProducerTable producers_at(const LogState& log, Offset segment_base) {
  auto checkpoint = read_checkpoint(log.context.disk, log.folder, segment_base);
  return checkpoint && *checkpoint ? std::move((*checkpoint)->producers)
                                   : log.producers.below(segment_base);
}

}  // namespace

CompactionPass::CompactionPass(const LogState& log, std::size_t segments, const Compaction& policy,
                               Offset held_by_all)
    : disk_(log.context.disk),
      folder_(log.folder),
      output_path_(log.directory->scratch_path(log_names::compacting)),
      options_(log.options),
      epochs_(log.epochs),
      key_memory_bytes_(policy.key_memory_bytes),
      rules_{.below = std::min(log.compacted_below, log.segments[segments].base),
             .held_by_all = held_by_all,
             .now = log.context.agreed_time(),
             .new_horizon = log.context.dating_time() + policy.tombstone_retention,
             .producers = producers_at(log, log.segments[segments].base)} {
  for (const Segment& segment : std::span(log.segments).first(segments)) {
    sources_.push_back({segment.base, segment.end, segment.begun});
  }
}

Status CompactionPass::scan(const Source& source,
                            const std::function<Result<bool>(const BatchView&)>& go_on) {
  reached_ = source.base;
  const auto file =
      disk_.open(offset_path(folder_, source.base, log_names::segment), IfMissing::fail);
  if (failed_with(file, ErrorCode::not_found)) return Error{ErrorCode::corrupt, "it is missing"};
  if (!file) return file.error();
  for (BatchScanner scanner(**file, {source.base, 0}, source.end.position); !scanner.done();) {
    if (cancelled_) return Error{ErrorCode::timed_out, "the compaction was cancelled"};
    const auto batch = scanner.next();
    if (!batch) return Error{ErrorCode::corrupt, batch.error().message};
    if (batch->epoch() != epochs_.at(batch->base_offset())) {
      return fail(ErrorCode::corrupt, "a batch has the wrong leader epoch");
    }
    // The segment may not have been verified yet, and the swap relies on its recorded end.
    if (scanner.done() ? batch->end_offset() != source.end.offset
                       : batch->end_offset() >= source.end.offset) {
      return fail(ErrorCode::corrupt, "the segment does not end at offset {}, as recorded",
                  source.end.offset);
    }
    reached_ = batch->end_offset();
    REGENT_ASSIGN(more, go_on(*batch));
    if (!more) break;
  }
  return {};
}

Status CompactionPass::learn_keys() {
  bool has_memory = true;
  for (const Source& source : sources_) {
    if (source.end.offset <= rules_.below || !has_memory) continue;
    REGENT_TRY(scan(source, [&](const BatchView& batch) -> Result<bool> {
      if (batch.end_offset() <= rules_.below) return true;
      // Errors are ignored because the filter leaves an unreadable batch as it is.
      std::ignore = for_each_record(batch, [&](const Record& record) {
        if (record.key) rules_.latest.note(*record.key, record.offset);
      });
      rules_.below = batch.end_offset();
      return has_memory = rules_.latest.memory_bytes() < key_memory_bytes_;
    }));
  }
  return {};
}

bool CompactionPass::fits(const Segment& output, const Source& source) const {
  // Merge only within one period: a segment that kept absorbing newer ones would never expire.
  const auto period = [&](WallTime time) { return time.time_since_epoch() / options_.segment_age; };
  if (options_.expires && period(output.begun) != period(source.begun)) return false;
  return output.end.position + source.end.position <= options_.segment_bytes &&
         source.end.offset - output.base <= Segment::max_span;
}

Result<std::optional<Segment>> CompactionPass::rewrite_next() {
  const std::size_t first = next_;
  Segment segment(sources_[first].base);
  REGENT_ASSIGN(space, disk_.space(folder_));
  REGENT_ASSIGN(file, disk_.open(output_path_, IfMissing::create));
  // Use at most half the free space, so that compaction does not fill the disk for producers.
  SegmentOutput output(*file, segment, options_.index_interval_bytes,
                       std::min(space.free_bytes / 2, Segment::max_span));
  BatchFilter filter(rules_, tombstone_expiry_);
  const auto sift = [&](const BatchView& batch) -> Result<bool> {
    filter.take(batch, output.pending);
    REGENT_TRY(output.write_if_large());
    return true;
  };
  do {
    segment.begun = sources_[next_].begun;  // Records without timestamps expire by it.
    REGENT_TRY(scan(sources_[next_++], sift));
    REGENT_TRY(output.write());
  } while (has_more() && fits(segment, sources_[next_]));
  filter.finish(output.pending);
  REGENT_TRY(output.write());

  if (next_ == first + 1 && !filter.changed_anything()) {
    REGENT_TRY(disk_.remove(output_path_));
    return {std::nullopt};
  }
  REGENT_TRY(file->sync());
  segment.index_latest_time();
  return {std::move(segment)};
}

}  // namespace regent
