#pragma once

// How fast a partition is written to, from what its leader says of offsets, sizes and timestamps.

#include <optional>
#include <vector>

#include "cluster/base/ids.h"
#include "cluster/base/time.h"

namespace regent {

/// A log at one moment. Its size cannot be read together with its end, so the end is read twice.
struct LogSample {
  WallTime time;  ///< When `end` was read.
  Offset start = 0;
  Offset end = 0;
  std::optional<std::int64_t> size_bytes;
  Offset end_after_size = 0;
};

struct StampedOffset {
  Offset offset = 0;
  WallTime stamp;
};

/// A log's greatest timestamp, and the time at which that was read.
struct NewestStamp {
  WallTime stamp;
  WallTime read_at;
  Offset offset = 0;  ///< Of the record that has it.
};

/// The answer to a search for the first record at or after a time.
struct TimeLookup {
  WallTime asked;
  std::optional<StampedOffset> found;  ///< None if no record is that late.
};

/// All that has been read of one partition.
struct LogReadings {
  bool compacted = false;
  bool tiered = false;  ///< Its size is then only that of the local part.
  /// The least age at which a segment is closed, and so can be compacted.
  Duration segment_age{};
  std::vector<LogSample> samples;  ///< Oldest first.
  std::optional<StampedOffset> first;
  std::vector<NewestStamp> newest;  ///< Oldest first.
  std::optional<TimeLookup> window_start;

  bool grew() const { return !samples.empty() && samples.back().end > samples.front().end; }
};

/// How far the producers' clock is ahead of ours: zero if it is right or nothing says otherwise.
/// None if the timestamps do not keep time at all, or cannot be checked.
std::optional<Duration> producer_clock_offset(const LogReadings& log, Duration window);

/// Whether samples over a longer time would give a better rate.
bool needs_longer_watch(const LogReadings& log, Duration window);

struct WriteRate {
  double records_per_second = 0;  ///< Of offsets, which transaction markers take too.
  Duration span{};                ///< What it is the mean over.
};

/// The mean over the window, or over as much of it as the log covers. Where the timestamps are of
/// no use, the mean between the samples.
std::optional<WriteRate> write_rate(const LogReadings& log, Duration window);

/// The bytes that each offset adds to the log, as it is being written now.
std::optional<double> bytes_per_offset(const LogReadings& log);

/// When its oldest record was written, by our clock. None if its timestamps do not tell.
std::optional<WallTime> first_write_of(const LogReadings& log, Duration window);
/// When the log was last written to, by our clock if that was seen and otherwise by its timestamps.
std::optional<WallTime> last_write_of(const LogReadings& log);

/// None unless both are known, or no records flow. Any flow at all gives at least 1.
std::optional<std::int64_t> byte_rate(std::optional<double> records_per_second,
                                      std::optional<double> record_bytes);
/// To four significant digits.
std::optional<double> rounded_rate(std::optional<double> rate);

inline double in_seconds(Duration span) { return std::chrono::duration<double>(span).count(); }

}  // namespace regent
