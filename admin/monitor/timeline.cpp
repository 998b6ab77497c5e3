#include "admin/monitor/timeline.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace regent {
namespace {

/// Elections for one cause are one entry for as long as they follow each other this closely.
constexpr Duration longest_gap_in_burst = 5s;
constexpr std::size_t most_timeline_entries = 40;

TimelineEntry entry_begun_by(const HistoryEvent& event) {
  return {.time = event.time,
          .kind = event.kind,
          .reason = event.reason,
          .broker = event.broker,
          .possible_loss = event.possible_loss,
          .detail = event.detail,
          .requested_by = event.requested_by,
          .after = event.after};
}

void add_to_entry(TimelineEntry& entry, const HistoryEvent& event) {
  ++entry.count;
  entry.inferred = entry.inferred || event.inferred;
  entry.from = united(std::move(entry.from), event.from);
  entry.to = united(std::move(entry.to), event.to);
  if (entry.broker != event.broker) entry.broker.reset();
  if (event.topic && event.partition && entry.partitions.size() < TimelineEntry::most_named) {
    entry.partitions.push_back({*event.topic, *event.partition});
  }
}

}  // namespace

std::vector<TimelineEntry> timeline_of(const std::vector<HistoryEvent>& history) {
  struct Burst {
    std::size_t entry = 0;
    WallTime latest;
  };
  std::vector<TimelineEntry> entries;
  std::map<std::tuple<Reason, bool, bool, std::string_view>, Burst> bursts;
  for (const HistoryEvent& event : history) {
    if (event.kind == EventKind::broker || event.kind == EventKind::controller ||
        event.kind == EventKind::request || event.kind == EventKind::gap) {
      add_to_entry(entries.emplace_back(entry_begun_by(event)), event);
      bursts.clear();  // Later elections must not join an entry from before this event.
    } else if (event.kind == EventKind::leader) {
      const auto [found, is_new] = bursts.try_emplace(
          {event.reason, event.to.empty(), event.possible_loss, event.requested_by});
      Burst& burst = found->second;
      if (is_new || event.time - burst.latest > longest_gap_in_burst) {
        burst.entry = entries.size();
        entries.push_back(entry_begun_by(event));
      }
      burst.latest = event.time;
      add_to_entry(entries[burst.entry], event);
    }
  }
  std::ranges::reverse(entries);
  entries.resize(std::min(entries.size(), most_timeline_entries));
  for (TimelineEntry& entry : entries) {
    std::ranges::sort(entry.from);
    std::ranges::sort(entry.to);
  }
  return entries;
}

}  // namespace regent
