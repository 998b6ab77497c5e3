#include "admin/wording/wording.h"

#include <algorithm>

#include "cluster/base/text.h"

namespace regent {

std::string in_words(const std::vector<std::string>& items, std::size_t most,
                     std::string_view conjunction) {
  if (items.size() < 2 || items.size() > most) return join_some(items, most);
  return fmt::format("{} {} {}", join({items.begin(), items.end() - 1}, ", "), conjunction,
                     items.back());
}

std::string name_brokers(const BrokerList& brokers, std::string_view conjunction) {
  constexpr std::size_t most_named = 12;
  std::vector<std::string> ids;
  for (const BrokerId broker : brokers) ids.push_back(std::to_string(raw(broker)));
  const bool plural = ids.size() != 1 && conjunction == "and";
  return (plural ? "brokers " : "broker ") + in_words(ids, most_named, conjunction);
}

std::string name_topics(const std::vector<std::string>& topics) {
  constexpr std::size_t most_named = 3;
  if (topics.size() > most_named) return counted(std::ssize(topics), "topic");
  return fmt::format("{} {}", agreeing(topics, "topic", "topics"), in_words(topics));
}

std::string name_partitions(const std::vector<TopicPartition>& partitions) {
  return partitions.size() == 1 ? to_string(partitions.front())
                                : counted(std::ssize(partitions), "partition");
}

std::string list_partitions(const std::vector<TopicPartition>& partitions, std::size_t most) {
  std::vector<std::string> names;
  names.reserve(partitions.size());
  for (const TopicPartition& partition : partitions) names.push_back(to_string(partition));
  return in_words(names, most);
}

std::vector<std::string> topics_of(const std::vector<TopicPartition>& partitions) {
  std::vector<std::string> topics;
  for (const TopicPartition& partition : partitions) {
    if (topics.empty() || topics.back() != partition.topic) topics.push_back(partition.topic);
  }
  return topics;
}

std::string capitalised(std::string text) {
  if (!text.empty() && text[0] >= 'a' && text[0] <= 'z') {
    text[0] = static_cast<char>(text[0] - 'a' + 'A');
  }
  return text;
}

std::string spoken(Reason reason) {
  std::string words(name_of(reason));
  std::ranges::replace(words, '_', ' ');
  return words;
}

std::string_view how_it_stopped(Reason reason) {
  switch (reason) {
    case Reason::crash:
      return "stopped without a controlled shutdown (it crashed or was killed)";
    case Reason::missed_heartbeats:
      return "stopped sending heartbeats (it is frozen or cut off, or its machine is down)";
    case Reason::session_expiry:
      return "lost its ZooKeeper session (it is frozen or cut off, or its machine is down)";
    case Reason::controlled_shutdown:
      return "was shut down cleanly";
    case Reason::log_damaged:
      return "stopped because its disk failed";
    default:
      return "went down";
  }
}

std::string describe_loss(const Candidate& candidate, const std::optional<Watermark>& watermark,
                          const TimeWriter& write_time) {
  if (!watermark) return "loses an unknown number of records (no leader reported how far it got)";
  if (!candidate.records_lost && candidate.log.end_offset < watermark->offset) {
    return fmt::format(
        "loses an unknown number of records (what compaction or retention has left of offsets "
        "{}-{}), as of {}",
        candidate.log.end_offset, watermark->offset - 1, write_time(watermark->time));
  }
  if (!candidate.records_lost) {
    return fmt::format("loses an unknown number of records (whatever was written after {})",
                       write_time(watermark->time));
  }
  const std::int64_t lost = *candidate.records_lost;
  const std::string offsets =
      lost == 1 ? fmt::format("offset {}", watermark->offset - 1)
                : fmt::format("offsets {}-{}", watermark->offset - lost, watermark->offset - 1);
  return fmt::format("loses at least {} ({}), as of {}", counted(lost, "record"), offsets,
                     write_time(watermark->time));
}

std::string describe_log(const LogEnd& log) {
  if (!log.last_epoch && log.end_offset == 0) return "its log is empty";
  if (!log.last_epoch) return fmt::format("its log ends at offset {}", log.end_offset);
  return fmt::format("its log ends at offset {} (leader epoch {})", log.end_offset,
                     raw(*log.last_epoch));
}

}  // namespace regent
