#include "cluster/broker/control/event_log.h"

#include "cluster/base/logging.h"

namespace regent {
namespace {

constexpr std::size_t events_logged = 20;

std::string describe_event(const HistoryEvent& event) {
  std::string text(name_of(event.kind));
  if (event.topic) {
    text += " " + (event.partition ? to_string(TopicPartition{*event.topic, *event.partition})
                                   : *event.topic);
  } else if (event.kind == EventKind::broker && event.broker) {
    text += fmt::format(" {}", *event.broker);
  }
  if (!event.from.empty() || !event.to.empty()) {
    text += fmt::format(" [{}] -> [{}]", to_string(event.from), to_string(event.to));
  }
  if (!event.detail.empty()) text += " " + event.detail;
  return fmt::format("{} ({}{})", text, name_of(event.reason),
                     event.possible_loss ? "; records may be lost" : "");
}

}  // namespace

void append_history(std::deque<HistoryEvent>& history, const std::vector<HistoryEvent>& events) {
  history.insert(history.end(), events.begin(), events.end());
  while (history.size() > history_limit) history.pop_front();
}

void log_events(const std::vector<HistoryEvent>& events) {
  for (std::size_t at = 0; at < std::min(events.size(), events_logged); ++at) {
    log_info("controller: {}", describe_event(events[at]));
  }
  if (events.size() > events_logged) {
    log_info("controller: and {} more changes; see regent history", events.size() - events_logged);
  }
}

}  // namespace regent
