#include "admin/measure/write_rates.h"

#include <algorithm>
#include <cmath>

namespace regent {
namespace {

/// Samples closer together than this give no usable rate.
constexpr Duration shortest_sample_span = 500ms;

/// A clock that is off by this much changes the mean over `span` by 3%.
Duration clock_tolerance(Duration span) { return std::max<Duration>(1s, span * 3 / 100); }

Duration watched_span(const LogReadings& log) {
  return log.samples.back().time - log.samples.front().time;
}

std::optional<WriteRate> sampled_rate(const LogReadings& log) {
  const Offset added = log.samples.back().end - log.samples.front().end;
  const Duration span = watched_span(log);
  if (span < shortest_sample_span || added < 0) return std::nullopt;
  return WriteRate{static_cast<double>(added) / in_seconds(span), span};
}

/// The rate by the records' timestamps, on a clock that is `ahead` of ours.
std::optional<WriteRate> stamped_rate(const LogReadings& log, Duration ahead, Duration window) {
  if (!log.window_start) return std::nullopt;
  const LogSample& last = log.samples.back();
  const WallTime now = last.time + ahead;
  const auto& [asked, found] = *log.window_start;
  if (std::chrono::abs(now - asked - window) > watched_span(log) + clock_tolerance(window) + 5s) {
    return std::nullopt;
  }
  if (!found) return log.grew() ? sampled_rate(log) : WriteRate{0, window};
  // A young log, or one with a short retention, begins inside the window. Compaction may have
  // removed the window's first records.
  const Offset first = log.first ? log.first->offset : log.samples.front().start;
  const bool begins_late = found->offset <= first || (log.compacted && log.grew());
  const Duration span = now - (begins_late ? found->stamp : asked);
  if (span < std::min(shortest_sample_span, window)) return std::nullopt;
  const Offset written = std::max<Offset>(last.end - found->offset, 0);
  return WriteRate{static_cast<double>(written) / in_seconds(span), span};
}

/// Without the newest timestamp, only the samples can show that the others are wrong. None if they
/// do, by more than the chance of a few records.
std::optional<WriteRate> unchecked_stamped_rate(const LogReadings& log, Duration window) {
  const std::optional<WriteRate> stamped = stamped_rate(log, {}, window);
  if (!stamped) return std::nullopt;
  const auto& found = log.window_start->found;
  if (found && found->stamp > log.samples.back().time + clock_tolerance({})) return std::nullopt;
  if (!log.grew()) return stamped;
  const double expected = stamped->records_per_second * in_seconds(watched_span(log));
  const auto seen = static_cast<double>(log.samples.back().end - log.samples.front().end);
  return std::abs(seen - expected) <= 0.15 * expected + 3 ? stamped : std::nullopt;
}

/// What was appended between samples. The count of offsets is known only within bounds.
struct Growth {
  double bytes = 0;
  double fewest = 0;
  double most = 0;

