#include "admin/backend/measuring/load_meter.h"

#include "admin/backend/measuring/group_watch.h"
#include "admin/snapshot/rehearsed_load.h"
#include "admin/snapshot_json/snapshot_json.h"
#include "cluster/sys/user_files.h"

namespace regent {
namespace {

constexpr Duration commit_poll_interval = 250ms;
constexpr Duration size_poll_interval = 500ms;

/// Samples whatever must be watched closely, until `until` or until `is_needed` says no.
void keep_watching(Clock& clock, const KafkaClient& client, LogWatch& logs, GroupWatch& groups,
                   Instant until, const std::function<bool()>& is_needed) {
  Instant sized = clock.now();
  while (clock.now() < until && is_needed() && client.check_not_stopped()) {
    clock.sleep_until(std::min(clock.now() + commit_poll_interval, until));
    groups.sample_unsettled();
    if (clock.since(sized) < size_poll_interval) continue;
    logs.sample_shrinking_logs();
    sized = clock.now();
  }
}

void watch_cluster(Clock& clock, const KafkaClient& client, LogWatch& logs, GroupWatch& groups,
                   const WatchTime& time) {
  const Instant began = clock.now();
  // A step takes this long only on slow disks, or with tens of thousands of logs on a broker.
  const auto search_deadline = [&] { return clock.now() + 3 * time.most; };
  const bool has_records = logs.begin();
  groups.begin();
  logs.find_windows(search_deadline());
  logs.read_newest(search_deadline());
  groups.find_lag_times(search_deadline());
  groups.read_history(search_deadline());
  logs.read_oldest(std::max(began + time.most, clock.now() + commit_poll_interval));
  if (!has_records) return;
  keep_watching(clock, client, logs, groups, began + time.least, [] { return true; });
  logs.sample_all(search_deadline());
  const bool for_logs = logs.needs_longer() && clock.since(began) < time.most;
  keep_watching(clock, client, logs, groups, began + time.most,
                [&] { return for_logs || groups.needs_longer(); });
  if (for_logs) logs.sample_all(search_deadline());
  logs.allow_for_wrong_clocks(search_deadline());
  groups.sample_all();
  keep_watching(clock, client, logs, groups, clock.now() + commit_wait,
                [&] { return groups.may_hide_a_stall(); });
}

/// Where a compacted partition was not written to while it was watched, its topic's others stand
/// in.
std::vector<std::optional<double>> record_sizes(LogWatch& watch) {
  std::vector<std::optional<double>> sizes;
  std::map<std::string_view, std::pair<double, int>> by_topic;
  for (const LogReadings& log : watch.logs()) {
    const std::string& topic = watch.queries().name(sizes.size()).topic;
    if (!sizes.emplace_back(bytes_per_offset(log))) continue;
    by_topic[topic].first += *sizes.back();
    ++by_topic[topic].second;
  }
  for (std::size_t index = 0; index < sizes.size(); ++index) {
    const auto others = by_topic.find(watch.queries().name(index).topic);
    if (sizes[index] || others == by_topic.end()) continue;
    sizes[index] = others->second.first / others->second.second;
  }
  return sizes;
}

Activity measure_cluster(Clock& clock, KafkaClient& client, const SnapshotRequest& request,
                         Snapshot& snapshot) {
  const Duration window = request.rates_over.value_or(default_rate_window);
  LogWatch logs(client, snapshot, window);
  GroupWatch groups(client, snapshot, logs);
  watch_cluster(clock, client, logs, groups, request.watch);

  const std::vector<std::optional<double>> record_bytes = record_sizes(logs);
  std::vector<std::optional<WriteRate>> rates;
  for (const LogReadings& log : logs.logs()) {
    const std::size_t index = rates.size();
    const std::optional<WriteRate>& rate = rates.emplace_back(write_rate(log, window));
    if (log.samples.empty()) continue;
    PartitionObservation& observed = snapshot.observed[logs.queries().name(index)];
    observed.start_offset = log.samples.front().start;
    observed.end_offset = log.samples.front().end;
    observed.first_write = first_write_of(log, window);
    observed.last_write = last_write_of(log);
    if (!rate) continue;
    observed.records_in_per_second = rounded_rate(rate->records_per_second);
    observed.bytes_in_per_second = byte_rate(rate->records_per_second, record_bytes[index]);
  }
  Activity activity{window, groups.finish(rates, record_bytes), groups.gaps()};
  add_bytes_out(snapshot, activity);
  return activity;
}

}  // namespace

void add_bytes_out(Snapshot& snapshot, const Activity& activity) {
  // A group that could not be read may be reading any partition.
  if (!activity.group_gaps.empty()) return;
  for (auto& [name, observed] : snapshot.observed) {
    if (observed.end_offset) observed.bytes_out_per_second = 0;
  }
  for (const GroupActivity& group : *activity.groups) {
    for (const GroupProgress& progress : group.offsets) {
      const auto observed = snapshot.observed.find(progress.name());
      if (observed == snapshot.observed.end()) continue;
      std::optional<std::int64_t>& total = observed->second.bytes_out_per_second;
      if (!progress.bytes_per_second) total.reset();
      if (total) *total += *progress.bytes_per_second;
    }
  }
}

const Snapshot* LoadMeter::rehearsed_original(const Snapshot& snapshot) {
  if (!original_) {
    const std::optional<std::string> path = rehearsed_load_path(snapshot.metadata);
    if (!path) return nullptr;
    original_.emplace();
    // A rehearsal that an earlier release made has no such file.
    if (const Result<std::string> text = read_saved_text(*path)) {
      Result<Snapshot> read = snapshot_from_saved(*text, saved_file_name(*path));
      if (!read) warn_("the rehearsal lacks the original's load: " + read.error().message);
      if (read) original_->emplace(*std::move(read));
    }
  }
  return *original_ ? &**original_ : nullptr;
}

void LoadMeter::complete(Backend& backend, const SnapshotRequest& request, Snapshot& snapshot) {
  if (request.measures()) {
    Activity activity{request.rates_over.value_or(default_rate_window)};
    if (const Result<KafkaClient*> client = backend.kafka_client()) {
      activity = measure_cluster(backend.clock(), **client, request, snapshot);
    } else {
      activity.group_gaps = {client.error().message};
      warn_("rates and groups are unknown, since they are read from the Kafka ports: " +
            client.error().message);
    }
    if (!request.groups) activity.groups.reset();
    snapshot.activity = std::make_shared<const Activity>(std::move(activity));
  }
  if (!request.statuses) return;
  if (const Snapshot* original = rehearsed_original(snapshot)) {
    add_rehearsed_load(*original, snapshot, !request.topic);
  }
}

}  // namespace regent
