#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "admin/measure/read_rates.h"
#include "admin/measure/time_search.h"

namespace regent {
namespace {

constexpr WallTime noon{24h * 20'000 + 12h};
constexpr Duration quarter_hour = 15min;

/// What a broker answers for a log with these timestamps.
TimeLookup looked_up(const std::vector<WallTime>& stamps, WallTime time) {
  const auto found = std::ranges::find_if(stamps, [&](WallTime stamp) { return stamp >= time; });
  if (found == stamps.end()) return {time};
  return {time, StampedOffset{found - stamps.begin(), *found}};
}

/// Gives the number of lookups that it took.
int search_for(TimeSearch& search, const std::vector<WallTime>& stamps, Offset offset) {
  int lookups = 0;
  while (const auto time = search.next_lookup(offset)) {
    search.add(looked_up(stamps, *time));
    REQUIRE(++lookups < 40);
  }
  return lookups;
}

/// A log of 1000-byte records that has had 100 a second for an hour, sampled 6 s apart.
LogReadings steady_log(Duration clock_ahead = 0ms) {
  return {.samples = {{noon - 6s, 0, 359'400, 359'400'000, 359'400},
                      {noon, 0, 360'000, 360'000'000, 360'000}},
          .first = StampedOffset{0, noon - 1h + clock_ahead},
          .newest = {{noon - 6s + clock_ahead, noon - 6s}, {noon + clock_ahead, noon}},
          .window_start = TimeLookup{noon - quarter_hour + clock_ahead,
                                     StampedOffset{270'000, noon - quarter_hour + clock_ahead}}};
}

}  // namespace

TEST_CASE("a record's time is found in few lookups, however uneven the writes") {
  std::mt19937 random(1);  // NOLINT(cert-msc51-cpp): the test must repeat.
  for (const double unevenness : {0.0, 1.0, 4.0}) {
    std::lognormal_distribution<double> gap(6, unevenness + 0.01);
    std::vector<WallTime> stamps(3000);
    WallTime time = noon;
    for (WallTime& stamp : stamps) stamp = time -= Duration(std::llround(gap(random)));
    std::ranges::reverse(stamps);
    for (Offset offset = 0; offset < std::ssize(stamps); offset += 37) {
      TimeSearch search(noon, 1s);
      CHECK(search_for(search, stamps, offset) <= (unevenness == 0 ? 11 : 30));
      const Duration age = noon - stamps[offset];
      CHECK(std::chrono::abs(*search.time_of(offset) - stamps[offset]) <=
            std::max<Duration>(1s, age / 24));
    }
  }
}

TEST_CASE("a search ends in logs with no timestamps, one timestamp, or one far ahead") {
  TimeSearch unstamped(noon, 1s);
  search_for(unstamped, std::vector(10, WallTime(-1ms)), 5);
  CHECK_FALSE(unstamped.time_of(5));

  TimeSearch constant(noon, 1s);
  search_for(constant, std::vector(10, noon - 1h), 5);
  CHECK(std::chrono::abs(*constant.time_of(5) - (noon - 1h)) < 3min);

  TimeSearch poisoned(noon, 1s);
  search_for(poisoned, {noon - 2h, noon + 24h, noon - 1h, noon - 1min}, 3);
  CHECK(poisoned.time_of(3) == noon + 24h);
}

TEST_CASE("a clock that is wrong but keeps time still gives the whole window") {
  for (const Duration ahead : {Duration(0ms), Duration(40min), Duration(-48h)}) {
    const LogReadings log = steady_log(ahead);
    CHECK(producer_clock_offset(log, quarter_hour) == ahead);
    CHECK(write_rate(log, quarter_hour)->span == quarter_hour);
    CHECK(write_rate(log, quarter_hour)->records_per_second == doctest::Approx(100));
    CHECK(first_write_of(log, quarter_hour) == noon - 1h);
  }
}

TEST_CASE("one record from the future leaves the rate to the samples, or unknown") {
  LogReadings log = steady_log();
  log.newest = {{noon + 24h, noon - 6s}, {noon + 24h, noon}};
  log.window_start->found = {10, noon + 24h};
  CHECK(write_rate(log, quarter_hour)->span == 6s);
  CHECK(write_rate(log, quarter_hour)->records_per_second == doctest::Approx(100));
  log.samples.front().end = log.samples.back().end;
  CHECK_FALSE(write_rate(log, quarter_hour));
  CHECK_FALSE(last_write_of(log));
}

TEST_CASE("without the newest timestamp, as before Kafka 3.0, the samples check the window") {
  LogReadings log = steady_log();
  log.newest.clear();
  CHECK(write_rate(log, quarter_hour)->span == quarter_hour);
  log.window_start->found->offset = 1000;
  CHECK(write_rate(log, quarter_hour)->records_per_second == doctest::Approx(100));
  // A log that was quiet for a few seconds, and could not be searched, is not known to be idle.
  log.window_start.reset();
  log.samples.front().end = log.samples.back().end;
  CHECK_FALSE(write_rate(log, quarter_hour));
}

TEST_CASE("the size of a record comes from growth where the log's size misleads") {
  LogReadings trimmed = steady_log();
  for (LogSample& sample : trimmed.samples) sample.start = 350'000;
  CHECK(*bytes_per_offset(trimmed) == doctest::Approx(1000));

  LogReadings compacted{.compacted = true};
  Offset end = 1'000'000;
  for (const std::int64_t size : {500'000, 550'000, 555'000, 605'000, 80'000, 130'000}) {
    end += 50;
    compacted.samples.push_back({noon, 0, end, size, end});
  }
  CHECK(*bytes_per_offset(compacted) == doctest::Approx(1000));
  compacted.samples.resize(1);
  CHECK_FALSE(bytes_per_offset(compacted));
  CHECK_FALSE(byte_rate(3, bytes_per_offset(compacted)));
}

TEST_CASE("a reader's rate does not depend on where its commits fall among the readings") {
  const WriteRate written{100, quarter_hour};
  for (const Duration interval : {1000ms, 5000ms}) {
    for (Duration phase = 0ms; phase < interval; phase += 130ms) {
      CommitHistory history;
      for (Duration time = 0ms; !history.is_settled(); time += 250ms) {
        history.add_reading(noon + time, 40 * ((time + phase) / interval) * interval / 1s);
      }
      const ReaderPosition behind{noon, 500'000, 500'000, 2h, true};
      CHECK(history.is_advancing() == true);
      CHECK(*read_rate(behind, history, written, quarter_hour) ==
            doctest::Approx(40).epsilon(0.15));
      const ReaderPosition keeping_up{noon, 500'000, phase / 10ms, phase, true};
      CHECK(read_rate(keeping_up, history, written, quarter_hour) == 100);
    }
  }
}

TEST_CASE("a reader that is far behind and has not been seen to commit has no known rate") {
  CommitHistory history;
  history.add_reading(noon, 0);
  history.add_reading(noon + 6s, 0);
  const ReaderPosition behind{noon, 500'000, 500'000, 2h, true};
  CHECK_FALSE(read_rate(behind, history, WriteRate{100, quarter_hour}, quarter_hour));
  history.add_reading(noon + 2min, 0);
  CHECK(read_rate(behind, history, WriteRate{100, quarter_hour}, quarter_hour) == 0);
}

TEST_CASE("a group that commits once a minute is advancing, until it misses its turn") {
  CommitHistory history;
  history.add_commit(noon - 119s, 1000);
  history.add_commit(noon - 59s, 4000);
  history.add_reading(noon, 4000);
  CHECK(history.is_advancing() == true);
  CHECK(history.pace(quarter_hour) == 50);
  history.add_reading(noon + 20s, 4000);
  CHECK(history.is_advancing() == false);
  history.add_reading(noon + 21s, 0);
  CHECK_FALSE(history.is_advancing().has_value());
}

}  // namespace regent
