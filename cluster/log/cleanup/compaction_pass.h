#pragma once

#include <atomic>

#include "cluster/log/cleanup/batch_filter.h"
#include "cluster/log/log_state.h"

namespace regent {

/// The reading and writing of one compaction, done beside the loop. It changes nothing in the
/// log's folder. Errors: disk_full, io_error, and corrupt for a segment damaged at reached().
class CompactionPass {
 public:
  /// Covers the log's first `segments`.
  CompactionPass(const LogState& log, std::size_t segments, const Compaction& policy,
                 Offset held_by_all);

  /// Maps each key in the uncompacted part to its latest offset, as far as memory allows.
  Status learn_keys();
  bool has_more() const { return next_ < sources_.size() && sources_[next_].base < below(); }
  /// Compacts as many of the next segments as fit in one, into a synced file at output_path().
  /// None if that would change nothing.
  Result<std::optional<Segment>> rewrite_next();

  /// Makes the call that is running end soon. Any thread may call this.
  void cancel() { cancelled_ = true; }

  const std::string& output_path() const { return output_path_; }
  /// How far the log is compacted once all is rewritten.
  Offset below() const { return rules_.below; }
  Offset reached() const { return reached_; }
  const TombstoneExpiry& tombstone_expiry() const { return tombstone_expiry_; }

 private:
  struct Source {
    Offset base = 0;
    SegmentMark end;
    WallTime begun;
  };

  Status scan(const Source& source, const std::function<Result<bool>(const BatchView&)>& go_on);
  bool fits(const Segment& output, const Source& source) const;

  Disk& disk_;
  const std::string folder_;
  const std::string output_path_;
  const LogOptions options_;
  const EpochHistory epochs_;
  const std::int64_t key_memory_bytes_;
  std::vector<Source> sources_;
  std::size_t next_ = 0;
  FilterRules rules_;
  TombstoneExpiry tombstone_expiry_;
  Offset reached_ = 0;
  std::atomic<bool> cancelled_ = false;
};

}  // namespace regent
