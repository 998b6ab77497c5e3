#include "admin/operations/broker_logs.h"

#include <algorithm>

#include "cluster/base/text.h"

namespace regent {

bool mentions(std::string_view text, std::string_view topic,
              std::optional<PartitionIndex> partition) {
  constexpr std::string_view name_letters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find_first_not_of(name_letters));
    text.remove_prefix(std::max<std::size_t>(word.size(), 1));
    if (!word.starts_with(topic)) continue;
    std::string_view rest = word.substr(topic.size());
    if (rest.ends_with('.')) rest.remove_suffix(1);  // The end of a sentence.
    if (rest.empty() && !partition) return true;
    const auto index = rest.starts_with('-') ? parse_integer(rest.substr(1)) : std::nullopt;
    if (index && (!partition || *index == *partition)) return true;
  }
  return false;
}

Result<BrokerLogs> read_broker_logs(Backend& backend, const HistoryFilter& filter) {
  BrokerLogs logs;
  BrokerList asked;
  if (filter.broker) {
    asked = {*filter.broker};
  } else {
    // One snapshot finds all frozen brokers for the cost of a single timeout.
    REGENT_ASSIGN(snapshot, backend.snapshot({.statuses = true, .topic = filter.topic}));
    if (snapshot.answered_by) asked = {*snapshot.answered_by};
    for (const auto& [id, record] : snapshot.metadata.brokers) {
      if (id == snapshot.answered_by) continue;
      const bool answers = record.is_up() && !contains(snapshot.unreachable, id);
      (answers ? asked : logs.unreachable).push_back(id);
    }
  }
  std::multimap<WallTime, BrokerLogLine> by_time;
  for (const BrokerId id : asked) {
    Result<std::vector<LogLine>> lines = backend.recent_log(id, filter.since);
    if (!lines && filter.broker) return lines.error();
    if (!lines) {
      logs.unreachable.push_back(id);
      continue;
    }
    for (LogLine& line : *lines) {
      if (filter.topic && !mentions(line.message, *filter.topic, filter.partition)) continue;
      by_time.emplace(line.time, BrokerLogLine{line.time, id, line.level, std::move(line.message)});
    }
  }
  logs.lines.reserve(by_time.size());
  for (auto& entry : by_time) logs.lines.push_back(std::move(entry.second));
  return logs;
}

}  // namespace regent
