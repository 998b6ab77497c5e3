#include "admin/records/leader_queries.h"

#include "admin/records/topic_directory.h"
#include "cluster/wire/describe_log_dirs.h"

namespace regent {
namespace {

constexpr Duration leader_answer_wait = 10s;
/// A search by time reads the disk, and holds one of the broker's request threads meanwhile. So
/// each broker gets only this many at once.
constexpr std::size_t most_searches_per_request = 500;
constexpr std::size_t most_offsets_per_request = 100'000;

}  // namespace

WallTime wall_time_now() {
  return std::chrono::time_point_cast<Duration>(std::chrono::system_clock::now());
}

std::size_t LeaderQueries::add(const TopicPartition& name, BrokerId leader) {
  partitions_.emplace_back(name, leader);
  return indexes_[name.topic][name.partition] = partitions_.size() - 1;
}

std::optional<std::size_t> LeaderQueries::find(const std::string& topic,
                                               PartitionIndex partition) const {
  const auto of_topic = indexes_.find(topic);
  if (of_topic == indexes_.end()) return std::nullopt;
  const auto found = of_topic->second.find(partition);
  return found == of_topic->second.end() ? std::nullopt : std::optional(found->second);
}

LeaderQueries::Found LeaderQueries::ask(const Questions& questions, std::size_t most_per_request,
                                        Instant deadline) {
  std::vector<std::map<BrokerId, wire::ListOffsetsRequest>> rounds;
  std::map<BrokerId, std::size_t> counts;
  for (const auto& [index, timestamp] : questions) {
    const auto& [partition, leader] = partitions_[index];
    const std::size_t round = counts[leader]++ / most_per_request;
    if (round == rounds.size()) rounds.emplace_back();
    add_by_topic(rounds[round][leader].topics, partition.topic,
                 {.index = partition.partition, .timestamp = timestamp});
  }
  Found found;
  for (auto& requests : rounds) {
    if (std::chrono::steady_clock::now() >= deadline) break;
    for (const BrokerId id : silent_) requests.erase(id);
    const WallTime sent = wall_time_now();
    const auto responses = client_.ask_each(requests, {.wait = leader_answer_wait});
    const WallTime read_at = sent + (wall_time_now() - sent) / 2;
    for (const auto& [broker, response] : responses) {
      if (!response) {
        if (response.error().code == ErrorCode::broker_down) silent_.insert(broker);
        continue;
      }
      for (const auto& topic : response->topics) {
        for (const auto& each : topic.partitions) {
          const auto index = find(topic.name, each.index);
          if (!index || each.error != wire::KafkaError::none) continue;
          Answer& answer = found[*index] = {.read_at = read_at};
          if (each.offset >= 0) answer.offset = each.offset;
          if (each.timestamp >= 0) answer.stamp = WallTime(Duration(each.timestamp));
        }
      }
    }
  }
  return found;
}

LeaderQueries::Found LeaderQueries::offsets(const Indexes& indexes, std::int64_t which) {
  Questions questions;
  for (const std::size_t index : indexes) questions.emplace_back(index, which);
  Found found = ask(questions, most_offsets_per_request, Instant::max());
  std::erase_if(found, [](const auto& entry) { return !entry.second.offset; });
  return found;
}

std::map<std::size_t, NewestStamp> LeaderQueries::newest(const Indexes& indexes, Instant deadline) {
  constexpr wire::Version knows_greatest_timestamp = 7;
  if (client_.version_of(wire::list_offsets_api) < knows_greatest_timestamp) return {};
  Questions questions;
  for (const std::size_t index : indexes) questions.emplace_back(index, wire::max_timestamp);
  std::map<std::size_t, NewestStamp> stamps;
  for (const auto& [index, answer] : ask(questions, most_searches_per_request, deadline)) {
    if (answer.stamp && answer.offset) {
      stamps[index] = {*answer.stamp, answer.read_at, *answer.offset};
    }
  }
  return stamps;
}

std::map<std::size_t, TimeLookup> LeaderQueries::look_up(
    const std::map<std::size_t, WallTime>& times, Instant deadline) {
  Questions questions;
  for (const auto& [index, time] : times) {
    questions.emplace_back(index, std::max(time, WallTime()).time_since_epoch().count());
  }
  std::map<std::size_t, TimeLookup> lookups;
  for (const auto& [index, answer] : ask(questions, most_searches_per_request, deadline)) {
    const auto asked = times.find(index);
    if (asked == times.end()) continue;
    TimeLookup& lookup = lookups[index] = {asked->second};
    if (answer.offset && answer.stamp) lookup.found = {*answer.offset, *answer.stamp};
  }
  return lookups;
}

std::map<std::size_t, std::int64_t> LeaderQueries::sizes(const Indexes& indexes) {
  std::map<BrokerId, wire::DescribeLogDirsRequest> requests;
  for (const std::size_t index : indexes) {
    const auto& [partition, leader] = partitions_[index];
    if (silent_.contains(leader)) continue;
    auto& topics = requests[leader].topics;
    if (!topics) topics.emplace();
    add_by_topic(*topics, partition.topic, partition.partition);
  }
  std::map<std::size_t, std::int64_t> bytes;
  for (const auto& [broker, response] : client_.ask_each(requests, {.wait = leader_answer_wait})) {
    if (!response) continue;
    for (const auto& directory : response->directories) {
      for (const auto& topic : directory.topics) {
        for (const auto& log : topic.partitions) {
          const auto index = find(topic.name, log.index);
          if (!index || log.is_future || partitions_[*index].second != broker) continue;
          bytes[*index] = log.size_bytes;
        }
      }
    }
  }
  return bytes;
}

void LeaderQueries::complete(std::map<std::size_t, Search>& searches, Instant deadline) {
  // A request may name a partition only once, so its offsets take turns, the oldest first.
  std::map<std::size_t, std::set<Offset>> open;
  for (const auto& [index, search] : searches) open[index] = search.offsets;
  while (!open.empty()) {
    std::map<std::size_t, WallTime> times;
    for (auto& [index, left] : open) {
      while (!left.empty() && !times.contains(index)) {
        if (const auto time = searches.at(index).times.next_lookup(*left.begin())) {
          times[index] = *time;
        } else {
          left.erase(left.begin());
        }
      }
    }
    const auto lookups = look_up(times, deadline);
    for (const auto& [index, lookup] : lookups) searches.at(index).times.add(lookup);
    std::erase_if(open, [&](const auto& entry) { return !lookups.contains(entry.first); });
  }
}

std::map<std::pair<TopicPartition, Offset>, WallTime> find_record_times(
    KafkaClient& client, const std::map<TopicPartition, std::set<Offset>>& offsets,
    Instant deadline) {
  if (offsets.empty()) return {};
  const Result<TopicDirectory> directory = TopicDirectory::read_for(client, keys_in(offsets));
  if (!directory) return {};
  LeaderQueries queries(client);
  std::map<std::size_t, LeaderQueries::Search> searches;
  for (const auto& [name, wanted] : offsets) {
    const Result<BrokerId> leader = directory->leader_of(name);
    if (!leader) continue;
    searches.emplace(queries.add(name, *leader),
                     LeaderQueries::Search{TimeSearch(wall_time_now(), 1s), wanted});
  }
  queries.complete(searches, deadline);
  std::map<std::pair<TopicPartition, Offset>, WallTime> times;
  for (const auto& [index, search] : searches) {
    for (const Offset offset : search.offsets) {
      if (const auto time = search.times.time_of(offset))
        times[{queries.name(index), offset}] = *time;
    }
  }
  return times;
}

}  // namespace regent
