#include "admin/measure/read_rates.h"

#include <algorithm>
#include <cmath>

namespace regent {
namespace {

constexpr Duration default_commit_interval = 5s;
/// A group keeps up if, when it commits, it is no further behind than this.
constexpr Duration keeping_up_margin = 1500ms;

}  // namespace

void CommitHistory::move_to(WallTime time, Offset offset) {
  // After a reset to an earlier offset, what came before says nothing of the group's pace.
  if (offset_ && offset < *offset_) *this = {};
  if (offset_ && offset > *offset_) {
    last_rise_ = {time, offset};
    last_step_ = offset - *offset_;
  }
  if (!since_) since_ = time;
  offset_ = offset;
  until_ = std::max(until_, time);
}

void CommitHistory::add_commit(WallTime time, Offset offset) {
  // The first commit that is seen may itself have been a rise.
  if (!offset_) since_ = time;
  move_to(time, offset);
  commits_.push_back({time, offset});
}

void CommitHistory::add_reading(WallTime time, Offset offset) {
  if (offset_ && offset != *offset_) add_commit(until_ + (time - until_) / 2, offset);
  move_to(time, offset);
}

Duration CommitHistory::still_for() const {
  return std::max(until_ - (last_rise_ ? last_rise_->time : since_.value_or(until_)), 0ms);
}

std::optional<bool> CommitHistory::is_advancing() const {
  if (last_rise_) return still_for() <= slow_commit_wait;
  return still_for() >= commit_wait ? std::optional(false) : std::nullopt;
}

bool CommitHistory::is_settled() const {
  const bool has_two_steps = last_rise_ && commits_.front().offset < last_rise_->offset;
  return has_two_steps || until_ - since_.value_or(until_) >= commit_wait;
}

std::optional<double> CommitHistory::pace(Duration window) const {
  if (is_advancing() != true) return std::nullopt;
  const auto last = std::ranges::find(commits_, last_rise_->offset, &Commit::offset);
  auto first = commits_.begin();
  while (last - first > 1 && first->time < until_ - window) ++first;
  const Duration span = last->time - first->time;
  if (span > 0ms) {
    const Duration interval = span / (last - first);
    if (still_for() > std::max(2 * interval, commit_wait)) return std::nullopt;
    return static_cast<double>(last->offset - first->offset) / in_seconds(span);
  }
  // One step was seen. It took the default interval, unless a longer pause was seen beside it.
  const Duration longest_pause = std::max(last->time - *since_, still_for());
  const Duration taken = longest_pause <= commit_wait ? default_commit_interval : until_ - *since_;
  return static_cast<double>(last_step_) / in_seconds(taken);
}

std::optional<Duration> lag_time_of(const ReaderPosition& position, std::optional<WallTime> stamp,
                                    const LogReadings& log, const std::optional<WriteRate>& written,
                                    Duration window) {
  if (position.lag <= 0) return 0ms;
  const auto ahead = log.newest.empty() ? Duration() : producer_clock_offset(log, window);
  if (ahead) {
    if (!stamp || *stamp > position.time + *ahead + slow_commit_wait) return std::nullopt;
    return std::max(position.time + *ahead - *stamp, 0ms);
  }
  if (!written || written->records_per_second <= 0) return std::nullopt;
  return Duration(
      std::llround(1000 * static_cast<double>(position.lag) / written->records_per_second));
}

std::optional<double> read_rate(const ReaderPosition& position, const CommitHistory& history,
                                const std::optional<WriteRate>& written, Duration window) {
  const std::optional<double> pace = history.pace(window);
  if (!written) return history.is_advancing() == false ? std::optional(0.0) : pace;
  const double rate = written->records_per_second;
  if (position.lag <= 0) return rate;
  if (pace && position.is_behind()) {
    const CommitHistory::Commit& last = *history.last_rise();
    const double end_then = static_cast<double>(position.end) +
                            rate * in_seconds(last.time - position.time - keeping_up_margin);
    return static_cast<double>(last.offset) >= end_then ? rate : *pace;
  }
  // Of what was written in the span, the group has read all but its lag.
  const double unread = static_cast<double>(position.lag) / in_seconds(written->span);
  const bool may_commit_slowly = position.has_members && !history.last_rise() &&
                                 position.lag_time && *position.lag_time <= slow_commit_wait;
  if (unread < rate / 2 && (!position.is_behind() || may_commit_slowly)) return rate;
  // Members that are far behind may be reading fast, between commits that are far apart.
  if (position.has_members && unread >= rate / 2 && history.still_for() < slow_commit_wait) {
    return position.is_behind() ? std::nullopt : std::optional(rate);
  }
  return std::max(rate - unread, 0.0);
}

}  // namespace regent
