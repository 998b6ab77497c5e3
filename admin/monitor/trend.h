#pragma once

// The last hours of a cluster in a few figures, for the status page's charts.

#include "admin/snapshot/snapshot.h"

namespace regent {

/// Whatever is absent is unknown, not zero.
struct TrendSample {
  using Figure = std::optional<std::int64_t>;

  WallTime time;
  Figure brokers_down;
  Figure offline;
  Figure under_min_isr;
  Figure under_replicated;
  Figure bytes_in_per_second;
  Figure bytes_out_per_second;
  Figure lag_records;  ///< Summed over all groups.
  bool operator==(const TrendSample&) const = default;
  REGENT_FIELDS(time, brokers_down, offline, under_min_isr, under_replicated, bytes_in_per_second,
                bytes_out_per_second, lag_records)
};

/// A stale snapshot gives no counts of brokers and partitions, and one without activity no load.
TrendSample trend_sample_of(const Snapshot& snapshot);

/// Keeps the highest value of each figure in each step, so that a short outage stays visible. A
/// step without a sample is a time when nobody was looking.
class Trend {
 public:
  static constexpr Duration fine_step = 10s;
  static constexpr Duration fine_span = 15min;
  static constexpr Duration coarse_step = 1min;
  static constexpr Duration coarse_span = 6h;

  /// Samples may come in any order. Steps become coarse, and are then dropped, as they fall behind
  /// the sample that is added.
  void add(const TrendSample& sample);
  /// Oldest first. Adding these to an empty trend restores it.
  const std::vector<TrendSample>& samples() const { return samples_; }

 private:
  std::vector<TrendSample> samples_;
};

/// Each figure's values, one for each step from `start` on.
struct TrendSeries {
  using Values = std::vector<TrendSample::Figure>;

  WallTime start;
  Duration step_ms{};
  Values brokers_down;
  Values offline;
  Values under_min_isr;
  Values under_replicated;
  Values bytes_in_per_second;
  Values bytes_out_per_second;
  Values lag_records;
  REGENT_FIELDS(start, step_ms, brokers_down, offline, under_min_isr, under_replicated,
                bytes_in_per_second, bytes_out_per_second, lag_records)
};

/// GET /v1/trend. The last step of both series holds `now`.
struct TrendCharts {
  TrendSeries fine;
  TrendSeries coarse;
  REGENT_FIELDS(fine, coarse)
};

TrendCharts charts_of(const std::vector<TrendSample>& samples, WallTime now);

}  // namespace regent
