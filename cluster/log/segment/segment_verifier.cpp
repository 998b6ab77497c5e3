#include "cluster/log/segment/segment_verifier.h"

#include "cluster/log/disk/files.h"
#include "cluster/log/log_writer.h"

namespace regent {

struct SegmentVerifier::Scan {
  Segment rebuilt;
  std::string folder;
  EpochHistory epochs;
  std::int32_t index_interval_bytes = 0;
  std::uint64_t generation = 0;
  std::optional<Error> damage;    ///< Damage found where `rebuilt` ends.
  std::optional<Error> obstacle;  ///< An I/O failure that does not mean the segment is damaged.

  /// Scans on from the end of `rebuilt` up to `end`.
  void run(Disk& disk, SegmentMark end) {
    if (damage || obstacle || rebuilt.end.position == end.position) return;
    const auto file =
        disk.open(offset_path(folder, rebuilt.base, log_names::segment), IfMissing::fail);
    if (!file) {
      (failed_with(file, ErrorCode::not_found) ? damage : obstacle) = file.error();
      return;
    }
    for (BatchScanner scanner(**file, rebuilt.end, end.position); !scanner.done() && !damage;) {
      const auto batch = scanner.next();
      if (!batch) {
        damage = batch.error();
      } else if (batch->epoch() != epochs.at(batch->base_offset())) {
        damage = fail(ErrorCode::corrupt, "a batch has the wrong leader epoch");
      } else {
        rebuilt.note_batch(*batch, index_interval_bytes);
      }
    }
  }

  /// The loop will compare the index files with the rebuilt ones, and must not wait for the disk.
  void bring_indexes_into_cache(Disk& disk) const {
    for (const auto kind : {log_names::offset_index, log_names::time_index}) {
      std::ignore = read_whole_file(disk, offset_path(folder, rebuilt.base, kind));
    }
  }
};

Status SegmentVerifier::verify(const Segment& segment) {
  if (obstacle_) return *std::exchange(obstacle_, std::nullopt);
  if (!running_.insert(segment.base).second) return {};
  const auto scan =
      std::make_shared<Scan>(Scan{Segment(segment.base), log_.folder, log_.epochs,
                                  log_.options.index_interval_bytes, log_.generation});
  log_.context.offload_scan(
      [&disk = log_.context.disk, scan, end = segment.end] {
        scan->run(disk, end);
        scan->bring_indexes_into_cache(disk);
      },
      log_.lifetime.guard([this, scan] {
        running_.erase(scan->rebuilt.base);
        if (scan->generation == log_.generation) finish(*scan);
        if (const Task handler = log_.handlers.on_readable) handler();
      }));
  return {};
}

void SegmentVerifier::finish(Scan& scan) {
  LogContext& context = log_.context;
  Segment& segment = log_.segments[log_.segment_holding(scan.rebuilt.base)];
  scan.epochs = log_.epochs;
  scan.run(context.disk, segment.end);  // What was appended meanwhile.
  if (scan.obstacle) {
    obstacle_ = scan.obstacle;
    return;
  }
  const Offset reached = scan.rebuilt.end.offset;
  if (scan.damage && reached < segment.end.offset) return log_.note_damage(reached, *scan.damage);
  if (scan.damage || reached != segment.end.offset) {
    return log_.note_damage(
        segment.base, fail(ErrorCode::corrupt, "the segment does not end at offset {}, as recorded",
                           segment.end.offset));
  }

  scan.rebuilt.begun = segment.begun;
  segment = std::move(scan.rebuilt);
  if (&segment != &log_.segments.back()) segment.index_latest_time();
  context.files.forget(offset_path(log_.folder, segment.base, ""));
  for (const auto kind : {log_names::offset_index, log_names::time_index}) {
    log_.copied.erase(offset_path(log_.folder, segment.base, kind));
  }
  if (!context.writable()) return;
  if (const Status stored = unless_full(segment.store_indexes(context.disk, log_.folder));
      !stored) {
    context.fail_disk(stored.error());
  }
}

}  // namespace regent