  double per_offset() const { return 2 * bytes / (fewest + most); }
};

std::vector<Growth> growth_between_samples(const LogReadings& log) {
  std::vector<Growth> steps;
  for (std::size_t at = 1; at < log.samples.size(); ++at) {
    const LogSample& from = log.samples[at - 1];
    const LogSample& to = log.samples[at];
    // A start that has moved may mean that a segment was deleted.
    if (!from.size_bytes || !to.size_bytes || from.start != to.start) continue;
    const Growth step{static_cast<double>(*to.size_bytes - *from.size_bytes),
                      static_cast<double>(std::max<Offset>(to.end - from.end_after_size, 0)),
                      static_cast<double>(to.end_after_size - from.end)};
    if (step.bytes > 0 && step.most > 0) steps.push_back(step);
  }
  return steps;
}

std::optional<Growth> sampled_growth(const LogReadings& log) {
  std::vector<Growth> steps = growth_between_samples(log);
  if (steps.empty()) return std::nullopt;
  std::ranges::sort(steps, {}, &Growth::per_offset);
  // A step in which the cleaner ran grew by much less than the others.
  const double least = log.compacted ? 0.7 * steps[steps.size() / 2].per_offset() : 0;
  Growth total;
  for (const Growth& step : steps) {
    if (step.per_offset() < least) continue;
    total = {total.bytes + step.bytes, total.fewest + step.fewest, total.most + step.most};
  }
  return total;
}

/// Whether a compacted log still holds every record, because it has only its first segment.
bool seems_uncleaned(const LogReadings& log, double stored_per_offset) {
  constexpr double smallest_record_bytes = 8;
  const LogSample& last = log.samples.back();
  return log.first && log.first->offset == last.start &&
         last.time - log.first->stamp < log.segment_age &&
         stored_per_offset >= smallest_record_bytes;
}

std::optional<double> stored_per_offset(const LogReadings& log) {
  const LogSample& last = log.samples.back();
  if (log.tiered || !last.size_bytes || last.end <= last.start) return std::nullopt;
  const double offsets =
      static_cast<double>((last.end - last.start) + (last.end_after_size - last.start)) / 2;
  const double each = static_cast<double>(*last.size_bytes) / offsets;
  return log.compacted && !seems_uncleaned(log, each) ? std::nullopt : std::optional(each);
}

}  // namespace

std::optional<Duration> producer_clock_offset(const LogReadings& log, Duration window) {
  if (log.samples.empty() || log.newest.empty()) return std::nullopt;
  const NewestStamp& before = log.newest.front();
  const NewestStamp& after = log.newest.back();
  const Duration covered = log.first ? std::min(window, after.stamp - log.first->stamp) : window;
  const Duration tolerance = clock_tolerance(covered);
  const bool is_ahead = after.stamp > after.read_at + tolerance;
  if (!log.grew()) return is_ahead ? std::nullopt : std::optional(Duration());
  // It was written to just now, so its newest timestamp should say so.
  const Duration elapsed = after.read_at - before.read_at;
  const Duration advance = after.stamp - before.stamp;
  const bool keeps_pace = elapsed > 0ms && std::chrono::abs(advance - elapsed) <= elapsed / 10;
  const WallTime written = keeps_pace ? after.read_at : log.samples.front().time;
  if (!is_ahead && after.stamp >= written - tolerance) return Duration();
  return keeps_pace ? std::optional(after.stamp - after.read_at) : std::nullopt;
}

bool needs_longer_watch(const LogReadings& log, Duration window) {
  if (!log.grew()) return false;
  return (!log.newest.empty() && producer_clock_offset(log, window) != Duration()) ||
         (log.newest.empty() && !unchecked_stamped_rate(log, window)) ||
         (log.samples.back().size_bytes && !bytes_per_offset(log));
}

std::optional<WriteRate> write_rate(const LogReadings& log, Duration window) {
  if (log.samples.empty()) return std::nullopt;
  if (log.samples.back().end == 0) return WriteRate{0, window};
  std::optional<WriteRate> stamped;
  if (log.newest.empty()) {
    stamped = unchecked_stamped_rate(log, window);
  } else if (const auto ahead = producer_clock_offset(log, window)) {
    stamped = stamped_rate(log, *ahead, window);
  }
  return stamped || !log.grew() ? stamped : sampled_rate(log);
}

std::optional<double> bytes_per_offset(const LogReadings& log) {
  if (log.samples.empty()) return std::nullopt;
  const std::optional<double> stored = stored_per_offset(log);
  const std::optional<Growth> growth = sampled_growth(log);
  if (!growth) return stored;
  if (!stored) return growth->per_offset();
  // The whole log averages more records, but their size may have changed, and DeleteRecords leaves
  // bytes behind. So it counts only where chance can explain how the new records differ.
  const double chance = 1 + std::max(1 / std::sqrt(growth->most), 4 / growth->most);
  const bool agrees = *stored * growth->most * chance >= growth->bytes &&
                      *stored * growth->fewest <= growth->bytes * chance;
  return agrees ? *stored : growth->per_offset();
}

std::optional<std::int64_t> byte_rate(std::optional<double> records_per_second,
                                      std::optional<double> record_bytes) {
  if (records_per_second == 0.0) return 0;
  if (!records_per_second || !record_bytes) return std::nullopt;
  return std::max<std::int64_t>(std::llround(*records_per_second * *record_bytes), 1);
}

std::optional<double> rounded_rate(std::optional<double> rate) {
  if (!rate || *rate <= 0) return rate;
  const double scale = std::pow(10.0, std::max(3 - std::floor(std::log10(*rate)), 0.0));
  return std::round(*rate * scale) / scale;
}

std::optional<WallTime> first_write_of(const LogReadings& log, Duration window) {
  const auto ahead = log.newest.empty() ? Duration() : producer_clock_offset(log, window);
  return log.first && ahead ? std::optional(log.first->stamp - *ahead) : std::nullopt;
}

std::optional<WallTime> last_write_of(const LogReadings& log) {
  if (log.grew()) return log.samples.back().time;
  if (log.newest.empty()) return std::nullopt;
  const NewestStamp& newest = log.newest.back();
  if (newest.stamp > newest.read_at + clock_tolerance({})) return std::nullopt;
  return newest.stamp;
}

}  // namespace regent
