#pragma once

#include <doctest/doctest.h>

#include <memory>
#include <string>
#include <vector>

#include "cluster/log/log_store.h"
#include "cluster/records/record_batch.h"
#include "tests/sim/world/sim_disk.h"
#include "tests/sim/world/sim_loop.h"

namespace regent {

inline constexpr PartitionKey orders_key{{{1, 1}}, 0};
inline constexpr PartitionKey payments_key{{{2, 2}}, 0};
inline constexpr std::string_view orders_folder = "/data/orders-0";

/// The name of an outcome's error code, or "ok".
template <class Outcome>
std::string outcome_of(const Outcome& outcome) {
  return outcome ? "ok" : std::string(name_of(outcome.error().code));
}

template <class Outcome>
void require_ok(const Outcome& outcome) {
  REQUIRE((outcome ? "ok" : outcome.error().message) == "ok");
}

template <class T>
T value_of(Result<T> result) {
  require_ok(result);
  return std::move(*result);
}

/// Records "PREFIX0", "PREFIX1", ..., all with one timestamp.
Bytes batch_of(int records, std::string_view prefix = "r", std::int64_t timestamp = 1,
               ProducerStamp producer = {});
std::vector<std::string> values_in(ByteView batches);

/// One broker's logs on a simulated machine, started on an empty disk.
struct LogRig {
  explicit LogRig(LogOptions log_options = {}, std::uint64_t seed = 1);

  Status try_start();
  void start() { require_ok(try_start()); }
  void stop_cleanly();
  void kill();
  void cut_power();
  void admit() { require_ok(store->note_admitted("cluster-a")); }
  /// Whether a controller that last admitted `run` would take this broker for intact.
  bool intact_since(const RunId& run) const;
  /// Lets the work beside the loop finish.
  void settle() { scheduler.run_for(1s); }

  Log& log(const PartitionKey& key = orders_key, const std::string& topic = "orders");
  Result<Appended> try_append(Bytes batch, int epoch = 0);
  Appended append(Bytes batch, int epoch = 0) {
    return value_of(try_append(std::move(batch), epoch));
  }
  /// Appends batches of one record and about `bytes` bytes each, whose timestamps are their
  /// offsets.
  void fill(int batches, std::size_t bytes = 100, int epoch = 0);
  void sync();

  /// These try again for as long as the log says `pending`.
  Result<Bytes> read(Offset from, Offset limit = INT64_MAX, std::size_t max_bytes = INT32_MAX,
                     bool at_least_one = true);
  Result<Bytes> read_to_end(Offset from = 0);
  Result<std::optional<TimedOffset>> try_find_time(std::int64_t timestamp,
                                                   Offset limit = INT64_MAX);
  Result<std::optional<TimedOffset>> try_find_latest_time(Offset limit = INT64_MAX);
  std::optional<TimedOffset> find_time(std::int64_t timestamp, Offset limit = INT64_MAX) {
    return value_of(try_find_time(timestamp, limit));
  }
  std::optional<TimedOffset> find_latest_time(Offset limit = INT64_MAX) {
    return value_of(try_find_latest_time(limit));
  }

  /// The files in the folder of "orders-0".
  std::vector<std::string> files(std::string_view suffix) const;
  std::vector<std::string> set_aside_segments() const;

  sim::Scheduler scheduler;
  sim::SimDisk disk;
  std::unique_ptr<sim::SimLoop> loop;
  std::unique_ptr<LogStore> store;
  LogOptions options;
  BrokerId broker{1};
  std::vector<std::string> directories{"/data"};
  std::optional<std::int64_t> move_rate;
  std::vector<Error> failures;
  int damage_reports = 0;

 private:
  Status until_ready(const std::function<Result<Readiness>()>& attempt);

  bool readable_ = false;
};

}  // namespace regent
