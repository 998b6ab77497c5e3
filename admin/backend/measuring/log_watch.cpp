#include "admin/backend/measuring/log_watch.h"

#include "admin/rules/topic_cleanup.h"

namespace regent {
namespace {

/// A log that was written to this lately is sampled as one that is being written to.
constexpr Duration lately_written = 1min;

bool holds_records(const LogReadings& log) {
  return !log.samples.empty() && log.samples.back().end > log.samples.back().start;
}

}  // namespace

LogWatch::LogWatch(KafkaClient& client, const Snapshot& snapshot, Duration window)
    : queries_(client), window_(window) {
  TopicCleanups cleanups(snapshot);
  snapshot.metadata.for_each_partition(
      [&](const Topic& topic, PartitionIndex index, const PartitionState& state) {
        if (!state.leader || contains(snapshot.unreachable, *state.leader)) return;
        const TopicCleanup& cleanup = cleanups.on(topic, *state.leader);
        queries_.add({topic.name, index}, *state.leader);
        // A topic whose configs are withheld may be compacted.
        logs_.push_back({.compacted = cleanup.compacted || !cleanups.are_known(),
                         .tiered = cleanup.tiered,
                         .segment_age = cleanup.segment_age});
      });
}

LeaderQueries::Indexes LogWatch::logs_where(
    const std::function<bool(const LogReadings&)>& test) const {
  LeaderQueries::Indexes indexes;
  for (std::size_t index = 0; index < logs_.size(); ++index) {
    if (test(logs_[index])) indexes.push_back(index);
  }
  return indexes;
}

/// A log that is not in `sized` has not grown, and keeps the rest of its last sample.
void LogWatch::sample(const LeaderQueries::Found& ends, const LeaderQueries::Indexes& sized) {
  const auto sizes = queries_.sizes(sized);
  const auto ends_after = queries_.offsets(sized, wire::latest_timestamp);
  const auto starts = queries_.offsets(sized, wire::earliest_timestamp);
  for (const auto& [index, end] : ends) {
    std::vector<LogSample>& samples = logs_[index].samples;
    LogSample taken{.time = end.read_at, .end = *end.offset, .size_bytes = 0};
    if (starts.contains(index) && ends_after.contains(index)) {
      taken.start = std::min(*starts.at(index).offset, taken.end);
      taken.end_after_size = std::max(*ends_after.at(index).offset, taken.end);
      taken.size_bytes = sizes.contains(index) ? std::optional(sizes.at(index)) : std::nullopt;
    } else if (!samples.empty() && samples.back().end == taken.end) {
      taken = samples.back();
      taken.time = end.read_at;
    } else if (taken.end > 0) {
      continue;
    }
    samples.push_back(taken);
  }
}

bool LogWatch::begin() {
  const auto ends =
      queries_.offsets(logs_where([](const LogReadings&) { return true; }), wire::latest_timestamp);
  LeaderQueries::Indexes written;
  for (const auto& [index, end] : ends) {
    if (*end.offset > 0) written.push_back(index);
  }
  sample(ends, written);
  return !written.empty();
}

void LogWatch::look_up_windows(const std::map<std::size_t, WallTime>& times, Instant deadline) {
  for (const auto& [index, lookup] : queries_.look_up(times, deadline)) {
    LogReadings& log = logs_[index];
    log.window_start = lookup;
    if (lookup.found && lookup.found->offset <= log.samples.front().start) log.first = lookup.found;
  }
}

void LogWatch::find_windows(Instant deadline) {
  const WallTime from = wall_time_now() - window_;
  std::map<std::size_t, WallTime> times;
  for (std::size_t index = 0; index < logs_.size(); ++index) {
    if (holds_records(logs_[index])) {
      times[index] = from;
    } else {
      logs_[index].window_start = {from};
    }
  }
  look_up_windows(times, deadline);
}

void LogWatch::read_newest(Instant deadline) {
  for (const auto& [index, stamp] : queries_.newest(logs_where(holds_records), deadline)) {
    logs_[index].newest.push_back(stamp);
  }
}

void LogWatch::read_oldest(Instant deadline) {
  // The first record of a tiered log is in remote storage, which is not worth reading for this.
  const auto is_wanted = [](const LogReadings& log) {
    return holds_records(log) && !log.first && !log.tiered;
  };
  std::map<std::size_t, WallTime> times;
  for (const std::size_t index : logs_where(is_wanted)) times[index] = WallTime();
  for (const auto& [index, lookup] : queries_.look_up(times, deadline)) {
    logs_[index].first = lookup.found;
  }
}

void LogWatch::sample_shrinking_logs() {
  const WallTime now = wall_time_now();
  const LeaderQueries::Indexes shrinking = logs_where([&](const LogReadings& log) {
    if (!holds_records(log)) return false;
    const bool is_short = log.samples.back().start > 0 && log.first && now - log.first->stamp < 1h;
    const bool is_written =
        log.grew() || log.newest.empty() || now - log.newest.back().stamp < lately_written;
    return is_written && (log.compacted || log.tiered || is_short);
  });
  sample(queries_.offsets(shrinking, wire::latest_timestamp), shrinking);
}

void LogWatch::sample_all(Instant deadline) {
  const auto ends =
      queries_.offsets(logs_where([](const LogReadings& log) { return !log.samples.empty(); }),
                       wire::latest_timestamp);
  LeaderQueries::Indexes grown;
  for (const auto& [index, end] : ends) {
    if (*end.offset > logs_[index].samples.front().end) grown.push_back(index);
  }
  sample(ends, grown);
  // A newest timestamp that was recent when it was read has already shown the clock to be right.
  std::erase_if(grown, [&](std::size_t index) {
    return producer_clock_offset(logs_[index], window_) == Duration();
  });
  for (const auto& [index, stamp] : queries_.newest(grown, deadline)) {
    logs_[index].newest.push_back(stamp);
  }
}

bool LogWatch::needs_longer() const {
  return std::ranges::any_of(logs_, [&](auto& log) { return needs_longer_watch(log, window_); });
}

void LogWatch::allow_for_wrong_clocks(Instant deadline) {
  std::map<std::size_t, WallTime> times;
  for (std::size_t index = 0; index < logs_.size(); ++index) {
    const Duration ahead = producer_clock_offset(logs_[index], window_).value_or(0ms);
    if (ahead == 0ms) continue;
    logs_[index].window_start.reset();
    times[index] = logs_[index].samples.back().time + ahead - window_;
  }
  look_up_windows(times, deadline);
}

}  // namespace regent
