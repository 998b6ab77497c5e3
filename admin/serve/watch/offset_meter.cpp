#include "admin/serve/watch/offset_meter.h"

#include <numeric>

#include "admin/backend/measuring/group_watch.h"

namespace regent {
namespace {

constexpr Duration offsets_answer_wait = 5s;
/// Each search reads a broker's disk a few times, so a reading makes only so many.
constexpr std::size_t most_logs_searched = 2000;
constexpr Duration search_time = 3s;
constexpr Duration search_precision = 5s;
constexpr Duration search_again_after = 5min;
constexpr Duration failed_search_again_after = 1min;
/// A group that could not be read keeps its place for this long.
constexpr Duration unseen_reader_kept_for = 10min;

}  // namespace

void OffsetMeter::measure_record_size(LogTrack& track, const SizedLog& now,
                                      const LogReadings& log) {
  const auto ratio = [](std::int64_t bytes, std::int64_t offsets) {
    return static_cast<double>(bytes) / static_cast<double>(offsets);
  };
  const std::optional<SizedLog> before = track.sized;
  // Sizes are read less often than offsets, and the start must be the one that came with them.
  if (before && before->leader == now.leader && before->end == now.end) return;
  track.sized = now;
  if (before && before->leader == now.leader && before->start == now.start &&
      now.end > before->end && now.bytes > before->bytes) {
    track.bytes_per_offset = ratio(now.bytes - before->bytes, now.end - before->end);
  } else if (!track.bytes_per_offset && !log.compacted && !log.tiered && now.end > now.start) {
    track.bytes_per_offset = ratio(now.bytes, now.end - now.start);
  }
}

std::vector<LogFigures> OffsetMeter::read_logs(LogWatch& watch, const Snapshot& snapshot) {
  LeaderQueries& queries = watch.queries();
  LeaderQueries::Indexes all(queries.size());
  std::iota(all.begin(), all.end(), 0);
  const auto starts = queries.offsets(all, wire::earliest_timestamp);
  std::vector<LogFigures> figures;
  figures.reserve(all.size());
  for (const auto& [index, end] : queries.offsets(all, wire::latest_timestamp)) {
    const TopicPartition& name = queries.name(index);
    const Topic& topic = *snapshot.metadata.topic(name.topic);
    LogFigures& log = figures.emplace_back(LogFigures{name, topic.id, std::nullopt, *end.offset});
    if (const auto start = starts.find(index); start != starts.end()) {
      log.start = std::min(*start->second.offset, log.end);
    }
    LogTrack& track = logs_[{topic.id, name.partition}];
    track.ends.add(end.read_at, log.end);
    const BrokerId leader = *topic.partitions[name.partition].leader;
    if (const ReplicaStatus* copy = snapshot.replica(name, leader); copy != nullptr && log.start) {
      measure_record_size(track, {leader, *log.start, copy->end.end_offset, copy->size_bytes},
                          watch.logs()[index]);
    }
    const std::optional<double> rate = track.ends.rate(rate_window);
    log.records_per_second = rounded_rate(rate);
    log.bytes_per_second = byte_rate(rate, track.bytes_per_offset);
  }
  return figures;
}

std::optional<WallTime> OffsetMeter::unread_since(const Reader& reader) {
  const Offset committed = reader.progress.committed;
  const std::optional<StampedOffset>& dated = reader.track.dated;
  if (dated && dated->offset == committed) return dated->stamp;
  if (const auto time = reader.log.ends.time_of(committed)) return time;
  const StampedOffset& first = *reader.log.ends.first();
  if (!dated || committed < dated->offset || committed >= first.offset) return std::nullopt;
  return time_between(*dated, first, static_cast<double>(committed));
}

void OffsetMeter::search_old_records(LeaderQueries& queries, const std::vector<Reader>& readers,
                                     WallTime now) {
  std::map<std::size_t, LeaderQueries::Search> searches;
  std::vector<const Reader*> searching;
  for (const Reader& reader : readers) {
    const Offset committed = reader.progress.committed;
    const std::optional<StampedOffset>& dated = reader.track.dated;
    if (reader.progress.lag <= 0 || committed >= reader.log.ends.first()->offset ||
        (dated && dated->offset == committed) || searches.size() == most_logs_searched) {
      continue;
    }
    const Duration pause = !dated                      ? failed_search_again_after
                           : committed > dated->offset ? search_again_after
                                                       : 0ms;
    if (now - reader.track.searched_at < pause) continue;
    searches.try_emplace(reader.index, LeaderQueries::Search{TimeSearch(now, search_precision)})
        .first->second.offsets.insert(committed);
    searching.push_back(&reader);
  }
  queries.complete(searches, std::chrono::steady_clock::now() + search_time);
  for (const Reader* reader : searching) {
    const Offset committed = reader->progress.committed;
    ReaderTrack& track = reader->track;
    track.searched_at = now;
    // Whatever the producer's clock says, the record was there at the first reading.
    if (const auto stamp = searches.at(reader->index).times.time_of(committed)) {
      track.dated = {committed, std::min(*stamp, reader->log.ends.first()->stamp)};
    } else if (track.dated && committed < track.dated->offset) {
      track.dated.reset();
    }
  }
}

void OffsetMeter::finish(const Reader& reader, WallTime now) {
  GroupProgress& progress = reader.progress;
  const std::optional<WallTime> written = progress.lag > 0 ? unread_since(reader) : std::nullopt;
  progress.oldest_unread = written;
  if (written) {
    progress.lag_ms = std::max(now - *written, 0ms);
    // The timeline grows coarse with age, so a group that stands still keeps its first dating.
    reader.track.dated = {progress.committed, *written};
  }
  const std::optional<double> committing = reader.track.commits.rate(rate_window);
  if (committing > 0.0) {
    progress.advancing = true;
  } else if (now - reader.track.commits.first()->stamp >= rate_window) {
    progress.advancing = false;
  }
  // Commits come in steps, but a group that keeps up reads just as fast as the log is written.
  const bool keeps_up = progress.lag <= 0 || (committing > 0.0 && progress.lag_ms &&
                                              *progress.lag_ms <= 2 * commit_wait);
  const std::optional<double> rate = keeps_up ? reader.log.ends.rate(rate_window) : committing;
  progress.records_per_second = rounded_rate(rate);
  progress.bytes_per_second = byte_rate(rate, reader.log.bytes_per_offset);
}

void OffsetMeter::follow_groups(std::vector<GroupActivity>& groups, LeaderQueries& queries,
                                const Snapshot& snapshot, WallTime now) {
  std::vector<Reader> readers;
  for (GroupActivity& group : groups) {
    auto& tracks = readers_[group.name];
    for (GroupProgress& progress : group.offsets) {
      progress.still_for_ms.reset();
      const PartitionKey key{snapshot.metadata.topic(progress.topic)->id, progress.partition};
      const auto log = logs_.find(key);
      const auto index = queries.find(progress.topic, progress.partition);
      if (log == logs_.end() || !index || !progress.lag) continue;
      ReaderTrack& track = tracks[key];
      track.commits.add(now, progress.committed);
      track.seen_at = now;
      readers.push_back({progress, track, log->second, *index});
    }
  }
  search_old_records(queries, readers, now);
  for (const Reader& reader : readers) finish(reader, now);
  for (auto& group : readers_) {
    std::erase_if(group.second, [&](const auto& entry) {
      return now - entry.second.seen_at > unseen_reader_kept_for;
    });
  }
  std::erase_if(readers_, [](const auto& entry) { return entry.second.empty(); });
}

Result<OffsetReading> OffsetMeter::read(KafkaClient& client, const Snapshot& snapshot) {
  const KafkaClient::ShortWaits hurry(client, offsets_answer_wait);
  // The client learns of brokers that have moved only from this.
  REGENT_TRY(client.metadata(std::vector<std::string>()));
  std::erase_if(logs_,
                [&](const auto& entry) { return !snapshot.metadata.topic(entry.first.topic); });
  LogWatch logs(client, snapshot, rate_window);
  GroupWatch watch(client, snapshot, logs);
  watch.begin();
  OffsetReading reading{.logs = read_logs(logs, snapshot)};
  reading.time = wall_time_now();
  const std::size_t count = logs.logs().size();
  if (reading.logs.empty() && count > 0) {
    return Error{ErrorCode::unreachable, "no leader told its offsets"};
  }
  std::vector<GroupActivity> groups = watch.finish(std::vector<std::optional<WriteRate>>(count),
                                                   std::vector<std::optional<double>>(count));
  follow_groups(groups, logs.queries(), snapshot, reading.time);
  reading.activity =
      std::make_shared<const Activity>(Activity{rate_window, std::move(groups), watch.gaps()});
  return reading;
}

}  // namespace regent
