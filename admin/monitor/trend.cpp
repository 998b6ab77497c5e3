#include "admin/monitor/trend.h"

#include <algorithm>
#include <array>

#include "admin/monitor/usage.h"
#include "admin/snapshot/activity.h"
#include "cluster/model/cluster_tally.h"

namespace regent {
namespace {

constexpr std::array<
    std::pair<TrendSample::Figure TrendSample::*, TrendSeries::Values TrendSeries::*>, 7>
    trend_figures{{{&TrendSample::brokers_down, &TrendSeries::brokers_down},
                   {&TrendSample::offline, &TrendSeries::offline},
                   {&TrendSample::under_min_isr, &TrendSeries::under_min_isr},
                   {&TrendSample::under_replicated, &TrendSeries::under_replicated},
                   {&TrendSample::bytes_in_per_second, &TrendSeries::bytes_in_per_second},
                   {&TrendSample::bytes_out_per_second, &TrendSeries::bytes_out_per_second},
                   {&TrendSample::lag_records, &TrendSeries::lag_records}}};

WallTime start_of_step(WallTime time, Duration step) {
  return time - time.time_since_epoch() % step;
}

void raise_sample(TrendSample& kept, const TrendSample& other) {
  for (const auto& [figure, series] : trend_figures) {
    kept.*figure = std::max(kept.*figure, other.*figure);
  }
}

void count_trouble(const Snapshot& snapshot, TrendSample& sample) {
  ClusterTally tally = tally_cluster(snapshot.metadata);
  sample.brokers_down = tally.brokers[Liveness::down];
  sample.offline = tally.offline;
  sample.under_min_isr = tally.under_min_isr;
  sample.under_replicated = tally.under_replicated;
}

void sum_load(const Snapshot& snapshot, TrendSample& sample) {
  std::size_t partitions = 0;
  for (const auto& [name, topic] : snapshot.metadata.topics) partitions += topic.partitions.size();
  PartialSum bytes_in{.is_whole = snapshot.observed.size() >= partitions};
  PartialSum bytes_out = bytes_in;
  for (const auto& [name, log] : snapshot.observed) {
    bytes_in.add(log.bytes_in_per_second);
    bytes_out.add(log.bytes_out_per_second);
  }
  sample.bytes_in_per_second = bytes_in.rounded();
  sample.bytes_out_per_second = bytes_out.rounded();
  if (!snapshot.activity->groups) return;
  PartialSum lag{.is_whole = snapshot.activity->group_gaps.empty()};
  for (const GroupActivity& group : *snapshot.activity->groups) {
    for (const GroupProgress& progress : group.offsets) {
      lag.add(progress.lag ? std::max(progress.lag, TrendSample::Figure(0)) : std::nullopt);
    }
  }
  // Part of the sum would be drawn as consumers catching up.
  if (lag.is_whole) sample.lag_records = lag.rounded();
}

TrendSeries series_of(const std::vector<TrendSample>& samples, WallTime now, Duration step,
                      Duration span) {
  TrendSeries all{.start = start_of_step(now, step) + step - span, .step_ms = step};
  for (const auto& [figure, series] : trend_figures) {
    TrendSeries::Values& values = all.*series;
    values.resize(static_cast<std::size_t>(span / step));
    for (const TrendSample& sample : samples) {
      if (sample.time < all.start || sample.time >= all.start + span) continue;
      TrendSample::Figure& value =
          values[static_cast<std::size_t>((sample.time - all.start) / step)];
      value = std::max(value, sample.*figure);
    }
  }
  return all;
}

}  // namespace

TrendSample trend_sample_of(const Snapshot& snapshot) {
  TrendSample sample{.time = snapshot.taken_at.value_or(WallTime{})};
  if (!snapshot.stale) count_trouble(snapshot, sample);
  if (snapshot.activity) sum_load(snapshot, sample);
  return sample;
}

void Trend::add(const TrendSample& sample) {
  const WallTime time = start_of_step(sample.time, fine_step);
  const auto place = std::ranges::lower_bound(samples_, time, {}, &TrendSample::time);
  if (place != samples_.end() && place->time == time) return raise_sample(*place, sample);
  samples_.insert(place, sample)->time = time;

  const WallTime fine_from = start_of_step(time - fine_span, coarse_step);
  std::vector<TrendSample> kept;
  kept.reserve(samples_.size() + 1);
  for (TrendSample each : samples_) {
    // Samples far ahead are from before the clock was set back.
    if (std::chrono::abs(each.time - time) > coarse_span) continue;
    if (each.time < fine_from) each.time = start_of_step(each.time, coarse_step);
    if (!kept.empty() && kept.back().time == each.time) {
      raise_sample(kept.back(), each);
    } else {
      kept.push_back(each);
    }
  }
  samples_ = std::move(kept);
}

TrendCharts charts_of(const std::vector<TrendSample>& samples, WallTime now) {
  return {series_of(samples, now, Trend::fine_step, Trend::fine_span),
          series_of(samples, now, Trend::coarse_step, Trend::coarse_span)};
}

}  // namespace regent
