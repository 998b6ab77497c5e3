#include "admin/backend/measuring/group_watch.h"

#include "admin/records/commit_log.h"
#include "admin/records/unread_records.h"

namespace regent {
namespace {

/// Finer than this would take several searches of each partition for groups that keep up.
constexpr Duration lag_time_precision = 5s;
/// Long enough to ask once more after a coordinator has moved.
constexpr Duration group_retry_time = 300ms;

}  // namespace

GroupWatch::GroupWatch(KafkaClient& client, const Snapshot& snapshot, LogWatch& logs)
    : kafka_{client, group_retry_time, snapshot.unreachable}, snapshot_(snapshot), logs_(logs) {}

void GroupWatch::list_groups() {
  const Result<GroupListing> listing = list_cluster_groups(kafka_, GroupScope::readers);
  if (!listing) return gaps_.push_back(listing.error().message);
  for (const Error& gap : listing->gaps) gaps_.push_back(gap.message);
  if (const Status shown = check_no_group_is_hidden(kafka_.client); !shown) {
    gaps_.push_back(shown.error().message);
  }
  for (const ListedGroup& listed : listing->groups) {
    Group& group = groups_[listed.name];
    group.activity = {listed.name, listed.type.value_or("classic"), listed.state};
    group.kind = listed.kind();
    if (listed.state == "Empty") group.activity.members = 0;
  }
}

void GroupWatch::read_members() {
  GroupNames active;
  for (const auto& [name, group] : groups_) {
    if (!group.activity.members) active.insert(name);
  }
  for (const auto& [name, described] : describe_consumer_groups(kafka_, active)) {
    if (!described) continue;
    Group& group = groups_.at(name);
    group.activity.state = described->state;
    group.activity.members = static_cast<std::int32_t>(described->members.size());
    for (const GroupMember& member : described->members) {
      group.assigned.insert(member.assignment.begin(), member.assignment.end());
    }
  }
}

void GroupWatch::begin() {
  list_groups();
  read_members();
  GroupKinds kinds;
  for (const auto& [name, group] : groups_) kinds[name] = group.kind;
  // Commits are read before the logs' ends, so that a busy group never seems to be ahead of them.
  const auto positions = fetch_group_positions(kafka_, kinds);
  const WallTime now = wall_time_now();
  std::set<std::size_t> read_logs;
  for (const auto& [name, position] : positions) {
    if (!position) {
      gaps_.push_back(position.error().message);
      continue;
    }
    if (!position->unreadable.empty())
      gaps_.push_back(position->unreadable.begin()->second.message);
    Group& group = groups_.at(name);
    for (const auto& [partition, committed] : position->offsets) {
      if (snapshot_.metadata.partition(partition) == nullptr) continue;
      const Reader& reader = group.readers.emplace_back(
          Reader{.progress = {partition.topic, partition.partition, committed.offset,
                              group.assigned.contains(partition), committed.share_lag},
                 .log = logs_.queries().find(partition.topic, partition.partition),
                 .position = {.time = now, .has_members = group.activity.members > 0}});
      if (reader.log) read_logs.insert(*reader.log);
    }
  }
  const auto ends =
      logs_.queries().offsets({read_logs.begin(), read_logs.end()}, wire::latest_timestamp);
  for (auto& [name, group] : groups_) {
    for (Reader& reader : group.readers) {
      if (reader.log && !ends.contains(*reader.log)) reader.log.reset();
      if (!reader.log) continue;
      reader.position.end = *ends.at(*reader.log).offset;
      if (!reader.progress.lag)
        reader.progress.lag = reader.position.end - reader.progress.committed;
      reader.position.lag = *reader.progress.lag;
    }
  }
}

void GroupWatch::find_lag_times(Instant deadline) {
  std::map<std::size_t, LeaderQueries::Search> searches;
  for (const auto& [name, group] : groups_) {
    for (const Reader& reader : group.readers) {
      if (reader.position.lag <= 0) continue;
      const LogReadings& log = logs_.logs()[*reader.log];
      const WallTime latest = log.newest.empty() ? reader.position.time : log.newest.back().stamp;
      const auto [entry, is_new] = searches.emplace(
          *reader.log, LeaderQueries::Search{TimeSearch(latest, lag_time_precision)});
      if (is_new && !log.newest.empty()) {
        entry->second.times.add({latest, StampedOffset{log.newest.back().offset, latest}});
      }
      if (is_new && log.first) entry->second.times.add({WallTime(), log.first});
      if (is_new && log.window_start) entry->second.times.add(*log.window_start);
      entry->second.offsets.insert(reader.progress.committed);
    }
  }
  logs_.queries().complete(searches, deadline);
  for (auto& [name, group] : groups_) {
    for (Reader& reader : group.readers) {
      if (reader.position.lag <= 0) continue;
      const auto stamp = searches.at(*reader.log).times.time_of(reader.progress.committed);
      reader.progress.oldest_unread = stamp;
      if (!stamp) continue;
      // Until the producers' clock has been checked, a record is as old as either clock makes it.
      const LogReadings& log = logs_.logs()[*reader.log];
      const WallTime newest = log.newest.empty() ? WallTime() : log.newest.back().stamp;
      reader.position.lag_time = std::max(reader.position.time, newest) - *stamp;
    }
  }
}

void GroupWatch::read_history(Instant deadline) {
  GroupNames in_doubt;
  for (const auto& [name, group] : groups_) {
    const auto is_behind = [](const Reader& reader) { return reader.position.is_behind(); };
    if (group.kind == GroupKind::share || group.readers.empty()) continue;
    if (group.activity.members == 0 || std::ranges::any_of(group.readers, is_behind)) {
      in_doubt.insert(name);
    }
  }
  const auto logged = read_commit_log(kafka_, in_doubt, deadline);
  for (auto& [name, group] : groups_) {
    const auto found = logged.find(name);
    group.activity.briefly_watched =
        (in_doubt.contains(name) || group.kind == GroupKind::share) &&
        (found == logged.end() || wall_time_now() - found->second.complete_from < slow_commit_wait);
    if (found != logged.end() && group.activity.members == 0) {
      const LoggedCommits& own = found->second;
      group.activity.idle_since = own.last_rebalance ? own.last_rebalance : own.last_commit;
    }
    for (Reader& reader : group.readers) {
      const Offset committed = reader.progress.committed;
      if (found != logged.end()) {
        reader.history.cover_from(found->second.complete_from);
        const auto& commits = found->second.commits;
        if (const auto own = commits.find(reader.progress.name()); own != commits.end()) {
          // A greater offset was committed since, or in a transaction that has not been.
          for (const auto& [time, offset] : own->second) {
            if (offset <= committed) reader.history.add_commit(time, offset);
          }
        }
      }
      reader.history.add_reading(reader.position.time, committed);
    }
  }
}

void GroupWatch::sample_where(const std::function<bool(const Reader&)>& test) {
  GroupKinds kinds;
  for (const auto& [name, group] : groups_) {
    if (std::ranges::any_of(group.readers, test)) kinds[name] = group.kind;
  }
  const auto positions = fetch_group_positions({kafka_.client, 0ms}, kinds);
  const WallTime now = wall_time_now();
  for (const auto& [name, position] : positions) {
    if (!position) continue;
    for (Reader& reader : groups_.at(name).readers) {
      const auto found = position->offsets.find(reader.progress.name());
      if (found != position->offsets.end()) reader.history.add_reading(now, found->second.offset);
    }
  }
}

void GroupWatch::sample_unsettled() { sample_where(&Reader::is_unsettled); }

void GroupWatch::sample_all() {
  sample_where([&](const Reader& reader) {
    return reader.log && reader.history.is_advancing() != true &&
           (reader.position.lag > 0 || logs_.logs()[*reader.log].grew());
  });
}

bool GroupWatch::any_reader(const std::function<bool(const Reader&)>& test) const {
  return std::ranges::any_of(
      groups_, [&](const auto& entry) { return std::ranges::any_of(entry.second.readers, test); });
}

bool GroupWatch::needs_longer() const { return any_reader(&Reader::is_unsettled); }

bool GroupWatch::may_hide_a_stall() const {
  return any_reader([](const Reader& reader) {
    return reader.progress.assigned && reader.position.lag > most_marker_lag &&
           reader.position.lag_time > slow_commit_wait &&
           !reader.history.is_advancing().has_value();
  });
}

std::vector<GroupActivity> GroupWatch::finish(
    const std::vector<std::optional<WriteRate>>& rates,
    const std::vector<std::optional<double>>& record_bytes) const {
  std::vector<GroupActivity> all;
  for (const auto& [name, group] : groups_) {
    GroupActivity& activity = all.emplace_back(group.activity);
    for (const Reader& reader : group.readers) {
      GroupProgress& progress = activity.offsets.emplace_back(reader.progress);
      progress.advancing = reader.history.is_advancing();
      progress.still_for_ms = reader.history.still_for();
      if (!reader.log) continue;
      const std::optional<WriteRate>& written = rates[*reader.log];
      ReaderPosition position = reader.position;
      position.lag_time = progress.lag_ms = lag_time_of(
          position, progress.oldest_unread, logs_.logs()[*reader.log], written, logs_.window());
      const auto records = read_rate(position, reader.history, written, logs_.window());
      progress.records_per_second = rounded_rate(records);
      progress.bytes_per_second = byte_rate(records, record_bytes[*reader.log]);
    }
  }
  return all;
}

}  // namespace regent
