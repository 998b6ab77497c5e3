#include "cluster/log/cleanup/log_compactor.h"

#include <algorithm>

#include "cluster/base/logging.h"
#include "cluster/log/cleanup/segment_swap.h"
#include "cluster/log/directory/folder_edits.h"
#include "cluster/log/disk/files.h"
#include "cluster/log/log_writer.h"

namespace regent {

struct LogCompactor::Step {
  std::uint64_t generation = 0;
  Result<std::optional<Segment>> rewritten{std::nullopt};
  bool ends_the_pass = true;  ///< Stays true if the log is gone before the step finishes.
};

LogCompactor::~LogCompactor() {
  if (pass_) pass_->cancel();
}

Status LogCompactor::roll_if_old(const Compaction& policy) {
  const Segment& last = log_.segments.back();
  const Duration longest_wait =
      std::min(log_.options.segment_age, policy.max_lag.value_or(Duration::max()));
  if (last.empty() || log_.context.dating_time() - last.begun <= longest_wait) return {};
  return roll_segment(log_);
}

std::size_t LogCompactor::settled_segments(const Compaction& policy) const {
  // A record must not be replaced by one that a truncation or a power cut could still remove.
  const Offset safe_below = std::min(log_.high_watermark, log_.synced_offset);
  const WallTime newest_allowed = log_.context.agreed_time() - policy.min_lag;
  const auto unsettled =
      std::find_if(log_.segments.begin(), log_.segments.end() - 1, [&](const Segment& segment) {
        return segment.end.offset > safe_below ||
               (policy.min_lag > 0ms && WallTime(Duration(segment.max_timestamp)) > newest_allowed);
      });
  return unsettled - log_.segments.begin();
}

bool LogCompactor::is_dirty_enough(std::size_t segments, const Compaction& policy) const {
  const WallTime now = log_.context.dating_time();
  double bytes = 0;
  double dirty_bytes = 0;
  for (const Segment& segment : std::span(log_.segments).first(segments)) {
    bytes += static_cast<double>(segment.end.position);
    if (segment.end.offset <= log_.compacted_below) continue;
    if (policy.max_lag && now - segment.begun > *policy.max_lag) return true;
    dirty_bytes += static_cast<double>(segment.end.position);
  }
  return dirty_bytes > 0 && dirty_bytes >= policy.dirty_ratio * bytes;
}

bool LogCompactor::start_if_due(const Compaction& policy, Offset held_by_all, const Task& done) {
  // A pass dates tombstones, which a clock that is behind would make expire at once.
  if (!log_.context.knows_the_time()) return false;
  if (!tombstone_expiry_) {
    tombstone_expiry_ = TombstoneExpiry{};
    if (log_.compacted_below > 0)
      tombstone_expiry_->next_expiry = log_.context.dating_time() + policy.tombstone_retention;
  }
  const std::size_t segments = settled_segments(policy);
  if (pass_ || segments == 0) return false;
  if (!is_dirty_enough(segments, policy) &&
      !tombstone_expiry_->is_due(log_.context.agreed_time(), held_by_all))
    return false;
  pass_ = std::make_shared<CompactionPass>(log_, segments, policy, held_by_all);
  freed_bytes_ = 0;
  run_step(/*learn_keys=*/true, done);
  return true;
}

void LogCompactor::run_step(bool learn_keys, const Task& done) {
  LogContext& context = log_.context;
  const auto step = std::make_shared<Step>(Step{log_.generation});
  Task work = [pass = pass_, step, learn_keys] {
    if (const Status learnt = learn_keys ? pass->learn_keys() : Status(); !learnt) {
      step->rewritten = learnt.error();
    } else if (pass->has_more()) {
      step->rewritten = pass->rewrite_next();
    }
  };
  Task go_on = log_.lifetime.guard([this, step, done] {
    const Result<bool> more = take_step(*step);
    if (!more) give_up(more.error());
    step->ends_the_pass = !more || !*more;
    step->ends_the_pass ? pass_.reset() : run_step(false, done);
  });
  context.offload_scan(std::move(work), [&context, pass = pass_, step, go_on, done] {
    go_on();
    if (!step->ends_the_pass) return;
    context.loop.offload(
        [&disk = context.disk, pass] { std::ignore = disk.remove(pass->output_path()); }, [] {});
    done();
  });
}

Result<bool> LogCompactor::take_step(Step& step) {
  if (step.generation != log_.generation || log_.damaged_from || !log_.context.writable()) {
    return false;
  }
  REGENT_ASSIGN(segment, std::move(step.rewritten));
  if (segment) {
    if (pass_->below() > log_.compaction_begun_below) {
      REGENT_TRY(move_marker(log_, log_names::compaction_begun, log_.compaction_begun_below,
                             pass_->below()));
      REGENT_TRY(log_.context.disk.sync_directory(log_.folder));
    }
    const std::int64_t bytes = log_.size_bytes();
    REGENT_TRY(swap_in(log_, std::move(*segment), pass_->output_path()));
    freed_bytes_ += bytes - log_.size_bytes();
  }
  if (pass_->has_more()) return true;
  const Offset below = std::max(log_.compacted_below, pass_->below());
  REGENT_TRY(move_marker(log_, log_names::compacted, log_.compacted_below, below));
  tombstone_expiry_ = pass_->tombstone_expiry();
  log_info("{}: compacted below offset {}, which frees {} bytes", log_.name, below, freed_bytes_);
  return false;
}

void LogCompactor::give_up(const Error& why) {
  if (why.code == ErrorCode::corrupt) {
    log_.note_damage(pass_->reached(), why);
  } else if (why.code == ErrorCode::disk_full) {
    log_warning("{}: cannot compact: {}", log_.name, why.message);
  } else {
    log_.context.fail_disk(why);
  }
}

}  // namespace regent
